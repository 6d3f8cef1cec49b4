//! Frozen layers that treat each token alone.

use burn::tensor::Tensor;
use echolith_neural::{Values, exp};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{Scope, into_values, tensor, values};
use crate::Result;

const TOKENS_A_JOB: usize = 128;

/// Folds in sixteen lanes, which the compiler may not do by itself with floats.
#[inline(always)]
pub(super) fn reduce(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (runs, rest) = values.as_chunks::<16>();
    let mut lanes = [start; 16];
    for run in runs {
        for lane in 0..16 {
            lanes[lane] = join(lanes[lane], run[lane]);
        }
    }
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = join(lanes[lane], lanes[lane + half]);
        }
    }
    rest.iter().fold(lanes[0], |all, &value| join(all, value))
}

/// Changes each token in place.
fn each_token<const D: usize>(x: Tensor<D>, change: impl Fn(&mut [f32]) + Sync) -> Tensor<D> {
    let (shape, level) = (x.dims(), Level::new());
    let mut numbers = into_values(x);
    numbers.par_chunks_mut(TOKENS_A_JOB * shape[D - 1]).for_each(|tokens| {
        dispatch!(level, _ => for token in tokens.chunks_exact_mut(shape[D - 1]) {
            change(token);
        });
    });
    tensor(numbers, shape)
}

/// With Abramowitz and Stegun's error function, 7.1.26.
#[inline(always)]
fn gelu_of(x: f32) -> f32 {
    let t = 1.0 / (1.0 + 0.231_641_9 * x.abs());
    let series =
        0.254_829_6 + t * (-0.284_496_74 + t * (1.421_413_7 + t * (-1.453_152 + t * 1.061_405_4)));
    let tail = 0.5 * t * series * exp(-0.5 * x * x);
    x * if x > 0.0 { 1.0 - tail } else { tail }
}

pub fn gelu<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    each_token(
        x,
        #[inline(always)]
        |token| {
            for value in token {
                *value = gelu_of(*value);
            }
        },
    )
}

pub struct Linear {
    /// `[inputs, outputs]`.
    weights: Tensor<2>,
    bias: Values,
}

impl Linear {
    pub fn new(weights: Tensor<2>, bias: Tensor<1>) -> Self {
        let shape = weights.dims();
        Self { weights: tensor(values(&weights).to_vec(), shape), bias: values(&bias) }
    }

    /// From PyTorch's `Linear`, or its `Conv2d` of one pixel.
    pub fn load(scope: &Scope, inputs: usize, outputs: usize) -> Result<Self> {
        let weights = scope.tensor("weight", [outputs, inputs])?;
        Ok(Self::new(weights.transpose(), scope.tensor("bias", [outputs])?))
    }

    pub fn bias(&self) -> &[f32] {
        &self.bias
    }

    /// One layer that gives the outputs of all these.
    pub fn joined(layers: &[Self]) -> Self {
        let weights = layers.iter().map(|layer| layer.weights.clone()).collect();
        let bias: Vec<f32> = layers.iter().flat_map(|layer| layer.bias.to_vec()).collect();
        let outputs = bias.len();
        Self::new(Tensor::cat(weights, 1), tensor(bias, [outputs]))
    }

    /// This layer, followed by a `factor` for each output.
    pub fn scaled(self, factors: Tensor<1>) -> Self {
        let bias = tensor(self.bias.to_vec(), factors.dims()) * factors.clone();
        Self::new(self.weights * factors.unsqueeze(), bias)
    }

    pub fn forward<const D: usize>(&self, x: Tensor<D>) -> Tensor<D> {
        let ([inputs, outputs], mut shape) = (self.weights.dims(), x.dims());
        let tokens = x.shape().num_elements() / inputs;
        shape[D - 1] = outputs;
        let (sums, bias) = (x.reshape([tokens, inputs]).matmul(self.weights.clone()), &*self.bias);
        each_token(
            sums.reshape(shape),
            #[inline(always)]
            |token| {
                for (sum, bias) in token.iter_mut().zip(bias) {
                    *sum += bias;
                }
            },
        )
    }
}

/// Layer normalisation.
pub struct Norm {
    scale: Values,
    shift: Values,
    epsilon: f32,
}

impl Norm {
    pub fn load(scope: &Scope, width: usize, epsilon: f32) -> Result<Self> {
        let [scale, shift] = ["weight", "bias"].map(|name| scope.tensor(name, [width]));
        Ok(Self { scale: values(&scale?), shift: values(&shift?), epsilon })
    }

    pub fn forward<const D: usize>(&self, x: Tensor<D>) -> Tensor<D> {
        let (scale, shift, width) = (&*self.scale, &*self.shift, self.scale.len() as f32);
        each_token(
            x,
            #[inline(always)]
            |token| {
                let mean = reduce(token, 0.0, |a, b| a + b) / width;
                let (runs, rest) = token.as_chunks::<16>();
                let mut squares = [0.0; 16];
                for run in runs {
                    for lane in 0..16 {
                        squares[lane] += (run[lane] - mean).powi(2);
                    }
                }
                let rest: f32 = rest.iter().map(|value| (value - mean).powi(2)).sum();
                let variance = (reduce(&squares, 0.0, |a, b| a + b) + rest) / width;
                let precision = (variance + self.epsilon).sqrt().recip();
                for ((value, scale), shift) in token.iter_mut().zip(scale).zip(shift) {
                    *value = (*value - mean) * precision * scale + shift;
                }
            },
        )
    }
}
