//! Targets against labels.

use crate::sets::Case;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Found,
    Missed,
    False,
    Doubtful,
}

/// What became of a target, or of a label that none took.
pub struct Verdict {
    pub kind: Kind,
    pub at: [f32; 2],
    pub score: f64,
}

/// A target, or an echo that may become one.
#[derive(Clone, Copy)]
pub struct Claim {
    /// In traces and nanoseconds.
    pub at: [f32; 2],
    pub score: f64,
}

/// In order of their score, the targets come first, and then the labels that none took.
///
/// Best first, each target takes the nearest free box that holds its apex. A second one is false.
pub fn judge(case: &Case, targets: &[Claim]) -> Vec<Verdict> {
    let mut targets: Vec<&Claim> = targets.iter().collect();
    targets.sort_by(|a, b| b.score.total_cmp(&a.score));
    let (mut free, mut verdicts) = (case.apexes.clone(), vec![]);
    for target in targets {
        let at = target.at;
        let offset = |index: &usize| (free[*index].centre()[0] - at[0]).abs();
        let holding = (0..free.len()).filter(|&index| free[index].contains(at));
        let kind = match holding.min_by(|a, b| offset(a).total_cmp(&offset(b))) {
            Some(index) => {
                free.remove(index);
                Kind::Found
            }
            None if case.doubtful.iter().any(|area| area.contains(at)) => Kind::Doubtful,
            None => Kind::False,
        };
        verdicts.push(Verdict { kind, at, score: target.score });
    }
    let missed =
        free.iter().map(|one| Verdict { kind: Kind::Missed, at: one.centre(), score: 0.0 });
    verdicts.extend(missed);
    verdicts
}

#[derive(Default)]
pub struct Counts {
    pub found: usize,
    pub missed: usize,
    pub false_targets: usize,
    /// NaN once a line has no spacing.
    length_m: f64,
}

impl Counts {
    pub fn add(&mut self, case: &Case, verdicts: &[Verdict]) {
        let count = |kind| verdicts.iter().filter(|verdict| verdict.kind == kind).count();
        self.found += count(Kind::Found);
        self.missed += count(Kind::Missed);
        self.false_targets += count(Kind::False);
        self.length_m += case.line.traces() as f64 * case.line.line.spacing_m.unwrap_or(f64::NAN);
    }

    pub fn recall(&self) -> Option<f64> {
        let labels = self.found + self.missed;
        (labels > 0).then(|| self.found as f64 / labels as f64)
    }

    pub fn f1(&self) -> Option<f64> {
        let errors = self.missed + self.false_targets;
        self.recall().map(|_| 2.0 * self.found as f64 / (2 * self.found + errors) as f64)
    }

    pub fn false_per_100_m(&self) -> Option<f64> {
        (self.length_m > 0.0).then(|| 100.0 * self.false_targets as f64 / self.length_m)
    }
}
