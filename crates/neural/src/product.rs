//! The one kernel behind a convolution and both of its gradients.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;

/// A multiple of the rows that are summed at once.
const ROWS: usize = 24;
const LANES: usize = 16;
/// Terms, and rows, that are worked on while their operands stay in cache.
const TERMS_AT_ONCE: usize = 144;
const ROWS_AT_ONCE: usize = 32 * ROWS;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

/// `result[r][c]` is the sum over `t` of `left[rows[r] + terms[t]] * right[t][c]`.
///
/// The offsets stand in for a matrix of patches, which is never built.
pub fn product(left: &[f32], rows: &[usize], terms: &[usize], right: &[f32]) -> Vec<f32> {
    product_in(vec![], left, rows, terms, right)
}

/// As [`product`], in the memory of `result`.
pub(crate) fn product_in(
    mut result: Vec<f32>,
    left: &[f32],
    rows: &[usize],
    terms: &[usize],
    right: &[f32],
) -> Vec<f32> {
    let furthest = |offsets: &[usize]| offsets.iter().copied().max().unwrap_or(0);
    assert!(furthest(rows).saturating_add(furthest(terms)) < left.len());
    let columns = right.len() / terms.len();
    result.clear();
    result.resize(rows.len() * columns, 0.0);
    let share = rows.len().div_ceil(rayon::current_num_threads()).next_multiple_of(ROWS);
    let (block, level) = (share.min(ROWS_AT_ONCE), Level::new());
    result.par_chunks_mut(block * columns).zip(rows.par_chunks(block)).for_each(|(sums, rows)| {
        let mut panels = vec![Lanes::default(); TERMS_AT_ONCE * columns.div_ceil(LANES)];
        let parts = terms.chunks(TERMS_AT_ONCE).zip(right.chunks(TERMS_AT_ONCE * columns));
        for (terms, right) in parts {
            dispatch!(level, simd => {
                pack(right, columns, &mut panels);
                // The sums fill the registers: 16 of 8 lanes, or 32 of 16 lanes.
match (is_wide(simd), columns.div_ceil(LANES)) {
    (false, _) => accumulate::<_, 6, 1>(simd, left, rows, terms, &panels, sums),
    (true, count) if count % 4 == 0 => accumulate::<_, 6, 4>(simd, left, rows, terms, &panels, sums),
    (true, count) if count % 3 == 0 => accumulate::<_, 6, 3>(simd, left, rows, terms, &panels, sums),
    (true, count) if count % 2 == 0 => accumulate::<_, 6, 2>(simd, left, rows, terms, &panels, sums),
    (true, _) => accumulate::<_, 8, 1>(simd, left, rows, terms, &panels, sums),
}
            });
        }
    });
    result
}

#[inline(always)]
fn is_wide<S: Simd>(_: S) -> bool {
    size_of::<S::f32s>() >= size_of::<Lanes>()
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
fn accumulate<S: Simd, const HEIGHT: usize, const PANELS: usize>(
    simd: S,
    left: &[f32],
    rows: &[usize],
    terms: &[usize],
    panels: &[Lanes],
    sums: &mut [f32],
) {
    let columns = sums.len() / rows.len();
    for (rows, sums) in rows.chunks(HEIGHT).zip(sums.chunks_mut(HEIGHT * columns)) {
        let starts: [&[f32]; HEIGHT] =
            std::array::from_fn(|r| &left[rows[r.min(rows.len() - 1)]..]);
        for (group, panels) in
            panels.as_chunks::<TERMS_AT_ONCE>().0.as_chunks::<PANELS>().0.iter().enumerate()
        {
            let mut totals = [[f32x16::splat(simd, 0.0); PANELS]; HEIGHT];
            for (&term, at) in terms.iter().zip(0..TERMS_AT_ONCE) {
                let mut weights = [f32x16::splat(simd, 0.0); PANELS];
                for panel in 0..PANELS {
                    weights[panel] = f32x16::load_array_ref(simd, &panels[panel][at].0);
                }
                for row in 0..HEIGHT {
                    // SAFETY: `product` checked the furthest row plus the furthest term. Checking
                    // here would cost as much as the arithmetic.
                    let value = f32x16::splat(simd, unsafe { *starts[row].get_unchecked(term) });
                    for panel in 0..PANELS {
                        totals[row][panel] = weights[panel].mul_add(value, totals[row][panel]);
                    }
                }
            }
            let totals = totals.map(|totals| totals.map(|total| total.to_array()));
            for (totals, sums) in totals.iter().zip(sums.chunks_exact_mut(columns)) {
                for (total, sums) in
                    totals.iter().zip(sums[group * PANELS * LANES..].chunks_mut(LANES))
                {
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
}
