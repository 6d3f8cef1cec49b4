//! Weighted sums of neighbours along one axis, which smoothing and resampling both are.

use std::ops::Range;

use ndarray::parallel::prelude::*;
use ndarray::{Array2, ArrayView2, Axis, Zip, s};

/// The weights that make one output from the inputs that begin at `first`.
pub(crate) struct Taps {
    first: usize,
    weights: Vec<f32>,
}

impl Taps {
    /// Samples `kernel(distance)` within `reach` of `centre` and scales it to sum to 1. Past either
    /// end of the `len` inputs, the end value repeats.
    pub fn new(centre: f64, reach: f64, len: usize, kernel: impl Fn(f64) -> f64) -> Self {
        let (low, high) = ((centre - reach).ceil() as isize, (centre + reach).floor() as isize);
        let inside = |index: isize| index.clamp(0, len as isize - 1) as usize;
        let first = inside(low);
        let mut weights = vec![0.0; inside(high.max(low)) - first + 1];
        for index in low..=high {
            weights[inside(index) - first] += kernel(index as f64 - centre);
        }
        let total: f64 = weights.iter().sum();
        Self { first, weights: weights.iter().map(|weight| (weight / total) as f32).collect() }
    }

    pub fn mean(inputs: Range<usize>) -> Self {
        Self { first: inputs.start, weights: vec![1.0 / inputs.len() as f32; inputs.len()] }
    }

    /// Linear interpolation at a fractional input.
    pub fn between(input: f64) -> Self {
        let share = input.fract() as f32;
        let weights = if share == 0.0 { vec![1.0] } else { vec![1.0 - share, share] };
        Self { first: input as usize, weights }
    }

    /// The inputs that it reads.
    pub fn span(&self) -> Range<usize> {
        self.first..self.first + self.weights.len()
    }

    /// The same taps on inputs that lack the first `missing`.
    pub fn after(self, missing: usize) -> Self {
        Self { first: self.first - missing, ..self }
    }
}

/// `len` outputs along `axis`, output `k` made by `taps(k)`.
pub(crate) fn apply(
    samples: ArrayView2<f32>,
    axis: Axis,
    len: usize,
    taps: impl Fn(usize) -> Taps + Sync,
) -> Array2<f32> {
    let mut shape = samples.raw_dim();
    shape[axis.index()] = len;
    let mut out = Array2::zeros(shape);
    if samples.is_empty() {
        return out;
    }
    if axis == Axis(0) {
        Zip::indexed(out.rows_mut()).par_for_each(|index, mut trace| {
            let taps = taps(index);
            for (offset, &weight) in taps.weights.iter().enumerate() {
                trace.scaled_add(weight, &samples.row(taps.first + offset));
            }
        });
        return out;
    }
    // A strip at a time, so that the weights stay small however long the kernel is.
    const STRIP: usize = 128;
    const LANES: usize = 16;
    for (strip, mut out) in out.axis_chunks_iter_mut(Axis(1), STRIP).enumerate() {
        let taps: Vec<Taps> = (0..out.ncols()).map(|index| taps(strip * STRIP + index)).collect();
        let first = taps.iter().map(|taps| taps.first).min().unwrap_or(0);
        let end = taps.iter().map(|taps| taps.span().end).max().unwrap_or(0);
        let inputs = samples.slice(s![.., first..end]);
        // Traces are laid side by side, so that one weight multiplies a whole vector.
        let blocks = out.axis_chunks_iter_mut(Axis(0), LANES).into_par_iter();
        blocks.zip(inputs.axis_chunks_iter(Axis(0), LANES)).for_each(|(mut out, traces)| {
            let mut lanes = vec![[0.0; LANES]; end - first];
            for (lane, trace) in traces.rows().into_iter().enumerate() {
                lanes.iter_mut().zip(trace).for_each(|(lanes, &value)| lanes[lane] = value);
            }
            for (out, taps) in out.columns_mut().into_iter().zip(&taps) {
                let mut sums = [0.0; LANES];
                for (weight, values) in taps.weights.iter().zip(&lanes[taps.first - first..]) {
                    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
                }
                out.into_iter().zip(sums).for_each(|(out, sum)| *out = sum);
            }
        });
    }
    out
}
