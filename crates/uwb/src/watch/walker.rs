//! Follows the nearest thing that moves.

use super::movement::Mover;

/// A brisk walk, in m/s.
pub(super) const PACE: f64 = 2.0;
/// A walker's echo fades for up to this long.
const FADE_S: f64 = 0.35;
const BLINK_S: f64 = 0.15;
const SMOOTHING_S: f64 = 0.1;
/// Measurements are this old, from the look back and the vote among scans.
const LAG_S: f64 = 0.05;
const MAX_JUMP_M: f64 = 0.45;
/// Flicker stays within this of its first range.
const TRAVEL_M: f64 = 0.25;
/// Lying down moves the trunk by up to half the height of an adult.
const LYING_M: f64 = 0.9;

#[derive(Debug, Clone)]
pub(super) struct Walker {
    pub range_m: f64,
    /// Positive away from the radar.
    pub speed_m_per_s: f64,
    /// How long it has been seen to be a person.
    pub seen_s: f64,
    /// It has been too strong for flicker, or has left its first range.
    pub is_real: bool,
    /// The power of its change from scan to scan, smoothed.
    pub power: f32,
    pub first_m: f64,
    /// It set out from where somebody had settled.
    pub was_settled: bool,
    /// The nearest that it has been since that was last taken into account.
    pub trail_m: f64,
    unseen_s: f64,
    followed_s: f64,
}

impl Walker {
    pub fn new(mover: Mover) -> Self {
        let Mover { range_m, power, is_strong: is_real } = mover;
        let (first_m, trail_m) = (range_m, range_m);
        Self {
            range_m,
            speed_m_per_s: 0.0,
            seen_s: 0.0,
            is_real,
            power,
            first_m,
            was_settled: false,
            trail_m,
            unseen_s: 0.0,
            followed_s: 0.0,
        }
    }

    /// Whether it has been more than a faint blink.
    pub fn counts(&self) -> bool {
        self.is_real || self.followed_s >= BLINK_S
    }

    /// Whether somebody who had settled has moved no farther than by lying down.
    pub fn has_stayed(&self) -> bool {
        self.was_settled && (self.range_m - self.first_m).abs() < LYING_M
    }

    /// Whether it walks towards the radar, which no echo of somebody who stands does.
    pub fn is_coming(&self) -> bool {
        self.range_m < self.first_m - TRAVEL_M
    }

    /// Where it is by now.
    pub fn present_m(&self) -> f64 {
        self.range_m + self.speed_m_per_s * LAG_S
    }

    /// The range beyond which it has stirred the scans; `None` while it may be flicker.
    pub fn take_trail_m(&mut self) -> Option<f64> {
        self.trail_m = self.trail_m.min(self.range_m);
        self.is_real.then(|| std::mem::replace(&mut self.trail_m, self.range_m))
    }

    /// An alpha-beta filter. Returns false once the walker is lost, or hidden by a nearer one.
    pub fn follow(&mut self, mover: Option<Mover>, step_s: f64) -> bool {
        self.unseen_s += step_s;
        let expected_m = self.range_m + self.speed_m_per_s * self.unseen_s;
        let gate_m = MAX_JUMP_M + PACE * step_s;
        let farthest_m = (expected_m + gate_m).min(self.range_m + 0.3 + PACE * self.unseen_s);
        let Some(mover) = mover.filter(|mover| mover.range_m < farthest_m) else {
            return self.unseen_s < FADE_S;
        };
        let miss_m = mover.range_m - expected_m;
        if miss_m < -gate_m {
            return false;
        }
        let alpha = 1.0 - (-step_s / SMOOTHING_S).exp();
        let beta = 0.4 * alpha * alpha / (2.0 - alpha);
        self.range_m = expected_m + alpha * miss_m;
        self.speed_m_per_s += beta * miss_m / step_s;
        self.power += alpha as f32 * (mover.power - self.power);
        self.is_real |= mover.is_strong || (self.range_m - self.first_m).abs() > TRAVEL_M;
        if self.is_real {
            self.seen_s += 3.0 * step_s;
        }
        (self.unseen_s, self.followed_s) = (0.0, self.followed_s + step_s);
        true
    }
}
