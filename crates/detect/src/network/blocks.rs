//! The parts that YOLOv5 is made of.

use burn::module::{Module, Param};
use burn::nn::{BatchNorm, BatchNormConfig};
use burn::tensor::{Device, Tensor};

use super::{cpu, portable};

pub fn join<const N: usize>(parts: [Tensor<4>; N]) -> Tensor<4> {
    cpu::join(&parts).unwrap_or_else(|| portable::join(parts))
}

pub fn enlarge(input: Tensor<4>) -> Tensor<4> {
    cpu::enlarge(&input).unwrap_or_else(|| portable::enlarge(input))
}

/// Convolution, batch normalisation and SiLU.
#[derive(Module, Debug)]
pub struct Unit {
    /// `[kernel, kernel, inputs, outputs]`.
    weights: Param<Tensor<4>>,
    norm: BatchNorm,
    stride: usize,
}

impl Unit {
    pub fn new(
        [inputs, outputs]: [usize; 2],
        kernel: usize,
        stride: usize,
        device: &Device,
    ) -> Self {
        Self {
            weights: Param::from_tensor(Tensor::zeros([kernel, kernel, inputs, outputs], device)),
            norm: BatchNormConfig::new(outputs).with_epsilon(1e-3).with_momentum(0.03).init(device),
            stride,
        }
    }

    pub fn pointwise(channels: [usize; 2], device: &Device) -> Self {
        Self::new(channels, 1, 1, device)
    }

    pub fn halving(channels: [usize; 2], device: &Device) -> Self {
        Self::new(channels, 3, 2, device)
    }

    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        let weights = self.weights.val();
        cpu::unit(&input, &weights, self.stride, &self.norm)
            .unwrap_or_else(|| portable::unit(input, weights, self.stride, &self.norm))
    }
}

/// A cross-stage partial block: half the channels pass through bottlenecks, and half go round.
#[derive(Module, Debug)]
pub struct Csp {
    through: Unit,
    bottlenecks: Vec<[Unit; 2]>,
    round: Unit,
    merge: Unit,
    is_residual: bool,
}

impl Csp {
    pub fn new(
        [inputs, outputs]: [usize; 2],
        depth: usize,
        is_residual: bool,
        device: &Device,
    ) -> Self {
        let half = outputs / 2;
        let bottleneck = |_| [1, 3].map(|kernel| Unit::new([half; 2], kernel, 1, device));
        Self {
            through: Unit::pointwise([inputs, half], device),
            bottlenecks: (0..depth).map(bottleneck).collect(),
            round: Unit::pointwise([inputs, half], device),
            merge: Unit::pointwise([2 * half, outputs], device),
            is_residual,
        }
    }

    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        let mut through = self.through.forward(input.clone());
        for [first, second] in &self.bottlenecks {
            let change = second.forward(first.forward(through.clone()));
            through = if self.is_residual { change + through } else { change };
        }
        self.merge.forward(join([through, self.round.forward(input)]))
    }
}

/// Spatial pyramid pooling, as three 5 x 5 pools in a row.
#[derive(Module, Debug)]
pub struct Sppf {
    narrow: Unit,
    merge: Unit,
}

impl Sppf {
    pub fn new(channels: usize, device: &Device) -> Self {
        Self {
            narrow: Unit::pointwise([channels, channels / 2], device),
            merge: Unit::pointwise([2 * channels, channels], device),
        }
    }

    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        let pool = |x: &Tensor<4>| cpu::pool(x, 2).unwrap_or_else(|| portable::pool(x.clone(), 2));
        let plain = self.narrow.forward(input);
        let once = pool(&plain);
        let twice = pool(&once);
        let thrice = pool(&twice);
        self.merge.forward(join([plain, once, twice, thrice]))
    }
}

/// Gives the predictions of one scale, a row for each anchor of each cell.
#[derive(Module, Debug)]
pub struct Head {
    weights: Param<Tensor<2>>,
    bias: Param<Tensor<2>>,
}

impl Head {
    pub fn new(inputs: usize, outputs: usize, device: &Device) -> Self {
        let zeros = |rows: usize| Param::from_tensor(Tensor::zeros([rows, outputs], device));
        Self { weights: zeros(inputs), bias: zeros(1) }
    }

    pub fn forward(&self, input: Tensor<4>) -> Tensor<3> {
        let ([batch, rows, columns, channels], [_, outputs]) =
            (input.dims(), self.bias.val().dims());
        let flat = input.reshape([batch * rows * columns, channels]);
        let shape = [batch, rows * columns * super::ANCHORS, outputs / super::ANCHORS];
        (flat.matmul(self.weights.val()) + self.bias.val()).reshape(shape)
    }
}
