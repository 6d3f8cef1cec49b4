//! The scene as it was while empty, which shows a person who does not move at all.

use std::ops::Range;

use echolith_signal::Complex32;

use super::bins::{Bins, energy, peak};
use super::breathing::Frame;
use super::movement::Movement;

const MAX_DRIFT: f32 = 0.15;
const FOLLOW_S: f64 = 3.0;
/// A change must have this many times the power of the bin's noise or flicker.
const ABOVE_FLICKER: f32 = 25.0;
/// A change with this many times that power again could be a whole person.
const BODY: f32 = 16.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Background {
    /// It is known for the nearest bins only, since a person hides what is behind them.
    empty: Vec<Complex32>,
    /// How many of those were also free of breathing.
    confirmed: usize,
    /// The newest frame, and its change in each known and calm bin, in units of the threshold.
    now: Vec<Complex32>,
    change: Vec<f32>,
    /// That change as a power.
    power: Vec<f32>,
    /// The power in each bin over the last second or so.
    lately: Vec<f32>,
}

impl Background {
    /// Measures the change in the first `calm` bins.
    pub fn compare(&mut self, bins: &Bins, frame: &Frame, movement: &Movement, calm: usize) {
        self.now.clone_from(&frame.mean);
        self.lately.resize(self.now.len(), 0.0);
        for (lately, now) in self.lately.iter_mut().zip(&self.now) {
            *lately += (now.norm_sqr() - *lately) * (frame.length_s as f32).min(0.5);
        }
        let change: Vec<_> = self.now[..calm].iter().zip(&self.empty).map(|(a, b)| a - b).collect();
        self.change = bins.unexplained(&change, &self.empty[..change.len()], MAX_DRIFT);
        self.power.clone_from(&self.change);
        for (change, flicker) in self.change.iter_mut().zip(&movement.flicker) {
            *change /= ABOVE_FLICKER * flicker.max(movement.noise);
        }
    }

    /// Takes the first `free` bins of the newest frame as empty, and the first `sure` as surely so.
    pub fn learn(&mut self, free: usize, sure: usize, length_s: f64) {
        let rate = (length_s / FOLLOW_S) as f32;
        for (empty, now) in self.empty.iter_mut().zip(&self.now[..free]) {
            *empty += (now - *empty) * rate;
        }
        self.empty.extend(self.now[..free].iter().skip(self.empty.len()));
        self.confirmed = self.confirmed.max(free.min(sure));
    }

    /// Somebody has turned up at `bin`, and may have been there when it was taken as empty.
    pub fn doubt(&mut self, bin: usize) {
        self.empty.truncate(bin.max(self.confirmed));
        self.change.truncate(self.empty.len());
    }

    /// Takes whatever is in these bins as part of the scene.
    pub fn accept(&mut self, bins: Range<usize>) {
        for bin in bins.start..bins.end.min(self.empty.len()) {
            self.empty[bin] = self.now[bin];
        }
    }

    /// Whether the place of a body at `range_m` differs from the empty scene by more than
    /// `least_power`; `None` if that is not known.
    pub fn differs(&self, bins: &Bins, range_m: f64, least_power: f32) -> Option<bool> {
        let place = bins.between(range_m - 0.3, range_m + 0.3);
        let known = self.change.get(place.start..place.end.min(self.change.len()))?;
        // Much less than it takes to raise an alarm keeps it up.
        let differs = known
            .iter()
            .zip(&self.power[place.start..])
            .any(|(&change, &power)| change > 0.5 && power > least_power);
        (differs || place.end <= self.change.len()).then_some(differs)
    }

    /// The peak power of that difference; 0 if it is not known.
    pub fn change_power(&self, bins: &Bins, range_m: f64) -> f32 {
        self.power.get(bins.between(range_m - 0.3, range_m + 0.3)).map_or(0.0, peak)
    }

    /// Whether the place of a body at `range_m` was once seen to be free of breathing.
    pub fn is_confirmed(&self, bins: &Bins, range_m: f64) -> bool {
        bins.before(range_m + 0.3) <= self.confirmed
    }

    /// The range of the nearest change from the confirmed scene, and whether it could be a body
    /// that has come. A change that mostly takes echo away is something that has gone.
    pub fn nearest_change(&self, bins: &Bins) -> Option<(f64, bool)> {
        let change = &self.change[..self.change.len().min(self.confirmed)];
        let range_m = bins.nearest_m(change, |bin| change[bin] > 4.0)?;
        let place = bins.before(range_m - 0.2)..bins.before(range_m + 0.3).min(change.len());
        let [before, now] = [&self.empty, &self.now].map(|scene| energy(&scene[place.clone()]));
        (now > 0.25 * before).then(|| (range_m, now > before && peak(&change[place]) > BODY))
    }

    /// All that echoes from the place of a body at `range_m`: lately, and now.
    pub fn echo(&self, bins: &Bins, range_m: f64) -> [f32; 2] {
        let place = bins.between(range_m - 0.3, range_m + 0.4);
        let lately = self.lately.get(place.clone()).map_or(0.0, |power| power.iter().sum());
        [lately, self.now.get(place).map_or(0.0, energy)]
    }
}
