//! Filters and resampling as matrices, which run as matrix products.

use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

/// Outputs in each block.
const BAND: usize = 16;

/// A matrix `[output, input]`, as blocks of outputs with the first input that each reads.
pub(super) struct Banded(Vec<(usize, Array2<f32>)>);

impl Banded {
    /// Output `k` takes the inputs within `reach` of `centre(k)`, whose distances `weights(k, …)`
    /// turns into their weights. Past the ends of `inputs`, the end value repeats.
    pub fn new(
        outputs: usize,
        inputs: Range<usize>,
        reach: f64,
        centre: impl Fn(usize) -> f64,
        weights: impl Fn(usize, &mut [f64]),
    ) -> Self {
        let inside = |input: f64| (input.max(0.0) as usize).clamp(inputs.start, inputs.end - 1);
        let block = |first: usize| {
            let count = BAND.min(outputs - first);
            let start = inside((centre(first) - reach).ceil());
            let end = inside(centre(first + count - 1) + reach) + 1;
            let mut block = Array2::zeros((count, end - start));
            for (output, mut row) in (first..).zip(block.rows_mut()) {
                let (middle, low) = (centre(output), (centre(output) - reach).ceil());
                let count = (middle + reach - low) as usize + 1;
                let mut values: Vec<f64> = (0..count).map(|k| low + k as f64 - middle).collect();
                weights(output, &mut values);
                for (k, weight) in values.into_iter().enumerate() {
                    row[inside(low + k as f64) - start] += weight as f32;
                }
            }
            (start, block)
        };
        Self((0..outputs).step_by(BAND).map(block).collect())
    }

    /// From `[input, any]` to `[output, any]`.
    pub fn apply(&self, from: ArrayView2<f32>, mut to: ArrayViewMut2<f32>) {
        for ((start, block), mut to) in self.0.iter().zip(to.axis_chunks_iter_mut(Axis(0), BAND)) {
            general_mat_mul(
                1.0,
                block,
                &from.slice(s![*start..start + block.ncols(), ..]),
                0.0,
                &mut to,
            );
        }
    }
}
