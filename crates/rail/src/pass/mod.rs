//! One channel of any frequency along a track, as the search for sleepers and the bed's survey read it.

mod phase;
mod rhythm;

use std::ops::{Range, RangeInclusive};

use echolith_core::{ErrorKind, Progress, Radargram, SettingError, Stream, Survey, TimeAxis};
use echolith_signal::{Complex32, analytic_signal, dominant_frequency_mhz};
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::error::{Error, Result, suits};
use crate::volume::{Band, BandPass, even_step_m, sampled};
pub(crate) use rhythm::{MAX_SPACING_M, Rhythm, changing, onset_row};

/// The rows in a period of the antenna.
pub(crate) const PERIOD: usize = 12;
const FREQUENCIES_MHZ: RangeInclusive<f64> = 100.0..=3000.0;
const MIN_SAMPLES_PER_PERIOD: f64 = 4.0;
const MAX_ROWS: usize = 2400;
/// Closer traces are averaged.
const COLUMN_M: f64 = 0.04;
/// What a stretch reads beyond its own ends.
const MARGIN_M: f64 = 1.5;
const TRACES_AT_ONCE: usize = 512;

/// One channel of a survey, band-passed around its own frequency. Any stretch is worked out when it
/// is asked for, so the survey may be larger than memory.
pub struct Pass<'a> {
    pub(crate) stream: &'a Stream<'a>,
    channel: usize,
    filter: BandPass,
    pub(crate) time: TimeAxis,
    /// The period of the recorded pulse, which may be shorter or longer than the header says.
    pulse_ns: f64,
    rows: usize,
    /// The traces in a column.
    run: usize,
    /// Between columns.
    pub(crate) spacing_m: f64,
}

/// Some columns of a pass, and a margin around them.
pub(crate) struct Stretch {
    /// `[column, row]`, from the column `first`.
    pub echoes: Array2<f32>,
    pub first: usize,
    /// The columns that it answers for.
    pub own: Range<usize>,
}

impl<'a> Pass<'a> {
    /// The channel that is named, or else the live one nearest to the middle.
    pub fn new(survey: &'a Survey<Stream<'a>>, channel: Option<usize>) -> Result<Self> {
        let count = survey.channels().len();
        let mut order = channel.map_or(Vec::from_iter(0..count), |channel| vec![channel]);
        order.sort_by_key(|index| index.abs_diff(count / 2));
        for index in order {
            let stream = survey.channel(index)?;
            let (step_m, sample) = (even_step_m(stream)?.abs(), sampled(stream)?);
            let echoes =
                sample.slice(s![.., stream.head.bookkeeping_samples.min(sample.ncols())..]);
            if echoes.rows().into_iter().any(|trace| trace != echoes.row(0)) {
                return Self::of(stream, index, step_m, sample);
            }
        }
        Err(Error::Unsuited("the traces are the same all along the line".into()))
    }

    fn of(
        stream: &'a Stream<'a>,
        channel: usize,
        step_m: f64,
        sample: Array2<f32>,
    ) -> Result<Self> {
        let (head, time) = (&stream.head, stream.head.time());
        if let Some(step) = head.state.erasing_step() {
            return Err(processed(step));
        }
        let mut some = Radargram::new(sample, time.interval_ns())?;
        some.bookkeeping_samples = head.bookkeeping_samples;
        let measured = dominant_frequency_mhz(&some);
        let is_near = |mhz: &f64| measured.is_none_or(|own| (0.3..3.0).contains(&(own / mhz)));
        let mhz = head.antenna.frequency_mhz.filter(is_near).or(measured).unwrap_or(0.0);
        let ((least, most), period_ns) = (FREQUENCIES_MHZ.into_inner(), 1000.0 / mhz);
        suits(FREQUENCIES_MHZ.contains(&mhz), || {
            format!(
                "the pulse centres on {mhz:.0} MHz, and a track needs from {least} to {most} MHz"
            )
        })?;
        suits(period_ns >= MIN_SAMPLES_PER_PERIOD * time.interval_ns(), || {
            format!(
                "the samples lie {} ns apart, which is too far for {mhz:.0} MHz",
                time.interval_ns()
            )
        })?;
        let band = Band {
            smoothing_ns: (0.08 * period_ns).max(0.6 * time.interval_ns()),
            mean_ns: 1.36 * period_ns,
            row_ns: period_ns / PERIOD as f64,
        };
        let rows = (head.samples_per_trace() as f64 * time.interval_ns() / band.row_ns) as usize;
        let (rows, run) = (rows.min(MAX_ROWS), ((COLUMN_M / step_m + 1e-6) as usize).max(1));
        suits(rows >= 2 * PERIOD, || "the traces end within two periods".into())?;
        suits(stream.traces() as f64 * step_m >= 2.0 * MAX_SPACING_M, || {
            format!(
                "the survey is shorter than {} m, which two sleepers may need",
                2.0 * MAX_SPACING_M
            )
        })?;
        // Files' units differ so widely that their squares would leave the range of a float.
        let peak = some.samples().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
        let filter = BandPass::new(head, band, time.start_ns(), rows, |_| 1.0 / f64::from(peak));
        let time = TimeAxis::new(time.start_ns(), band.row_ns)?;
        Ok(Self {
            stream,
            channel,
            filter,
            time,
            pulse_ns: 1000.0 / measured.unwrap_or(mhz),
            rows,
            run,
            spacing_m: run as f64 * step_m,
        })
    }

