//! Fitting all the targets of a line. Each round fits each to the line less the others' models.

use echolith_core::{Cancelled, Progress};
use ndarray::{Array2, s};
use rayon::prelude::*;

use super::guess::{Beliefs, Guess, Unknown};
use super::patch::Seed;
use super::record::Record;
use super::subject::{Fitted, Search, Subject};

const ROUNDS: usize = 3;
/// A fit that explains less may lie in the wrong ground.
const DOUBTFUL: f64 = 0.9;

/// Fits `subjects`, and returns the sum of their models. `unfitted` are the line's other hyperbolas.
/// If there are several `beliefs`, the first subject decides between them.
pub(super) fn fit(
    record: &Record,
    subjects: &mut [Subject],
    unfitted: &[Seed],
    beliefs: &[Beliefs],
    progress: &Progress,
) -> Result<Array2<f32>, Cancelled> {
    let mut model = Array2::zeros(record.samples.dim());
    let mut beliefs = beliefs.to_vec();
    let done = std::sync::atomic::AtomicU64::new(0);
    for round in 0..ROUNDS {
        let residual = &record.samples - &model;
        let refit = |subject: &Subject, beliefs: Beliefs| {
            let others = || subjects.iter().filter(|other| other.index != subject.index && are_near(subject, other));
            let unmodelled = others().filter(|other| other.fit.is_none()).map(|other| other.seed);
            let hidden: Vec<Seed> = unmodelled.chain(unfitted.iter().copied()).collect();
            let clearest = (others().filter_map(|other| other.fit.as_ref()))
                .min_by(|a, b| a.verdict.ln_soil_sd.total_cmp(&b.verdict.ln_soil_sd));
            let search = match &subject.fit {
                None if round == 0 => Search::Grounds,
                None if round == 1 && clearest.is_some() => Search::Grounds,
                None => return None,
                Some(fit) if round == 1 && fit.verdict.explained < DOUBTFUL => Search::Grounds,
                Some(_) if round == 1 => Search::Shapes,
                Some(_) => Search::Nothing,
            };
            let is_new = |hint: &Guess| subject.fit.as_ref().is_none_or(|fit| is_other_ground(hint, &fit.guesses[0]));
            let hint = clearest.map(|fit| fit.guesses[0]).filter(is_new);
            subject.refit(record, residual.view(), beliefs, &hidden, (search, hint))
        };
        if beliefs.len() > 1 {
            let misfit = |beliefs: &Beliefs| refit(&subjects[0], *beliefs).map_or(1.0, |fit| fit.verdict.misfit);
            let misfits: Vec<f64> = beliefs.par_iter().map(misfit).collect();
            beliefs = vec![beliefs[usize::from(misfits[1] < misfits[0])]];
        }
        let fits: Vec<Option<Fitted>> = (subjects.par_iter())
            .map(|subject| {
                progress.report(done.fetch_add(1, std::sync::atomic::Ordering::Relaxed), (ROUNDS * subjects.len()) as u64)?;
                Ok(refit(subject, beliefs[0]))
            })
            .collect::<Result<_, _>>()?;
        subjects.iter_mut().zip(fits).for_each(|(subject, fit)| subject.fit = fit);
        model = draw(record, subjects, &residual);
    }
    progress.report(1, 1)?;
    Ok(model)
}

fn draw(record: &Record, subjects: &mut [Subject], residual: &Array2<f32>) -> Array2<f32> {
    let drawings: Vec<_> = (subjects.par_iter())
        .map(|subject| {
            let neighbours = subjects.iter().filter(|other| other.index != subject.index && can_bounce(record, subject, other));
            let bodies: Vec<_> = neighbours.filter_map(|other| Some(other.fit.as_ref()?.guesses[0].body(record))).collect();
            subject.draw(record, residual.view(), &bodies)
        })
        .collect();
    let mut model = Array2::zeros(record.samples.dim());
    for (subject, drawing) in subjects.iter_mut().zip(drawings) {
        let Some(drawing) = drawing else {
            subject.fit = None;
            continue;
        };
        let mut part = model.slice_mut(s![columns(subject), subject.wide.rows.clone()]);
        part += &drawing;
    }
    model
}

fn columns(subject: &Subject) -> std::ops::Range<usize> {
    subject.wide.columns[0]..subject.wide.columns[0] + subject.wide.columns.len()
}

fn are_near(a: &Subject, b: &Subject) -> bool {
    columns(a).start < columns(b).end && columns(b).start < columns(a).end
}

/// Whether an echo off both arrives early enough to matter.
fn can_bounce(record: &Record, a: &Subject, b: &Subject) -> bool {
    let [a, b] = [a, b].map(|subject| subject.seed.cylinder);
    (a.x_m - b.x_m).hypot(a.top_depth_m - b.top_depth_m) < 5.0 * a.velocity_m_per_ns * record.period_ns
}

fn is_other_ground(a: &Guess, b: &Guess) -> bool {
    (a[Unknown::LnSoil] - b[Unknown::LnSoil]).abs() > 0.08 || (a[Unknown::Height] - b[Unknown::Height]).abs() > 0.03
}
