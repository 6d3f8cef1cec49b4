//! Which nodes belong to one pipe, under lines in any direction.
//!
//! Such lines have no order, so a chain is grown both ways from each pair of neighbours, and the best
//! are taken first. A chain loses by every line that it crosses squarely without a target.

use std::collections::{BinaryHeap, HashSet};

use super::Node;
use super::track::Track;
use crate::plan::{Point, length, minus, resolve, unit};

/// What a link is worth before its costs, which are in units of log likelihood.
const WORTH: f64 = 3.0;
/// The cost of a line that shows nothing, and the most of them under one link.
const MISS: (f64, usize) = (1.5, 3);
/// Times the cosine of the crossing. Among parallel bars, it tells a bar from a diagonal through them.
const OBLIQUE: f64 = 2.0;
/// The most that a link's misfit in plan and depth may cost.
const WORST_FIT: f64 = 4.5;
/// A chain must be worth this much: three targets that line up well, or more that do so less well.
const LEAST_WORTH: f64 = 4.0;
/// The longest link, and the length over which a chain has its course, in line spacings.
const LONGEST: f64 = 4.5;
const BASELINE: f64 = 2.5;
/// Standard deviations: of a place, in metres and line spacings; of a depth, in metres and as a fraction.
const PLACE_SD: [f64; 2] = [0.02, 0.02];
const DEPTH_SD: [f64; 2] = [0.015, 0.03];
/// Of a pipe's turn in radians, and of its dip.
const TURN_SD: f64 = 0.08;
const DIP_SD: f64 = 0.06;
/// The sine of the flattest crossing that shows a hyperbola.
const FLATTEST: f64 = 0.25;
/// The neighbours of each node that start a chain.
const SEEDS: usize = 6;

