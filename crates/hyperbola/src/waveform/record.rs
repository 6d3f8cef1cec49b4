//! The line, sampled no finer than the fit needs.
//!
//! The pulse is taken from the line itself, so any filter that does not change with time may be
//! applied here and the model follows.

use std::f64::consts::TAU;

use echolith_core::{LIGHT_M_PER_NS, Radargram, TimeAxis};
use echolith_signal::{median_trace, resample_at};
use ndarray::{Array2, Axis, s};

use crate::error::Result;

const SAMPLES_PER_PERIOD: f64 = 6.0;
/// Closer traces are stacked.
const TRACES_PER_WAVELENGTH: f64 = 24.0;
/// The corner of the filter that takes off offset and wow, relative to the dominant frequency.
const LOW_CUT: f64 = 0.2;

pub(super) struct Record {
    /// `[column, sample]`, scaled to a peak of 1.
    pub samples: Array2<f32>,
    /// Counted from time zero.
    pub time: TimeAxis,
    pub positions_m: Vec<f64>,
    pub traces_per_column: usize,
    pub separation_m: f64,
    pub period_ns: f64,
    /// Of the grid that simulated the line, or 0.
    pub cell_m: f64,
}

impl Record {
    /// The radargram must have its positions. `velocity` is roughly the soil's.
    pub fn new(
        radargram: &Radargram,
        separation_m: f64,
        zero_ns: f64,
        period_ns: f64,
        velocity: f64,
    ) -> Result<Self> {
        let (recorded, line) = (radargram.time(), &radargram.line);
        let spacing_m = line.spacing_m.map_or(f64::MAX, f64::abs);
        let traces_per_column = ((velocity * period_ns / TRACES_PER_WAVELENGTH / spacing_m)
            as usize)
            .clamp(1, radargram.traces().div_ceil(16));
        let first = radargram.bookkeeping_samples.min(radargram.samples_per_trace() - 1);
        let traces = radargram.samples().slice_move(s![.., first..]);
        let mut stacked = Array2::zeros((traces.nrows() / traces_per_column, traces.ncols()));
        for (mut column, group) in
            stacked.rows_mut().into_iter().zip(traces.axis_chunks_iter(Axis(0), traces_per_column))
        {
            group
                .rows()
                .into_iter()
                .for_each(|trace| column.scaled_add(1.0 / traces_per_column as f32, &trace));
        }

        // The filter is causal, so that it needs nothing from beyond the end of the record.
        let quiet = ((0.1 * period_ns / recorded.interval_ns()) as usize).clamp(1, traces.ncols());
        let offset = median_trace(stacked.slice(s![.., ..quiet])).mean().unwrap_or(0.0);
        let rate = 1.0 - (-TAU * LOW_CUT * recorded.interval_ns() / period_ns).exp();
        for mut trace in stacked.rows_mut() {
            let mut drifts = [f64::from(offset), 0.0];
            trace.mapv_inplace(|value| {
                drifts.iter_mut().fold(f64::from(value), |value, drift| {
                    *drift += rate * (value - *drift);
                    value - *drift
                }) as f32
            });
        }

        let step = (period_ns / SAMPLES_PER_PERIOD / recorded.interval_ns()).max(1.0);
        // The last samples would lean on what was not recorded.
        let len = ((traces.ncols() as f64 / step) as usize).saturating_sub(1);
        let places: Vec<f64> = (0..len).map(|index| index as f64 * step).collect();
        let mut samples = resample_at(stacked.view(), Axis(1), &places, step);
        samples /= samples.fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
        let middle = |column: usize| (column as f64 + 0.5) * traces_per_column as f64 - 0.5;
        Ok(Self {
            time: TimeAxis::new(
                recorded.at(first as f64) - zero_ns,
                step * recorded.interval_ns(),
            )?,
            positions_m: (0..samples.nrows())
                .filter_map(|column| line.position_m(middle(column)))
                .collect(),
            samples,
            traces_per_column,
            separation_m,
            period_ns,
            cell_m: 0.0,
        })
    }

    /// In air, at the dominant frequency.
    pub fn wavelength_m(&self) -> f64 {
        LIGHT_M_PER_NS * self.period_ns
    }

    /// The dominant frequency in radians per nanosecond.
    pub fn omega(&self) -> f64 {
        TAU / self.period_ns
    }
}
