//! Finds what moves from one scan to the next. Thresholds are powers, in units of the noise.

use std::collections::VecDeque;

use echolith_signal::Complex32;

use super::bins::{Bins, Demodulated, peak};
use super::lead::Lead;
use super::noise;

/// Scans that come sooner than this can outvote a bad one without much delay.
pub(super) const QUICK_S: f64 = 0.07;
/// Each scan is compared with those in this time before it.
const LOOK_BACK_S: f64 = 0.11;
const MAX_SLIP: f32 = 0.04;
const ABOVE_NOISE: f32 = 25.0;
const ABOVE_FLICKER: f32 = 12.0;
/// Lamps and fans flicker at fixed ranges. Anything stronger than this is not taken for one.
const MAX_FLICKER: f32 = 400.0;
/// Movement this strong counts even where the flicker is not known yet.
const STRONG: f32 = 1200.0;
/// A bin's flicker is known after this long, and averaged over twice as long.
const LEARNING_S: f32 = 1.0;

/// The nearest thing that moves.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mover {
    pub range_m: f64,
    pub power: f32,
    /// Too strong to be flicker.
    pub is_strong: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Movement {
    /// With the age of each; newest first.
    recent: VecDeque<(f64, Demodulated)>,
    scans: f32,
    running_s: f32,
    /// The receiver's noise power in a bin.
    pub noise: f32,
    /// The power of the change in each bin, in the newest scan.
    pub power: Vec<f32>,
    /// Its mean while nobody walks there, and how long that has been measured.
    pub flicker: Vec<f32>,
    learnt_s: Vec<f32>,
}

impl Movement {
    pub fn new(bins: &Bins) -> Self {
        let zeros = vec![0.0; bins.count];
        Self {
            recent: VecDeque::new(),
            scans: 0.0,
            running_s: 0.0,
            noise: f32::MAX,
            power: zeros.clone(),
            flicker: zeros.clone(),
            learnt_s: zeros,
        }
    }

    /// Starts again from `scan`, keeping what is known of noise and flicker.
    pub fn restart(&mut self, scan: Demodulated) {
        self.recent = VecDeque::from([(0.0, scan)]);
    }

    /// Takes a scan that came `step_s` after the last. [`restart`](Self::restart) takes the first.
    pub fn push(
        &mut self,
        bins: &Bins,
        scan: &Demodulated,
        step_s: f64,
        lead: &Lead,
    ) -> Option<Mover> {
        self.recent.iter_mut().for_each(|earlier| earlier.0 += step_s);
        let fewest = if step_s < QUICK_S { 3 } else { 1 };
        self.recent.truncate(self.recent.partition_point(|scan| scan.0 <= LOOK_BACK_S).max(fewest));
        let count = self.recent.len();
        let [a, b, c] = [0, count / 2, count - 1].map(|age| &self.recent[age].1.iq);
        // With a median, one bad scan looks like movement only once.
        let median = |a: f32, b: f32, c: f32| a.min(b).max(a.max(b).min(c));
        let before: Vec<_> = (a.iter().zip(b).zip(c))
            .map(|((a, b), c)| Complex32::new(median(a.re, b.re, c.re), median(a.im, b.im, c.im)))
            .collect();
        let change: Vec<_> =
            scan.iq.iter().zip(&before).map(|(now, before)| now - before).collect();
        self.power = bins.unexplained(&change, &before, MAX_SLIP);
        let mover = self.nearest(bins, lead);
        self.measure_noise(scan, step_s as f32, mover.is_some());
        self.running_s += step_s as f32;
        self.recent.push_front((0.0, scan.clone()));
        mover
    }

    /// Averages the flicker in the first `quiet` bins.
    pub fn learn(&mut self, quiet: usize, step_s: f64) {
        for bin in 0..quiet {
            self.learnt_s[bin] = (self.learnt_s[bin] + step_s as f32).min(2.0 * LEARNING_S);
            let power = self.power[bin].min(MAX_FLICKER * self.noise);
            let rate = (step_s as f32 / self.learnt_s[bin]).min(1.0);
            self.flicker[bin] += rate * (power - self.flicker[bin]);
        }
    }

    /// The power that counts as movement in a bin.
    pub fn threshold(&self, bin: usize) -> f32 {
        (ABOVE_NOISE * self.noise).max(ABOVE_FLICKER * self.flicker[bin])
    }

    fn nearest(&self, bins: &Bins, lead: &Lead) -> Option<Mover> {
        let (strongest, strong) = (peak(&self.power), STRONG * self.noise);
        let range_m = bins.nearest_m(&self.power, |bin| {
            // A nearer person would not be much fainter than a farther one.
            let share = if self.learnt_s[bin] < LEARNING_S { 0.15 } else { 0.03 };
            let power = self.power[bin];
            let is_moving = power > strong.max(self.threshold(bin))
                || self.running_s >= LEARNING_S
                    && power > self.threshold(bin).max(share * strongest);
            is_moving && power > lead.ignored_power(bins.range_m(bin))
        })?;
        let echo = peak(&self.power[bins.between(range_m - 0.2, range_m + 0.4)]);
        Some(Mover { range_m, power: echo, is_strong: echo > strong })
    }

    fn measure_noise(&mut self, scan: &Demodulated, step_s: f32, is_stirred: bool) {
        let Some((_, last)) = self.recent.front() else { return };
        let measured = noise::floor(scan, last);
        self.scans += 1.0;
        if self.scans == 1.0 {
            self.noise = measured;
        } else if !is_stirred || measured < 0.7 * self.noise {
            let rate = step_s.max(1.0 / self.scans).min(0.5);
            self.noise += rate * (measured.min(3.0 * self.noise) - self.noise);
        }
    }
}
