//! Finding the minima of one target's misfit.

use super::descent::Descent;
use super::guess::{Guess, Unknown::*};
use super::patch::Seed;
use super::problem::Problem;
use super::{grounds, shapes};

/// If no ground explains this share of an echo, it is no cylinder's.
const WORTH_TRYING: f64 = 0.3;
/// A guess that costs this much more than the best has no chance against it.
const HOPELESS: f64 = 15.0;

/// How far a round looks beyond the minima that it has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Search {
    Grounds,
    Shapes,
    Nothing,
}

/// First guesses for a hyperbola, beyond the `best` so far. `hint` is a fit elsewhere on the line.
pub(super) fn starts(
    problem: &Problem,
    seed: &Seed,
    search: Search,
    best: Option<Guess>,
    hint: Option<Guess>,
) -> Vec<Guess> {
    let record = problem.modeller.record;
    let mut axes: Vec<(Guess, usize)> = best.iter().map(|&best| (best, 4)).collect();
    if search == Search::Grounds {
        let grounds = grounds::search(problem, seed);
        let worthy =
            grounds.iter().filter(|(share, _)| *share >= WORTH_TRYING).map(|&(_, guess)| guess);
        // The best, the best that is far from it, and the best on the ground.
        for (rank, guess) in worthy.enumerate() {
            let is_far = axes.iter().all(|(other, _)| (other[Height] - guess[Height]).abs() > 0.1);
            if rank == 0 || is_far && axes.len() < 2 || guess[Height] == 0.0 {
                axes.push((guess, if rank == 0 { 4 } else { 2 }));
            }
        }
    }
    let is_new = |guide: &Guess| best.is_none_or(|best| !guide.shares_ground(&best));
    let hinted = hint.filter(is_new).and_then(|hint| {
        grounds::under_apex(problem, seed, hint[LnSoil].exp(), hint.ground(record).height_m)
    });
    axes.extend(hinted.map(|guess| (guess, 3)));
    let shapes = |(mut axis, count): (Guess, usize)| {
        [LnGain, Phase, FillingLoss].into_iter().for_each(|unknown| axis[unknown] = 0.0);
        let top_m = grounds::top_depth_m(seed, axis.ground(record), axis.body(record).radius_m);
        top_m.map_or(Vec::new(), |top_m| shapes::search(problem, axis, top_m, count))
    };
    axes.into_iter().flat_map(shapes).map(|(_, guess)| guess).collect()
}

/// Descends from every start, dropping the laggards and the twins as it goes.
pub(super) fn tournament(problem: &Problem, starts: Vec<Guess>) -> Vec<Descent> {
    let mut field: Vec<Descent> =
        starts.into_iter().filter_map(|guess| Descent::new(problem, guess)).collect();
    for (steps, kept) in [(0, 9), (2, 6), (2, 4), (3, 4), (8, 4)] {
        field.iter_mut().for_each(|descent| descent.descend(problem, steps));
        field.sort_by(|a, b| a.rank.total_cmp(&b.rank));
        let mut survivors: Vec<Descent> = Vec::new();
        for descent in field {
            let is_twin = survivors.iter().any(|better| better.guess().is_twin(&descent.guess()));
            let lag = survivors.first().map_or(0.0, |best| descent.rank - best.rank);
            // Early on, a guess that leaves several times the misfit may still win.
            let is_hopeless = lag > HOPELESS + problem.freedom * if kept > 4 { 1.5 } else { 0.5 };
            if survivors.len() < kept && !is_twin && !is_hopeless {
                survivors.push(descent);
            }
        }
        field = survivors;
    }
    let best = field.first().map_or(0.0, |best| best.rank);
    field.retain(|descent| descent.rank - best < HOPELESS + 0.25 * problem.freedom);
    field
}
