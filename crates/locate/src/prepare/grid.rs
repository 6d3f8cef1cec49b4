//! The scale of a line: rows that follow its pulse, and columns that follow its wavelength.

use std::ops::Range;

use echolith_core::statistics::{at_fraction, fraction_of};
use echolith_core::{Radargram, TimeAxis};
use echolith_signal::{dominant_frequency_mhz, median_trace, resample_at};
use ndarray::{Array2, ArrayView2, Axis, CowArray, s};

use super::filters::{self, Levels};
use super::samples_of;
use super::stops::{is_dead, stops};

/// That of soil or concrete with a permittivity of 9. The network is trained from half to twice it.
pub(crate) const TYPICAL_M_PER_NS: f64 = 0.1;
/// Finer columns or rows than this many to a sample would show only the interpolation.
const MOST_REFINEMENT: f64 = 4.0;
/// Fewer traces than this cannot show both limbs of a hyperbola.
const MIN_TRACES: usize = 7;
/// A line with no spacing is scaled so that its finest strong detail is this many columns wide. That
/// is the median of the development lines that have a spacing.
const DETAIL_COLUMNS: f64 = 2.6;

/// Where the columns and rows of a [`Prepared`](super::Prepared) line lie on the recorded one.
#[derive(Debug, Clone)]
pub struct Grid {
    time: TimeAxis,
    rows: usize,
    /// The fractional column of each trace.
    columns_of_traces: Vec<f64>,
    /// The traces that are neither dead nor recorded at rest, and their columns.
    used: Vec<usize>,
    columns_of_used: Vec<f64>,
    /// The width of a column, or the one at which its wavelength would be that of typical ground.
    column_m: f64,
}

impl Grid {
    /// The rows in one period of the pulse.
    pub const ROWS_PER_PERIOD: f64 = 8.0;
    /// The columns in one wavelength, in ground of 0.1 m/ns.
    pub const COLUMNS_PER_WAVELENGTH: f64 = 10.0;

