//! The peaks of the network's heat map.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use echolith_core::statistics::peak_offset;
use echolith_core::{Cancelled, Progress, Radargram};
use echolith_features::{Bounds, resample};
use echolith_neural::Spares;
use echolith_signal::gaussian;
use ndarray::{Array2, ArrayView3, Axis, s};
use rayon::prelude::*;

use crate::network::{CELL, COARSEST};
use crate::{Apex, Ground, Network, Prepared, Strip};

/// The columns that one strip answers for, and those that it is shown beyond them on each side.
const STRIP_COLUMNS: usize = 512;
const MARGIN_COLUMNS: usize = 64;
const SEAM_COLUMNS: usize = 2 * CELL;

/// How much wider each view draws the line, and whether it is mirrored and negated. Of the sets
/// that were tried on the development set, this had the fewest false targets on raw lines.
const VIEWS: [(f32, bool); 4] = [(1.0, false), (0.8, true), (1.2, true), (1.5, false)];

/// The first view sees the whole strip, and the others only what it finds this warm.
const WARM: f32 = 0.12;
/// They answer for the cells this near a warm one, and are shown those this near.
const NEAR_CELLS: usize = 5;
const SHOWN_CELLS: usize = 28;
/// The widths at which a line without a spacing is tried. On held-out scenes, too narrow a line
/// loses almost nothing, and one 1.7 times too wide a quarter of its objects.
const WIDTHS: [f64; 3] = [0.6, 1.1, 0.33];
/// The heat above this counts for a width, and a later width must win by the margin.
const CLEAR_HEAT: f64 = 0.2;
const WINNING_MARGIN: f64 = 0.05;
/// Lower peaks are not proposed.
const LEAST_HEAT: f32 = 0.04;
/// The views put an apex in slightly different cells. Smoothing this much gathers them, and lost
/// fewest targets to false ones on the development set.
const BLUR_CELLS: f64 = 0.8;

