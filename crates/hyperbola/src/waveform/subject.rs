//! One target through the rounds of the fit.

use echolith_signal::median_trace;
use ndarray::{Array2, ArrayView2, Axis};

use super::descent::Descent;
use super::guess::{Beliefs, Guess, Unknown::*};
use super::model::Body;
use super::patch::{DRAWN, FITTED, Patch, Seed, Weights};
use super::problem::{Modeller, Problem};
use super::record::Record;
use super::verdict::{self, Verdict};
use super::{grounds, knob, shapes};

/// What the residual is taken to be worth before there is one.
const FIRST_FREEDOM: f64 = 40.0;
/// If no ground explains this share of an echo, it is no cylinder's.
const WORTH_TRYING: f64 = 0.3;
/// A model that explains this share is taken out of the line; the second, if the search
/// overlooked its echo.
const WORTH_DRAWING: [f64; 2] = [0.5, 0.7];
/// A guess that costs this much more than the best has no chance against it.
const HOPELESS: f64 = 15.0;

pub(super) struct Subject {
    /// Its place among the findings; `None` if the search overlooked it.
    pub index: Option<usize>,
    pub seed: Seed,
    patch: Patch,
    pub wide: Patch,
    pub fit: Option<Fitted>,
    /// How many neighbours had models when it was last tried.
    pub tried_beside: Option<usize>,
}

pub(super) struct Fitted {
    /// The minima that were found, best first.
    pub guesses: Vec<Guess>,
    pub verdict: Verdict,
    pub beliefs: Beliefs,
    /// How many rounds in a row have fitted it.
    pub rounds: usize,
    /// The quick model of the best, on the patch.
    quick: Array2<f32>,
    freedom: f64,
}

/// How far a round looks beyond the minima that it has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Search {
    Grounds,
    Shapes,
    Nothing,
}

impl Subject {
    pub fn new(record: &Record, index: Option<usize>, seed: Seed) -> Option<Self> {
        let (patch, wide) = (Patch::new(record, &seed, &FITTED)?, Patch::new(record, &seed, &DRAWN)?);
        Some(Self { index, seed, patch, wide, fit: None, tried_beside: None })
    }

    /// Whether it is believed to be there, and yet has no model.
    pub fn is_hidden(&self) -> bool {
        self.fit.is_none() && (self.index.is_some() || self.tried_beside.is_none())
    }

    /// Those of the wide patch.
    pub fn columns(&self) -> std::ops::Range<usize> {
        self.wide.columns[0]..self.wide.columns[0] + self.wide.columns.len()
    }

    /// Fits it to `residual`: the line less the models that are drawn, its own among them if it has
    /// one. `hidden` are the hyperbolas that have none, and `hint` is a fit elsewhere on the line.
    pub fn refit(
        &self,
        record: &Record,
        residual: ArrayView2<f32>,
        beliefs: Beliefs,
        hidden: &[Seed],
        (search, hint): (Search, Option<Guess>),
    ) -> Option<Fitted> {
        // With the quick model put back, the data lacks just what the quick model does.
        let mut data = self.patch.cut(residual);
        let mask = self.mask(record, hidden);
        let mut weights = Weights::new(mask.clone());
        if let Some(fit) = &self.fit {
            weights = Weights::robust(&mask, data.clone());
            data += &fit.quick;
        }
        let mut problem = Problem {
            modeller: self.modeller(record, &self.patch, residual, beliefs),
            data: weights.apply(data.clone()),
            weights,
            beliefs,
            freedom: self.fit.as_ref().map_or(FIRST_FREEDOM, |fit| fit.freedom),
        };
        let known = self.fit.iter().flat_map(|fit| &fit.guesses);
        let mut starts: Vec<Guess> = known.copied().collect();
        if search != Search::Nothing {
            starts.extend(self.starts(&problem, search, hint));
        }
        // The belief that the antenna touches the ground makes a minimum of its own there.
        starts.extend(starts.first().and_then(|best| best.grounded()));
        let minima = tournament(&problem, starts);

        // The best fit shows which samples to trust, and how far.
        let quick = problem.modeller.traces(minima.first()?.parts());
        problem.weights = Weights::robust(&mask, &data - &quick);
        problem.data = problem.weights.apply(data);
        let model = problem.weights.apply(quick);
        problem.freedom = verdict::freedom(&model, &(&problem.data - &model));
        let minima = tournament(&problem, minima.iter().map(Descent::guess).collect());
        let quick = problem.modeller.traces(minima.first()?.parts());
        let verdict = Verdict::new(&problem, &minima, &model)?;
        if knob("V", 0.0) > 0.0 {
            for m in &minima { let g = m.guess(); let b = g.body(record);
                eprintln!("  #{:?} {:?} cost {:.1} mis {:.4} x {:.3} z {:.4} d {:.4} e2 {:.1} l2 {:.2} e1 {:.2} l1 {:.3} h {:.3} g {:.2} t {:.2} p {:.2} dl {:.3} s {:.2}", self.index, g.kind, m.cost - minima[0].cost, super::problem::energy(&m.residual) / super::problem::energy(&problem.data), b.x_m, b.depth_m, 2.0 * b.radius_m, g[LnFilling].exp(), g[FillingLoss], g[LnSoil].exp(), g[SoilLoss], g.ground(record).height_m, g[LnGain], g[Tilt], g[Phase], g[Delay], g[LnScale]); }
            eprintln!("  freedom {:.0} {verdict:.4?}", problem.freedom);
        }
        (verdict.explained >= WORTH_DRAWING[usize::from(self.index.is_none())]).then(|| Fitted {
            guesses: minima.iter().map(Descent::guess).collect(),
            verdict, beliefs, rounds: self.fit.as_ref().map_or(1, |fit| fit.rounds + 1), quick,
            freedom: problem.freedom,
        })
    }

