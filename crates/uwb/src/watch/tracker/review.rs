//! What each frame's breathing and background say about the places where somebody stands.

use super::Tracker;
use crate::watch::stand::{CERTAIN_S, Fate, KEPT_POWER, REACH_M, SAME_PERSON_M, Stand};
use crate::watch::walker::{PACE, Walker};

impl Tracker {
    /// Weighs the evidence of a new frame.
    pub(super) fn review(&mut self, step_s: f64) {
        let Some(frame) = self.breathing.newest() else { return };
        let (length_s, calm) = (frame.length_s, self.breathing.calm());
        self.background.compare(&self.bins, frame, &self.movement, calm);
        let walker = self.walker.as_ref().filter(|walker| walker.is_real);
        let walker_m = walker.map_or(f64::INFINITY, |walker| walker.range_m);
        self.lead.update(walker, &self.stands, length_s);
        let is_coming = walker.is_some_and(Walker::is_coming);
        for stand in &mut self.stands {
            // Had this walker set out from the stand, it would have been vacated.
            let is_met = stand.is_at(walker_m) && stand.has_breathed();
            stand.is_shared |=
                is_met || is_coming && stand.is_certain() && stand.range_m < walker_m;
            stand.may_have_left |= stand.is_at(walker_m);
        }
        self.weigh_breathing(walker_m, length_s);
        self.weigh_change(walker_m);
        self.retire_stands(walker_m, length_s, step_s);

        let stands = self.stands.iter().map(|stand| stand.range_m).chain(self.suspect_m);
        let stands = stands.chain(self.walker.as_ref().map(|walker| walker.range_m));
        let free = self.bins.before(stands.fold(walker_m, f64::min) - REACH_M).min(calm);
        self.background.learn(free, self.breathing.sure(), length_s);
    }

    fn weigh_breathing(&mut self, walker_m: f64, length_s: f64) {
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
    }

    fn weigh_change(&mut self, walker_m: f64) {
        // A change that does not breathe is a thing, unless it could have walked in during a gap.
        let follows_gap = self.breathing.judged == 0;
        if let Some((range_m, is_body)) = self.background.nearest_change(&self.bins) {
            // What a walker leaves behind may be a companion, who holds their breath.
            let walking_power = self.lead.power_at(range_m);
            let change = self.background.change_power(&self.bins, range_m);
            let is_left = walking_power > 0.0 && change > KEPT_POWER * walking_power;
            if let Some(stand) = self.stand_at(range_m, walker_m) {
                stand.is_shared |= is_left && !stand.is_certain();
                if is_body {
                    stand.seen_s = stand.seen_s.max(if follows_gap { CERTAIN_S } else { 0.0 });
                    stand.range_m += 0.3 * (range_m - stand.range_m);
                }
            }
        }
    }

    fn retire_stands(&mut self, walker_m: f64, length_s: f64, step_s: f64) {
        let first_m = self.bins.range_m(0);
        let blind_m = if first_m > 0.0 { first_m + REACH_M + PACE * step_s } else { f64::MIN };
        let people = self.stands.iter().filter(|stand| !stand.is_vacated);
        let people_m: Vec<f64> = people.map(|stand| stand.range_m).collect();
        self.stands.retain_mut(|stand| {
            // Somebody who has moved a step, or come nearer, still echoes in their former place.
            let is_in_front = |&at_m: &f64| at_m < stand.range_m + SAME_PERSON_M;
            let is_filled = stand.is_vacated && people_m.iter().any(is_in_front);
            let is_hidden = is_filled || stand.range_m > walker_m - SAME_PERSON_M;
            let is_ignored = !stand.is_breathing()
                && self.lead.ignored_power(stand.range_m) > stand.walking_power;
            let fate = match (is_ignored, is_hidden) {
                (true, _) => Fate::Gone,
                (_, true) => Fate::Kept,
                _ => stand.review(&self.bins, &self.background, length_s, blind_m),
            };
            // Behind somebody, the scene is in their shadow and holds their late echoes.
            if fate == Fate::Scenery && people_m.iter().all(|&at_m| at_m > stand.range_m - REACH_M)
            {
                let place =
                    self.bins.between(stand.range_m - REACH_M, stand.range_m + SAME_PERSON_M);
                self.background.accept(place);
            }
            let holds = fate == Fate::Kept;
            if !holds && stand.is_restored() {
                self.breathing.forget(self.bins.before(stand.range_m - REACH_M));
                self.suspect_m.take_if(|range_m| stand.is_at(*range_m));
            }
            holds
        });
    }

    /// The stand at this range, which is made if need be; `None` at the walker's own range.
    fn stand_at(&mut self, range_m: f64, walker_m: f64) -> Option<&mut Stand> {
        let near = self.stands.iter().enumerate().filter(|(_, stand)| stand.is_at(range_m));
        if let Some((known, _)) = near.min_by_key(|(_, stand)| stand.is_vacated) {
            return Some(&mut self.stands[known]);
        }
        let seen_s = if self.is_behind_somebody(range_m) { f64::NEG_INFINITY } else { 0.0 };
        (range_m < walker_m - SAME_PERSON_M)
            .then(|| self.stands.push_mut(Stand::new(range_m, seen_s)))
    }
}
