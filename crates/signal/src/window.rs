//! Sliding means along time.

use fearless_simd::{f32x16, prelude::*};

use crate::lanes::Row;

/// Means over a centred window that shrinks at the ends of the trace.
///
/// A running sum would carry the rounding error of the direct wave into the faint end of the
/// trace. Here each window is the tail of one fixed stretch plus the head of the next, so nothing
/// is ever subtracted.
#[derive(Default)]
pub(crate) struct SlidingMean {
    padded: Vec<Row>,
    means: Vec<Row>,
    weights: Vec<f32>,
}

impl SlidingMean {
    /// Where to put the `len` values, for a window of `half` samples on each side.
    #[inline(always)]
    pub fn input(&mut self, len: usize, half: usize) -> &mut [Row] {
        if self.weights.is_empty() {
            let count = |at: usize| (at + half + 1).min(len) - at.saturating_sub(half);
            self.weights = (0..len).map(|at| 1.0 / count(at) as f32).collect();
            let width = 2 * half + 1;
            self.means = vec![Row::default(); len.next_multiple_of(width)];
            self.padded = vec![Row::default(); self.means.len() + width];
        }
        &mut self.padded[half..half + len]
    }

    #[inline(always)]
    pub fn means<S: Simd>(&mut self, simd: S, half: usize) -> &[Row] {
        let width = 2 * half + 1;
        for (index, means) in self.means.chunks_exact_mut(width).enumerate() {
            let (own, next) = self.padded[index * width..].split_at(width);
            let mut tail = f32x16::splat(simd, 0.0);
            for (mean, row) in means.iter_mut().zip(own).rev() {
                tail += f32x16::load_array_ref(simd, row);
                tail.store_array(mean);
            }
            let mut head = f32x16::splat(simd, 0.0);
            for ((mean, row), &weight) in
                means.iter_mut().zip(next).zip(&self.weights[index * width..])
            {
                ((f32x16::load_array_ref(simd, mean) + head) * weight).store_array(mean);
                head += f32x16::load_array_ref(simd, row);
            }
        }
        &self.means[..self.weights.len()]
    }
}
