//! Who is where: the nearest walker, and the places where somebody stopped or was seen to breathe.

mod review;

use std::collections::VecDeque;

use super::background::Background;
use super::bins::{Bins, Demodulated};
use super::breathing::Breathing;
use super::lead::Lead;
use super::movement::{Movement, Mover, QUICK_S};
use super::reading::{Reading, State};
use super::stand::{CERTAIN_S, REACH_M, SAME_PERSON_M, Stand};
use super::walker::{PACE, Walker};
use crate::labelling::Zones;

#[derive(Debug, Clone)]
pub(super) struct Tracker {
    bins: Bins,
    movement: Movement,
    breathing: Breathing,
    background: Background,
    /// Newest first.
    movers: VecDeque<Option<Mover>>,
    walker: Option<Walker>,
    stands: Vec<Stand>,
    /// The nearest sign of breathing, however faint or brief.
    suspect_m: Option<f64>,
    lead: Lead,
}

impl Tracker {
    /// Starts afresh on another window, but for the people known to `earlier`.
    pub fn new(bins: Bins, ignores_bystanders: bool, earlier: Option<Self>) -> Self {
        let mut stands = earlier.map_or(Vec::new(), |mut earlier| {
            earlier.halt_walker();
            earlier.stands
        });
        stands.iter_mut().for_each(|stand| stand.echo = 0.0);
        Self {
            movement: Movement::new(&bins),
            breathing: Breathing::new(&bins),
            background: Background::default(),
            movers: VecDeque::new(),
            walker: None,
            stands,
            suspect_m: None,
            lead: Lead::new(ignores_bystanders),
            bins,
        }
    }

    /// Takes the first scan after a break, during which anybody may have come or gone.
    pub fn restart(&mut self, scan: Demodulated) {
        self.halt_walker();
        self.stands.iter_mut().for_each(|stand| stand.is_settled = false);
        self.movers.clear();
        self.movement.restart(scan);
        self.breathing = Breathing::new(&self.bins);
    }

    pub fn push(&mut self, scan: &Demodulated, step_s: f64) {
        self.movers.push_front(self.movement.push(&self.bins, scan, step_s, &self.lead));
        self.movers.resize(if step_s < QUICK_S { 3 } else { 1 }, None);
        let mut movers: Vec<Mover> = self.movers.iter().flatten().copied().collect();
        movers.sort_by(|a, b| a.range_m.total_cmp(&b.range_m));
        self.follow(movers.get(self.movers.len() / 2).copied(), step_s);

        let trail_m = self.walker.as_mut().and_then(Walker::take_trail_m);
        let reach_m = REACH_M + PACE * step_s / 2.0;
        let calm = self.bins.before(trail_m.map_or(f64::MAX, |trail_m| trail_m - reach_m));
        // Somebody's breathing must not be learnt as flicker.
        let people = self.stands.iter().filter(|stand| stand.is_certain());
        let free =
            people.map(|stand| self.bins.before(stand.range_m - REACH_M)).fold(calm, usize::min);
        self.movement.learn(free, step_s);
        if self.breathing.push(&scan.iq, step_s, calm) {
            self.review(step_s);
        }
    }

    /// How things stand, if the window covers the zones.
    pub fn reading(&self, zones: &Zones) -> Reading {
        let nearest = self.nearest();
        let thousandths = |value: f64| (value * 1000.0).round() / 1000.0 + 0.0;
        let range_m = nearest.map(|(range_m, _)| thousandths(range_m.max(0.0)));
        let (state, risk) = match range_m.map_or(0, |range_m| zones.risk(range_m)) {
            0 if self.free_to_m() >= zones.outer_m() => (State::Clear, Some(0)),
            0 => (State::Unknown, None),
            risk => (State::Occupied, Some(risk)),
        };
        let closing_speed_m_per_s = nearest.map(|(_, speed)| thousandths(-speed));
        Reading { state, range_m, risk, closing_speed_m_per_s, ..Reading::default() }
    }

