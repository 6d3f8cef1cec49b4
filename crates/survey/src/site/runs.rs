//! Tracks cut into nearly straight runs, and those sorted by direction.

use std::ops::Range;

use echolith_core::statistics::{at_fraction, fraction_of, median};
use echolith_hyperbola::plan::{Point, corners, length, minus, resolve, unit};

/// A run may stray from its chord by this fraction of its length, as an arc of 28 degrees does.
const BEND: f64 = 0.06;
/// Runs are of one family if they turn from its longest by less than this sine: 15 degrees.
const PARALLEL: f64 = 0.26;
/// No line stands for more ground than this many spacings of the site's main family.
const WIDEST: f64 = 4.0;

/// A nearly straight stretch of a line.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub line: usize,
    pub traces: Range<usize>,
    pub start: Point,
    pub axis: Point,
    /// Of each trace: along the chord, rising, and to its left.
    along_m: Vec<f64>,
    aside_m: Vec<f64>,
    /// How far from the chord it strays.
    pub wiggle_m: f64,
    /// How far beyond its ends its values hold.
    pub margin_m: f64,
    /// How far to each side its values count, less and less.
    pub reach_m: f64,
}

impl Run {
    /// `None` if it has no length.
    pub fn new(line: usize, first: usize, points: &[Point], reach_m: f64) -> Option<Self> {
        let (start, chord) = (*points.first()?, minus(*points.last()?, points[0]));
        let (axis, mut furthest_m) = (unit(chord), 0f64);
        let (along_m, aside_m): (Vec<f64>, Vec<f64>) = points
            .iter()
            .map(|&point| {
                let [along_m, aside_m] = resolve(minus(point, start), axis);
                furthest_m = furthest_m.max(along_m);
                (furthest_m, aside_m)
            })
            .unzip();
        let wiggle_m = aside_m.iter().fold(0.0, |most, aside_m| aside_m.abs().max(most));
        let (traces, margin_m) =
            (first..first + points.len(), furthest_m / (points.len() - 1) as f64 / 2.0);
        (1e-9..1e9).contains(&length(chord)).then_some(Self {
            line,
            traces,
            start,
            axis,
            along_m,
            aside_m,
            wiggle_m,
            margin_m,
            reach_m,
        })
    }

    /// One trace that stands for the way between two `ends`.
    pub fn single(trace: usize, ends: [Point; 2], reach_m: f64) -> Self {
        let (way, traces) = (minus(ends[1], ends[0]), trace..trace + 1);
        let (start, margin_m) = (minus(ends[1], way.map(|part| part / 2.0)), length(way) / 2.0);
        Self {
            line: 0,
            traces,
            start,
            axis: unit(way),
            along_m: vec![0.0],
            aside_m: vec![0.0],
            wiggle_m: 0.0,
            margin_m,
            reach_m,
        }
    }

    pub fn length_m(&self) -> f64 {
        self.along_m[self.along_m.len() - 1]
    }

    /// The mean distance between its traces.
    pub fn step_m(&self) -> f64 {
        2.0 * self.margin_m
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        let turned = [self.axis[0], -self.axis[1]];
        self.along_m.iter().zip(&self.aside_m).map(move |(&along_m, &aside_m)| {
            minus(self.start, resolve([-along_m, -aside_m], turned))
        })
    }

    /// The fractional trace of its line beside a point in its own frame, and how near that is: from 1 on it to 0 at its reach.
    pub fn beside(&self, [along_m, aside_m]: Point) -> (f64, f64) {
        let index = fraction_of(&self.along_m, along_m);
        let own_m = at_fraction(self.aside_m.len(), index, |at| self.aside_m[at]).unwrap_or(0.0);
        (self.traces.start as f64 + index, 1.0 - (aside_m - own_m).abs() / self.reach_m)
    }
}

/// The runs of one direction.
#[derive(Debug, Clone)]
pub(crate) struct Family {
    pub axis: Point,
    pub runs: Vec<Run>,
    /// The usual distance from one to the next.
    pub spacing_m: f64,
}

impl Family {
    /// Those of some tracks, the longest in all first. Bends within `detail_m` are no corners, and lines with no
    /// neighbour reach that far.
    pub fn of(tracks: &[Vec<Point>], detail_m: f64) -> Vec<Self> {
        let mut runs = Vec::new();
        for (line, points) in tracks.iter().enumerate() {
            let corners = corners(points, |chord_m| (BEND * chord_m).max(detail_m / 4.0));
            runs.extend(
                corners
                    .windows(2)
                    .filter_map(|pair| Run::new(line, pair[0], &points[pair[0]..=pair[1]], 0.0)),
            );
        }
        runs.sort_by(|a, b| b.length_m().total_cmp(&a.length_m()));
        let mut families: Vec<Self> = Vec::new();
        for run in runs {
            match families
                .iter_mut()
                .find(|family| resolve(run.axis, family.axis)[1].abs() < PARALLEL)
            {
                Some(family) => family.runs.push(run),
                None => families.push(Self { axis: run.axis, runs: vec![run], spacing_m: 0.0 }),
            }
        }
        let total_m = |family: &Self| family.runs.iter().map(Run::length_m).sum::<f64>();
        families.sort_by(|a, b| total_m(b).total_cmp(&total_m(a)));
        let spacings_m = Vec::from_iter(families.iter().map(Self::own_spacing_m));
        let main_m = spacings_m.iter().flatten().next().copied().unwrap_or(detail_m);
        for (index, (family, own_m)) in families.iter_mut().zip(spacings_m).enumerate() {
            // The turns of a track are short, and far from each other.
            let most_m = if index == 0 {
                f64::MAX
            } else {
                (WIDEST * main_m).min(family.runs[0].length_m().max(main_m))
            };
            family.spacing_m = own_m.unwrap_or(main_m).min(most_m);
            family.runs.iter_mut().for_each(|run| run.reach_m = family.spacing_m);
        }
        families
    }

    /// The usual distance between its traces.
    pub fn step_m(&self) -> f64 {
        median(self.runs.iter().map(Run::step_m)).unwrap_or(self.spacing_m)
    }

    fn own_spacing_m(&self) -> Option<f64> {
        let origin = self.runs[0].start;
        let ends = |run: &Run| {
            let (start, way) =
                (resolve(minus(run.start, origin), self.axis), resolve(run.axis, self.axis));
            [start, minus(start, way.map(|part| -part * run.length_m()))]
        };
        let ends = Vec::from_iter(self.runs.iter().map(ends));
        // A line that was walked twice is no neighbour of itself.
        let least_m = self.step_m().min(0.02) / 4.0;
        let to_the_left = |&[a, b]: &[Point; 2]| {
            let [x_m, y_m] = [0, 1].map(|axis| (a[axis] + b[axis]) / 2.0);
            let gaps_m = ends.iter().filter_map(|&[c, d]| {
                let fraction = (x_m - c[0]) / (d[0] - c[0]);
                (-0.1..=1.1).contains(&fraction).then(|| c[1] + fraction * (d[1] - c[1]) - y_m)
            });
            gaps_m.filter(|&gap_m| gap_m > least_m).reduce(f64::min)
        };
        median(ends.iter().step_by(ends.len().div_ceil(500)).filter_map(to_the_left))
    }
}
