//! Frozen layers that treat each token alone.

use std::sync::OnceLock;

use burn::tensor::Tensor;
use echolith_neural::{Values, exp};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::integer::Quantised;
use super::{Processor, Scope, into_values, tensor, values};
use crate::Result;

const TOKENS_A_JOB: usize = 128;
/// Fewer tokens are not worth rounding, or sending to a card.
const MANY_TOKENS: usize = 32;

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

/// About a `mean`.
#[inline(always)]
pub(super) fn sum_of_squares(values: &[f32], mean: f32) -> f32 {
    let (runs, rest) = values.as_chunks::<16>();
    let mut squares = [0.0; 16];
    for run in runs {
        for lane in 0..16 {
            squares[lane] += (run[lane] - mean).powi(2);
        }
    }
    let rest: f32 = rest.iter().map(|value| (value - mean).powi(2)).sum();
    reduce(&squares, 0.0, |a, b| a + b) + rest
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

/// It is made outside the cell, since a thread of rayon that waits within may take up work that needs the cell.
fn made_once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

pub struct Linear {
    /// `[inputs, outputs]`.
    weights: Tensor<2>,
    bias: Values,
    processor: Processor,
    /// The weights as that processor takes them, made at their first use.
    quantised: OnceLock<Quantised>,
    #[cfg(feature = "gpu")]
    uploaded: OnceLock<wgpu::Buffer>,
}

impl Linear {
    pub fn new(weights: Tensor<2>, bias: Tensor<1>, processor: &Processor) -> Self {
        Self {
            weights,
            bias: values(&bias),
            processor: processor.clone(),
            quantised: OnceLock::new(),
            #[cfg(feature = "gpu")]
            uploaded: OnceLock::new(),
        }
    }

    pub fn processor(&self) -> &Processor {
        &self.processor
    }

    /// From PyTorch's `Linear`, or its `Conv2d` of one pixel.
    pub fn load(scope: &Scope, inputs: usize, outputs: usize) -> Result<Self> {
        let weights = scope.tensor("weight", [outputs, inputs])?;
        Ok(Self::new(weights.transpose(), scope.tensor("bias", [outputs])?, scope.processor()))
    }

    pub fn bias(&self) -> &[f32] {
        &self.bias
    }

    /// One layer that gives the outputs of all these.
    pub fn joined(layers: &[Self]) -> Self {
        let weights = layers.iter().map(|layer| layer.weights.clone().transpose()).collect();
        let bias: Vec<f32> = layers.iter().flat_map(|layer| layer.bias.to_vec()).collect();
        let outputs = bias.len();
        Self::new(
            Tensor::cat(weights, 0).transpose(),
            tensor(bias, [outputs]),
            &layers[0].processor,
        )
    }

    /// This layer, followed by a `factor` for each output.
    pub fn scaled(self, factors: Tensor<1>) -> Self {
        let bias = tensor(self.bias.to_vec(), factors.dims()) * factors.clone();
        let weights = self.weights.transpose() * factors.unsqueeze_dim(1);
        Self::new(weights.transpose(), bias, &self.processor)
    }

    pub fn forward<const D: usize>(&self, x: Tensor<D>) -> Tensor<D> {
        let ([inputs, outputs], mut shape) = (self.weights.dims(), x.dims());
        let tokens = x.shape().num_elements() / inputs;
        shape[D - 1] = outputs;
        let bias = &*self.bias;
        let sums = match &self.processor {
            _ if tokens < MANY_TOKENS => None,
            Processor::Cpu if Quantised::is_fast() => {
                let quantised = made_once(&self.quantised, || {
                    Quantised::new(&values(&self.weights.clone().transpose()), inputs)
                });
                return tensor(quantised.multiply(&values(&x), bias), shape);
            }
            #[cfg(feature = "gpu")]
            Processor::Gpu(gpu) => {
                let weights = made_once(&self.uploaded, || gpu.upload(&values(&self.weights)));
                gpu.product(&values(&x), weights, [inputs, outputs])
            }
            _ => None,
        };
        let exact = || x.reshape([tokens, inputs]).matmul(self.weights.clone()).reshape(shape);
        each_token(
            sums.map_or_else(exact, |sums| tensor(sums, shape)),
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
                let variance = sum_of_squares(token, mean) / width;
                let precision = (variance + self.epsilon).sqrt().recip();
                for ((value, scale), shift) in token.iter_mut().zip(scale).zip(shift) {
                    *value = (*value - mean) * precision * scale + shift;
                }
            },
        )
    }
}
