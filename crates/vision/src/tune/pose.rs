//! The network that tells how the camera moved between two frames.

use burn::module::Module;
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};
use nalgebra::{Isometry3, Vector3};

use crate::nn::{Conv, Filter, into_values, resize, tensor_on};

const WIDTHS: [usize; 5] = [6, 16, 32, 48, 48];
/// What one unit of output means: in radians for turns, and in the head's unit of depth for steps.
const UNITS: [f32; 6] = [0.01, 0.01, 0.01, 0.1, 0.1, 0.1];

#[derive(Module, Debug)]
pub struct PoseNetwork {
    layers: Vec<Conv>,
    output: Conv,
}

/// A turn and a step, `[1, 6]`, that take the later camera's points to the earlier one's. Its x is
/// to the right, y down and z ahead.
#[derive(Clone)]
pub struct Motion(pub Tensor<2>);

impl PoseNetwork {
    pub fn blank(device: &Device) -> Self {
        let layer = |pair: &[usize]| Conv::blank(3, pair[0], pair[1], device).with_stride(2);
        Self {
            layers: WIDTHS.windows(2).map(layer).collect(),
            output: Conv::blank(1, WIDTHS[4], 6, device),
        }
    }

    /// The frames are grey, of this `size`. The network adds to a `usual` step ahead.
    pub fn forward(
        &self,
        frames: [&[f32]; 2],
        size: [usize; 2],
        usual: f32,
        device: &Device,
    ) -> Motion {
        let input = tensor_on(device, clues(frames, size), [1, size[0], size[1], WIDTHS[0]]);
        let x = self.layers.iter().fold(input, |x, layer| relu(layer.forward(x)));
        let output = self.output.forward(resize(x, Filter::Linear, [1, 1])).reshape([1, 6]);
        Motion(output * tensor_on(device, UNITS.into(), [1, 6]) + Motion::ahead(usual, device).0)
    }
}

/// For each pixel: both frames, the flow along the slope of their brightness, and its place. A
/// small network could not find flow by itself in a short video.
fn clues([earlier, later]: [&[f32]; 2], [rows, columns]: [usize; 2]) -> Vec<f32> {
    let mean = |y: usize, x: usize| (earlier[y * columns + x] + later[y * columns + x]) / 2.0;
    let of_pixel = |at: usize| {
        let (y, x) = (at / columns, at % columns);
        let across = (mean(y, (x + 1).min(columns - 1)) - mean(y, x.saturating_sub(1))) / 2.0;
        let down = (mean((y + 1).min(rows - 1), x) - mean(y.saturating_sub(1), x)) / 2.0;
        let flow = (earlier[at] - later[at]) / (across * across + down * down + 1e-3);
        let [right, low] =
            [(x, columns), (y, rows)].map(|(at, count)| 2.0 * at as f32 / count as f32 - 1.0);
        [
            earlier[at] - 0.5,
            later[at] - 0.5,
            3.0 * (flow * across).tanh(),
            3.0 * (flow * down).tanh(),
            right,
            low,
        ]
    };
    (0..rows * columns).flat_map(of_pixel).collect()
}

impl Motion {
    pub fn ahead(step: f32, device: &Device) -> Self {
        Self(tensor_on(device, vec![0.0, 0.0, 0.0, 0.0, 0.0, step], [1, 6]))
    }

    /// Moves `[3, point]` to the earlier camera, or with `is_reversed` from it.
    pub fn apply(&self, points: Tensor<2>, is_reversed: bool) -> Tensor<2> {
        let device = self.0.device();
        let cross = |axis| Vector3::<f32>::ith(axis, 1.0).cross_matrix().transpose();
        let generators = (0..3).flat_map(|axis| cross(axis).as_slice().to_vec()).collect();
        let turn = self
            .0
            .clone()
            .narrow(1, 0, 3)
            .matmul(tensor_on(&device, generators, [3, 9]))
            .reshape([3, 3]);
        // Turns between frames are small, so the second order is enough.
        let turn = Tensor::eye(3, &device) + turn.clone() + turn.clone().matmul(turn) * 0.5;
        let step = self.0.clone().narrow(1, 3, 3).reshape([3, 1]);
        if is_reversed {
            turn.transpose().matmul(points - step)
        } else {
            turn.matmul(points) + step
        }
    }

    pub fn isometry(self) -> Isometry3<f64> {
        let values: Vec<f64> = into_values(self.0).into_iter().map(f64::from).collect();
        Isometry3::new(Vector3::from_row_slice(&values[3..]), Vector3::from_row_slice(&values[..3]))
    }
}
