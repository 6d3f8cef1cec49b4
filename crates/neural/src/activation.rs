//! Batch normalisation and SiLU in one pass, and their gradients in two.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// Batch normalisation of the last axis.
pub struct Norm {
    channels: usize,
    // Each is repeated to fill a run, so that loops are long however few the channels.
    mean: Vec<f32>,
    precision: Vec<f32>,
    scale: Vec<f32>,
    shift: Vec<f32>,
}

fn repeats(channels: usize) -> usize {
    256usize.div_ceil(channels)
}

fn by_channel(run: &[f32], channels: usize) -> Vec<f32> {
    (0..channels).map(|channel| run[channel..].iter().step_by(channels).sum()).collect()
}

/// The mean and the biased variance of each channel.
pub fn moments(values: &[f32], channels: usize) -> [Vec<f32>; 2] {
    // Sums about the first pixel keep their digits when the mean is large.
    let origin = values[..channels].repeat(repeats(channels));
    let [mut sums, mut squares] = [(); 2].map(|()| vec![0.0; origin.len()]);
    dispatch!(Level::new(), _ => for run in values.chunks(origin.len()) {
        for (((value, origin), sum), square) in run.iter().zip(&origin).zip(&mut sums).zip(&mut squares) {
            *sum += value - origin;
            *square += (value - origin) * (value - origin);
        }
    });
    let count = (values.len() / channels) as f32;
    let [sums, squares] = [sums, squares].map(|run| by_channel(&run, channels));
    let variance = |at: usize| (squares[at] / count - (sums[at] / count).powi(2)).max(0.0);
    let means = (0..channels).map(|at| origin[at] + sums[at] / count);
    [means.collect(), (0..channels).map(variance).collect()]
}

impl Norm {
    /// Each slice has a value for each channel.
    pub fn new([mean, variance]: [&[f32]; 2], [gamma, beta]: [&[f32]; 2], epsilon: f32) -> Self {
        let channels = mean.len();
        let run = |value: &dyn Fn(usize) -> f32| {
            (0..channels).map(value).collect::<Vec<_>>().repeat(repeats(channels))
        };
        let precision = run(&|at| (variance[at] + epsilon).sqrt().recip());
        let scale = run(&|at| gamma[at] * precision[at]);
        let shift = run(&|at| beta[at] - mean[at] * scale[at]);
        Self { channels, mean: run(&|at| mean[at]), precision, scale, shift }
    }

    /// Normalises, and applies SiLU.
    pub fn activate(&self, values: &mut [f32]) {
        let (level, run) = (Level::new(), self.scale.len());
        values.par_chunks_mut(64 * run).for_each(|values| {
            dispatch!(level, _ => for values in values.chunks_mut(run) {
                for ((value, scale), shift) in values.iter_mut().zip(&self.scale).zip(&self.shift) {
                    let normal = *value * scale + shift;
                    *value = normal * sigmoid(normal);
                }
            });
        });
    }

    /// Turns the gradient of the activations into that of `values`, whose own moments normalised
    /// them. Returns the gradients of gamma and beta.
    pub fn pull_back(&self, values: &[f32], gradient: &mut [f32]) -> [Vec<f32>; 2] {
        let (level, run) = (Level::new(), self.scale.len());
        let [mut gamma, mut beta] = [(); 2].map(|()| vec![0.0; run]);
        dispatch!(level, _ => for (values, gradient) in values.chunks(run).zip(gradient.chunks_mut(run)) {
            let len = values.len();
            let (scale, shift, mean) = (&self.scale[..len], &self.shift[..len], &self.mean[..len]);
            let (gradient, gamma, beta) = (&mut gradient[..len], &mut gamma[..len], &mut beta[..len]);
            for at in 0..len {
                let normal = values[at] * scale[at] + shift[at];
                let gate = sigmoid(normal);
                let pulled = gradient[at] * gate * (1.0 + normal * (1.0 - gate));
                gradient[at] = pulled;
                gamma[at] += pulled * (values[at] - mean[at]);
                beta[at] += pulled;
            }
        });
        let [mut gamma, beta] = [gamma, beta].map(|sums| by_channel(&sums, self.channels));
        gamma.iter_mut().zip(&self.precision).for_each(|(sum, precision)| *sum *= precision);

        let (count, channel) = ((values.len() / self.channels) as f32, |at| at % self.channels);
        let slope: Vec<f32> =
            (0..run).map(|at| gamma[channel(at)] * self.precision[at] / count).collect();
        let level_at = |at: usize| beta[channel(at)] / count - slope[at] * self.mean[at];
        let offset: Vec<f32> = (0..run).map(level_at).collect();
        dispatch!(level, _ => for (values, gradient) in values.chunks(run).zip(gradient.chunks_mut(run)) {
            let terms = slope.iter().zip(&offset).zip(&self.scale);
            for ((gradient, value), ((slope, offset), scale)) in gradient.iter_mut().zip(values).zip(terms) {
                *gradient = scale * (*gradient - slope * value - offset);
            }
        });
        [gamma, beta]
    }
}

#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + crate::exp(-x))
}
