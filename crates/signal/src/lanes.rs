//! Runs a filter on 16 traces at once.
//!
//! Running sums and recursive filters cannot be vectorised along a trace. Turned so that each
//! vector holds the same sample of 16 traces, they can.

use std::ops::{Deref, DerefMut};

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use ndarray::{ArrayViewMut2, Axis};
use rayon::prelude::*;

pub(crate) const LANES: usize = 16;
const TILE: usize = 8;

/// One sample of each trace in a block.
pub(crate) type Row = CacheLine<[f32; LANES]>;

/// Vector loads and stores that straddle two cache lines take twice as long.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct CacheLine<T>(pub T);

impl<T> Deref for CacheLine<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for CacheLine<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// How many traces of `len` samples fill about half a core's own cache; a multiple of 32.
pub(crate) fn cached_traces(len: usize) -> usize {
    ((1 << 16) / len.max(1)).max(1).next_multiple_of(32)
}

/// A filter along time. `run` must be `#[inline(always)]` to be compiled for each vector width.
pub(crate) trait Kernel: Sync {
    type Scratch: Default;

    fn run<S: Simd>(&self, simd: S, block: &mut [Row], scratch: &mut Self::Scratch);
}

/// Hands `work` runs of `traces` whole traces as slices, in parallel, whatever the view's layout.
pub(crate) fn for_each_run<T>(
    mut samples: ArrayViewMut2<f32>,
    traces: usize,
    scratch: impl Fn() -> T + Sync + Send,
    work: impl Fn(&mut T, &mut [f32]) + Sync + Send,
) {
    if samples.is_empty() {
        return;
    }
    let least = cached_traces(samples.ncols()) / traces;
    samples
        .axis_chunks_iter_mut(Axis(0), traces)
        .into_par_iter()
        .with_min_len(least)
        .for_each_init(scratch, |scratch, mut run| {
            if let Some(slice) = run.as_slice_mut() {
                return work(scratch, slice);
            }
            let mut copy = run.as_standard_layout().into_owned();
            work(scratch, copy.as_slice_mut().expect("a standard layout is contiguous"));
            run.assign(&copy);
        });
}

pub(crate) fn filter<K: Kernel>(samples: ArrayViewMut2<f32>, kernel: &K) {
    let len = samples.ncols();
    let level = Level::new();
    let scratch = || (vec![Row::default(); len], K::Scratch::default());
    for_each_run(samples, LANES, scratch, |(block, scratch), traces| {
        dispatch!(level, simd => {
            exchange::<_, true>(simd, traces, block);
            kernel.run(simd, block, scratch);
            exchange::<_, false>(simd, traces, block);
        });
    });
}

/// Copies traces into the block if `LOAD`, and back otherwise.
#[inline(always)]
fn exchange<S: Simd, const LOAD: bool>(simd: S, traces: &mut [f32], block: &mut [Row]) {
    let len = block.len();
    let is_full = traces.len() == LANES * len;
    let tiled = if is_full { len - len % TILE } else { 0 };
    if LOAD && !is_full {
        block.fill(Row::default());
    }
    for lane in (0..LANES).step_by(TILE) {
        for (index, rows) in block[..tiled].as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
            let start = lane * len + index * TILE;
            let mut tile = [f32x8::splat(simd, 0.0); TILE];
            for i in 0..TILE {
                let from = if LOAD { &traces[start + i * len..] } else { &rows[i][lane..] };
                tile[i] = f32x8::from_slice(simd, &from[..TILE]);
            }
            tile = shuffle(shuffle(shuffle(tile)));
            for i in 0..TILE {
                let to = if LOAD { &mut rows[i][lane..] } else { &mut traces[start + i * len..] };
                tile[i].store_slice(&mut to[..TILE]);
            }
        }
    }
    for (lane, trace) in traces.chunks_exact_mut(len).enumerate() {
        for (sample, row) in trace[tiled..].iter_mut().zip(&mut block[tiled..]) {
            if LOAD { row[lane] = *sample } else { *sample = row[lane] }
        }
    }
}

/// A perfect shuffle of 64 values; three in a row transpose them.
#[inline(always)]
fn shuffle<S: Simd>(rows: [f32x8<S>; TILE]) -> [f32x8<S>; TILE] {
    let (a, b) = rows[0].interleave(rows[4]);
    let (c, d) = rows[1].interleave(rows[5]);
    let (e, f) = rows[2].interleave(rows[6]);
    let (g, h) = rows[3].interleave(rows[7]);
    [a, b, c, d, e, f, g, h]
}