impl Network {
    /// Every apex that the network sees, down to faint ones, with its heat as its score. One at
    /// the seam of two strips may come twice.
    pub fn propose(&self, line: &Prepared, progress: &Progress) -> Result<Vec<Apex>, Cancelled> {
        let (columns, done) = (line.grid().columns(), AtomicU64::new(0));
        let strips = columns.div_ceil(STRIP_COLUMNS);
        let spares = Spares::default();
        let search = |strip: usize| {
            let own = strip * STRIP_COLUMNS..((strip + 1) * STRIP_COLUMNS).min(columns);
            let apexes = self.apexes_in(line, own, &spares);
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

    /// Prepares a line and proposes its apexes. The texture of one without a spacing can mislead, so
    /// it is tried at several widths, and that with the most heat is kept. `None` for a blank line.
    pub fn propose_at_best_width<'a>(
        &self,
        line: &'a Radargram,
        progress: &Progress,
    ) -> Result<Option<(Prepared<'a>, Vec<Apex>)>, Cancelled> {
        let widths = if line.distances_m().is_some() { &WIDTHS[..1] } else { &WIDTHS[..] };
        let (mut best, mut most) = (None, f64::MIN);
        for (index, &widening) in widths.iter().enumerate() {
            let Some(prepared) = Prepared::widened(line, widening) else { break };
            let apexes = self.propose(&prepared, &progress.part(index, widths.len()))?;
            let heat: f64 = apexes.iter().map(|apex| (apex.score - CLEAR_HEAT).max(0.0)).sum();
            if heat > most {
                (best, most) = (Some((prepared, apexes)), heat + WINNING_MARGIN);
            }
        }
        Ok(best)
    }

    /// How strongly the network sees an apex at each place in a strip, from 0 to 1. It has a cell
    /// for every two columns and two rows, as `[column, row]`.
    pub fn heat_map(&self, strip: &Strip, ground: Ground) -> Array2<f32> {
        self.heat(strip, ground, &Spares::default())
    }

    fn heat(&self, strip: &Strip, ground: Ground, spares: &Spares) -> Array2<f32> {
        let mut heat = self.view(strip.0.view(), VIEWS[0], ground, spares);
        let mut others = Array2::zeros(heat.dim());
        for warm in warm_areas(&heat) {
            let grown = |by: usize| {
                [0, 1].map(|axis| {
                    warm[axis].start.saturating_sub(by)
                        ..(warm[axis].end + by).min(heat.shape()[axis])
                })
            };
            let (near, shown) = (grown(NEAR_CELLS), grown(SHOWN_CELLS));
            let [columns, rows] = [0, 1].map(|axis| {
                CELL * shown[axis].start..(CELL * shown[axis].end).min(strip.0.shape()[axis + 1])
            });
            let [across, down] = [0, 1].map(|axis| {
                near[axis].start - shown[axis].start..near[axis].end - shown[axis].start
            });
            let part = strip.0.slice(s![.., columns, rows]);
            let mut sums = others.slice_mut(s![near[0].clone(), near[1].clone()]);
            sums.fill(0.0);
            for &view in &VIEWS[1..] {
                sums +=
                    &self.view(part, view, ground, spares).slice(s![across.clone(), down.clone()]);
            }
        }
        heat += &others;
        gaussian(heat.view_mut(), BLUR_CELLS, BLUR_CELLS);
        heat.mapv_into(|sum| (sum / VIEWS.len() as f32).clamp(0.0, 1.0))
    }

    fn view(
        &self,
        samples: ArrayView3<f32>,
        (widening, is_turned): (f32, bool),
        ground: Ground,
        spares: &Spares,
    ) -> Array2<f32> {
        let (_, columns, rows) = samples.dim();
        let cells = [rows, columns].map(|side| side.div_ceil(CELL));
        // The sides are even, so that mirroring maps cells onto cells.
        let width = CELL * (widening * cells[1] as f32).ceil() as usize;
        let mut view = match width == columns {
            true => samples.to_owned(),
            false => resample(samples, &Bounds::whole([rows, CELL * cells[1]]), [rows, width]),
        };
        if is_turned {
            view = -view;
            view.invert_axis(Axis(1));
        }
        let planes = Strip(view).planes([width, rows].map(|side| side.next_multiple_of(COARSEST)));
        let mut seen =
            self.log_odds(planes, ground, spares).slice_move(s![..width / CELL, ..cells[0]]);
        if is_turned {
            seen.invert_axis(Axis(0));
        }
        let seen = seen.mapv(|odds| 1.0 / (1.0 + echolith_neural::exp(-odds))).insert_axis(Axis(0));
        resample(seen.view(), &Bounds::whole([cells[0], width / CELL]), cells).remove_axis(Axis(0))
    }

    fn apexes_in(&self, line: &Prepared, own: Range<usize>, spares: &Spares) -> Vec<Apex> {
        let grid = line.grid();
        let first = own.start.saturating_sub(MARGIN_COLUMNS);
        let heat = self.heat(
            &line.strip(first..(own.end + MARGIN_COLUMNS).min(grid.columns())),
            line.ground(),
            spares,
        );
        // Two strips can place one peak on either side of their seam, so both answer for it.
        let own = own.start.saturating_sub(SEAM_COLUMNS)..own.end + SEAM_COLUMNS;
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
                score: top.into(),
            })
        };
        heat.indexed_iter().filter(is_own).filter_map(peak).collect()
    }
}

/// The columns and rows of cells that hold the warm ones, in groups that are cheaper to show apart.
fn warm_areas(heat: &Array2<f32>) -> Vec<[Range<usize>; 2]> {
    let mut areas: Vec<[Range<usize>; 2]> = vec![];
    for ((column, row), _) in heat.indexed_iter().filter(|(_, heat)| **heat >= WARM) {
        let is_near = |[across, down]: &&mut [Range<usize>; 2]| {
            column < across.end + SHOWN_CELLS
                && row < down.end + SHOWN_CELLS
                && down.start < row + SHOWN_CELLS
        };
        match areas.iter_mut().rfind(is_near) {
            Some([across, down]) => {
                across.end = column + 1;
                *down = down.start.min(row)..down.end.max(row + 1);
            }
            None => areas.push([column..column + 1, row..row + 1]),
        }
    }
    areas
}
