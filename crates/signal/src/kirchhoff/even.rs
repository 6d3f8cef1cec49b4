//! On an even, level line every trace sums the same pattern of neighbours. Turned so that a vector
//! holds one sample of many traces, the sum needs no gathering.

use echolith_core::{positive, require};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use ndarray::{ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::operator::{GROUP, Group, Operator, sharpened};
use crate::error::Result;
use crate::lanes::{LANES, Row};

/// Vectors of sums that stay in registers.
const VECTORS: usize = 4;
const TILE: usize = VECTORS * LANES;
const BLOCK: usize = 16 * TILE;
/// Offsets that are summed together. Their rows then stay in the first cache from sample to sample.
const LAGS: usize = 8;
const MAX_TAPS: usize = 1 << 26;

pub(crate) struct Stencil {
    /// The furthest neighbour, in traces.
    pub reach: usize,
    kept: Vec<f32>,
    /// Of the turned block.
    stride: usize,
    /// Each an output sample, and its taps within one group of lags.
    runs: Vec<(usize, Vec<Tap>)>,
}

#[derive(Clone, Copy)]
struct Tap {
    /// Where the earlier sample of the neighbour on each side lies in the turned block.
    starts: [u32; 2],
    /// Of the earlier and the later sample.
    weights: [f32; 2],
}

impl Stencil {
    pub fn new(operator: &Operator, spacing_m: f64, traces: usize) -> Result<Self> {
        let reach = operator.reach_m / positive("the trace spacing", spacing_m)?;
        let reach = (reach as usize).min(traces);
        require(
            reach * operator.kept.len() <= MAX_TAPS,
            "the aperture holds too many traces; check the trace spacing, or give aperture_m",
        )?;
        let stride =
            ((BLOCK.min(traces.next_multiple_of(TILE)) + 2 * reach).div_ceil(LANES) | 1) * LANES;
        let (mut runs, level) = (Vec::new(), Level::new());
        for first in (0..=reach).step_by(LAGS) {
            let mut taps = vec![Vec::new(); operator.len().next_multiple_of(GROUP)];
            for lag in first..(first + LAGS).min(reach + 1) {
                let keep = |first: usize, samples: &Group, weights: &Group| {
                    for ((taps, &sample), &weight) in
                        taps[first..].iter_mut().zip(samples).zip(weights)
                    {
                        // A trace is its own neighbour on both sides.
                        let weight = if lag == 0 { weight / 2.0 } else { weight };
                        let late = weight * (sample - sample as u32 as f32);
                        let starts = [reach - lag, reach + lag]
                            .map(|at| (sample as usize * stride + at) as u32);
                        taps.extend(
                            (weight != 0.0)
                                .then_some(Tap { starts, weights: [weight - late, late] }),
                        );
                    }
                };
                let trace = [(lag as f64 * spacing_m) as f32, 0.0, spacing_m as f32];
                dispatch!(level, simd => operator.taps(simd, trace, keep));
            }
            runs.extend(
                (operator.above..operator.kept.len()).zip(taps).filter(|run| !run.1.is_empty()),
            );
        }
        Ok(Self { reach, kept: operator.kept.clone(), stride, runs })
    }

    pub fn apply(&self, mut samples: ArrayViewMut2<f32>) {
        let ((traces, len), level) = (samples.dim(), Level::new());
        let source = sharpened(&samples);
        let source = source.as_slice().expect("the copy is contiguous");
        let silence = vec![0.0; len];
        // Short lines are cut finer, so that every thread has work.
        let block = (traces / 8).clamp(1, BLOCK).next_multiple_of(TILE);
        let scratch = || (vec![0.0; len * self.stride], vec![[Row::default(); VECTORS]; len]);
        samples.axis_chunks_iter_mut(Axis(0), block).into_par_iter().enumerate().for_each_init(
            scratch,
            |(turned, sums), (index, mut out)| {
                let trace = |at: usize| match (index * block + at).checked_sub(self.reach) {
                    Some(trace) if trace < traces => &source[trace * len..][..len],
                    _ => &silence[..],
                };
                for first in (0..out.nrows().next_multiple_of(TILE) + 2 * self.reach).step_by(LANES)
                {
                    let group: [&[f32]; LANES] = std::array::from_fn(|lane| trace(first + lane));
                    for (sample, row) in (0..len).zip(turned.chunks_exact_mut(self.stride)) {
                        row[first..first + LANES]
                            .copy_from_slice(&group.map(|trace| trace[sample]));
                    }
                }
                for (tile, mut out) in out.axis_chunks_iter_mut(Axis(0), TILE).enumerate() {
                    sums.fill([Row::default(); VECTORS]);
                    dispatch!(level, simd => self.sum(simd, &turned[tile * TILE..], sums));
                    for (lane, mut trace) in out.rows_mut().into_iter().enumerate() {
                        for ((out, kept), sums) in trace.iter_mut().zip(&self.kept).zip(&*sums) {
                            *out = kept * *out + (1.0 - kept) * sums[lane / LANES][lane % LANES];
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, turned: &[f32], sums: &mut [[Row; VECTORS]]) {
        for (sample, taps) in &self.runs {
            let stored = &mut sums[*sample];
            let mut totals = [f32x16::splat(simd, 0.0); VECTORS];
            for vector in 0..VECTORS {
                totals[vector] = f32x16::load_array_ref(simd, &stored[vector]);
            }
            for &Tap { starts: [left, right], weights } in taps {
                for (down, weight) in [(0, weights[0]), (self.stride, weights[1])] {
                    let left = &turned[left as usize + down..][..TILE];
                    let right = &turned[right as usize + down..][..TILE];
                    let weight = f32x16::splat(simd, weight);
                    for vector in 0..VECTORS {
                        let both = f32x16::from_slice(simd, &left[vector * LANES..][..LANES])
                            + f32x16::from_slice(simd, &right[vector * LANES..][..LANES]);
                        totals[vector] = both.mul_add(weight, totals[vector]);
                    }
                }
            }
            for vector in 0..VECTORS {
                totals[vector].store_array(&mut stored[vector]);
            }
        }
    }
}
