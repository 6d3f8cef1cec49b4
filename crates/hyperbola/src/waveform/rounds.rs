//! Fitting all the targets of a line. Each round fits each to the line less the others' models.

use std::sync::atomic::{AtomicU64, Ordering};

use echolith_core::{Cancelled, Progress};
use ndarray::{Array2, s};
use rayon::prelude::*;

use super::guess::{Beliefs, Guess, Unknown};
use super::overlooked;
use super::patch::Seed;
use super::record::Record;
use super::subject::{Fitted, Search, Subject};

/// How often each target is fitted at least. One that needs its neighbours out of the way starts late.
const FITS: usize = 3;
const MOST_ROUNDS: usize = 5;
/// A fit that explains less may lie in the wrong ground.
const DOUBTFUL: f64 = 0.9;

/// The targets of a line, and the sum of their models.
pub(super) struct Rounds<'a> {
    pub record: &'a Record,
    pub subjects: Vec<Subject>,
    /// The hyperbolas of which too little was recorded to fit.
    pub unfitted: Vec<Seed>,
    pub model: Array2<f32>,
}

impl Rounds<'_> {
    /// The beliefs under which the first subject is explained best.
    pub fn choose(&self, beliefs: [Beliefs; 2]) -> Beliefs {
        let misfit = |beliefs: &Beliefs| {
            let fit = self.refit(self.subjects.first()?, &self.record.samples, *beliefs)?;
            Some(fit.verdict.misfit)
        };
        let misfits: Vec<f64> = beliefs.par_iter().map(|beliefs| misfit(beliefs).unwrap_or(1.0)).collect();
        beliefs[usize::from(misfits[1] < misfits[0])]
    }

    pub fn run(&mut self, beliefs: Beliefs, progress: &Progress) -> Result<(), Cancelled> {
        let done = AtomicU64::new(0);
        for round in 0..MOST_ROUNDS {
            let residual = &self.record.samples - &self.model;
            if round == 1 {
                self.subjects.extend(overlooked::beneath(self.record, &residual, &self.subjects));
            }
            let count = self.subjects.len();
            let total = done.load(Ordering::Relaxed) + (FITS.saturating_sub(round).max(1) * count) as u64;
            let fits: Vec<(Option<Fitted>, usize)> = (self.subjects.par_iter())
                .map(|subject| {
                    progress.report(done.fetch_add(1, Ordering::Relaxed), total)?;
                    Ok((self.refit(subject, &residual, beliefs), self.modelled_near(subject).count()))
                })
                .collect::<Result<_, _>>()?;
            for (subject, (fit, modelled)) in self.subjects.iter_mut().zip(fits) {
                (subject.fit, subject.tried_beside) = (fit, Some(modelled));
            }
            self.draw(&residual);
            let is_done = |subject: &Subject| match &subject.fit {
                Some(fit) => fit.rounds >= FITS,
                None => !self.deserves_search(subject),
            };
            if round > 0 && self.subjects.iter().all(is_done) {
                break;
            }
        }
        progress.report(1, 1)
    }

    fn refit(&self, subject: &Subject, residual: &Array2<f32>, beliefs: Beliefs) -> Option<Fitted> {
        let search = match &subject.fit {
            None => self.deserves_search(subject).then_some(Search::Grounds)?,
            Some(fit) if fit.rounds > 1 => Search::Nothing,
            Some(fit) if fit.verdict.explained < DOUBTFUL => Search::Grounds,
            Some(_) => Search::Shapes,
        };
        let unmodelled = self.near(subject).filter(|other| other.is_hidden()).map(|other| other.seed);
        let unfitted = self.unfitted.iter().filter(|seed| subject.columns().contains(&seed.column));
        let hidden: Vec<Seed> = unmodelled.chain(unfitted.copied()).collect();

        // The neighbour that knows the ground best shares it.
        let doubt = |fit: &Fitted| fit.verdict.ln_soil_sd;
        let guide = (self.modelled_near(subject).filter(|fit| fit.verdict.explained > DOUBTFUL))
            .min_by(|a, b| doubt(a).total_cmp(&doubt(b)))
            .filter(|guide| subject.fit.as_ref().is_none_or(|own| doubt(guide) < doubt(own)));
        let beliefs = guide.map_or(beliefs, |guide| beliefs.beside(&guide.guesses[0], doubt(guide)));
        let is_new = |hint: &Guess| subject.fit.as_ref().is_none_or(|fit| is_other_ground(hint, &fit.guesses[0]));
        let hint = guide.map(|guide| guide.guesses[0]).filter(is_new);
        subject.refit(self.record, residual.view(), beliefs, &hidden, (search, hint))
    }

    /// A target with no model is tried again whenever more of its neighbours are out of the way.
    fn deserves_search(&self, subject: &Subject) -> bool {
        subject.tried_beside.is_none_or(|before| self.modelled_near(subject).count() > before)
    }

    fn draw(&mut self, residual: &Array2<f32>) {
        let drawing = |subject: &Subject| {
            let neighbours = self.near(subject).filter(|other| self.can_bounce(subject, other));
            let bodies: Vec<_> = neighbours.filter_map(|other| Some(other.fit.as_ref()?.guesses[0].body(self.record))).collect();
            subject.draw(self.record, residual.view(), &bodies)
        };
        let drawings: Vec<_> = self.subjects.par_iter().map(drawing).collect();
        self.model.fill(0.0);
        for (subject, drawing) in self.subjects.iter_mut().zip(drawings) {
            match drawing {
                Some(drawing) => self.model.slice_mut(s![subject.columns(), subject.wide.rows.clone()]).scaled_add(1.0, &drawing),
                None => subject.fit = None,
            }
        }
    }

    /// The others whose echoes may reach its own.
    fn near<'s>(&'s self, subject: &'s Subject) -> impl Iterator<Item = &'s Subject> {
        let own = subject.columns();
        (self.subjects.iter())
            .filter(move |other| !std::ptr::eq(*other, subject) && own.start < other.columns().end && other.columns().start < own.end)
    }

    fn modelled_near<'s>(&'s self, subject: &'s Subject) -> impl Iterator<Item = &'s Fitted> {
        self.near(subject).filter_map(|other| other.fit.as_ref())
    }

    /// Whether an echo off both arrives early enough to matter.
    fn can_bounce(&self, a: &Subject, b: &Subject) -> bool {
        let [a, b] = [a, b].map(|subject| subject.seed.cylinder);
        (a.x_m - b.x_m).hypot(a.top_depth_m - b.top_depth_m) < 5.0 * a.velocity_m_per_ns * self.record.period_ns
    }
}

fn is_other_ground(a: &Guess, b: &Guess) -> bool {
    (a[Unknown::LnSoil] - b[Unknown::LnSoil]).abs() > 0.08 || (a[Unknown::Height] - b[Unknown::Height]).abs() > 0.03
}
