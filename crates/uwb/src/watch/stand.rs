//! A place where somebody stands, and when it may be forgotten.
//!
//! Nobody is forgotten just because they are no longer seen. They must walk off, or their place
//! must look as it did when it was empty.

use super::background::Background;
use super::bins::Bins;

/// Arms and feet stir the bins this far in front of a body.
pub(super) const REACH_M: f64 = 0.3;
/// Echoes this close together are one person's.
pub(super) const SAME_PERSON_M: f64 = 0.6;
/// What has been seen for this long is certainly somebody.
pub(super) const CERTAIN_S: f64 = 1.5;
/// Anything less is forgotten after this long, which outlasts the pause between breaths.
const LINGER_S: f64 = 3.0;
const RESTORED_S: f64 = 0.6;
/// After this long without a sign, a place is in doubt rather than occupied.
const DOUBT_S: f64 = 10.0;
/// Somebody who stops keeps at least this share of the power that they showed while walking.
const KEPT_POWER: f32 = 0.02;

#[derive(Debug, Clone)]
pub(super) struct Stand {
    pub range_m: f64,
    pub seen_s: f64,
    pub unseen_s: f64,
    /// They may have left with a walker who was here.
    pub may_have_left: bool,
    /// All that echoed from the place while they were seen.
    pub echo: f32,
    /// The power of the walker who stopped here.
    pub walking_power: f32,
    /// How long ago breathing was seen here.
    breathless_s: f64,
    /// How long the place has been as it was when empty; `None` until it has differed from that.
    restored_s: Option<f64>,
    most_change: f32,
}

impl Stand {
    pub fn new(range_m: f64, seen_s: f64) -> Self {
        Self {
            range_m,
            seen_s,
            unseen_s: 0.0,
            may_have_left: false,
            echo: 0.0,
            walking_power: 0.0,
            breathless_s: f64::INFINITY,
            restored_s: None,
            most_change: 0.0,
        }
    }

    pub fn is_at(&self, range_m: f64) -> bool {
        (self.range_m - range_m).abs() < SAME_PERSON_M
    }

    pub fn is_certain(&self) -> bool {
        self.seen_s >= CERTAIN_S
    }

    /// Whether whoever came has gone again, whatever the last few seconds still show.
    pub fn is_restored(&self) -> bool {
        self.restored_s > Some(RESTORED_S)
    }

    pub fn is_breathing(&self) -> bool {
        self.breathless_s < 1.0
    }

    /// Whether to report a person here. If not, the place is only kept from being called clear.
    pub fn is_occupied(&self) -> bool {
        let has_breathed = self.is_certain() && self.breathless_s.is_finite();
        self.unseen_s < DOUBT_S && (has_breathed || !self.may_have_left)
    }

    /// Breathing was seen at `range_m` in a frame of `length_s`.
    pub fn breathe(&mut self, range_m: f64, length_s: f64) {
        // The front of a body shows only now and then, so the range is slow to grow.
        let rate = if range_m < self.range_m { 0.25 } else { 0.15 };
        self.range_m += rate * (range_m - self.range_m);
        self.seen_s += length_s;
        (self.unseen_s, self.breathless_s, self.may_have_left) = (0.0, 0.0, false);
    }

    /// Lets a frame pass in which the place was in plain sight, and says whether to keep it.
    /// A walker nearer than `blind_m` may have stepped out of the scan.
    pub fn holds(
        &mut self,
        bins: &Bins,
        background: &mut Background,
        length_s: f64,
        blind_m: f64,
    ) -> bool {
        let has_just_breathed = self.breathless_s == 0.0;
        self.unseen_s += length_s;
        self.breathless_s += length_s;
        let [echo_lately, echo_now] = background.echo(bins, self.range_m);
        if has_just_breathed {
            self.echo = echo_lately;
        }
        let differs = background.differs(bins, self.range_m, KEPT_POWER * self.walking_power);
        let change = background.change_power(bins, self.range_m);
        self.most_change = self.most_change.max(change);
        self.restored_s = match differs.filter(|_| background.is_confirmed(bins, self.range_m)) {
            Some(false) if change < 0.1 * self.most_change => {
                self.restored_s.map(|restored_s| restored_s + length_s)
            }
            Some(false) => self.restored_s.and(Some(0.0)),
            Some(true) => Some(0.0),
            None => None,
        };
        let may_be_nearer = self.is_certain() && self.walking_power > 0.0 && self.range_m < blind_m;
        if self.is_restored() && !may_be_nearer {
            return false;
        }
        if has_just_breathed || may_be_nearer {
            return true;
        }
        match differs {
            Some(true) if self.is_certain() => {
                (self.unseen_s, self.may_have_left) = (0.0, false);
                true
            }
            Some(false) => self.breathless_s < LINGER_S,
            None if self.unseen_s > 0.5 && echo_now < 0.1 * self.echo => false,
            None if self.is_certain() && !self.may_have_left => true,
            _ if self.unseen_s < LINGER_S => true,
            _ => {
                background
                    .accept(bins.between(self.range_m - REACH_M, self.range_m + SAME_PERSON_M));
                false
            }
        }
    }
}
