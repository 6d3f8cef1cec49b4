//! Who is where: the nearest walker, and the places where somebody stopped or was seen to breathe.
//!
//! Nobody is forgotten just because they are no longer seen. They must walk off, or their place
//! must look as it did when it was empty.

use std::collections::VecDeque;

use echolith_signal::Complex32;

use super::background::Background;
use super::bins::Bins;
use super::breathing::Breathing;
use super::movement::{Movement, Mover, QUICK_S};
use super::walker::{PACE, Walker};

/// Arms and feet stir the bins this far in front of a body.
const REACH_M: f64 = 0.3;
/// Echoes this close together are one person's.
const SAME_PERSON_M: f64 = 0.6;
/// What has been seen for this long is certainly somebody.
const CERTAIN_S: f64 = 1.5;
/// Anything less is forgotten after this long, which outlasts the pause between breaths.
const LINGER_S: f64 = 3.0;
/// After this long without a sign, a place is in doubt rather than occupied.
const DOUBT_S: f64 = 10.0;

/// A place where somebody stands, or did when last seen.
#[derive(Debug, Clone)]
struct Stand {
    range_m: f64,
    seen_s: f64,
    unseen_s: f64,
    /// Breathing was seen here this long ago.
    breathless_s: f64,
    /// They may have left with a walker who was here.
    may_have_left: bool,
    /// All that echoed from the place while they were seen.
    echo: f32,
}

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
}

impl Stand {
    fn new(range_m: f64, seen_s: f64, echo: f32) -> Self {
        let breathless_s = f64::INFINITY;
        Self { range_m, seen_s, unseen_s: 0.0, breathless_s, may_have_left: false, echo }
    }

    fn is_at(&self, range_m: f64) -> bool {
        (self.range_m - range_m).abs() < SAME_PERSON_M
    }
}

impl Tracker {
    /// Starts afresh on another window, but for the people known to `earlier`.
    pub fn new(bins: Bins, earlier: Option<Self>) -> Self {
        let mut stands = earlier.map_or(Vec::new(), |mut earlier| {
            earlier.halt_walker(false);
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
            bins,
        }
    }

    /// Takes the first scan after a break, during which anybody may have come or gone.
    pub fn restart(&mut self, scan: Vec<Complex32>) {
        self.halt_walker(true);
        self.movers.clear();
        self.movement.restart(scan);
        self.breathing = Breathing::new(&self.bins);
    }

    pub fn push(&mut self, scan: &[Complex32], step_s: f64) {
        self.movers.push_front(self.movement.push(&self.bins, scan, step_s));
        self.movers.resize(if step_s < QUICK_S { 3 } else { 1 }, None);
        let mut movers: Vec<Mover> = self.movers.iter().flatten().copied().collect();
        movers.sort_by(|a, b| a.range_m.total_cmp(&b.range_m));
        self.follow(movers.get(self.movers.len() / 2).copied(), step_s);

        let trail_m = self.walker.as_mut().and_then(Walker::take_trail_m);
        let reach_m = REACH_M + PACE * step_s / 2.0;
        let calm = self.bins.before(trail_m.map_or(f64::MAX, |trail_m| trail_m - reach_m));
        self.movement.learn(calm, step_s);
        if self.breathing.push(scan, step_s, calm) {
            self.review(step_s);
        }
    }

    pub fn nearest(&self) -> Option<Nearest> {
        let stands = self.stands.iter().filter(|stand| stand.unseen_s < DOUBT_S);
        let walker = self.walker.iter().map(|walker| (walker.present_m(), walker.speed_m_per_s));
        let people = walker.chain(stands.map(|stand| (stand.range_m, 0.0)));
        let (range_m, speed_m_per_s) = people.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Nearest { range_m, speed_m_per_s })
    }

    /// The range within which there is certainly nobody, apart from the nearest person.
    pub fn free_to_m(&self) -> f64 {
        let unconfirmed = self.movers.front().copied().flatten().map(|mover| mover.range_m);
        let doubts = self.stands.iter().map(|stand| stand.range_m).chain(unconfirmed);
        // What lies just in front of a walker has had a shorter look, or none.
        let judged_m = self.bins.range_m(self.breathing.judged) + REACH_M + SAME_PERSON_M;
        if self.breathing.judged > 0 { doubts.fold(judged_m, f64::min) } else { 0.0 }
    }

    fn follow(&mut self, mover: Option<Mover>, step_s: f64) {
        let mut was_real = self.walker.as_ref().is_some_and(|walker| walker.is_real);
        if self.walker.as_mut().is_some_and(|walker| !walker.follow(mover, step_s)) {
            self.halt_walker(mover.is_some_and(|mover| mover.is_strong));
            was_real = false;
        }
        self.walker = self.walker.take().or(mover.map(Walker::new));
        // Whoever stood where a walker sets out is that walker.
        if let Some(walker) = self.walker.as_mut().filter(|walker| walker.is_real && !was_real) {
            let (first_m, reach_m) = (walker.first_m, SAME_PERSON_M + PACE * step_s);
            for stand in
                self.stands.extract_if(.., |stand| (stand.range_m - first_m).abs() < reach_m)
            {
                walker.seen_s = walker.seen_s.max(stand.seen_s);
                walker.trail_m = walker.trail_m.min(stand.range_m);
            }
            self.background.doubt(self.bins.before(first_m - REACH_M));
        }
    }

