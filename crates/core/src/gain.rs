//! The range gain that an instrument applied before it saved its samples.

use crate::statistics::interpolate;

/// A gain that is linear in decibels between its points, and level beyond them.
#[derive(Debug, Clone, PartialEq)]
pub struct RecordedGain {
    times_ns: Vec<f64>,
    gains_db: Vec<f64>,
}

impl RecordedGain {
    /// No receiver's gain is larger than this, either way.
    pub const MOST_DB: f64 = 200.0;

    /// As many as an operator can set.
    pub const MOST_POINTS: usize = 8;

    /// From points of `[time_ns, gain_db]`. `None` unless their times rise, and their number and
    /// gains are within the limits.
    pub fn new(points: impl IntoIterator<Item = [f64; 2]>) -> Option<Self> {
        let (times_ns, gains_db): (Vec<f64>, Vec<f64>) =
            points.into_iter().map(|[time_ns, gain_db]| (time_ns, gain_db)).unzip();
        let is_sound = (1..=Self::MOST_POINTS).contains(&times_ns.len())
            && times_ns.iter().all(|time_ns| time_ns.is_finite())
            && times_ns.is_sorted_by(|a, b| a < b)
            && gains_db.iter().all(|gain_db| gain_db.abs() <= Self::MOST_DB);
        is_sound.then_some(Self { times_ns, gains_db })
    }

    /// Each as `[time_ns, gain_db]`, on the line's time axis.
    pub fn points(&self) -> impl Iterator<Item = [f64; 2]> {
        self.times_ns.iter().zip(&self.gains_db).map(|(&time_ns, &gain_db)| [time_ns, gain_db])
    }

    /// What the sample at `time_ns` was multiplied by.
    pub fn factor(&self, time_ns: f64) -> f64 {
        10f64.powf(interpolate(&self.times_ns, &self.gains_db, time_ns).unwrap_or(0.0) / 20.0)
    }

    /// The same gain on another axis, where `moved` gives each time's new place.
    pub fn moved(&self, moved: impl Fn(f64) -> f64) -> Option<Self> {
        let mut points = Vec::from_iter(self.points().map(|[time_ns, db]| [moved(time_ns), db]));
        points.dedup_by_key(|point| point[0]);
        Self::new(points)
    }
}
