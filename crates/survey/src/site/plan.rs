//! A grid of cells on the plan, filled from the runs beside each.

use echolith_core::ndarray::{Array2, ArrayViewMut1, CowArray, Ix2};
use echolith_hyperbola::plan::{Point, minus, resolve};

use echolith_plot::Chart;

use super::Run;
use crate::{Error, Result};

/// A cell has a value if its nearness to all runs adds up to this, as it does half a spacing outside a grid.
const LEAST_COVER: f64 = 0.45;
const MOST_CELLS: f64 = (1 << 26) as f64;

/// Where a grid's own axes lie among the coordinates of its lines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    /// The place of its origin.
    pub origin_m: [f64; 2],
    /// The unit vector of its first axis. The second is to the left of it.
    pub axis: [f64; 2],
}

impl Frame {
    /// That of the coordinates themselves.
    pub const MAP: Self = Self { origin_m: [0.0; 2], axis: [1.0, 0.0] };

    /// The coordinates of a point that is given on its axes.
    pub fn place(self, [along_m, across_m]: [f64; 2]) -> [f64; 2] {
        minus(self.origin_m, resolve([-along_m, -across_m], [self.axis[0], -self.axis[1]]))
    }
}

/// Columns follow each other along the frame's first axis, and each has its rows along the second.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Plan {
    pub frame: Frame,
    /// The middle of the first cell.
    pub origin: Point,
    pub cell: [f64; 2],
    pub dim: [usize; 2],
}

/// A line's values: its traces in a range, how far down a column's their first sample lies, and their weight.
pub(crate) type Values<'a> = (CowArray<'a, f32, Ix2>, usize, f32);

impl Plan {
    /// The least that has a cell for each of `points`.
    pub fn around(
        points: impl Iterator<Item = Point>,
        frame: Frame,
        cell: [f64; 2],
    ) -> Result<Self> {
        let (mut origin, mut end) = ([f64::MAX; 2], [f64::MIN; 2]);
        for point in points.map(|point| resolve(minus(point, frame.origin_m), frame.axis)) {
            (origin, end) = (
                [0, 1].map(|axis| origin[axis].min(point[axis])),
                [0, 1].map(|axis| end[axis].max(point[axis])),
            );
        }
        let counts = [0, 1].map(|axis| ((end[axis] - origin[axis]) / cell[axis]).round() + 1.0);
        if !(counts.iter().all(|&count| count >= 1.0) && counts[0] * counts[1] <= MOST_CELLS) {
            return Err(Error::Setting("the lines span no area, or one of more than 2^26 cells; check their positions, or make the cells larger".into()));
        }
        Ok(Self { frame, origin, cell, dim: counts.map(|count| count as usize) })
    }

    /// The coordinates of the middle of a cell, which may be fractional.
    pub fn place(&self, cell: [f64; 2]) -> Point {
        self.frame.place([0, 1].map(|axis| self.origin[axis] + cell[axis] * self.cell[axis]))
    }

    /// A map of `values`, which have one for each cell.
    pub fn chart(&self, axes: [&str; 2], quantity: &str, values: Array2<f32>) -> Chart {
        let edge =
            |axis: usize, index: usize| self.origin[axis] + (index as f64 - 0.5) * self.cell[axis];
        let spans = [0, 1].map(|axis| edge(axis, 0)..edge(axis, self.dim[axis]));
        Chart {
            axes: axes.map(Into::into),
            spans,
            is_to_scale: true,
            values: Some(values),
            quantity: quantity.into(),
            ..Chart::default()
        }
    }

    /// The bytes of a PNG file with such maps, in each of which the plan's longer side has `side` pixels.
    pub fn png(&self, charts: &[Chart], side: f64) -> Result<Vec<u8>> {
        let size_m = [0, 1].map(|axis| self.dim[axis] as f64 * self.cell[axis]);
        let [width, height] =
            size_m.map(|metres| (side * metres / size_m[0].max(size_m[1])).max(104.0) as u32);
        let size = (width + if self.origin[1].abs() > 1e4 { 208 } else { 172 }, height + 98);
        let columns =
            (charts.len() as f64 * f64::from(size.1) / f64::from(size.0)).sqrt().round() as usize;
        Ok(Chart::sheet(charts, columns.min(charts.len()), size)?)
    }

    /// The values `[row, down]` of a column, `len` deep; NaN where no run reaches.
    ///
    /// Each cell takes the nearest point of each run, so a line keeps its own detail, and is only
    /// blended with its neighbours. Where families cross, the denser counts more.
    pub fn column<'a>(
        &self,
        column: usize,
        runs: &[Run],
        len: usize,
        read: impl Fn(usize, std::ops::Range<usize>) -> Result<Values<'a>>,
    ) -> Result<Array2<f32>> {
        let (mut sums, mut totals) = (vec![0.0; self.dim[1] * len], vec![[0.0; 2]; self.dim[1]]);
        let mut taps = Vec::new();
        for run in runs {
            taps.clear();
            taps.extend(self.beside(column, run));
            let Some((first, last)) = taps.first().zip(taps.last()) else { continue };
            let traces = first.1.min(last.1) as usize..first.1.max(last.1).ceil() as usize + 1;
            let (values, top, gain) = read(run.line, traces.clone())?;
            for &(row, trace, nearness) in &taps {
                let (weight, sum) = (nearness / run.reach_m, &mut sums[row * len..][..len]);
                let bottom = top + values.ncols();
                for (index, part) in
                    [(trace as usize, 1.0 - trace.fract()), (trace as usize + 1, trace.fract())]
                {
                    if part > 1e-6 {
                        ArrayViewMut1::from(&mut sum[top..bottom]).scaled_add(
                            gain * (weight * part) as f32,
                            &values.row(index - traces.start),
                        );
                    }
                }
                sum[..top].fill(f32::NAN);
                sum[bottom..].fill(f32::NAN);
                totals[row] = [totals[row][0] + weight, totals[row][1] + nearness];
            }
        }
        let mut sums =
            Array2::from_shape_vec((self.dim[1], len), sums).expect("there is a sum for each cell");
        for (mut sum, [weight, cover]) in sums.rows_mut().into_iter().zip(totals) {
            sum *= if cover >= LEAST_COVER { (1.0 / weight) as f32 } else { f32::NAN };
        }
        Ok(sums)
    }

    /// The rows of a column that a run reaches, each with its fractional trace and its nearness.
    fn beside(&self, column: usize, run: &Run) -> impl Iterator<Item = (usize, f64, f64)> {
        let first = resolve(minus(self.place([column as f64, 0.0]), run.start), run.axis);
        let step = resolve(
            [-self.frame.axis[1], self.frame.axis[0]].map(|part| part * self.cell[1]),
            run.axis,
        );
        let (margin_m, wide_m) = (run.margin_m, run.reach_m + run.wiggle_m);
        let (mut low, mut high) = (0f64, (self.dim[1] - 1) as f64);
        for (axis, [least_m, most_m]) in
            [[-margin_m, run.length_m() + margin_m], [-wide_m, wide_m]].into_iter().enumerate()
        {
            let [a, b] = [least_m, most_m].map(|edge_m| (edge_m - first[axis]) / step[axis]);
            (low, high) = (low.max(a.min(b)), high.min(a.max(b)));
        }
        let rows = if low <= high { low.ceil() as usize..high as usize + 1 } else { 0..0 };
        rows.filter_map(move |row| {
            let (trace, nearness) =
                run.beside([0, 1].map(|axis| first[axis] + row as f64 * step[axis]));
            (nearness > 1e-6).then_some((row, trace, nearness))
        })
    }
}
