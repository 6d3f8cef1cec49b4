//! The network's layers in burn's own operations: for a GPU, and to check those for the CPU.

use burn::nn::BatchNorm;
use burn::tensor::module::{conv2d, max_pool2d};
use burn::tensor::ops::{ConvOptions, MaxPoolOptions};
use burn::tensor::{Tensor, activation::silu};

const CHANNELS_FIRST: [usize; 4] = [0, 3, 1, 2];
const CHANNELS_LAST: [usize; 4] = [0, 2, 3, 1];

pub fn unit(input: Tensor<4>, weights: Tensor<4>, stride: usize, norm: &BatchNorm) -> Tensor<4> {
    let options = ConvOptions::new([stride; 2], [(weights.dims()[0] - 1) / 2; 2], [1; 2], 1);
    let sums = conv2d(input.permute(CHANNELS_FIRST), weights.permute([3, 2, 0, 1]), None, options);
    silu(norm.forward(sums)).permute(CHANNELS_LAST)
}

pub fn join<const N: usize>(parts: [Tensor<4>; N]) -> Tensor<4> {
    Tensor::cat(parts.into(), 3)
}

pub fn enlarge(input: Tensor<4>) -> Tensor<4> {
    let [batch, rows, columns, channels] = input.dims();
    let wide = join([input.clone(), input]).reshape([batch, rows, 1, 2 * columns * channels]);
    join([wide.clone(), wide]).reshape([batch, 2 * rows, 2 * columns, channels])
}

pub fn pool(input: Tensor<4>, reach: usize) -> Tensor<4> {
    let options =
        MaxPoolOptions::new([2 * reach + 1; 2]).with_stride([1; 2]).with_padding([reach; 2]);
    max_pool2d(input.permute(CHANNELS_FIRST), options).permute(CHANNELS_LAST)
}
