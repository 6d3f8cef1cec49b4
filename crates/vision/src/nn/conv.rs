//! Convolutions, with their gradients.

use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use echolith_neural::{Convolution, Values, record, weights};
use rand::Rng;

use super::{Linear, Scope, operand, tensor, values};
use crate::Result;

/// A convolution that is padded by half its kernel.
#[derive(Module, Debug)]
pub struct Conv {
    /// `[kernel, kernel, inputs, outputs]`.
    weights: Param<Tensor<4>>,
    bias: Param<Tensor<1>>,
    stride: usize,
}

impl Conv {
    fn new(weights: Tensor<4>, bias: Tensor<1>) -> Self {
        Self { weights: Param::from_tensor(weights), bias: Param::from_tensor(bias), stride: 1 }
    }

    /// A layer of zeros, to be filled.
    pub fn blank(kernel: usize, inputs: usize, outputs: usize, device: &Device) -> Self {
        let weights = Tensor::zeros([kernel, kernel, inputs, outputs], device);
        Self::new(weights, Tensor::zeros([outputs], device))
    }

    /// Weights to start training a `network` of these layers from. With a `gain` of 6, a layer
    /// and a ReLU keep the size of their input.
    pub fn random_weights(network: &impl Module, gain: f32, rng: &mut impl Rng) -> Vec<f32> {
        let mut all = vec![];
        for (shape, mut values) in weights::tensors(network) {
            if let [.., _, outputs] = shape[..] {
                let most = (gain * outputs as f32 / values.len() as f32).sqrt();
                values.fill_with(|| rng.random_range(-most..most));
            }
            all.extend(values);
        }
        all
    }

    /// From PyTorch's `Conv2d`, which may have no bias.
    pub fn load(scope: &Scope, kernel: usize, inputs: usize, outputs: usize) -> Result<Self> {
        let weights =
            scope.tensor("weight", [outputs, inputs, kernel, kernel])?.permute([2, 3, 1, 0]);
        let bias = match scope.has("bias") {
            true => scope.tensor("bias", [outputs])?,
            false => tensor(vec![0.0; outputs], [outputs]),
        };
        Ok(Self::new(tensor(values(&weights).to_vec(), weights.dims()), bias))
    }

    pub fn with_stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        let (x, weights) = (operand(&input), operand(&self.weights.val()));
        let bias = operand(&self.bias.val());
        let convolution = Convolution::new(x.values.clone(), weights.values.clone(), self.stride);
        let (mut sums, shape) = (convolution.output(), convolution.output_shape);
        let offsets: &[f32] = &bias.values;
        for pixel in sums.chunks_exact_mut(shape[3]) {
            pixel.iter_mut().zip(offsets).for_each(|(sum, offset)| *sum += offset);
        }
        record([x, weights, bias], Values::new(sums, shape), move |gradient, wanted| {
            let mut bias = vec![0.0; shape[3]];
            for pixel in gradient.chunks_exact(shape[3]) {
                bias.iter_mut().zip(pixel).for_each(|(sum, part)| *sum += part);
            }
            let weights = convolution.weight_gradient(&gradient);
            [if wanted[0] { convolution.input_gradient(gradient) } else { vec![] }, weights, bias]
        })
    }
}

/// A transposed convolution whose stride is its kernel: each pixel becomes a square of pixels.
pub struct Unpool {
    layer: Linear,
    factor: usize,
}

impl Unpool {
    /// From PyTorch's `ConvTranspose2d`.
    pub fn load(scope: &Scope, factor: usize, inputs: usize, outputs: usize) -> Result<Self> {
        let weights = scope.tensor("weight", [inputs, outputs, factor, factor])?;
        let weights = weights.permute([0, 2, 3, 1]).reshape([inputs, factor * factor * outputs]);
        let bias = scope.tensor("bias", [outputs])?.repeat_dim(0, factor * factor);
        Ok(Self { layer: Linear::new(weights, bias, scope.processor()), factor })
    }

    pub fn forward(&self, x: Tensor<4>) -> Tensor<4> {
        Self::spread(self.layer.forward(x), self.factor)
    }

    /// Deals the channels of each pixel out to a square of `factor` by `factor` pixels.
    pub fn spread(x: Tensor<4>, factor: usize) -> Tensor<4> {
        let ([batch, rows, columns, channels], input) = (x.dims(), operand(&x));
        let run = channels / factor;
        // Both ways, this swaps the last two axes of a table of runs.
        let swap = move |values: &[f32], [outer, inner]: [usize; 2]| {
            let mut swapped = Vec::with_capacity(values.len());
            for line in values.chunks_exact(outer * inner * run) {
                for at in (0..inner).flat_map(|i| (0..outer).map(move |o| o * inner + i)) {
                    swapped.extend_from_slice(&line[at * run..][..run]);
                }
            }
            swapped
        };
        let shape = [batch, rows * factor, columns * factor, run / factor];
        let output = Values::new(swap(&input.values, [columns, factor]), shape);
        record([input], output, move |gradient, _| [swap(&gradient, [factor, columns])])
    }
}
