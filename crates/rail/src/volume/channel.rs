//! One channel's way onto the grid.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use echolith_core::statistics::interpolate;
use echolith_core::{Setting, SettingError, Stream, TimeAxis};
use echolith_signal::{
    Complex32, analytic_signal, dewow, onset, remove_background, remove_sliding_background,
};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::band_pass::BandPass;
use super::banded::Banded;
use super::{BACKGROUND_M, COLUMNS_PER_M, GAIN_TIMES_NS, GAINS_DB, MEAN_NS, ONSET_SHARE};
use super::{BAND, ROW_NS, ROWS};
use crate::error::{Error, Result};

/// The traces from all along the line that set the onset and the strength.
const SAMPLED_TRACES: usize = 64;
/// How long after the onset the echoes are those of the sleepers, which every channel sees alike.
const SLEEPERS_NS: f64 = 8.0;
/// The onset is sought in this much of a trace.
const MAX_SEARCH_NS: f64 = 300.0;
/// For a line without its direct wave: how long before time zero the pulse begins.
const USUAL_LEAD_NS: f64 = 3.5;
/// What is slower than this is drift, and not the pulse.
const WOW_NS: f64 = 15.0;
const TRACES_AT_ONCE: usize = 96;
const LANCZOS_LOBES: f64 = 4.0;
/// The entries of [`LANCZOS`] to a lobe.
const KNOTS: f64 = 256.0;

static LANCZOS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
    let kernel = |x: f64| sinc(x) * sinc(x / LANCZOS_LOBES);
    (0..=(KNOTS * LANCZOS_LOBES) as usize).map(|k| kernel(k as f64 / KNOTS)).collect()
});

pub(super) struct Channel<'a> {
    stream: &'a Stream<'a>,
    spacing_m: f64,
    /// How many traces its first lies ahead of the first channel's.
    lead: f64,
    rows: BandPass,
    pub onset_ns: f64,
    pub recorded_ns: f64,
    pub frequency_mhz: Option<f64>,
}

impl<'a> Channel<'a> {
    /// `None` for a dead channel.
    pub fn new(stream: &'a Stream<'a>, spacing_m: f64, lead: f64) -> Result<Option<Self>> {
        let (head, time) = (&stream.head, stream.head.time());
        let end_ns = time.at(head.samples_per_trace() as f64 - 1.0);
        if !(5e-4..=1.0).contains(&time.interval_ns()) {
            return Err(Error::Unsuited(format!(
                "the samples lie {} ns apart, but must lie from 0.0005 to 1 ns apart",
                time.interval_ns()
            )));
        }
        let sample = sampled(stream)?;
        // It starts before the recording, where the filter's forerunner of an early pulse lies.
        let start_ns = time.start_ns() - 2.0 * MEAN_NS;
        let rows = ((end_ns - start_ns).min(MAX_SEARCH_NS) / ROW_NS) as usize + 1;
        let mut filtered = Array2::zeros((sample.nrows(), rows));
        BandPass::new(head, BAND, start_ns, rows, |_| 1.0)
            .apply(sample.view(), filtered.view_mut());
        let (axis, whole) = (TimeAxis::new(start_ns, ROW_NS)?, rms(filtered.view()));
        let found_ns = onset(filtered.view(), ONSET_SHARE as f32).map(|row| axis.at(row));
        remove_background(filtered.view_mut());
        if rms(filtered.view()) <= 1e-5 * whole + f64::from(f32::MIN_POSITIVE) {
            return Ok(None);
        }
        let unknown = "the traces share no direct wave, as a raw recording would";
        let onset_ns = found_ns
            .or(head.time_zero_ns.map(|zero_ns| zero_ns - USUAL_LEAD_NS))
            .ok_or(SettingError::needs(Setting::TimeZero, unknown))?;
        let [from, to] =
            [0.0, SLEEPERS_NS].map(|ns| (axis.sample_at(onset_ns + ns) as usize).min(rows));
        let level = rms(filtered.slice(s![.., from..to])).max(0.1 * rms(filtered.view()));
        let gain = |row: usize| {
            let decibels = interpolate(&GAIN_TIMES_NS, &GAINS_DB, row as f64 * ROW_NS);
            10f64.powf(decibels.unwrap_or(0.0) / 20.0) / level
        };

        Ok(Some(Self {
            rows: BandPass::new(head, BAND, onset_ns, ROWS, gain),
            recorded_ns: end_ns - onset_ns,
            frequency_mhz: found_ns.map(|_| {
                centre_mhz(
                    sample.slice(s![.., head.bookkeeping_samples.min(sample.ncols() - 1)..]),
                    time.interval_ns(),
                )
            }),
            stream,
            spacing_m,
            lead,
            onset_ns,
        }))
    }

