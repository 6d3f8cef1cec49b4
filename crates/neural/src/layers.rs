//! Layers inside burn's autodiff, where its general operations are several times slower on the CPU.
//! Each gives `None` on another device. Tensors are `[batch, row, column, channel]`.

use burn::nn::BatchNorm;
use burn::tensor::Tensor;

use crate::activation::{Norm, moments};
use crate::{Convolution, Operand, Values, record, untracked};

/// Convolution, batch normalisation and SiLU.
pub fn unit(
    input: &Tensor<4>,
    weights: &Tensor<4>,
    stride: usize,
    layer: &BatchNorm,
) -> Option<Tensor<4>> {
    let (x, w) = (Operand::of(input)?, Operand::of(weights)?);
    let (gamma, beta) = (Operand::of(&layer.gamma.val())?, Operand::of(&layer.beta.val())?);
    let convolution = Convolution::new(x.values.clone(), w.values.clone(), stride);
    let (mut sums, shape) = (convolution.output(), convolution.output_shape);
    let norm_of = |moments: [&[f32]; 2]| {
        Norm::new(moments, [&gamma.values, &beta.values], layer.epsilon as f32)
    };
    if !x.is_training() {
        let mean = Operand::of(&layer.running_mean.value())?.values;
        let variance = Operand::of(&layer.running_var.value())?.values;
        norm_of([&mean, &variance]).activate(&mut sums);
        return Some(untracked(Values::new(sums, shape)));
    }

    let moments = moments(&sums, shape[3]);
    for (running, batch) in [&layer.running_mean, &layer.running_var].into_iter().zip(&moments) {
        let old = Operand::of(&running.value_sync())?.values;
        let blend = |(old, new): (&f32, &f32)| old + (new - old) * layer.momentum as f32;
        let new: Vec<f32> = old.iter().zip(batch).map(blend).collect();
        running.update(Tensor::from_floats(new.as_slice(), &input.device()));
    }
    let (norm, mut output) = (norm_of([&moments[0], &moments[1]]), sums.clone());
    norm.activate(&mut output);
    Some(record([x, w, gamma, beta], Values::new(output, shape), move |mut gradient, wanted| {
        let [gamma, beta] = norm.pull_back(&sums, &mut gradient);
        let weights = convolution.weight_gradient(&gradient);
        let input = if wanted[0] { convolution.input_gradient(gradient) } else { vec![] };
        [input, weights, gamma, beta]
    }))
}

/// Repeats each pixel twice along both axes.
pub fn enlarge(input: &Tensor<4>) -> Option<Tensor<4>> {
    let (x, [batch, rows, columns, channels]) = (Operand::of(input)?, input.dims());
    let source =
        move |pixel: usize| (pixel / (4 * columns) * columns + pixel / 2 % columns) * channels;
    let len = x.values.len();
    let mut output = Vec::with_capacity(4 * len);
    for pixel in 0..4 * len / channels {
        output.extend_from_slice(&x.values[source(pixel)..][..channels]);
    }
    let output = Values::new(output, [batch, 2 * rows, 2 * columns, channels]);
    Some(record([x], output, move |gradient, _| {
        let mut sums = vec![0.0; len];
        for (pixel, gradient) in gradient.chunks_exact(channels).enumerate() {
            sums[source(pixel)..].iter_mut().zip(gradient).for_each(|(sum, part)| *sum += part);
        }
        [sums]
    }))
}
