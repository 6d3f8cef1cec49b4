//! Runs a filter on each horizontal wavenumber of a line.
//!
//! The line is cut into overlapping blocks that fit the cache. The filters are real, so one
//! complex transform carries two blocks.

use echolith_core::require;
use ndarray::{Array2, ArrayView1, ArrayViewMut1, ArrayViewMut2, Axis, s};
use rayon::prelude::*;
use rustfft::num_complex::Complex32;

use crate::error::Result;
use crate::fft::{Transforms, fast_len};
use crate::work::Context;

/// Rows that are turned together: whole cache lines of the columns that they come from.
const STRIP: usize = 16;
/// Rows a power of two apart would evict each other from the cache.
const SKEW: usize = 8;
const MAX_BLOCK_SAMPLES: usize = 1 << 27;

pub(crate) struct Blocks {
    /// The traces that a block keeps.
    kept: usize,
    /// The traces on each side of them that it also reads.
    reach: usize,
    along: Transforms,
}

impl Blocks {
    pub fn new((traces, len): (usize, usize), reach: usize) -> Result<Self> {
        let too_far = "the filter would reach over too many traces; check the trace spacing, or stack the traces";
        require(reach.saturating_mul(4 * len.max(64)) <= MAX_BLOCK_SAMPLES, too_far)?;
        let usual = fast_len((6 * reach).max(2048));
        let width = usual.min(fast_len(traces.div_ceil(2) + 2 * reach));
        Ok(Self { kept: width - 2 * reach, reach, along: Transforms::new(width) })
    }

    /// The number of wavenumbers.
    pub fn width(&self) -> usize {
        self.along.len()
    }

    pub fn context(&self) -> Context {
        Context { reach: self.reach, group: 2 * self.kept }
    }

    /// `filter(scratch, bin, trace)` changes the complex trace of one wavenumber.
    pub fn apply<T>(
        &self,
        mut samples: ArrayViewMut2<f32>,
        scratch: impl Fn() -> T + Sync + Send,
        filter: impl Fn(&mut T, usize, &mut [Complex32]) + Sync + Send,
    ) {
        let ((traces, len), width) = (samples.dim(), self.width());
        if samples.is_empty() {
            return;
        }
        if len > 1 && samples.stride_of(Axis(1)) != 1 {
            let mut copy = samples.as_standard_layout().into_owned();
            self.apply(copy.view_mut(), scratch, filter);
            return samples.assign(&copy);
        }
        let (by_time_stride, by_bin_stride) = (width + SKEW, len + SKEW);
        let mut by_time = vec![Complex32::ZERO; len * by_time_stride];
        let mut by_bin = vec![Complex32::ZERO; width * by_bin_stride];
        let silence = vec![0.0; len];
        // The traces before the present pair of blocks, as they were before they were filtered.
        let mut behind = Array2::<f32>::zeros((self.reach, len));
        for first in (0..traces).step_by(2 * self.kept) {
            let trace = |at: usize| match at.checked_sub(self.reach) {
                None => behind.row(at).to_slice(),
                Some(at) if first + at < traces => samples.row(first + at).to_slice(),
                Some(_) => Some(&silence[..]),
            };
            let pairs: Vec<[&[f32]; 2]> = (0..width)
                .map(|at| [at, at + self.kept].map(|at| trace(at).expect("traces are contiguous")))
                .collect();
            by_time.par_chunks_mut(STRIP * by_time_stride).enumerate().for_each_init(
                || self.along.scratch(),
                |scratch, (strip, rows)| {
                    turn(rows, by_time_stride, width, |at| {
                        let [re, im] = pairs[at].map(|trace| &trace[strip * STRIP..]);
                        re.iter().zip(im).map(|(&re, &im)| Complex32::new(re, im))
                    });
                    for row in rows.chunks_exact_mut(by_time_stride) {
                        self.along.forward.process_with_scratch(&mut row[..width], scratch);
                    }
                },
            );
            by_bin.par_chunks_mut(STRIP * by_bin_stride).enumerate().for_each_init(
                &scratch,
                |scratch, (strip, rows)| {
                    turn(rows, by_bin_stride, len, |sample| {
                        by_time[sample * by_time_stride + strip * STRIP..].iter().copied()
                    });
                    for (offset, row) in rows.chunks_exact_mut(by_bin_stride).enumerate() {
                        filter(scratch, strip * STRIP + offset, &mut row[..len]);
                    }
                },
            );
            let end = traces.min(first + 2 * self.kept);
            if end < traces {
                behind.assign(&samples.slice(s![end - self.reach..end, ..]));
            }
            self.restore(&by_bin, &mut by_time, samples.slice_mut(s![first..end, ..]));
        }
    }

