//! A convolution without bias, and its gradients.

use super::graph::Values;
use super::patches::{self, Patches, pixel_offsets};
use super::product::product;

/// A convolution of one input, whose padded copy serves the gradients too.
pub struct Convolution {
    padded: Values,
    /// `[kernel, kernel, inputs, outputs]`.
    weights: Values,
    input_shape: [usize; 4],
    stride: usize,
    patches: Patches,
    /// `[batch, row, column, channel]`, like the input.
    pub output_shape: [usize; 4],
}

impl Convolution {
    /// The input is padded by half the kernel.
    pub fn new(input: Values, weights: Values, stride: usize) -> Self {
        let (input_shape, [kernel, _, _, outputs]) = (input.shape(), weights.shape());
        let padded = match (kernel - 1) / 2 {
            0 => input,
            margin => pad(&input, input_shape, margin),
        };
        let patches = Patches::new(padded.shape(), kernel, stride);
        Self {
            output_shape: [input_shape[0], patches.size[0], patches.size[1], outputs],
            patches,
            padded,
            weights,
            input_shape,
            stride,
        }
    }

    /// The sums.
    pub fn output(&self) -> Vec<f32> {
        product(&self.padded, &self.patches.starts, &self.patches.taps, &self.weights)
    }

    /// From the output's gradient.
    pub fn weight_gradient(&self, gradient: &[f32]) -> Vec<f32> {
        product(&self.padded, &self.patches.taps, &self.patches.starts, gradient)
    }

    /// Input pixels at the same place within a stride are reached by the same taps, so each such
    /// phase is a convolution of the gradient.
    pub fn input_gradient(&self, gradient: Vec<f32>) -> Vec<f32> {
        let ([batch, height, width, inputs], stride) = (self.input_shape, self.stride);
        let [kernel, _, _, outputs] = self.weights.shape();
        let (padding, margin) = ((kernel - 1) / 2, kernel / 2);
        let gradient = match margin {
            0 => Values::new(gradient, self.output_shape),
            _ => pad(&gradient, self.output_shape, margin),
        };
        let shape: [usize; 4] = gradient.shape();
        let reaching = |phase: usize| {
            let shift = move |tap: usize| phase + padding + margin * stride - tap;
            (0..kernel)
                .filter(move |&tap| shift(tap) % stride == 0)
                .map(move |tap| (tap, shift(tap) / stride))
        };
        let mut result = vec![];
        for (top, left) in (0..stride * stride).map(|phase| (phase / stride, phase % stride)) {
            let (mut terms, mut weights) = (vec![], Vec::with_capacity(self.weights.len()));
            for (tap_row, row) in reaching(top) {
                for (tap_column, column) in reaching(left) {
                    terms.extend((0..outputs).map(|at| (row * shape[2] + column) * outputs + at));
                    let tap = &self.weights[(tap_row * kernel + tap_column) * inputs * outputs..];
                    for output in 0..outputs {
                        weights.extend((0..inputs).map(|input| tap[input * outputs + output]));
                    }
                }
            }
            let size = [(height - top).div_ceil(stride), (width - left).div_ceil(stride)];
            let phase = product(&gradient, &pixel_offsets(shape, size, 1), &terms, &weights);
            if stride == 1 {
                return phase;
            }
            result.resize(batch * height * width * inputs, 0.0);
            let places = pixel_offsets(self.input_shape, size, stride);
            for (place, pixel) in places.into_iter().zip(phase.chunks_exact(inputs)) {
                result[place + (top * width + left) * inputs..][..inputs].copy_from_slice(pixel);
            }
        }
        result
    }
}

fn pad(values: &[f32], shape: [usize; 4], margin: usize) -> Values {
    let (padded, shape) = patches::pad(vec![], values, shape, margin);
    Values::new(padded, shape)
}
