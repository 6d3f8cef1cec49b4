//! The first stage: any line, brought to the scale and the levels that the network was trained on.

pub(crate) mod filters;
mod grid;
mod stops;
mod strip;

use std::ops::Range;

use echolith_core::Radargram;
use echolith_signal::resample_at;
use ndarray::{Array2, Axis, s};

use crate::{Ground, Result};
use filters::{BACKGROUND_COLUMNS, Levels};
pub use grid::Grid;
pub(crate) use grid::TYPICAL_M_PER_NS;
pub(crate) use strip::PLANES;
pub use strip::Strip;

/// A line on its [`Grid`]: band-passed, without its background, and evenly gained.
///
/// Of a long line it holds only the grid and the gain, and computes each [`Strip`] that is asked for.
#[derive(Debug, Clone)]
pub struct Prepared<'a> {
    line: &'a Radargram,
    grid: Grid,
    levels: Levels,
    /// A short line, which is all computed anyway to find its gain.
    whole: Option<Strip>,
}

impl<'a> Prepared<'a> {
    /// `None` if the line is too small to hold a hyperbola, or its traces are all alike.
    pub fn new(line: &'a Radargram) -> Option<Self> {
        Self::widened(line, 1.0)
    }

    /// As [`new`](Self::new), but a line without a spacing gets so many times the columns.
    pub fn widened(line: &'a Radargram, widening: f64) -> Option<Self> {
        let grid = Grid::new(line, widening)?;
        let (filtered, echoes): (Vec<_>, Vec<_>) =
            samples_of(grid.columns()).map(|columns| separate(line, &grid, columns)).unzip();
        let levels = Levels::new(&echoes)?;
        let whole = (echoes.len() == 1).then(|| levels.apply(filtered[0].view(), echoes[0].view()));
        Some(Self { line, grid, levels, whole })
    }

    /// Where its columns and rows lie on the line.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// What it runs over.
    pub fn ground(&self) -> Ground {
        Ground::of(self.line)
    }

    /// Some of its columns. Their values do not depend on which others are asked for.
    ///
    /// # Panics
    ///
    /// If `columns` is empty, or goes past the grid's last.
    pub fn strip(&self, columns: Range<usize>) -> Strip {
        assert!(!columns.is_empty() && columns.end <= self.grid.columns());
        if let Some(whole) = &self.whole {
            return Strip(whole.0.slice(s![.., columns, ..]).to_owned());
        }
        let (filtered, echoes) = separate(self.line, &self.grid, columns);
        self.levels.apply(filtered.view(), echoes.view())
    }

    /// Its echoes under the recorded traces, to look at.
    pub fn to_radargram(&self) -> Result<Radargram> {
        let columns: Vec<f64> =
            (0..self.line.traces()).map(|trace| self.grid.column_at(trace as f64)).collect();
        let strip = self.strip(0..self.grid.columns());
        let samples =
            resample_at(strip.echoes(), Axis(0), &columns, self.grid.traces_per_column().recip());
        let mut radargram =
            Radargram::new(samples * self.levels.polarity(), self.grid.time().interval_ns())?;
        radargram.set_time(self.grid.time());
        radargram.line = self.line.line.clone();
        Ok(radargram)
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
