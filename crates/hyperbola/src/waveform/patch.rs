//! The traces and times round one hyperbola, and the weight of each sample there.

use std::ops::Range;

use echolith_core::TimeAxis;
use echolith_core::statistics::median;
use echolith_signal::{gaussian, median_trace};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::model::Band;
use super::record::Record;
use crate::cylinder::{Cylinder, Geometry};

/// How much of the line a patch takes, in periods.
pub(super) struct Extent {
    before_apex: f64,
    after_apex: f64,
    /// How far the limbs are followed down.
    drop: f64,
    most_columns: usize,
}

/// The travel-time fit may have timed the underside, so the window opens early.
pub(super) const FITTED: Extent =
    Extent { before_apex: 3.0, after_apex: 6.5, drop: 4.0, most_columns: 36 };
/// Enough to take the echo out of its neighbours' patches.
pub(super) const DRAWN: Extent =
    Extent { before_apex: 3.0, after_apex: 11.0, drop: 11.0, most_columns: usize::MAX };
/// How far from the apex any patch reaches, in wavelengths in air, and in columns.
const REACH_WAVELENGTHS: f64 = 8.0;
const REACH_COLUMNS: usize = 400;

/// The damping of a later echo would take it below the range of the numbers.
const LATEST_PERIODS: f64 = 100.0;
/// A residual with this many times the usual power counts half.
const OUTLYING: f32 = 4.0;

/// A hyperbola as the travel-time fit left it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Seed {
    pub column: usize,
    pub cylinder: Cylinder,
    pub geometry: Geometry,
}

pub(super) struct Patch {
    pub columns: Vec<usize>,
    pub rows: Range<usize>,
    pub positions_m: Vec<f64>,
    pub time: TimeAxis,
    pub band: Band,
}

/// `[column, sample]`, and what it takes to remove each row's weighted mean.
pub(super) struct Weights {
    pub samples: Array2<f32>,
    shares: Array2<f32>,
}

impl Seed {
    pub fn time_ns(&self, x_m: f64) -> f64 {
        self.cylinder.travel_time_ns(x_m, self.geometry)
    }

    pub fn apex_ns(&self) -> f64 {
        self.time_ns(self.cylinder.x_m)
    }
}

impl Patch {
    /// `None` if too little of the hyperbola was recorded.
    pub fn new(record: &Record, seed: &Seed, extent: &Extent) -> Option<Self> {
        let (columns, samples) = record.samples.dim();
        let apex_ns = seed.apex_ns();
        let row = |periods: f64| {
            (record.time.sample_at(apex_ns + periods * record.period_ns) as usize).min(samples)
        };
        let rows = row(-extent.before_apex)..row(extent.after_apex);
        let is_near = |column: &usize| {
            let x_m = record.positions_m[*column];
            seed.time_ns(x_m) - apex_ns < extent.drop * record.period_ns
                && (x_m - seed.cylinder.x_m).abs() < REACH_WAVELENGTHS * record.wavelength_m()
        };
        let centre = seed.column.min(columns.checked_sub(1)?);
        let first = (0..=centre).rev().take(REACH_COLUMNS).take_while(is_near).last()?;
        let last = (centre..columns).take(REACH_COLUMNS).take_while(is_near).last()?;
        let columns: Vec<usize> =
            (first..=last).step_by((last - first) / extent.most_columns + 1).collect();
        let time =
            TimeAxis::new(record.time.at(rows.start as f64), record.time.interval_ns()).ok()?;
        (columns.len() >= 7
            && rows.len() >= 12
            && row(0.3) < samples
            && apex_ns < LATEST_PERIODS * record.period_ns)
            .then(|| Self {
                positions_m: columns.iter().map(|&column| record.positions_m[column]).collect(),
                band: Band::new(time, rows.len()),
                columns,
                rows,
                time,
            })
    }

    /// This patch of an array the shape of the record.
    pub fn cut(&self, line: ArrayView2<f32>) -> Array2<f32> {
        line.slice(s![.., self.rows.clone()]).select(Axis(0), &self.columns)
    }

    /// A value from each sample's position and time.
    pub fn map(&self, value: impl Fn(f64, f64) -> f64) -> Array2<f32> {
        Array2::from_shape_fn((self.columns.len(), self.rows.len()), |(column, row)| {
            value(self.positions_m[column], self.time.at(row as f64)) as f32
        })
    }

    /// How many periods each sample comes after a hyperbola.
    pub fn lateness(&self, seed: &Seed, period_ns: f64) -> Array2<f32> {
        let curve: Array1<f32> =
            self.positions_m.iter().map(|&x_m| seed.time_ns(x_m) as f32).collect();
        (self.map(|_, time_ns| time_ns) - curve.insert_axis(Axis(1))) / period_ns as f32
    }
}

impl Weights {
    pub fn new(samples: Array2<f32>) -> Self {
        let squares = samples.mapv(|weight| weight * weight);
        Self { shares: &squares / &(squares.sum_axis(Axis(0)) + 1e-12), samples }
    }

    /// Weighs traces, less what they share: the direct wave, level layers and ringing.
    pub fn apply(&self, mut traces: Array2<f32>) -> Array2<f32> {
        let mut mean = Array1::zeros(traces.ncols());
        for (trace, shares) in traces.rows().into_iter().zip(self.shares.rows()) {
            ndarray::azip!((mean in &mut mean, value in trace, share in shares) *mean += value * share);
        }
        traces -= &mean;
        traces * &self.samples
    }

    /// Trusts samples less where `residual` shows something that the model lacks, such as a stone.
    pub fn robust(mask: &Array2<f32>, residual: Array2<f32>) -> Self {
        let power = local_power(&(&residual - &median_trace(residual.view())));
        let counted = power.iter().zip(mask).filter(|(_, weight)| **weight > 0.5);
        let usual = OUTLYING * median(counted.map(|(&power, _)| power)).unwrap_or(0.0) + 1e-20;
        Self::new(mask * power.mapv(|power| (usual / (usual + power)).sqrt()))
    }
}

/// The mean square over about a period and a few traces.
pub(super) fn local_power(traces: &Array2<f32>) -> Array2<f32> {
    let mut power = traces.mapv(|value| value * value);
    gaussian(power.view_mut(), 1.5, 2.5);
    power
}
