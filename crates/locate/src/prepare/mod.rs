//! The first stage: any line, brought to the scale and the levels that the network was trained on.

pub(crate) mod filters;
mod grid;
mod strip;

use std::ops::Range;

use echolith_core::Radargram;
use ndarray::{Array2, s};

use filters::{BACKGROUND_COLUMNS, Levels};
pub use grid::Grid;
pub(crate) use strip::PLANES;
pub use strip::Strip;

/// A line on its [`Grid`]: band-passed, without its background, and evenly gained.
///
/// It holds only the grid and the gain. Samples are computed for the [`Strip`] that is asked for.
#[derive(Debug, Clone)]
pub struct Prepared<'a> {
    line: &'a Radargram,
    grid: Grid,
    levels: Levels,
}

impl<'a> Prepared<'a> {
    /// `None` if the line is too small to hold a hyperbola, or its traces are all alike.
    pub fn new(line: &'a Radargram) -> Option<Self> {
        let grid = Grid::new(line)?;
        let parts = samples_of(grid.columns()).map(|columns| separate(line, &grid, columns).1);
        Some(Self { line, levels: Levels::new(&parts.collect::<Vec<_>>())?, grid })
    }

    /// Where its columns and rows lie on the line.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Some of its columns. Their values do not depend on which others are asked for.
    ///
    /// # Panics
    ///
    /// If `columns` is empty, or goes past the grid's last.
    pub fn strip(&self, columns: Range<usize>) -> Strip {
        assert!(!columns.is_empty() && columns.end <= self.grid.columns());
        let (filtered, echoes) = separate(self.line, &self.grid, columns);
        self.levels.apply(filtered.view(), echoes.view())
    }
}

/// The band-passed samples of some columns, with their background and without it.
fn separate(line: &Radargram, grid: &Grid, columns: Range<usize>) -> (Array2<f32>, Array2<f32>) {
    let margin = 2 * BACKGROUND_COLUMNS;
    let read = columns.start.saturating_sub(margin) / filters::KNOT_COLUMNS * filters::KNOT_COLUMNS
        ..(columns.end + margin).min(grid.columns());
    let mut filtered = grid.resample(line, read.clone());
    filters::bandpass(filtered.view_mut());
    let echoes = filters::without_background(filtered.view());
    let kept = s![columns.start - read.start..columns.end - read.start, ..];
    (filtered.slice_move(kept), echoes.slice_move(kept))
}

/// The parts of a line of `len` traces or columns that stand for it: all of it, unless it is long.
fn samples_of(len: usize) -> impl Iterator<Item = Range<usize>> {
    const PARTS: usize = 6;
    const PART_LEN: usize = 512;
    let (parts, part_len) = if len <= PARTS * PART_LEN { (1, len) } else { (PARTS, PART_LEN) };
    let start = move |part: usize| part * (len - part_len) / (PARTS - 1);
    (0..parts).map(move |part| start(part)..start(part) + part_len)
}