    /// Leaves a stand where the walker was last seen, unless that was just the echo of a nearer one.
    fn halt_walker(&mut self, may_have_left: bool) {
        if let Some(Walker { range_m, seen_s, .. }) = self.walker.take()
            && !self.is_behind_somebody(range_m)
            && (seen_s > 0.0 || !self.stands.iter().any(|stand| stand.is_at(range_m)))
        {
            let [echo, _] = self.background.echo(&self.bins, range_m);
            self.stands.push(Stand { may_have_left, ..Stand::new(range_m, seen_s, echo) });
        }
    }

    /// What shows there is most likely that person's echo off a wall.
    fn is_behind_somebody(&self, range_m: f64) -> bool {
        self.stands.iter().any(|stand| stand.range_m < range_m && stand.seen_s >= CERTAIN_S)
    }

    /// Weighs the evidence of a new frame.
    fn review(&mut self, step_s: f64) {
        let Some(frame) = self.breathing.newest() else { return };
        let (length_s, calm) = (frame.length_s, self.breathing.calm());
        self.background.compare(&self.bins, frame, &self.movement, calm);
        let walker = self.walker.as_ref().filter(|walker| walker.is_real);
        let walker_m = walker.map_or(f64::INFINITY, |walker| walker.range_m);
        for stand in &mut self.stands {
            stand.may_have_left |= stand.is_at(walker_m);
        }
        if let Some(range_m) = self.breathing.nearest_m(&self.bins, &self.movement) {
            self.background.doubt(self.bins.before(range_m - REACH_M));
            if let Some(stand) = self.stand_at(range_m, walker_m) {
                // The front of a body shows only now and then, so ranges grow more slowly than they shrink.
                let rate = if range_m < stand.range_m { 0.5 } else { 0.1 };
                stand.range_m += rate * (range_m - stand.range_m);
                stand.seen_s += length_s;
                (stand.unseen_s, stand.breathless_s, stand.may_have_left) = (0.0, 0.0, false);
            }
        }
        if let Some((range_m, is_body)) = self.background.nearest_change(&self.bins)
            && let Some(stand) = self.stand_at(range_m, walker_m)
            && is_body
        {
            stand.seen_s = stand.seen_s.max(CERTAIN_S);
            stand.range_m += 0.3 * (range_m - stand.range_m);
        }
        let mut stands = std::mem::take(&mut self.stands);
        stands.retain_mut(|stand| {
            let is_hidden = stand.range_m > walker_m - SAME_PERSON_M;
            is_hidden || self.still_holds(stand, length_s, step_s)
        });
        self.stands = stands;

        let nearest_m = self.stands.iter().map(|stand| stand.range_m).fold(walker_m, f64::min);
        let free = self.bins.before(nearest_m - REACH_M).min(calm);
        self.background.learn(free, self.breathing.sure(), length_s);
    }

    /// The stand at this range, which is made if need be; `None` at the walker's own range.
    fn stand_at(&mut self, range_m: f64, walker_m: f64) -> Option<&mut Stand> {
        if let Some(known) = self.stands.iter().position(|stand| stand.is_at(range_m)) {
            return Some(&mut self.stands[known]);
        }
        let mut stand = Stand::new(range_m, 0.0, 0.0);
        if self.is_behind_somebody(range_m) {
            stand.seen_s = f64::NEG_INFINITY;
        }
        (range_m < walker_m - SAME_PERSON_M).then(|| self.stands.push_mut(stand))
    }

    fn still_holds(&mut self, stand: &mut Stand, length_s: f64, step_s: f64) -> bool {
        let is_breathing = stand.breathless_s == 0.0;
        stand.unseen_s += length_s;
        stand.breathless_s += length_s;
        let (bins, is_certain) = (&self.bins, stand.seen_s >= CERTAIN_S);
        let is_too_near = stand.range_m < bins.range_m(0) + REACH_M + PACE * step_s;
        let [echo_lately, echo_now] = self.background.echo(bins, stand.range_m);
        if is_breathing {
            stand.echo = echo_lately;
        }
        if is_breathing || is_certain && is_too_near && bins.range_m(0) > 0.0 {
            return true;
        }
        match self.background.differs(bins, stand.range_m) {
            Some(true) if is_certain => {
                stand.unseen_s = 0.0;
                true
            }
            Some(false) => stand.breathless_s < LINGER_S,
            None if stand.unseen_s > 0.5 && echo_now < 0.1 * stand.echo => false,
            None if is_certain && !stand.may_have_left => true,
            _ if stand.unseen_s < LINGER_S => true,
            _ => {
                self.background
                    .accept(bins.between(stand.range_m - REACH_M, stand.range_m + SAME_PERSON_M));
                false
            }
        }
    }
}
