//! The order in which rows are stepped, so that they stay in cache and threads do not collide.
//!
//! A row's step needs the rows before it at this step, and the rows after it at the last. A *tile*
//! is a strip of rows along X, carried through several steps at once: each step lags the one before
//! by a row in X and in Y. Tiles are claimed in order, and each follows close behind those it needs.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::layout::{Layout, X, Y};

/// What a tile may keep in use: a core's share of a usual last-level cache. Tiles that fit the
/// second level instead are too shallow, and measure slower.
const TILE_BYTES: usize = 6 << 20;
const MAX_DEPTH: usize = 28;

#[repr(align(64))]
#[derive(Default)]
struct Counter(AtomicUsize);

pub(crate) struct Schedule {
    rows: [usize; 2],
    steps: usize,
    /// Steps in a tile, and its rows along Y. A tile is never narrower than it is deep, so it
    /// reaches back into one strip only.
    depth: usize,
    width: usize,
    strips: usize,
    /// Fronts taken together. In 2D a front is one short row, too little to be worth a call.
    batch: usize,
    next: AtomicUsize,
    /// How many fronts each tile has finished.
    fronts_done: Vec<Counter>,
}

/// Some steps of one strip.
pub(crate) struct Tile {
    index: usize,
    strip: usize,
    steps: Range<usize>,
}

impl Schedule {
    pub fn new(layout: &Layout, row_bytes: usize, steps: usize) -> Self {
        let cached_rows = TILE_BYTES / row_bytes;
        let (depth, width) = if layout.is_flat() {
            // Shallow enough that several threads fit along X.
            let depth = cached_rows.clamp(2, MAX_DEPTH).min(layout.cells[X].div_ceil(8));
            (depth, depth)
        } else {
            let depth = (cached_rows * 2 / 3).isqrt().clamp(2, MAX_DEPTH);
            // A tile cannot overtake the one beside it, so a narrow last strip would idle its thread.
            let (span, widest) = (layout.cells[Y] + depth - 1, (cached_rows / depth).max(depth));
            let strips = ((span + widest / 2) / widest).max(1);
            (depth, span.div_ceil(strips).max(depth))
        };
        let strips =
            if layout.is_flat() { 1 } else { (layout.cells[Y] + depth - 1).div_ceil(width) };
        let fronts_done =
            std::iter::repeat_with(Counter::default).take(steps.div_ceil(depth) * strips).collect();
        Self {
            rows: [layout.cells[X], layout.cells[Y]],
            steps,
            depth,
            width,
            strips,
            batch: if layout.is_flat() { 8 } else { 1 },
            next: AtomicUsize::new(0),
            fronts_done,
        }
    }

    /// The next tile. Claiming in order means that all it waits for is already being worked on.
    pub fn claim(&self) -> Option<Tile> {
        let index = self.next.fetch_add(1, Ordering::Relaxed);
        let first = index / self.strips * self.depth;
        (index < self.fronts_done.len()).then(|| Tile {
            index,
            strip: index % self.strips,
            steps: first..(first + self.depth).min(self.steps),
        })
    }

    /// Lets no further tile be claimed. Those under way must still be finished.
    pub fn stop(&self) {
        self.next.fetch_max(self.fronts_done.len(), Ordering::Relaxed);
    }

    /// Calls `work(step, rows along X, rows along Y)` for all of a tile, each time that those rows are ready
    /// and no other thread uses them or writes their neighbours.
    #[inline(always)]
    pub fn run(&self, tile: &Tile, mut work: impl FnMut(usize, Range<usize>, Range<usize>)) {
        let fronts = self.rows[X] + tile.steps.len() - 1;
        for batch in (0..fronts).step_by(self.batch) {
            let end = (batch + self.batch).min(fronts);
            if tile.strip > 0 {
                self.wait_for(tile.index - 1, end);
            }
            if let Some(earlier) = tile.index.checked_sub(self.strips) {
                // The earlier steps left this strip's rows, and the one after them, in the next strip.
                self.wait_for(
                    earlier + usize::from(tile.strip + 1 < self.strips),
                    end + self.depth,
                );
            }
            for (lag, step) in tile.steps.clone().enumerate() {
                let edge =
                    |strip: usize| (strip * self.width).saturating_sub(lag).min(self.rows[Y]);
                let along_x = batch.saturating_sub(lag)..end.saturating_sub(lag).min(self.rows[X]);
                work(step, along_x, edge(tile.strip)..edge(tile.strip + 1));
            }
            self.fronts_done[tile.index]
                .0
                .store(if end == fronts { usize::MAX } else { end }, Ordering::Release);
        }
    }

    fn wait_for(&self, tile: usize, fronts: usize) {
        let mut spins = 0u32;
        while self.fronts_done[tile].0.load(Ordering::Acquire) < fronts {
            spins += 1;
            if spins < 200 { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
    }
}
