//! Taguchi's search: an orthogonal array of trials around a point, in ever smaller steps.

use rayon::prelude::*;

use crate::error::Result;

/// How much of its step a round leaves to the next.
const SHRINK: f64 = 0.8;
pub(super) const TRIALS: usize = 27;

/// The level, from 0 to 2, of a factor in a trial of the array L27. Each factor is another linear
/// form of the trial's three ternary digits, so any two factors meet in each pair of levels equally.
fn level(trial: usize, factor: usize) -> usize {
    const FORMS: [[usize; 3]; 7] =
        [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, 2, 1], [1, 1, 2], [1, 2, 2]];
    let digits = [trial / 9, trial / 3 % 3, trial % 3];
    FORMS[factor].iter().zip(digits).map(|(weight, digit)| weight * digit).sum::<usize>() % 3
}

/// The point of least `cost` that was seen in the unit cube, and the least cost after each round.
pub(super) fn search<const N: usize>(
    rounds: usize,
    cost: impl Fn([f64; N]) -> Result<f64> + Sync,
) -> Result<([f64; N], Vec<f64>)> {
    let (mut centre, mut step) = ([0.5; N], 0.25);
    let (mut best, mut history) = ((f64::INFINITY, centre), Vec::new());
    for _ in 0..rounds {
        let value = |factor: usize, level: usize| {
            (centre[factor] + (level as f64 - 1.0) * step).clamp(0.0, 1.0)
        };
        let point =
            |trial: usize| std::array::from_fn(|factor| value(factor, level(trial, factor)));
        let trials: Vec<(f64, [f64; N])> = (0..TRIALS)
            .into_par_iter()
            .map(|trial| Ok((cost(point(trial))?, point(trial))))
            .collect::<Result<_>>()?;
        // Each factor takes the level whose trials have the best signal-to-noise ratio, −20 log(cost).
        let next = std::array::from_fn(|factor| {
            let mut sums = [0.0; 3];
            for (trial, (cost, _)) in trials.iter().enumerate() {
                sums[level(trial, factor)] += cost.max(f64::MIN_POSITIVE).ln();
            }
            value(
                factor,
                [1, 0, 2].into_iter().min_by(|&a, &b| sums[a].total_cmp(&sums[b])).unwrap_or(1),
            )
        });
        let confirmed = (cost(next)?, next);
        best = trials
            .into_iter()
            .chain([confirmed])
            .fold(best, |best, one| if one.0 < best.0 { one } else { best });
        history.push(best.0);
        (centre, step) = (best.1, step * SHRINK);
    }
    Ok((best.1, history))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_array_is_orthogonal() {
        for (a, b) in (0..7).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let mut met = [[0; 3]; 3];
            (0..TRIALS).for_each(|trial| met[level(trial, a)][level(trial, b)] += 1);
            assert_eq!(met, [[3; 3]; 3]);
        }
    }

    #[test]
    fn it_finds_the_bottom_of_a_bowl() {
        let bottom = [0.1, 0.9, 0.5, 0.33, 0.7, 0.2, 0.61];
        let cost =
            |point: [f64; 7]| Ok(point.iter().zip(bottom).map(|(a, b)| (a - b) * (a - b)).sum());
        let (found, _) = search(20, cost).unwrap();
        assert!(found.iter().zip(bottom).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
    }
}
