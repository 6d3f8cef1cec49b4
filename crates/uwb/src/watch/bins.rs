//! Scans as I and Q in range bins of about 4 cm, and what the detectors share.

use std::ops::Range;

use echolith_core::statistics::{peak_offset, quantile};
use echolith_signal::{Complex32, Demodulator};

use crate::scan::{BLOCK, CARRIER_GHZ, Scan, Window};

/// A person's range lies this far behind the point where their echo reaches half its height.
const BODY_OFFSET_M: f64 = 0.03;
/// The radar's usual step. Coarser ones would alias the band.
const MAX_STEP_BINS: u16 = 32;
const BIN_STEPS: u16 = 4 * MAX_STEP_BINS;
const CUT_BINS: usize = 2;
/// The depth of a body's first echo.
const FIRST_ECHO_M: f64 = 0.2;
/// Far below the band, where there is only the receiver's noise.
const SILENT_GHZ: f64 = 0.9;

#[derive(Debug, Clone)]
pub(crate) struct Demodulated {
    /// One value for each bin.
    pub iq: Vec<Complex32>,
    /// A few values from outside the band.
    pub outside: Vec<Complex32>,
}

#[derive(Debug, Clone)]
pub(crate) struct Bins {
    pub window: Window,
    inside: Demodulator,
    outside: Demodulator,
    first_m: f64,
    pub step_m: f64,
    pub count: usize,
}

impl Bins {
    /// `None` for a window that is empty, or sampled too coarsely.
    pub fn new(window: Window, delay_ns: f64) -> Option<Self> {
        if window.samples == 0 || !(1..=MAX_STEP_BINS).contains(&window.step_bins) {
            return None;
        }
        let stride = usize::from(BIN_STEPS / window.step_bins);
        let demodulator = |ghz: f64, every: usize| {
            Demodulator::new(
                window.samples,
                ghz * window.interval_ns(),
                stride as f64,
                every * stride,
            )
            .ok()
        };
        let first_m = window.range_m(0.0, delay_ns);
        Some(Self {
            window,
            inside: demodulator(CARRIER_GHZ, 1)?,
            outside: demodulator(SILENT_GHZ, 4)?,
            first_m,
            step_m: window.range_m(stride as f64, delay_ns) - first_m,
            count: window.samples.div_ceil(stride),
        })
    }

    pub fn demodulate(&self, scan: &Scan) -> Demodulated {
        Demodulated {
            iq: self.inside.apply(scan.values()),
            outside: self.outside.apply(scan.values()),
        }
    }

    pub fn range_m(&self, bin: usize) -> f64 {
        self.first_m + bin as f64 * self.step_m
    }

    /// The range of the peak of `power` at a bin, to a fraction of the bin.
    pub fn peak_m(&self, power: &[f32], bin: usize) -> f64 {
        let around = [bin.saturating_sub(1), bin, (bin + 1).min(power.len() - 1)];
        // The logarithm of a Gaussian pulse is a parabola.
        let offset = peak_offset(around.map(|bin| power[bin].max(1e-9).ln()));
        self.range_m(bin) + offset.clamp(-0.5, 0.5) * self.step_m
    }

    /// The number of bins nearer than `range_m`.
    pub fn before(&self, range_m: f64) -> usize {
        (((range_m - self.first_m) / self.step_m).ceil() as usize).min(self.count)
    }

    pub fn between(&self, near_m: f64, far_m: f64) -> Range<usize> {
        self.before(near_m)..self.before(far_m)
    }

    /// The samples of a scan that those bins come from.
    pub fn samples_between(&self, near_m: f64, far_m: f64) -> Range<usize> {
        let stride = usize::from(BIN_STEPS / self.window.step_bins);
        let [first, end] =
            [near_m, far_m].map(|range_m| (self.before(range_m) * stride).min(self.window.samples));
        first..end.max(first)
    }

    /// The range of the body whose echo starts at bin `first` of `power`.
    pub fn body_range_m(&self, power: &[f32], first: usize) -> f64 {
        let echo =
            &power[first..power.len().min(first + 1 + (FIRST_ECHO_M / self.step_m) as usize)];
        let half = peak(echo).sqrt() / 2.0;
        let above = first + echo.iter().position(|power| power.sqrt() >= half).unwrap_or(0);
        let [low, high] = [above.saturating_sub(1), above].map(|bin| power[bin].sqrt());
        let back = if low < high { ((high - half) / (high - low)).min(1.0) } else { 0.0 };
        self.first_m + (above as f64 - f64::from(back)) * self.step_m + BODY_OFFSET_M
    }

    /// The range of the nearest body among the bins that are `found`. An echo's faint skirt, and
    /// anything as faint just before it, do not count.
    pub fn nearest_m(&self, power: &[f32], found: impl Fn(usize) -> bool) -> Option<f64> {
        let reach = (0.4 / self.step_m) as usize;
        let stands_out =
            |bin: usize| 25.0 * power[bin] >= peak(&power[bin..power.len().min(bin + reach)]);
        let first = (0..power.len()).find(|&bin| found(bin) && stands_out(bin))?;
        Some(self.body_range_m(power, first))
    }

    /// The power of `change` that the radar's own unsteadiness does not explain.
    ///
    /// Its timing and gain slip a little, for each block of samples apart. That scales all of
    /// `clutter` in the block by one complex factor, which is fitted. It is kept below `limit`, and
    /// near the slip of the other strong echoes, so that it cannot explain a person away.
    pub fn unexplained(&self, change: &[Complex32], clutter: &[Complex32], limit: f32) -> Vec<f32> {
        let strength: Vec<f32> = clutter.iter().map(Complex32::norm_sqr).collect();
        let strong = quantile(&mut strength.clone(), 0.7).unwrap_or(0.0).max(1.0);
        let echoes = change.iter().zip(&strength).filter(|echo| *echo.1 >= strong);
        let mut slips: Vec<f32> =
            echoes.map(|(change, strength)| change.norm_sqr() / strength).collect();
        let limit = (3.0 * quantile(&mut slips, 0.3).unwrap_or(0.0).sqrt()).clamp(1e-6, limit);
        let mut power = Vec::with_capacity(change.len());
        for (change, clutter) in change.chunks(BLOCK / 4).zip(clutter.chunks(BLOCK / 4)) {
            let along: Complex32 = change.iter().zip(clutter).map(|(a, b)| a * b.conj()).sum();
            let total = energy(clutter).max(1.0);
            let slip = along / total.max(along.norm() / limit);
            let size = (energy(change) / total).sqrt().min(limit);
            for (change, clutter) in change.iter().zip(clutter) {
                let bin = power.len();
                // Real echoes do not all slip alike, and the strongest never hold quite still.
                let near = &strength[bin.saturating_sub(2)..strength.len().min(bin + 3)];
                let misfit = (0.6 * size + 0.003).powi(2) * peak(near);
                let left = change.norm_sqr().min((change - slip * clutter).norm_sqr());
                // The low-pass is cut off at the scan's ends, where no such factor holds.
                let is_whole = bin >= CUT_BINS && bin + CUT_BINS < self.count;
                power.push(if is_whole { (left - misfit).max(0.0) } else { 0.0 });
            }
        }
        power
    }
}

pub(super) fn energy(values: &[Complex32]) -> f32 {
    values.iter().map(Complex32::norm_sqr).sum()
}

pub(crate) fn peak(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max)
}
