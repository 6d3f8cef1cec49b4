//! Changing the size of pictures and maps, one axis after the other.

use burn::tensor::Tensor;
use echolith_neural::{Values, record};

use super::operand;

#[derive(Clone, Copy)]
pub enum Filter {
    /// Linear; when shrinking it widens, so that every pixel counts.
    Linear,
    /// Linear, with the centres of the corner pixels fixed.
    Aligned,
    /// PyTorch's bicubic.
    Cubic,
    Nearest,
    /// The mean of three neighbours.
    Mean3,
}

/// For each output along an axis, its inputs and their weights.
type Taps = Vec<Vec<(usize, f32)>>;

impl Filter {
    fn taps(self, from: usize, to: usize) -> Taps {
        let step = from as f64 / to as f64;
        let (reach, stretch) = match self {
            Self::Linear => (step.max(1.0), step.max(1.0)),
            Self::Cubic => (2.0, 1.0),
            Self::Aligned | Self::Nearest | Self::Mean3 => (1.0, 1.0),
        };
        let weight = |offset: f64| match (self, offset.abs() / stretch) {
            (Self::Cubic, d) if d <= 1.0 => (1.25 * d - 2.25) * d * d + 1.0,
            (Self::Cubic, d) => -0.75 * (((d - 5.0) * d + 8.0) * d - 4.0),
            (Self::Mean3, _) => 1.0,
            (_, d) => 1.0 - d,
        };
        let taps_of = |index: usize| {
            let centre = match self {
                Self::Aligned => (index * (from - 1)) as f64 / (to - 1).max(1) as f64,
                Self::Nearest => ((index as f64 + 0.5) * step).floor(),
                _ => (index as f64 + 0.5) * step - 0.5,
            };
            let near = ((centre - reach).ceil() as i64..=(centre + reach).floor() as i64)
                .map(|at| (at.clamp(0, from as i64 - 1) as usize, weight(at as f64 - centre)))
                .filter(|(_, weight)| weight.abs() > 1e-9);
            let total: f64 = near.clone().map(|(_, weight)| weight).sum();
            near.map(|(at, weight)| (at, (weight / total) as f32)).collect()
        };
        (0..to).map(taps_of).collect()
    }
}

/// Takes values in the order `[batch, row, column, channel]` from one size to another.
pub struct Resampler {
    taps: [Taps; 2],
    from: [usize; 2],
    channels: usize,
}

impl Resampler {
    /// Sizes are rows and columns.
    pub fn new(filter: Filter, from: [usize; 2], to: [usize; 2], channels: usize) -> Self {
        Self { taps: [0, 1].map(|axis| filter.taps(from[axis], to[axis])), from, channels }
    }

    pub fn apply(&self, values: &[f32]) -> Vec<f32> {
        let ([rows, columns], [down, across]) = (self.from, &self.taps);
        if down.is_empty() || across.is_empty() {
            return vec![];
        }
        // The pass along the rows is the slower, so it gets the fewer rows.
        if down.len() < rows {
            let shrunk = along(values, down, rows, columns * self.channels);
            along(&shrunk, across, columns, self.channels)
        } else {
            let widened = along(values, across, columns, self.channels);
            along(&widened, down, rows, across.len() * self.channels)
        }
    }

    /// The one that takes gradients back.
    fn transposed(&self) -> Self {
        let turn = |axis: usize| {
            let mut turned = vec![vec![]; self.from[axis]];
            for (output, taps) in self.taps[axis].iter().enumerate() {
                taps.iter().for_each(|&(input, weight)| turned[input].push((output, weight)));
            }
            turned
        };
        Self { taps: [turn(0), turn(1)], from: self.taps.each_ref().map(Vec::len), ..*self }
    }
}

/// `values` are blocks of `count` runs of `run` numbers.
fn along(values: &[f32], taps: &Taps, count: usize, run: usize) -> Vec<f32> {
    let mut result = vec![0.0; values.len() / count * taps.len()];
    for (block, sums) in values.chunks_exact(count * run).zip(result.chunks_mut(taps.len() * run)) {
        for (taps, sums) in taps.iter().zip(sums.chunks_exact_mut(run)) {
            for &(at, weight) in taps {
                let inputs = &block[at * run..][..run];
                sums.iter_mut().zip(inputs).for_each(|(sum, input)| *sum += weight * input);
            }
        }
    }
    result
}

/// A map with other rows and columns.
pub fn resize(x: Tensor<4>, filter: Filter, to: [usize; 2]) -> Tensor<4> {
    let ([batch, rows, columns, channels], input) = (x.dims(), operand(&x));
    let resampler = Resampler::new(filter, [rows, columns], to, channels);
    let output = Values::new(resampler.apply(&input.values), [batch, to[0], to[1], channels]);
    record([input], output, move |gradient, _| [resampler.transposed().apply(&gradient)])
}
