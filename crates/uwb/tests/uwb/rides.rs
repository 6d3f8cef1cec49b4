//! Simulated approaches and their scores, for the tests and for the example `train_pairing`.

use std::ops::Range;

use super::uwb::simulate::{Intruder, Ride};
use super::uwb::{Approach, ApproachOptions, Gap, State};

/// The time within which somebody in the gap must be found.
pub const DEADLINE_S: f64 = 0.3;

pub fn follow(ride: &Ride) -> Vec<Gap> {
    let options = ApproachOptions { across_m: ride.radars_m.clone(), ..ApproachOptions::default() };
    Approach::new(options).unwrap().follow(&ride.logs(), None).unwrap()
}

#[derive(Default)]
pub struct Score {
    pub range_errors_m: Vec<f64>,
    pub speed_errors: Vec<f64>,
    pub own_speed_errors: Vec<f64>,
    /// Scans that were clear, and all scans, with an obstacle in the gap for longer than the deadline.
    pub late: [usize; 2],
    /// The seeds of the rides with such a scan.
    pub missed: Vec<u64>,
    /// The same scans for rides with nothing in the gap.
    pub empty: [usize; 2],
}

impl Score {
    pub fn new(seeds: Range<u64>, intruder: Intruder, is_pair: bool) -> Self {
        let mut score = Self::default();
        for ride in seeds.map(|seed| Ride::random(seed, intruder, is_pair)) {
            let late = score.late[0];
            ride.times_s()
                .zip(follow(&ride))
                .for_each(|(time_s, gap)| score.add(&ride, time_s, gap, intruder));
            score.missed.extend((score.late[0] > late).then_some(ride.seed));
        }
        score
    }

    fn add(&mut self, ride: &Ride, time_s: f64, gap: Gap, intruder: Intruder) {
        let error = |found: Option<f64>, truth: f64| {
            found.map_or(f64::INFINITY, |found| (found - truth).abs())
        };
        self.range_errors_m.push(error(gap.vehicle_range_m, ride.gap_m(time_s)));
        self.speed_errors.push(error(gap.closing_speed_m_per_s, ride.speed_m_per_s(time_s)));
        self.own_speed_errors.push(error(gap.own_speed_m_per_s, ride.speed_m_per_s(time_s)));
        let is_due = time_s >= DEADLINE_S && ride.obstacle_m(time_s - DEADLINE_S, 1.5).is_some();
        let counts = match intruder {
            Intruder::Nobody => &mut self.empty,
            _ if is_due => &mut self.late,
            _ => return,
        };
        *counts = [counts[0] + usize::from(gap.state == State::Clear), counts[1] + 1];
    }
}
