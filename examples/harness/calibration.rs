//! Fits the weights of the score.

use echolith::Progress;
use echolith::apex::{Echo, Finder, Network, Scoring};
use nalgebra::{SMatrix, SVector};

use crate::Result;
use crate::score::{Claim, Kind, judge};
use crate::sets::{Case, Source};

type Terms = SVector<f64, { Scoring::TERMS }>;

/// Fainter peaks are all false, and would only slow the fit.
const LEAST_HEAT: f64 = 0.08;
/// Echoes are planted far more densely than objects lie in real ground, so each counts this much.
const PLANTED_SHARE: f64 = 0.25;
/// Shipped numbers learn only from data under a permissive licence, which these lines are not.
const COPYLEFT: [&str; 2] = ["flagogna", "isola-gps"];

/// The terms of each proposal, and whether it is a labelled object's.
fn samples(case: &Case, network: &Network) -> Result<Vec<(Terms, bool)>> {
    let Some((prepared, mut apexes)) =
        network.propose_at_best_width(&case.line, &Progress::default())?
    else {
        return Ok(vec![]);
    };
    apexes.retain(|apex| apex.score >= LEAST_HEAT);
    let grid = prepared.grid();
    let measured = Finder::default().measure(
        &case.line,
        &apexes,
        &grid.distances_m(),
        Some(grid.period_ns()),
    )?;
    let mut scored: Vec<_> =
        measured.echoes.iter().zip(Scoring::terms(&case.line, &measured)).collect();
    scored.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
    let claim = |echo: &Echo| Claim {
        at: measured.place(echo.distance_m(), echo.top_ns).map(|at| at as f32),
        score: echo.score,
    };
    let claims: Vec<Claim> = scored.iter().map(|(echo, _)| claim(echo)).collect();

    let mut samples = vec![];
    for ((_, terms), verdict) in scored.into_iter().zip(judge(case, &claims)) {
        // A second echo of an object is for the association to remove, and not the score.
        let is_repeat =
            verdict.kind == Kind::False && case.apexes.iter().any(|apex| apex.contains(verdict.at));
        if verdict.kind != Kind::Doubtful && !is_repeat {
            samples.push((terms.into(), verdict.kind == Kind::Found));
        }
    }
    Ok(samples)
}

/// Logistic regression by Newton's method. A source counts by the root of its number of proposals,
/// so that the many bars in concrete do not decide for soil.
pub fn fit(sources: &[Source], network: &Network) -> Result<Scoring> {
    let mut all = vec![];
    for source in sources {
        let cases = source
            .cases
            .iter()
            .filter(|case| !COPYLEFT.iter().any(|name| case.name.contains(name)));
        let own = cases.map(|case| samples(case, network)).collect::<Result<Vec<_>>>()?.concat();
        all.extend(own.iter().map(|&(terms, is_object)| {
            (
                terms,
                f64::from(is_object),
                (own.len() as f64).powf(-0.5)
                    * if is_object && source.name == "planted" { PLANTED_SHARE } else { 1.0 },
            )
        }));
    }
    let mut weights = Terms::zeros();
    for _ in 0..20 {
        let (mut curvature, mut slope) = (SMatrix::zeros(), Terms::zeros());
        for (terms, truth, share) in &all {
            let chance = 1.0 / (1.0 + (-terms.dot(&weights)).exp());
            curvature += terms * terms.transpose() * *share * chance * (1.0 - chance);
            slope += terms * *share * (truth - chance);
        }
        weights += curvature.cholesky().ok_or("too few proposals to fit a score")?.solve(&slope);
    }
    Ok(Scoring { weights: weights.into() })
}
