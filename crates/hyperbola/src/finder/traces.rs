//! The first stage of the search: each trace filtered and resampled to suit its own pulse.

use echolith_core::{Radargram, TimeAxis};
use echolith_signal::{Bandpass, resample_at};
use ndarray::{Array2, Axis, Zip, s};

use super::image::{Image, MARGIN_PERIODS, SAMPLES_PER_PERIOD};
use super::picks;
use crate::error::Result;

/// Relative to the dominant frequency. Ringing and layers crowd the lower part of the band, and the
/// upper part tells close echoes apart. Within this range it follows the antenna's nominal frequency.
const SEARCH_FREQUENCY: [f64; 2] = [1.3, 1.5];
/// Relative to the search frequency. The filter is of first order, so it tilts the spectrum more
/// than it cuts it, and does not ring.
const BAND: [f64; 2] = [0.9, 2.3];

/// Traces cleaned and resampled in time, still one per recorded trace.
pub(super) struct Traces {
    pub samples: Array2<f32>,
    pub time: TimeAxis,
    pub period_ns: f64,
    /// When the recording ends.
    pub end_ns: f64,
    /// Time zero, on the recording's own axis.
    pub zero_ns: f64,
    /// When the direct wave peaks, if its front was recorded.
    direct_ns: Option<f64>,
}

impl Traces {
    /// The new time axis counts from time zero. Samples are scaled to a peak of 1.
    pub fn new(
        radargram: &Radargram,
        dominant_mhz: f64,
        zero_ns: f64,
        direct_peak_ns: Option<f64>,
    ) -> Result<Self> {
        const TRACES_AT_ONCE: usize = 1024;
        let recorded = radargram.time();
        let len = radargram.samples_per_trace();
        let nominal_mhz = radargram.antenna.frequency_mhz.unwrap_or(0.0);
        let frequency_mhz = (0.9 * nominal_mhz)
            .max(SEARCH_FREQUENCY[0] * dominant_mhz)
            .min(SEARCH_FREQUENCY[1] * dominant_mhz)
            .min(recorded.nyquist_mhz() / 2.0);
        let period_ns = 1000.0 / frequency_mhz;
        let step = period_ns / SAMPLES_PER_PERIOD as f64 / recorded.interval_ns();
        let margin = (step * (MARGIN_PERIODS * SAMPLES_PER_PERIOD) as f64).ceil() as usize;
        let first = radargram.bookkeeping_samples.min(len - 1);
        let high_mhz = (BAND[1] * frequency_mhz).min(0.95 * recorded.nyquist_mhz());
        let bandpass = Bandpass::new(frequency_mhz * BAND[0], high_mhz, recorded.interval_ns(), 1)?;
        let positions: Vec<f64> = (0..((len + 2 * margin) as f64 / step) as usize)
            .map(|index| index as f64 * step)
            .collect();
        let peak = radargram
            .samples()
            .slice(s![.., first..])
            .fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));

        let mut samples = Array2::zeros((radargram.traces(), positions.len()));
        let recorded_chunks = radargram.samples().into_axis_chunks_iter(Axis(0), TRACES_AT_ONCE);
        for (chunk, mut out) in
            recorded_chunks.zip(samples.axis_chunks_iter_mut(Axis(0), TRACES_AT_ONCE))
        {
            let extended = |(trace, at): (usize, usize)| {
                chunk[[trace, at.saturating_sub(margin).clamp(first, len - 1)]] / peak
            };
            let mut padded = Array2::from_shape_fn((chunk.nrows(), len + 2 * margin), extended);
            bandpass.apply(padded.view_mut());
            out.assign(&resample_at(padded.view(), Axis(1), &positions, step));
        }
        mend_stray_traces(&mut samples);
        let time =
            TimeAxis::new(recorded.at(-(margin as f64)) - zero_ns, step * recorded.interval_ns())?;
        // Processing may have cut the direct wave's front off.
        let is_whole = |peak_ns: &f64| peak_ns - recorded.start_ns() > period_ns;
        let direct_ns = direct_peak_ns.filter(is_whole).map(|peak_ns| peak_ns - zero_ns);
        let end_ns = recorded.at(len as f64 - 1.0) - zero_ns;
        Ok(Self { samples, time, period_ns, end_ns, zero_ns, direct_ns })
    }

    /// How many rows of `image` the pulse takes to rise, where the direct wave shows it.
    pub fn rise_rows(&self, image: &Image) -> Option<f64> {
        picks::rise_rows(image, self.direct_ns?)
    }
}

/// Replaces each dead or noisy trace, one far from both its neighbours, by their mean.
fn mend_stray_traces(samples: &mut Array2<f32>) {
    /// In power. Neighbours on the steepest limb stay below it.
    const STRAY: f32 = 8.0;
    let Some(last) = samples.nrows().checked_sub(1).filter(|&last| last >= 2) else { return };
    for trace in 0..=last {
        let [a, b] = match trace {
            0 => [1, 2],
            _ if trace == last => [last - 1, last - 2],
            _ => [trace - 1, trace + 1],
        };
        let distance = |a: usize, b: usize| {
            Zip::from(samples.row(a))
                .and(samples.row(b))
                .fold(0.0, |sum, a, b| sum + (a - b) * (a - b))
        };
        if distance(trace, a).min(distance(trace, b)) > STRAY * distance(a, b) {
            let mean = (&samples.row(a) + &samples.row(b)) / 2.0;
            samples.row_mut(trace).assign(&mean);
        }
    }
}
