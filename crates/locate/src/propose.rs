//! The second stage: the peaks of the network's heat map.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use echolith_core::statistics::peak_offset;
use echolith_core::{Cancelled, Progress};
use echolith_features::{Bounds, resample};
use ndarray::{Array2, Axis, s};
use rayon::prelude::*;

use crate::network::{CELL, COARSEST};
use crate::{Apex, Network, Prepared, Strip};

/// The columns that one strip answers for, and those that it is shown beyond them on each side.
const STRIP_COLUMNS: usize = 1024;
const MARGIN_COLUMNS: usize = 128;

/// How much wider each view draws the line, and whether it is mirrored and negated. Of five sets
/// that were tried on the development set, this had the fewest false targets on raw lines.
const VIEWS: [(f32, bool); 4] = [(0.65, true), (1.0, false), (1.0, true), (1.5, false)];

/// The heat at which the score is 0.5. Misses and false targets are about even there on the
/// development set.
const EVEN_HEAT: f64 = 0.35;
/// Lower peaks are not proposed.
const LEAST_HEAT: f32 = 0.05;

/// `score` with its odds scaled so that `even` gives 0.5.
pub(crate) fn shifted(score: f64, even: f64) -> f64 {
    let [object, none] = [score * (1.0 - even), (1.0 - score) * even];
    object / (object + none)
}

impl Network {
    /// Every apex that the network sees, down to faint ones, in order along the line.
    pub fn propose(&self, line: &Prepared, progress: &Progress) -> Result<Vec<Apex>, Cancelled> {
        let (columns, done) = (line.grid().columns(), AtomicU64::new(0));
        let strips = columns.div_ceil(STRIP_COLUMNS);
        let search = |strip: usize| {
            let own = strip * STRIP_COLUMNS..((strip + 1) * STRIP_COLUMNS).min(columns);
            let apexes = self.apexes_in(line, own);
            progress
                .report(done.fetch_add(1, Ordering::Relaxed) + 1, strips as u64)
                .map(|()| apexes)
        };
        // A few at a time, since a thread that waits for its own helpers would start another strip.
        let (all, mut apexes) = ((0..strips).collect::<Vec<_>>(), vec![]);
        for some in all.chunks(rayon::current_num_threads()) {
            apexes.extend(
                some.par_iter().map(|&strip| search(strip)).collect::<Result<Vec<_>, _>>()?,
            );
        }
        Ok(apexes.concat())
    }

    /// How strongly the network sees an apex at each place in a strip, from 0 to 1. It has a cell
    /// for every two columns and two rows, as `[column, row]`.
    pub fn heat_map(&self, strip: &Strip) -> Array2<f32> {
        let (columns, rows) = strip.echoes().dim();
        let cells = [rows, columns].map(|side| side.div_ceil(CELL));
        let mut heat = Array2::zeros((cells[1], cells[0]));
        for (widening, is_turned) in VIEWS {
            // The sides are even, so that mirroring maps cells onto cells.
            let width = CELL * (widening * cells[1] as f32).ceil() as usize;
            let covered = Bounds::whole([rows, CELL * cells[1]]);
            let mut view = resample(strip.0.view(), &covered, [rows, width]);
            if is_turned {
                view = -view;
                view.invert_axis(Axis(1));
            }
            let planes =
                Strip(view).planes([width, rows].map(|side| side.next_multiple_of(COARSEST)));
            let mut seen = self.log_odds(planes).slice_move(s![..width / CELL, ..cells[0]]);
            if is_turned {
                seen.invert_axis(Axis(0));
            }
            let seen =
                seen.mapv(|odds| 1.0 / (1.0 + echolith_neural::exp(-odds))).insert_axis(Axis(0));
            let whole = Bounds::whole([cells[0], width / CELL]);
            heat += &resample(seen.view(), &whole, cells).remove_axis(Axis(0));
        }
        heat.mapv_into(|sum| (sum / VIEWS.len() as f32).clamp(0.0, 1.0))
    }

    fn apexes_in(&self, line: &Prepared, own: Range<usize>) -> Vec<Apex> {
        let grid = line.grid();
        let first = own.start.saturating_sub(MARGIN_COLUMNS);
        let heat =
            self.heat_map(&line.strip(first..(own.end + MARGIN_COLUMNS).min(grid.columns())));
        let is_own =
            |&((column, _), _): &((usize, usize), &f32)| own.contains(&(first + CELL * column));
        let peak = |((column, row), &top): ((usize, usize), &f32)| {
            let at = |across: isize, down: isize| {
                heat.get([column.wrapping_add_signed(across), row.wrapping_add_signed(down)])
                    .copied()
            };
            let mut around = (-1..=1).flat_map(|across| (-1..=1).map(move |down| at(across, down)));
            if top < LEAST_HEAT || around.any(|other| other > Some(top)) {
                return None;
            }
            let centre = |cell: usize, [before, after]: [Option<f32>; 2]| {
                let offset = before.zip(after).map_or(0.0, |(a, b)| peak_offset([a, top, b]));
                (cell as f64 + offset + 0.5) * CELL as f64 - 0.5
            };
            Some(Apex {
                trace: grid.trace_at(first as f64 + centre(column, [at(-1, 0), at(1, 0)])),
                time_ns: grid
                    .time()
                    .at(centre(row, [at(0, -1), at(0, 1)]).min(grid.rows() as f64 - 1.0)),
                score: shifted(top.into(), EVEN_HEAT),
            })
        };
        heat.indexed_iter().filter(is_own).filter_map(peak).collect()
    }
}
