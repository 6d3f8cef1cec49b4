//! Who is where: the nearest walker, and the places where somebody stopped or was seen to breathe.

use std::collections::VecDeque;

use super::background::Background;
use super::bins::{Bins, Demodulated};
use super::breathing::Breathing;
use super::lead::Lead;
use super::movement::{Movement, Mover, QUICK_S};
use super::stand::{CERTAIN_S, REACH_M, SAME_PERSON_M, Stand};
use super::walker::{PACE, Walker};

/// The nearest person.
#[derive(Debug, Clone, Copy)]
pub(super) struct Nearest {
    pub range_m: f64,
    pub speed_m_per_s: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Tracker {
    pub bins: Bins,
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

    pub fn nearest(&self) -> Option<Nearest> {
        let stands = self.stands.iter().filter(|stand| stand.is_occupied());
        let walker = self
            .walker
            .iter()
            .filter(|walker| walker.counts())
            .map(|walker| (walker.present_m(), walker.speed_m_per_s));
        let people = walker.chain(stands.map(|stand| (stand.range_m, 0.0)));
        let (range_m, speed_m_per_s) = people.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Nearest { range_m, speed_m_per_s })
    }

    /// The range within which there is certainly nobody, apart from the nearest person.
    pub fn free_to_m(&self) -> f64 {
        let unconfirmed = self.movers.front().copied().flatten().filter(|mover| mover.is_strong);
        let doubts = self.stands.iter().map(|stand| stand.range_m).chain(self.suspect_m);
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
        // Whoever stood where a walker sets out is that walker.
        let (first_m, reach_m) = (walker.first_m, SAME_PERSON_M + PACE * step_s);
        for stand in self.stands.extract_if(.., |stand| (stand.range_m - first_m).abs() < reach_m) {
            walker.seen_s = walker.seen_s.max(stand.seen_s);
            walker.trail_m = walker.trail_m.min(stand.range_m);
        }
        self.suspect_m.take_if(|range_m| (*range_m - first_m).abs() < reach_m);
        self.background.doubt(self.bins.before(first_m - REACH_M));
        // So may be one who has only just been lost.
        for stand in self.stands.iter_mut().filter(|stand| stand.walking_power > 0.0) {
            stand.may_have_left |= stand.unseen_s < 1.0 && first_m < stand.range_m + 2.0 * reach_m;
        }
    }

    /// Leaves a stand where the walker was last seen, unless that was just the echo of a nearer one.
    fn halt_walker(&mut self) {
        if let Some(Walker { range_m, seen_s, power, .. }) =
            self.walker.take().filter(Walker::counts)
            && !self.is_behind_somebody(range_m)
            && (seen_s > 0.0 || !self.stands.iter().any(|stand| stand.is_at(range_m)))
        {
            let stand = self.stands.push_mut(Stand::new(range_m, seen_s));
            (stand.echo, stand.walking_power) =
                (self.background.echo(&self.bins, range_m)[0], power);
        }
    }

    /// What shows there is most likely that person's echo off a wall.
    fn is_behind_somebody(&self, range_m: f64) -> bool {
        let is_somebody = |stand: &&Stand| stand.is_certain() && !stand.may_have_left;
        self.stands.iter().filter(is_somebody).any(|stand| stand.range_m < range_m)
    }

    /// Weighs the evidence of a new frame.
    fn review(&mut self, step_s: f64) {
        let Some(frame) = self.breathing.newest() else { return };
        let (length_s, calm) = (frame.length_s, self.breathing.calm());
        self.background.compare(&self.bins, frame, &self.movement, calm);
        let walker = self.walker.as_ref().filter(|walker| walker.is_real);
        let walker_m = walker.map_or(f64::INFINITY, |walker| walker.range_m);
        self.lead.update(walker, &self.stands, length_s);
        for stand in &mut self.stands {
            stand.may_have_left |= stand.is_at(walker_m);
        }
        let signs = self.breathing.signs(&self.bins, &self.movement, &self.lead);
        // A suspicion outlasts a walker who passes, until the place has had a proper look again.
        let unsettled = self.suspect_m.filter(|&range_m| {
            self.bins.before(range_m) >= self.breathing.sure()
                && self.lead.ignored_power(range_m) == 0.0
        });
        let fresh = signs.suspect_m.filter(|&range_m| range_m < walker_m - SAME_PERSON_M);
        self.suspect_m = fresh.into_iter().chain(unsettled).reduce(f64::min);
        if let Some(range_m) = signs.person_m {
            self.background.doubt(self.bins.before(range_m - REACH_M));
            self.stand_at(range_m, walker_m)
                .into_iter()
                .for_each(|stand| stand.breathe(range_m, length_s));
        }
        // A change that does not breathe is a thing, unless it could have walked in during a gap.
        let follows_gap = self.breathing.judged == 0;
        if let Some((range_m, is_body)) = self.background.nearest_change(&self.bins)
            && let Some(stand) = self.stand_at(range_m, walker_m)
            && is_body
        {
            stand.seen_s = stand.seen_s.max(if follows_gap { CERTAIN_S } else { 0.0 });
            stand.range_m += 0.3 * (range_m - stand.range_m);
        }
        let first_m = self.bins.range_m(0);
        let blind_m = if first_m > 0.0 { first_m + REACH_M + PACE * step_s } else { f64::MIN };
        self.stands.retain_mut(|stand| {
            let is_hidden = stand.range_m > walker_m - SAME_PERSON_M;
            let is_ignored = !stand.is_breathing()
                && self.lead.ignored_power(stand.range_m) > stand.walking_power;
            let holds = !is_ignored
                && (is_hidden || stand.holds(&self.bins, &mut self.background, length_s, blind_m));
            if !holds && stand.is_restored() {
                self.breathing.forget(self.bins.before(stand.range_m - REACH_M));
                self.suspect_m.take_if(|range_m| stand.is_at(*range_m));
            }
            holds
        });

        let stands = self.stands.iter().map(|stand| stand.range_m).chain(self.suspect_m);
        let stands = stands.chain(self.walker.as_ref().map(|walker| walker.range_m));
        let free = self.bins.before(stands.fold(walker_m, f64::min) - REACH_M).min(calm);
        self.background.learn(free, self.breathing.sure(), length_s);
    }

    /// The stand at this range, which is made if need be; `None` at the walker's own range.
    fn stand_at(&mut self, range_m: f64, walker_m: f64) -> Option<&mut Stand> {
        if let Some(known) = self.stands.iter().position(|stand| stand.is_at(range_m)) {
            return Some(&mut self.stands[known]);
        }
        let seen_s = if self.is_behind_somebody(range_m) { f64::NEG_INFINITY } else { 0.0 };
        (range_m < walker_m - SAME_PERSON_M)
            .then(|| self.stands.push_mut(Stand::new(range_m, seen_s)))
    }
}