    pub(super) fn new(line: &Radargram, widening: f64) -> Option<Self> {
        let (traces, recorded) = (line.traces(), line.time());
        let recorded_m = line.distances_m();
        let is_live = |&trace: &usize| !is_dead(signal(line).row(trace));
        let live: Vec<usize> = (0..traces).filter(is_live).collect();
        // Without a spacing, nothing says that dead traces at the ends cover any ground.
        let covered = *live.first()?..*live.last()?;
        let mut along = vec![0.0];
        for (trace, is_stopped) in stops(signal(line)).into_iter().enumerate() {
            let step = match &recorded_m {
                Some(metres) => metres[trace + 1] - metres[trace],
                None => f64::from(u8::from(covered.contains(&trace))),
            };
            along.push(along[trace] + if is_stopped { 0.0 } else { step });
        }
        let mut used = live;
        used.dedup_by_key(|trace| along[*trace]);
        let moves = Some(used.len() - 1).filter(|_| used.len() >= MIN_TRACES)?;
        let period_ns = period_ns(line, &used)?;
        let step = period_ns / Self::ROWS_PER_PERIOD / recorded.interval_ns();
        let mut grid = Self {
            time: TimeAxis::new(recorded.start_ns(), step * recorded.interval_ns()).ok()?,
            rows: ((line.samples_per_trace() - 1) as f64 / step) as usize + 1,
            column_m: TYPICAL_M_PER_NS * period_ns / Self::COLUMNS_PER_WAVELENGTH,
            columns_of_used: used.iter().map(|&trace| along[trace]).collect(),
            used,
            columns_of_traces: along,
        };
        let whole = grid.columns_of_traces[traces - 1];
        let length = match recorded_m {
            Some(_) => whole / grid.column_m,
            None => whole * widening * DETAIL_COLUMNS / grid.detail_traces(line)?,
        };
        // A whole number of columns makes the grid the same from either end.
        let length =
            length.min(MOST_REFINEMENT * moves as f64).max((MIN_TRACES - 1) as f64).round();
        grid.columns_of_traces
            .iter_mut()
            .chain(&mut grid.columns_of_used)
            .for_each(|column| *column *= length / whole);
        if recorded_m.is_some() {
            grid.column_m = whole / length;
        }
        Some(grid)
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns_of_traces[self.columns_of_traces.len() - 1].round() as usize + 1
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The time of each row, on the line's own axis.
    pub fn time(&self) -> TimeAxis {
        self.time
    }

    /// The period of the pulse.
    pub fn period_ns(&self) -> f64 {
        Self::ROWS_PER_PERIOD * self.time.interval_ns()
    }

    /// The mean number of traces to a column.
    pub fn traces_per_column(&self) -> f64 {
        (self.used.len() - 1) as f64 / (self.columns() - 1) as f64
    }

    /// How far the antenna had moved at each trace. A line without a spacing gets the scale at which
    /// its wavelength would be that of ground of 0.1 m/ns.
    pub fn distances_m(&self) -> Vec<f64> {
        self.columns_of_traces.iter().map(|column| column * self.column_m).collect()
    }

    /// The fractional trace under a column.
    pub fn trace_at(&self, column: f64) -> f64 {
        fraction_of(&self.columns_of_traces, column)
    }

    /// The fractional column over a trace.
    pub fn column_at(&self, trace: f64) -> f64 {
        let columns = &self.columns_of_traces;
        at_fraction(columns.len(), trace, |index| columns[index]).expect("a grid has traces")
    }

    /// The line's samples on some columns, `[column, row]`.
    pub(super) fn resample(&self, line: &Radargram, columns: Range<usize>) -> Array2<f32> {
        let (step, place) = (self.traces_per_column(), |column: usize| {
            fraction_of(&self.columns_of_used, column as f64)
        });
        // The interpolation reaches ten steps to each side.
        let reach = 12 * step.ceil() as usize;
        let first = (place(columns.start) as usize).saturating_sub(reach);
        let used =
            &self.used[first..(place(columns.end - 1) as usize + reach + 2).min(self.used.len())];
        let traces: Vec<f64> = columns.map(|column| place(column) - first as f64).collect();
        let (start, end) = (used[0], used[used.len() - 1] + 1);
        let samples: CowArray<f32, _> = match end - start == used.len() {
            true => signal(line).slice_move(s![start..end, ..]).into(),
            false => signal(line).select(Axis(0), used).into(),
        };
        let across = resample_at(samples.view(), Axis(0), &traces, step);
        let step = self.time.interval_ns() / line.time().interval_ns();
        let skipped = (line.samples_per_trace() - across.ncols()) as f64;
        let samples: Vec<f64> = (0..self.rows).map(|row| row as f64 * step - skipped).collect();
        resample_at(across.view(), Axis(1), &samples, step)
    }

    /// The width of the echoes' finest strong detail. The grid must still have a column to each trace.
    fn detail_traces(&self, line: &Radargram) -> Option<f64> {
        let echoes = |columns| {
            let mut samples = self.resample(line, columns);
            filters::bandpass(samples.view_mut());
            &samples - &median_trace(samples.view())
        };
        let mut parts: Vec<Array2<f32>> = samples_of(self.columns()).map(echoes).collect();
        let levels = Levels::new(&parts)?;
        parts.iter_mut().for_each(|part| levels.gain(part.view_mut()));
        let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
        Some(echolith_features::detail_traces(&parts).unwrap_or(DETAIL_COLUMNS))
    }
}

/// The samples after the trace header words.
fn signal(line: &Radargram) -> ArrayView2<'_, f32> {
    line.samples().slice_move(s![.., line.bookkeeping_samples.min(line.samples_per_trace() - 1)..])
}

/// The period of the echoes in some `traces`. Processing and ringing shift their spectrum, so where
/// the antenna's nominal frequency is believable, the geometric mean of both is taken.
fn period_ns(line: &Radargram, traces: &[usize]) -> Option<f64> {
    let some: Vec<usize> = traces.iter().copied().step_by(traces.len().div_ceil(256)).collect();
    let spaced = line.samples().select(Axis(0), &some);
    let echoes = line.with_samples(&spaced - &median_trace(spaced.view())).ok()?;
    let measured_mhz = dominant_frequency_mhz(&echoes)?;
    let is_believable = |mhz: &f64| (0.3..3.0).contains(&(measured_mhz / mhz));
    let nominal_mhz = line.antenna.frequency_mhz.filter(is_believable).unwrap_or(measured_mhz);
    let shortest_ns = Grid::ROWS_PER_PERIOD / MOST_REFINEMENT * line.time().interval_ns();
    Some((1000.0 / (measured_mhz * nominal_mhz).sqrt()).max(shortest_ns))
}