    /// The complete model on the wide patch.
    pub fn draw(&self, record: &Record, residual: ArrayView2<f32>, neighbours: &[Body]) -> Option<Array2<f32>> {
        let fit = self.fit.as_ref()?;
        let traces = self.modeller(record, &self.wide, residual, fit.beliefs).complete(&fit.guesses[0], neighbours);
        traces.iter().all(|value| value.is_finite()).then_some(traces)
    }

    fn modeller<'a>(&self, record: &'a Record, patch: &'a Patch, residual: ArrayView2<f32>, beliefs: Beliefs) -> Modeller<'a> {
        let around = residual.select(Axis(0), &self.patch.columns);
        let height_m = self.fit.as_ref().map_or(self.seed.geometry.height_m, |fit| fit.guesses[0].ground(record).height_m);
        let direct_ns = 2.0 * height_m / echolith_core::LIGHT_M_PER_NS + record.separation_m / self.seed.cylinder.velocity_m_per_ns;
        let common = match self.fit {
            Some(_) => around.mean_axis(Axis(0)).expect("a patch has columns"),
            None => median_trace(around.view()),
        };
        Modeller::new(record, patch, beliefs.source, common.view(), direct_ns)
    }

    /// 1 on the hyperbola and its ringing, and less where a hidden one crosses.
    fn mask(&self, record: &Record, hidden: &[Seed]) -> Array2<f32> {
        let lateness = |seed: &Seed| self.patch.lateness(seed, record.period_ns);
        let mut mask = lateness(&self.seed).mapv(|periods| (6.0 - periods).clamp(0.0, 1.0));
        for other in hidden {
            // An echo fades along its limbs.
            let fading = self.patch.map(|x_m, _| (other.apex_ns() / other.time_ns(x_m)).powi(2));
            ndarray::azip!((weight in &mut mask, periods in &lateness(other), fading in &fading) {
                let within = (periods + 1.2).min(2.2 - periods).clamp(0.0, 0.5) * 2.0;
                *weight /= 1.0 + 4.0 * within * fading;
            });
        }
        mask
    }

    fn starts(&self, problem: &Problem, search: Search, hint: Option<Guess>) -> Vec<Guess> {
        let record = problem.modeller.record;
        let mut axes: Vec<(Guess, usize)> = self.fit.iter().map(|fit| (fit.guesses[0], 4)).collect();
        if search == Search::Grounds {
            let grounds = grounds::search(problem, &self.seed);
            if knob("V", 0.0) > 1.0 { for (s, g) in &grounds { eprintln!("   ground {s:.3} e {:.2} h {:.3} z {:.3}", g[LnSoil].exp(), g.ground(record).height_m, g.body(record).depth_m); } }
            let worthy = grounds.iter().filter(|(share, _)| *share >= WORTH_TRYING).map(|&(_, guess)| guess);
            // The best, the best that is far from it, and the best on the ground.
            for (rank, guess) in worthy.enumerate() {
                let is_far = axes.iter().all(|(other, _)| (other[Height] - guess[Height]).abs() > 0.1);
                if rank == 0 || is_far && axes.len() < 2 || guess[Height] == 0.0 {
                    axes.push((guess, if rank == 0 { 4 } else { 2 }));
                }
            }
        }
        let hinted = hint.and_then(|hint| {
            grounds::under_apex(problem, &self.seed, hint[LnSoil].exp(), hint.ground(record).height_m)
        });
        axes.extend(hinted.map(|guess| (guess, 3)));
        let shapes = |(mut axis, count): (Guess, usize)| {
            [LnGain, Phase, FillingLoss].into_iter().for_each(|unknown| axis[unknown] = 0.0);
            let top_m = grounds::top_depth_m(&self.seed, axis.ground(record), axis.body(record).radius_m);
            top_m.map_or(Vec::new(), |top_m| shapes::search(problem, axis, top_m, count))
        };
        axes.into_iter().flat_map(shapes).map(|(_, guess)| guess).collect()
    }
}

/// Descends from every start, dropping the laggards and the twins as it goes.
fn tournament(problem: &Problem, starts: Vec<Guess>) -> Vec<Descent> {
    let mut field: Vec<Descent> = starts.into_iter().filter_map(|guess| Descent::new(problem, guess)).collect();
    for (steps, kept) in [(0, 9), (2, 6), (2, 4), (3, 4), (knob("STEPS", 8.0) as usize, 4)] {
        field.iter_mut().for_each(|descent| descent.descend(problem, steps));
        field.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let mut survivors: Vec<Descent> = Vec::new();
        for descent in field {
            let is_twin = survivors.iter().any(|better| better.guess().is_twin(&descent.guess()));
            let lag = survivors.first().map_or(0.0, |best| descent.cost - best.cost);
            // Early on, a guess that leaves several times the misfit may still win.
            let is_hopeless = lag > HOPELESS + problem.freedom * if kept > 4 { 1.5 } else { 0.5 };
            if survivors.len() < kept && !is_twin && !is_hopeless {
                survivors.push(descent);
            }
        }
        field = survivors;
    }
    let best = field.first().map_or(0.0, |best| best.cost);
    field.retain(|descent| descent.cost - best < HOPELESS + 0.25 * problem.freedom);
    field
}