    /// Transforms back, and parts the two blocks.
    fn restore(
        &self,
        by_bin: &[Complex32],
        by_time: &mut [Complex32],
        mut out: ArrayViewMut2<f32>,
    ) {
        let (width, len) = (self.width(), out.ncols());
        let (stride, scale) = (width + SKEW, 1.0 / width as f32);
        let strips = out.axis_chunks_iter_mut(Axis(1), STRIP).into_par_iter();
        strips.zip(by_time.par_chunks_mut(STRIP * stride)).enumerate().for_each_init(
            || self.along.scratch(),
            |scratch, (strip, (mut out, rows))| {
                turn(rows, stride, width, |bin| {
                    by_bin[bin * (len + SKEW) + strip * STRIP..].iter().copied()
                });
                for row in rows.chunks_exact_mut(stride) {
                    self.along.inverse.process_with_scratch(&mut row[..width], scratch);
                }
                for (trace, mut samples) in out.rows_mut().into_iter().enumerate() {
                    let is_second = trace >= self.kept;
                    let at = self.reach + trace - if is_second { self.kept } else { 0 };
                    let samples = samples.as_slice_mut().expect("traces are contiguous");
                    for (row, sample) in samples.iter_mut().enumerate() {
                        let value = rows[row * stride + at];
                        *sample = scale * if is_second { value.im } else { value.re };
                    }
                }
            },
        );
    }
}

/// The same for a panel that fits the cache whole, on one thread. It is padded on one side only, and since
/// it is real, only half of its wavenumbers are filtered.
pub(crate) struct Panel {
    along: Transforms,
}

impl Panel {
    pub fn new((traces, len): (usize, usize), reach: usize) -> Result<Self> {
        let too_large = "the panel is too large to be migrated whole";
        require(traces.saturating_add(reach).saturating_mul(len) <= MAX_BLOCK_SAMPLES, too_large)?;
        Ok(Self { along: Transforms::new(fast_len(traces + reach)) })
    }

    pub fn width(&self) -> usize {
        self.along.len()
    }

    /// `filter(bin, trace)` changes the complex trace of one wavenumber. There may be no more traces than were planned.
    pub fn apply(
        &self,
        mut samples: ArrayViewMut2<f32>,
        mut filter: impl FnMut(usize, &mut [Complex32]),
    ) {
        let (len, width) = (samples.ncols(), self.width());
        // Each row carries two neighbouring times, as its real and imaginary part.
        let (stride, mut scratch) = (width + SKEW, self.along.scratch());
        let (mut rows, mut trace) = (
            vec![Complex32::ZERO; len.div_ceil(2) * stride],
            vec![Complex32::ZERO; len.next_multiple_of(2)],
        );
        let mut padded = vec![0.0; trace.len()];
        for (at, recorded) in samples.rows().into_iter().enumerate() {
            ArrayViewMut1::from(&mut padded[..len]).assign(&recorded);
            for (row, &[re, im]) in rows.chunks_exact_mut(stride).zip(padded.as_chunks().0) {
                row[at] = Complex32::new(re, im);
            }
        }
        rows.chunks_exact_mut(stride).for_each(|row| {
            self.along.forward.process_with_scratch(&mut row[..width], &mut scratch)
        });
        let (scale, times_i) =
            (0.5 / width as f32, |value: Complex32| Complex32::new(-value.im, value.re));
        for bin in 0..=width / 2 {
            let mirror = (width - bin) % width;
            for (row, pair) in rows.chunks_exact(stride).zip(trace.as_chunks_mut::<2>().0) {
                let (own, other) = (row[bin] * scale, row[mirror].conj() * scale);
                *pair = [own + other, times_i(other - own)];
            }
            filter(bin, &mut trace[..len]);
            for (row, &[early, late]) in rows.chunks_exact_mut(stride).zip(trace.as_chunks().0) {
                (row[mirror], row[bin]) =
                    (early.conj() + times_i(late.conj()), early + times_i(late));
            }
        }
        rows.chunks_exact_mut(stride).for_each(|row| {
            self.along.inverse.process_with_scratch(&mut row[..width], &mut scratch)
        });
        for (at, mut image) in samples.rows_mut().into_iter().enumerate() {
            for (row, pair) in rows.chunks_exact(stride).zip(padded.as_chunks_mut().0) {
                *pair = [row[at].re, row[at].im];
            }
            image.assign(&ArrayView1::from(&padded[..len]));
        }
    }
}

/// Fills the first `columns` columns of rows that lie `stride` apart.
#[inline(always)]
fn turn<I: Iterator<Item = Complex32>>(
    rows: &mut [Complex32],
    stride: usize,
    columns: usize,
    column: impl Fn(usize) -> I,
) {
    let count = rows.len() / stride;
    for at in 0..columns {
        for (row, value) in (0..count).zip(column(at)) {
            rows[row * stride + at] = value;
        }
    }
}
