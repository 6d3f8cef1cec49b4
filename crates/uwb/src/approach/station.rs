//! One radar of an approach: its run of scans, and the standing watch while the train stands.

use echolith_signal::Complex32;

use super::CREEP_M_PER_S;
use super::eye::Eye;
use crate::cadence::Cadence;
use crate::fault::Fault;
use crate::labelling::Zones;
use crate::scan::{Filtering, Scan};
use crate::watch::bins::Bins;
use crate::watch::{BLIND_M, Reading, State, Watch, WatchOptions};

/// On the move, two scans must come within the 0.3 s in which a person is to be found.
const MAX_STEP_S: f64 = 0.13;
/// With more travel between scans, the vehicle's echoes no longer overlap.
const MAX_TRAVEL_M: f64 = 0.12;
/// The run of sound scans, in seconds and in number, before the gap can be clear.
const SETTLED: (f64, usize) = (0.12, 3);
/// The train stands while the vehicle's echo changes by less than this share, which is 1 mm, for this long.
const STILL: (f32, f64) = (0.2, 0.3);
/// The standing watch has made up its mind after this long.
const WATCHED_S: f64 = 3.5;

#[derive(Debug, Clone)]
pub(super) struct Station {
    pub across_m: f64,
    cadence: Cadence,
    /// With the radar that it is for.
    pub eye: Option<(u32, Eye)>,
    pub fault: Option<Fault>,
    /// The time from the scan before the newest; 0 after a break.
    pub step_s: f64,
    sound: (f64, usize),
    /// The vehicle's echo when it last moved, and the time since.
    rest: (Complex32, f64),
    standing: Option<Standing>,
}

#[derive(Debug, Clone)]
struct Standing {
    watch: Watch,
    reading: Reading,
    watched_s: f64,
    occupied_s: f64,
}

impl Station {
    pub fn new(across_m: f64) -> Self {
        let (cadence, eye, fault, step_s, sound, rest, standing) = Default::default();
        Self { across_m, cadence, eye, fault, step_s, sound, rest, standing }
    }

    pub fn push(&mut self, scan: &Scan, delay_ns: f64, odometer_m_per_s: Option<f64>) {
        match self.look(scan, delay_ns, odometer_m_per_s) {
            Ok(()) => {
                self.sound = (self.sound.0 + self.step_s, self.sound.1 + 1);
                self.stand(scan, delay_ns);
                self.fault = self.limit(delay_ns);
            }
            Err(fault) => self.fail(fault),
        }
    }

    /// Breaks the run of scans. A standing watch keeps the people whom it knows.
    pub fn fail(&mut self, fault: Fault) {
        (self.fault, self.sound) = (Some(fault), (0.0, 0));
        self.eye.iter_mut().for_each(|(_, eye)| eye.interrupt());
        self.standing.iter_mut().for_each(|standing| standing.reading = standing.watch.interrupt());
    }

    pub fn eye(&self) -> Option<&Eye> {
        self.eye.as_ref().map(|(_, eye)| eye).filter(|eye| eye.vehicle.is_some())
    }

    pub fn is_settled(&self) -> bool {
        self.sound.0 >= SETTLED.0
            && self.sound.1 >= SETTLED.1
            && self.eye().is_some_and(|eye| eye.own_m_per_s.is_some())
    }

    pub fn is_standing(&self) -> bool {
        self.standing.is_some()
    }

    /// What the standing watch says, unless it is still starting and the scans come quickly enough
    /// without it, and for how long it has said `Occupied`.
    pub fn watch(&self) -> Option<(Reading, f64)> {
        let Standing { reading, watched_s, occupied_s, .. } = self.standing.as_ref()?;
        let is_starting = reading.state == State::Unknown && *watched_s < WATCHED_S;
        (!is_starting || self.step_s > MAX_STEP_S).then_some((*reading, *occupied_s))
    }

    fn look(
        &mut self,
        scan: &Scan,
        delay_ns: f64,
        odometer_m_per_s: Option<f64>,
    ) -> Result<(), Fault> {
        self.step_s = 0.0;
        if scan.filtering != Filtering::Raw {
            return Err(Fault::Unsupported);
        }
        let step = self.cadence.step(scan);
        let view = (scan.source_id, scan.window());
        if self.eye.as_ref().is_none_or(|(source_id, eye)| (*source_id, eye.bins.window) != view) {
            (self.eye, self.standing) = (None, None);
            let bins = Bins::new(view.1, delay_ns).ok_or(Fault::Unsupported)?;
            self.eye = Some((view.0, Eye::new(bins, self.across_m)));
        }
        self.step_s = step?.unwrap_or(0.0);
        self.eye.iter_mut().try_for_each(|(_, eye)| eye.look(scan, self.step_s, odometer_m_per_s))
    }

    /// Why sound scans cannot clear the gap.
    fn limit(&self, delay_ns: f64) -> Option<Fault> {
        let eye = self.eye()?;
        let speeds = [eye.own_m_per_s, eye.vehicle.as_ref()?.closing_m_per_s];
        let travel_m = speeds.into_iter().flatten().fold(0.0, |most, speed| speed.abs().max(most))
            * self.step_s;
        if eye.bins.window.span_m(delay_ns)[0] >= BLIND_M {
            return Some(Fault::Uncovered);
        }
        (!self.is_standing() && (self.step_s > MAX_STEP_S || travel_m > MAX_TRAVEL_M))
            .then_some(Fault::Slow)
    }

    fn stand(&mut self, scan: &Scan, delay_ns: f64) {
        let Some(eye) = self.eye() else { return };
        let (iq, front_m) =
            (eye.vehicle_iq, eye.vehicle.as_ref().map_or(0.0, |vehicle| vehicle.front_m()));
        let is_slow = eye.own_m_per_s.is_none_or(|speed| speed.abs() < CREEP_M_PER_S);
        if !is_slow || (iq - self.rest.0).norm() > STILL.0 * iq.norm() {
            (self.rest, self.standing) = ((iq, 0.0), None);
            return;
        }
        self.rest.1 += self.step_s;
        if self.standing.is_none() && self.rest.1 >= STILL.1 {
            let options = Zones::new(vec![front_m]).map(|zones| WatchOptions {
                zones,
                delay_ns,
                ..WatchOptions::default()
            });
            let start = |watch| Standing {
                watch,
                reading: Reading::default(),
                watched_s: 0.0,
                occupied_s: 0.0,
            };
            self.standing = options.and_then(Watch::new).map(start).ok();
        }
        if let Some(standing) = &mut self.standing {
            standing.reading = standing.watch.push(scan);
            standing.watched_s += self.step_s;
            let is_occupied = standing.reading.state == State::Occupied;
            standing.occupied_s = if is_occupied { standing.occupied_s + self.step_s } else { 0.0 };
        }
    }
}