pub(super) struct Grower<'a> {
    nodes: &'a [Node],
    /// Of each node's line.
    directions: &'a [Point],
    tracks: &'a [Track],
    spacing_m: f64,
    place_sd_m: f64,
    /// Those that each could be linked to, nearest first.
    neighbours: Vec<Vec<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Grower<'a> {
    pub fn new(
        nodes: &'a [Node],
        directions: &'a [Point],
        tracks: &'a [Track],
        spacing_m: f64,
    ) -> Self {
        let place_sd_m = PLACE_SD[0] + PLACE_SD[1] * spacing_m;
        let is_taken = vec![false; nodes.len()];
        let mut grower = Self {
            nodes,
            directions,
            tracks,
            spacing_m,
            place_sd_m,
            neighbours: Vec::new(),
            is_taken,
        };
        grower.neighbours = (0..nodes.len()).map(|from| grower.neighbours_of(from)).collect();
        grower
    }

    /// The nodes of each pipe in their order along it, from its end with the lower index.
    pub fn pipes(mut self) -> Vec<Vec<usize>> {
        let ranked = |(worth, chain): (f64, Vec<usize>), seed| ((1e6 * worth) as i64, seed, chain);
        let (mut queue, mut grown) = (BinaryHeap::new(), HashSet::new());
        for (from, neighbours) in self.neighbours.iter().enumerate() {
            // A short pair has no course to speak of.
            let seeds = neighbours.iter().filter(|&&to| {
                length(self.between(from, to)) > 6.0 * self.place_sd_m.min(self.spacing_m / 10.0)
            });
            for &to in seeds.take(SEEDS) {
                if grown.insert([from.min(to), from.max(to)]) {
                    let (worth, chain) = self.grow([from, to]);
                    if worth > 4.0 * LEAST_WORTH {
                        grown.extend(
                            chain
                                .windows(2)
                                .map(|pair| [pair[0].min(pair[1]), pair[0].max(pair[1])]),
                        );
                    }
                    queue.push(ranked((worth, chain), [from, to]));
                }
            }
        }
        // Two lines cannot show three targets in a row.
        let least = if self.tracks.len() == 2 { WORTH / 3.0 } else { LEAST_WORTH };
        let mut pipes = Vec::new();
        while let Some((_, _, chain)) = queue.pop().filter(|best| best.0 as f64 >= 1e6 * least) {
            if chain.iter().any(|&node| self.is_taken[node]) {
                let free = chain.split(|&node| self.is_taken[node]).filter(|part| part.len() >= 2);
                queue.extend(
                    free.map(|part| [part[0], part[1]]).map(|seed| ranked(self.grow(seed), seed)),
                );
                continue;
            }
            chain.iter().for_each(|&node| self.is_taken[node] = true);
            let mut pipe = self.with_those_on(&chain);
            if pipe[0] > pipe[pipe.len() - 1] {
                pipe.reverse();
            }
            pipes.push(pipe);
        }
        pipes.sort();
        pipes
    }

    fn between(&self, from: usize, to: usize) -> Point {
        minus(self.nodes[to].place(), self.nodes[from].place())
    }

    fn neighbours_of(&self, from: usize) -> Vec<usize> {
        let own = &self.nodes[from];
        let near = self.nodes.iter().enumerate().filter_map(|(to, other)| {
            let length_m = length(self.between(from, to));
            // One track may pass a pipe many times, but must turn to do so.
            let is_same_pass =
                other.line == own.line && (other.along_m - own.along_m).abs() <= 1.3 * length_m;
            (length_m < LONGEST * self.spacing_m
                && !is_same_pass
                && self.depth_cost(from, to) < WORST_FIT)
                .then_some((length_m, to))
        });
        let mut near = Vec::from_iter(near);
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().map(|(_, to)| to).collect()
    }

    fn depth_cost(&self, from: usize, to: usize) -> f64 {
        let [a, b] = [from, to].map(|node| self.nodes[node].top_depth_m);
        let sd =
            (DEPTH_SD[0] + DEPTH_SD[1] * a.max(b)).hypot(DIP_SD * length(self.between(from, to)));
        ((b - a) / sd).powi(2) / 2.0
    }

    /// Of a link on the `course`, before its misfit. `None` if it cannot be.
    fn worth(&self, from: usize, to: usize, course: Point) -> Option<f64> {
        let [cosine, sine] = resolve(self.directions[to], course).map(f64::abs);
        let [start, end] = [from, to].map(|node| self.nodes[node].place());
        let misses: usize = self
            .tracks
            .iter()
            .map(|track| track.steep_crossings(start, end, self.spacing_m / 4.0))
            .sum();
        (sine >= FLATTEST && misses <= MISS.1)
            .then_some(WORTH - OBLIQUE * cosine - MISS.0 * misses as f64)
    }

    fn grow(&self, [from, to]: [usize; 2]) -> (f64, Vec<usize>) {
        let (course, mut chain) = (unit(self.between(from, to)), vec![from, to]);
        let Some((there, back)) = self.worth(from, to, course).zip(self.worth(to, from, course))
        else {
            return (0.0, chain);
        };
        let mut worth = there.min(back) - self.depth_cost(from, to);
        for _ in 0..2 {
            let mut best = (worth, chain.len());
            while let Some((next, gain)) =
                self.next(&chain).filter(|_| worth > best.0 - 2.0 * WORTH)
            {
                chain.push(next);
                worth += gain;
                best = if worth > best.0 { (worth, chain.len()) } else { best };
            }
            worth = best.0;
            chain.truncate(best.1);
            chain.reverse();
        }
        (worth, chain)
    }

    /// The node that best continues a chain, and what it adds.
    fn next(&self, chain: &[usize]) -> Option<(usize, f64)> {
        let tip = chain[chain.len() - 1];
        let is_far = |&&node: &&usize| length(self.between(node, tip)) >= BASELINE * self.spacing_m;
        let baseline = self.between(*chain.iter().rev().find(is_far).unwrap_or(&chain[0]), tip);
        let course = unit(baseline);
        let offers =
            self.neighbours[tip].iter().filter(|&&node| !self.is_taken[node]).filter_map(|&node| {
                let [ahead_m, aside_m] = resolve(self.between(tip, node), course);
                let sd =
                    (self.place_sd_m * (1.0 + ahead_m / length(baseline))).hypot(TURN_SD * ahead_m);
                let misfit = (aside_m / sd).powi(2) / 2.0;
                (ahead_m > 0.0 && misfit < WORST_FIT)
                    .then(|| (node, misfit + self.depth_cost(tip, node), ahead_m))
            });
        let mut offers =
            Vec::from_iter(offers.filter(|offer| offer.1 < WORST_FIT && !chain.contains(&offer.0)));
        let price = |offer: &(usize, f64, f64)| offer.1 + WORTH * offer.2 / self.spacing_m;
        offers.sort_by(|a, b| price(a).total_cmp(&price(b)));
        offers
            .into_iter()
            .find_map(|(node, misfit, _)| Some((node, self.worth(tip, node, course)? - misfit)))
    }

    /// Takes in the nodes that a chain has passed, which would otherwise make the same pipe again.
    fn with_those_on(&mut self, chain: &[usize]) -> Vec<usize> {
        let mut pipe = Vec::new();
        for pair in chain.windows(2) {
            let (link, mut on) = (self.between(pair[0], pair[1]), vec![(0.0, pair[0])]);
            for &node in self.neighbours[pair[0]].iter().filter(|&&node| !self.is_taken[node]) {
                let [ahead_m, aside_m] = resolve(self.between(pair[0], node), unit(link));
                let misfit =
                    (aside_m / self.place_sd_m).powi(2) / 2.0 + self.depth_cost(pair[0], node);
                let is_other_pass = self.neighbours[pair[1]].contains(&node);
                on.extend(
                    ((0.0..length(link)).contains(&ahead_m) && misfit < WORST_FIT && is_other_pass)
                        .then_some((ahead_m, node)),
                );
            }
            on.sort_by(|a, b| a.0.total_cmp(&b.0));
            on.iter().for_each(|&(_, node)| self.is_taken[node] = true);
            pipe.extend(on.into_iter().map(|(_, node)| node));
        }
        pipe.extend(chain.last());
        pipe
    }
}
