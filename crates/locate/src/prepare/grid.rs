//! The scale of a line: rows that follow its pulse, and columns that follow its wavelength.

use std::ops::Range;

use echolith_core::statistics::{at_fraction, fraction_of};
use echolith_core::{Radargram, TimeAxis};
use echolith_signal::{dominant_frequency_mhz, median_trace, resample_at};
use ndarray::{Array2, ArrayView2, Axis, s};

use super::filters::{self, Levels};
use super::samples_of;

/// That of soil or concrete with a permittivity of 9. The network is trained from half to twice it.
const TYPICAL_M_PER_NS: f64 = 0.1;
/// Finer columns or rows than this many to a sample would show only the interpolation.
const MOST_REFINEMENT: f64 = 4.0;
/// Fewer traces than this cannot show both limbs of a hyperbola.
const MIN_TRACES: usize = 7;
/// A line with no spacing is scaled so that its correlation along the line falls to this fraction
/// over this many columns. That is about the median of the development lines that have a spacing.
const CORRELATION: f32 = 0.7;
const CORRELATION_COLUMNS: f64 = 3.0;

/// Where the columns and rows of a [`Prepared`](super::Prepared) line lie on the recorded one.
#[derive(Debug, Clone)]
pub struct Grid {
    time: TimeAxis,
    rows: usize,
    /// The fractional column of each trace.
    columns_of_traces: Vec<f64>,
}

impl Grid {
    /// The rows in one period of the pulse.
    pub const ROWS_PER_PERIOD: f64 = 8.0;
    /// The columns in one wavelength, in ground of 0.1 m/ns.
    pub const COLUMNS_PER_WAVELENGTH: f64 = 10.0;

    pub(super) fn new(line: &Radargram) -> Option<Self> {
        let (traces, recorded) = (line.traces(), line.time());
        let period_ns = period_ns(line).filter(|_| traces >= MIN_TRACES)?;
        let step = period_ns / Self::ROWS_PER_PERIOD / recorded.interval_ns();
        let mut grid = Self {
            time: TimeAxis::new(recorded.start_ns(), step * recorded.interval_ns()).ok()?,
            rows: ((line.samples_per_trace() - 1) as f64 / step) as usize + 1,
            columns_of_traces: (0..traces).map(|trace| trace as f64).collect(),
        };
        let last = (traces - 1) as f64;
        let length = match line.distances_m() {
            Some(distances_m) => {
                grid.columns_of_traces = distances_m;
                let wavelengths = grid.columns_of_traces[traces - 1] / TYPICAL_M_PER_NS / period_ns;
                wavelengths * Self::COLUMNS_PER_WAVELENGTH
            }
            None => last * CORRELATION_COLUMNS / grid.correlation_traces(line)?,
        };
        // A whole number of columns makes the grid the same from either end.
        let length = length.clamp((MIN_TRACES - 1) as f64, MOST_REFINEMENT * last).round();
        let scale = length / grid.columns_of_traces[traces - 1];
        grid.columns_of_traces.iter_mut().for_each(|column| *column *= scale);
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
        (self.columns_of_traces.len() - 1) as f64 / (self.columns() - 1) as f64
    }

    /// The trace spacing at which the line's wavelength would be that of ground of 0.1 m/ns. It is
    /// the mean spacing of a line that has one, unless its traces are very coarse.
    pub fn assumed_spacing_m(&self) -> f64 {
        TYPICAL_M_PER_NS * self.period_ns()
            / Self::COLUMNS_PER_WAVELENGTH
            / self.traces_per_column()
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
        let traces: Vec<f64> = columns.map(|column| self.trace_at(column as f64)).collect();
        let across = resample_at(signal(line), Axis(0), &traces, self.traces_per_column());
        let step = self.time.interval_ns() / line.time().interval_ns();
        let skipped = (line.samples_per_trace() - across.ncols()) as f64;
        let samples: Vec<f64> = (0..self.rows).map(|row| row as f64 * step - skipped).collect();
        resample_at(across.view(), Axis(1), &samples, step)
    }

    /// The lag at which the echoes' correlation has fallen to [`CORRELATION`]. The grid must still
    /// have a column to each trace.
    fn correlation_traces(&self, line: &Radargram) -> Option<f64> {
        let echoes = |columns| {
            let mut samples = self.resample(line, columns);
            filters::bandpass(samples.view_mut());
            &samples - &median_trace(samples.view())
        };
        let mut parts: Vec<Array2<f32>> = samples_of(line.traces()).map(echoes).collect();
        let levels = Levels::new(&parts)?;
        parts.iter_mut().for_each(|part| levels.gain(part.view_mut()));
        let correlation = |lag: usize| {
            let of_part = |part: &Array2<f32>| {
                let (flat, shift) = (part.flatten(), lag * self.rows);
                let pairs = flat.len() - shift;
                flat.slice(s![shift..]).dot(&flat.slice(s![..pairs])) / pairs as f32
            };
            parts.iter().map(of_part).sum::<f32>()
        };
        // Noise correlates at lag 0 alone, so lag 1 is the reference.
        let mut before = correlation(1);
        if before < 0.1 * correlation(0) {
            return Some(CORRELATION_COLUMNS);
        }
        let (level, longest) = (CORRELATION * before, parts[0].nrows() / 8);
        for lag in 2..longest {
            let value = correlation(lag);
            if value < level {
                return Some(lag as f64 - f64::from((level - value) / (before - value)));
            }
            before = value;
        }
        Some(longest.max(1) as f64)
    }
}

/// The samples after the trace header words.
fn signal(line: &Radargram) -> ArrayView2<'_, f32> {
    line.samples().slice_move(s![.., line.bookkeeping_samples.min(line.samples_per_trace() - 1)..])
}

/// The period of the echoes. Processing and ringing shift their spectrum, so where the antenna's
/// nominal frequency is believable, the geometric mean of both is taken.
fn period_ns(line: &Radargram) -> Option<f64> {
    let spaced = line.samples().slice_move(s![..;line.traces().div_ceil(256), ..]);
    let echoes = line.with_samples(&spaced - &median_trace(spaced)).ok()?;
    let measured_mhz = dominant_frequency_mhz(&echoes)?;
    let is_believable = |mhz: &f64| (0.3..3.0).contains(&(measured_mhz / mhz));
    let nominal_mhz = line.antenna.frequency_mhz.filter(is_believable).unwrap_or(measured_mhz);
    let shortest_ns = Grid::ROWS_PER_PERIOD / MOST_REFINEMENT * line.time().interval_ns();
    Some((1000.0 / (measured_mhz * nominal_mhz).sqrt()).max(shortest_ns))
}
