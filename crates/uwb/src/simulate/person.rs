use std::f64::consts::TAU;

use crate::position::distance;

/// The trunk's echo at 1 m, in counts.
pub(super) const TRUNK: f64 = 9e4;
const STRIDE_M: f64 = 1.2;

/// Somebody who follows a path, swings their limbs while they walk, and breathes.
#[derive(Debug, Clone, PartialEq)]
pub struct Person {
    /// Times in seconds, rising, each with a position. They go straight from one to the next, are
    /// absent before the first, and stay at the last.
    pub path: Vec<(f64, [f64; 2])>,
    /// How far the chest moves each way. With 0 they stand like a statue.
    pub breath_m: f64,
    /// Breaths a second.
    pub breath_hz: f64,
    /// The strength of their echo; 1 is an adult.
    pub size: f64,
}

impl Person {
    /// An adult who is at this position from the start.
    pub fn standing(position_m: [f64; 2]) -> Self {
        Self { path: vec![(0.0, position_m)], breath_m: 0.004, breath_hz: 0.25, size: 1.0 }
    }

    /// Adds a wait to the path.
    pub fn wait(mut self, seconds: f64) -> Self {
        self.path.extend(self.path.last().map(|&(time_s, at)| (time_s + seconds, at)));
        self
    }

    /// Adds a walk to the path.
    pub fn walk(mut self, to_m: [f64; 2], speed_m_per_s: f64) -> Self {
        let (time_s, from_m) = self.path.last().copied().unwrap_or((0.0, to_m));
        self.path.push((time_s + distance(from_m, to_m) / speed_m_per_s, to_m));
        self
    }

    /// The time at which the path ends.
    pub fn end_s(&self) -> f64 {
        self.path.last().map_or(0.0, |last| last.0)
    }

    /// Where they are; `None` before the path starts.
    pub fn position_m(&self, time_s: f64) -> Option<[f64; 2]> {
        let leg = self.path.partition_point(|point| point.0 <= time_s).checked_sub(1)?;
        let (start_s, from) = self.path[leg];
        let Some(&(end_s, to)) = self.path.get(leg + 1) else { return Some(from) };
        let share = (time_s - start_s) / (end_s - start_s);
        Some([0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])))
    }

    /// The depth behind the person's position and the strength of the trunk, head, arms and legs.
    pub(super) fn parts(&self, time_s: f64) -> [(f64, f64); 6] {
        let leg_m = |pair: &[(f64, [f64; 2])]| {
            let share = (time_s - pair[0].0) / (pair[1].0 - pair[0].0).max(1e-9);
            share.clamp(0.0, 1.0) * distance(pair[0].1, pair[1].1)
        };
        let swing = (TAU * self.path.windows(2).map(leg_m).sum::<f64>() / STRIDE_M).sin();
        let breath_m = self.breath_m * (TAU * self.breath_hz * time_s).sin();
        [
            (0.02 + breath_m, 1.0),
            (0.13 + 0.3 * breath_m, 0.35),
            (0.09 + 0.1 * swing + 0.3 * breath_m, 0.2),
            (0.10 - 0.1 * swing + 0.3 * breath_m, -0.2),
            (0.21 - 0.18 * swing, 0.3),
            (0.23 + 0.18 * swing, -0.3),
        ]
        .map(|(depth_m, share)| (depth_m, share * self.size * TRUNK))
    }
}