    /// Which of the survey's channels it is, from 0.
    pub fn channel(&self) -> usize {
        self.channel
    }

    /// The number of columns, each of which is the mean of the traces in some 4 cm.
    pub fn columns(&self) -> usize {
        self.stream.traces() / self.run
    }

    /// From the first column to the last.
    pub fn length_m(&self) -> f64 {
        (self.columns() - 1) as f64 * self.spacing_m
    }

    /// The antenna's frequency: the header's, unless the pulse contradicts it.
    pub fn frequency_mhz(&self) -> f64 {
        1000.0 / self.period_ns()
    }

    /// Some columns as a line, without what does not change along it.
    pub fn line(&self, columns: Range<usize>) -> Result<Radargram> {
        let mut line =
            Radargram::new(changing(self.read(columns.clone())?.view(), self.spacing_m), 1.0)?;
        line.set_time(self.time);
        line.line.positions_m = columns.map(|column| self.position_m(column as f64)).collect();
        Ok(line)
    }

    pub(crate) fn period_ns(&self) -> f64 {
        self.time.interval_ns() * PERIOD as f64
    }

    /// The survey's trace in the middle of a column.
    pub(crate) fn trace(&self, column: f64) -> f64 {
        (column + 0.5) * self.run as f64 - 0.5
    }

    /// The position of a column, which may be fractional, in the survey's own coordinates.
    pub(crate) fn position_m(&self, column: f64) -> f64 {
        let column = column.clamp(0.0, (self.columns() - 1) as f64);
        self.stream.head.line.position_m(self.trace(column)).unwrap_or(column * self.spacing_m)
    }

    fn read(&self, columns: Range<usize>) -> Result<Array2<f32>> {
        let (mut echoes, each) =
            (Array2::zeros((columns.len(), self.rows)), TRACES_AT_ONCE.div_ceil(self.run));
        for (from, part) in columns.step_by(each).zip(echoes.axis_chunks_iter_mut(Axis(0), each)) {
            let traces = self.stream.read(from * self.run..(from + part.nrows()) * self.run)?;
            let mut means = Array2::zeros((part.nrows(), traces.ncols()));
            for first in 0..self.run {
                means.scaled_add(1.0 / self.run as f32, &traces.slice(s![first..;self.run, ..]));
            }
            self.filter.apply(means.view(), part);
        }
        Ok(echoes)
    }

    /// What `work` makes of each stretch of about `length_m`, in order. Stretches begin at multiples
    /// of `unit` columns.
    pub(crate) fn stretches<T: Send>(
        &self,
        length_m: f64,
        unit: usize,
        progress: &Progress,
        work: impl Fn(Stretch) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let units = (self.columns() / unit).max(1);
        let count = ((self.length_m() / length_m).round() as usize).clamp(1, units);
        let edge = |index: usize| {
            if index < count { index * units / count * unit } else { self.columns() }
        };
        let margin = (MARGIN_M / self.spacing_m) as usize;
        let one = |index: usize| {
            let own = edge(index)..edge(index + 1);
            let first = own.start.saturating_sub(margin);
            work(Stretch {
                echoes: self.read(first..self.columns().min(own.end + margin))?,
                first,
                own,
            })
        };
        let (mut results, at_once) = (Vec::new(), 4 * rayon::current_num_threads());
        for from in (0..count).step_by(at_once) {
            progress.report(from as u64, count as u64)?;
            let some = (from..count.min(from + at_once)).into_par_iter();
            results.extend(some.map(one).collect::<Result<Vec<T>>>()?);
        }
        Ok(results)
    }
}

/// The refusal of a survey that has been through `step`.
pub(crate) fn processed(step: &str) -> Error {
    let message = format!(
        "the survey has been through {step}, and the search does its own processing; give it the recording"
    );
    SettingError::new(ErrorKind::Processed, message).into()
}

/// The analytic signal of each trace, whose end does not wrap onto its start.
pub(crate) fn analytic(traces: ArrayView2<f32>) -> Array2<Complex32> {
    let (count, len) = traces.dim();
    let mut padded = Array2::zeros((count, (len + 4 * PERIOD).next_power_of_two()));
    padded.slice_mut(s![.., ..len]).assign(&traces);
    analytic_signal(padded.view()).slice_move(s![.., ..len])
}
