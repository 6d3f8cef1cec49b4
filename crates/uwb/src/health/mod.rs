//! Tells a radar that cannot see from a scene with nobody in it.
//!
//! A scan carries no calibration, so the receiver's noise and the static echoes serve as one: the
//! noise shows that the samples are fresh, and the echoes that the pulse goes out and comes back.

mod baseline;
mod echoes;
mod samples;

use std::collections::VecDeque;

use echolith_core::statistics::median;

use self::baseline::Baseline;
pub(crate) use self::samples::Repeats;
use crate::fault::Fault;
use crate::watch::bins::{Bins, Demodulated};
use crate::watch::noise;

/// The antennas' crosstalk ends here. It outlives a broken antenna, so it proves nothing.
pub(crate) const CROSSTALK_M: f64 = 0.5;
/// A walker stirs nothing this far in front of their last range.
const LEAD_M: f64 = 0.6;
/// The most that a walker raises the noise floor in the band: 25 dB. Radar 101 shows about 23.
const STIR: f32 = 300.0;
/// The noise of one scan is uncertain by 2 dB, so the echo level is held against a median.
const NOISE_SCANS: usize = 9;

/// A scan, and what the watch knows about it.
pub(crate) struct Sight<'a> {
    pub bins: &'a Bins,
    pub samples: &'a [i32],
    pub demodulated: &'a Demodulated,
    /// The time since the last scan; 0 after a break.
    pub step_s: f64,
    /// The outer border of the zones.
    pub outer_m: f64,
    /// The range of the nearest person. Indoors they stir every bin behind them.
    pub nearest_m: Option<f64>,
}

/// The checks of one radar's scans in one window.
#[derive(Debug, Clone, Default)]
pub(crate) struct Health {
    repeats: Repeats,
    last: Option<Demodulated>,
    /// Newest first.
    noises: VecDeque<f32>,
    baseline: Baseline,
}

impl Health {
    /// Takes the next scan, and returns its fault.
    pub fn check(&mut self, sight: &Sight) -> Option<Fault> {
        let zones = sight.bins.samples_between(CROSSTALK_M, sight.outer_m);
        self.repeats.check(sight.samples, zones).or_else(|| self.check_levels(sight))
    }

    fn check_levels(&mut self, sight: &Sight) -> Option<Fault> {
        let (bins, scan) = (sight.bins, sight.demodulated);
        let last = self.last.replace(scan.clone())?;
        if self.repeats.push_noise(&scan.outside, &last.outside) {
            return Some(Fault::Repeated);
        }
        let (outside, burst) = (noise::outside_band(scan, &last), noise::burst(scan, &last));
        let floor = noise::floor(scan, &last);
        let inside = sight.nearest_m.map_or(floor, |range_m| {
            noise::in_front(scan, &last, bins.before(range_m - LEAD_M)).clamp(floor / STIR, floor)
        });
        self.noises.push_front(outside.max(inside).max(burst));
        self.noises.truncate(NOISE_SCANS);
        let usual_noise = median(self.noises.iter().copied())?;
        // A walker who is close leaks outside the band for a scan or two.
        let outside = if sight.nearest_m.is_some() { outside.min(usual_noise) } else { outside };
        let noise = outside.max(inside).max(burst);

        let first = bins.before(CROSSTALK_M);
        let iq = &scan.iq[first..];
        let power: Vec<f32> = iq.iter().map(|value| value.norm_sqr()).collect();
        let is_deaf = echoes::are_weak(bins, first, &power, usual_noise)
            || echoes::have_hole(
                &power,
                bins.before(sight.outer_m).saturating_sub(first),
                usual_noise,
            );
        let fault = self.baseline.compare(&power, noise).or(is_deaf.then_some(Fault::NoEcho));
        if fault.is_none() {
            self.baseline.learn(iq, usual_noise, sight.step_s);
        }
        fault
    }
}