    /// Fills `[row, column]`, from column `first` on.
    pub fn fill(&self, first: usize, plane: ArrayViewMut2<f32>) -> Result<()> {
        let per_column = 1.0 / (COLUMNS_PER_M as f64 * self.spacing_m);
        let trace_at = |column: usize| (first + column) as f64 * per_column - self.lead;
        let (stretch, half) = (per_column.max(1.0), (BACKGROUND_M / 2.0 / self.spacing_m) as usize);
        let margin = LANCZOS_LOBES * stretch + half as f64 + 1.0;
        let start = ((trace_at(0) - margin) as usize).min(self.stream.traces() - 1);
        let end =
            ((trace_at(plane.ncols()) + margin) as usize).clamp(start + 1, self.stream.traces());

        let mut traces = Array2::zeros((end - start, ROWS));
        let parts = traces.axis_chunks_iter_mut(Axis(0), TRACES_AT_ONCE);
        for (from, part) in (start..).step_by(TRACES_AT_ONCE).zip(parts) {
            self.rows.apply(self.stream.read(from..from + part.nrows())?.view(), part);
        }
        remove_sliding_background(traces.view_mut(), 2 * half + 1);

        let centre = |column: usize| trace_at(column) - start as f64;
        let along = Banded::new(
            plane.ncols(),
            0..end - start,
            LANCZOS_LOBES * stretch,
            centre,
            |_, values| {
                values
                    .iter_mut()
                    .for_each(|x| *x = LANCZOS[(x.abs() / stretch * KNOTS + 0.5) as usize]);
                let total: f64 = values.iter().sum();
                values.iter_mut().for_each(|weight| *weight /= total);
            },
        );
        along.apply(traces.view(), plane.reversed_axes());
        Ok(())
    }
}

/// Some traces from all along a line.
pub(crate) fn sampled(stream: &Stream) -> Result<Array2<f32>> {
    let count = SAMPLED_TRACES.min(stream.traces());
    let mut sample = Array2::zeros((count, stream.head.samples_per_trace()));
    for (index, mut row) in sample.rows_mut().into_iter().enumerate() {
        // Uneven steps, which cannot fall in with the sleepers.
        let within =
            if stream.traces() > 4 * count { (index as f64 * 0.618_034).fract() } else { 0.0 };
        let trace = ((index as f64 + within) * stream.traces() as f64 / count as f64) as usize;
        row.assign(&stream.read(trace..trace + 1)?.row(0));
    }
    Ok(sample)
}

/// The centroid of the mean trace's spectrum, from how far its phase turns in a sample.
fn centre_mhz(traces: ArrayView2<f32>, interval_ns: f64) -> f64 {
    let mut mean = traces.sum_axis(Axis(0)).insert_axis(Axis(0));
    dewow(mean.view_mut(), (WOW_NS / interval_ns) as usize);
    let wave = analytic_signal(mean.view());
    let peak = wave.fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.norm()));
    let wave = wave.row(0).mapv(|value| value / peak);
    let turn: Complex32 = wave.windows(2).into_iter().map(|pair| pair[1] * pair[0].conj()).sum();
    1e3 * f64::from(turn.arg()) / (TAU * interval_ns)
}

fn rms(values: ArrayView2<f32>) -> f64 {
    (values.fold(0.0, |sum, &value| sum + f64::from(value).powi(2)) / values.len().max(1) as f64)
        .sqrt()
}