    /// The range of the nearest person, and their speed away from the radar.
    fn nearest(&self) -> Option<(f64, f64)> {
        let stands = self.stands.iter().filter(|stand| stand.is_occupied());
        let walker = self
            .walker
            .iter()
            .filter(|walker| walker.counts())
            .map(|walker| (walker.present_m(), walker.speed_m_per_s));
        let people = walker.chain(stands.map(|stand| (stand.range_m, 0.0)));
        people.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The range within which there is certainly nobody, apart from the nearest person.
    fn free_to_m(&self) -> f64 {
        let unconfirmed = self.movers.front().copied().flatten().filter(|mover| mover.is_strong);
        let doubts = self.stands.iter().map(Stand::doubt_m).chain(self.suspect_m);
        let doubts = doubts.chain(unconfirmed.map(|mover| mover.range_m));
        let blink = self.walker.iter().filter(|walker| !walker.counts());
        let doubts = doubts.chain(blink.map(|walker| walker.range_m));
        // What lies just in front of a walker has had a shorter look, or none.
        let judged_m = self.bins.range_m(self.breathing.judged) + REACH_M + SAME_PERSON_M;
        if self.breathing.judged > 0 { doubts.fold(judged_m, f64::min) } else { 0.0 }
    }

    fn follow(&mut self, mover: Option<Mover>, step_s: f64) {
        let mut was_real = self.walker.as_ref().is_some_and(|walker| walker.is_real);
        if self.walker.as_mut().is_some_and(|walker| !walker.follow(mover, step_s)) {
            self.halt_walker();
            was_real = false;
        }
        self.walker = self.walker.take().or(mover.map(Walker::new));
        let Some(walker) = self.walker.as_mut().filter(|walker| walker.is_real && !was_real) else {
            return;
        };
        // Whoever stood where a walker sets out is that walker, but may leave a companion behind.
        let (first_m, reach_m) = (walker.first_m, SAME_PERSON_M + PACE * step_s);
        self.stands.retain_mut(|stand| {
            if (stand.range_m - first_m).abs() >= reach_m {
                return true;
            }
            walker.seen_s = walker.seen_s.max(stand.seen_s);
            walker.trail_m = walker.trail_m.min(stand.range_m);
            walker.was_settled |= stand.is_settled;
            // A walker who first shows a step in front of somebody is no echo of theirs.
            let is_in_front = first_m < stand.range_m - REACH_M - PACE * step_s;
            stand.is_shared |= is_in_front && stand.has_breathed();
            stand.vacate();
            let is_known = self.background.is_confirmed(&self.bins, stand.range_m);
            stand.is_shared || is_known && stand.is_certain()
        });
        self.suspect_m.take_if(|range_m| (*range_m - first_m).abs() < reach_m);
        self.background.doubt(self.bins.before(first_m - REACH_M));
        // So may be one who has only just been lost.
        for stand in self.stands.iter_mut().filter(|stand| stand.walking_power > 0.0) {
            stand.may_have_left |= stand.unseen_s < 1.0 && first_m < stand.range_m + 2.0 * reach_m;
        }
    }

    /// Leaves a stand where the walker was last seen, unless that was just the echo of a nearer one.
    fn halt_walker(&mut self) {
        let Some(walker) = self.walker.take().filter(Walker::counts) else { return };
        let Walker { range_m, seen_s, power, .. } = walker;
        if !self.is_behind_somebody(range_m)
            && (seen_s > 0.0 || !self.stands.iter().any(|stand| stand.is_at(range_m)))
        {
            // Somebody who fidgets would leave one stand after another.
            let is_former = |stand: &mut Stand| {
                stand.may_have_left
                    && seen_s >= CERTAIN_S
                    && (stand.range_m - range_m).abs() < REACH_M / 2.0
            };
            let shared = self.stands.extract_if(.., is_former).filter(|stand| stand.is_shared);
            let is_shared = shared.count() > 0;
            let stand = self.stands.push_mut(Stand::new(range_m, seen_s));
            (stand.is_shared, stand.is_settled) = (is_shared, walker.has_stayed());
            (stand.echo, stand.walking_power) =
                (self.background.echo(&self.bins, range_m)[0], power);
        }
    }

    /// What shows there is most likely that person's echo off a wall.
    fn is_behind_somebody(&self, range_m: f64) -> bool {
        let is_somebody = |stand: &&Stand| stand.is_certain() && !stand.may_have_left;
        self.stands.iter().filter(is_somebody).any(|stand| stand.range_m < range_m)
    }
}
