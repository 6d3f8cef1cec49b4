//! The one kernel behind a convolution and both of its gradients.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;

/// Six rows of sixteen sums fill the registers of AVX2.
const ROWS: usize = 6;
const LANES: usize = 16;
/// Terms, and rows, that are worked on while their operands stay in cache.
const TERMS_AT_ONCE: usize = 144;
const ROWS_AT_ONCE: usize = 128 * ROWS;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

/// `result[r][c]` is the sum over `t` of `left[rows[r] + terms[t]] * right[t][c]`.
///
/// The offsets stand in for a matrix of patches, which is never built.
pub fn product(left: &[f32], rows: &[usize], terms: &[usize], right: &[f32]) -> Vec<f32> {
    let furthest = |offsets: &[usize]| offsets.iter().copied().max().unwrap_or(0);
    assert!(furthest(rows).saturating_add(furthest(terms)) < left.len());
    let columns = right.len() / terms.len();
    let mut result = vec![0.0; rows.len() * columns];
    let share = rows.len().div_ceil(rayon::current_num_threads()).next_multiple_of(ROWS);
    let (block, level) = (share.min(ROWS_AT_ONCE), Level::new());
    result.par_chunks_mut(block * columns).zip(rows.par_chunks(block)).for_each(|(sums, rows)| {
        let mut panels = vec![Lanes::default(); TERMS_AT_ONCE * columns.div_ceil(LANES)];
        let parts = terms.chunks(TERMS_AT_ONCE).zip(right.chunks(TERMS_AT_ONCE * columns));
        for (terms, right) in parts {
            dispatch!(level, simd => {
                pack(right, columns, &mut panels);
                accumulate(simd, left, rows, terms, &panels, sums);
            });
        }
    });
    result
}

#[inline(always)]
fn pack(right: &[f32], columns: usize, panels: &mut [Lanes]) {
    for (term, row) in right.chunks_exact(columns).enumerate() {
        let (whole, rest) = row.as_chunks::<LANES>();
        for (panel, lanes) in whole.iter().enumerate() {
            panels[panel * TERMS_AT_ONCE + term].0 = *lanes;
        }
        if !rest.is_empty() {
            panels[whole.len() * TERMS_AT_ONCE + term].0[..rest.len()].copy_from_slice(rest);
        }
    }
}

#[inline(always)]
#[allow(unsafe_code)]
fn accumulate<S: Simd>(
    simd: S,
    left: &[f32],
    rows: &[usize],
    terms: &[usize],
    panels: &[Lanes],
    sums: &mut [f32],
) {
    let columns = sums.len() / rows.len();
    for (rows, sums) in rows.chunks(ROWS).zip(sums.chunks_mut(ROWS * columns)) {
        let starts: [&[f32]; ROWS] = std::array::from_fn(|r| &left[rows[r.min(rows.len() - 1)]..]);
        for (panel, weights) in panels.chunks_exact(TERMS_AT_ONCE).enumerate() {
            let mut totals = [f32x16::splat(simd, 0.0); ROWS];
            for (&term, weights) in terms.iter().zip(weights) {
                let weights = f32x16::load_array_ref(simd, &weights.0);
                for row in 0..ROWS {
                    // SAFETY: `product` checked the furthest row plus the furthest term. Checking
                    // here would cost as much as the arithmetic.
                    let value = unsafe { *starts[row].get_unchecked(term) };
                    totals[row] = weights.mul_add(f32x16::splat(simd, value), totals[row]);
                }
            }
            let totals = totals.map(|total| total.to_array());
            for (total, sums) in totals.iter().zip(sums.chunks_exact_mut(columns)) {
                let sums = &mut sums[panel * LANES..];
                if let Some(sums) = sums.first_chunk_mut::<LANES>() {
                    let old = f32x16::load_array_ref(simd, sums);
                    (old + f32x16::load_array_ref(simd, total)).store_array(sums);
                } else {
                    sums.iter_mut().zip(total).for_each(|(sum, total)| *sum += total);
                }
            }
        }
    }
}
