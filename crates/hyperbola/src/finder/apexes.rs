//! Measuring hyperbolas whose apexes are already known.

use echolith_core::statistics::at_fraction;
use echolith_core::{Radargram, positive, require};
use rayon::prelude::*;

use super::curve::Curve;
use super::image::{Image, TYPICAL_VELOCITY};
use super::picks::Followed;
use super::scan::EARLIEST_PERIODS;
use super::traces::Traces;
use super::{Finder, Findings};
use crate::error::Result;

/// How far the fit may move an apex in time, in periods. An envelope peaks within half a period of
/// any of its lobes.
const LEEWAY_PERIODS: f64 = 0.75;
/// Along the line it may move over the flat top, where a typical curve has
/// fallen by less than this.
const FLAT_TOP_PERIODS: f64 = 0.125;
/// Velocities are compared out to where a typical curve has fallen this far. Ground of 0.2 m/ns
/// then still gives half a period of moveout.
const GATHERED_PERIODS: f64 = 2.0;
/// How much later than its apex a top may be timed, in periods: from a lobe to its zero crossing.
const LATEST_PERIODS: f64 = 0.25;

/// The top of a hyperbola.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Apex {
    /// The fractional trace, from 0.
    pub trace: f64,
    /// When its first arrival peaks, on the line's time axis.
    pub time_ns: f64,
    /// From 0 to 1. It becomes the target's.
    pub score: f64,
}

impl Finder {
    /// Fits a hyperbola at each apex that reaches the least score, and measures it as
    /// [`Finder::find`] would. None is dropped or merged, however poor its fit.
    ///
    /// A line that has no spacing is fitted as if its traces lay `assumed_spacing_m` apart. That
    /// only needs to make its hyperbolas about as wide as in soil, and no result is given in metres.
    pub fn measure(
        &self,
        radargram: &Radargram,
        apexes: &[Apex],
        assumed_spacing_m: f64,
    ) -> Result<Findings> {
        positive("the assumed trace spacing", assumed_spacing_m)?;
        check(apexes, radargram)?;
        self.findings(radargram, |traces, distances_m| {
            let distances_m =
                distances_m.map_or_else(|| evenly(radargram, assumed_spacing_m), <[f64]>::to_vec);
            let image = Image::new(traces, &distances_m);
            let followed = self.follow(apexes, &distances_m, &image, traces);
            Ok((image, followed))
        })
    }

    pub(super) fn follow(
        &self,
        apexes: &[Apex],
        distances_m: &[f64],
        image: &Image,
        traces: &Traces,
    ) -> Vec<Followed> {
        let rise_rows = traces.rise_rows(image);
        let follow = |apex: &Apex| {
            let x_m = at_fraction(distances_m.len(), apex.trace, |at| distances_m[at]);
            Some(apex.followed(x_m?, image, traces.zero_ns, rise_rows))
        };
        apexes.par_iter().filter(|apex| apex.score >= self.min_score).filter_map(follow).collect()
    }
}

pub(super) fn check(apexes: &[Apex], radargram: &Radargram) -> Result<()> {
    let is_inside = |apex: &Apex| {
        (-0.5..radargram.traces() as f64).contains(&apex.trace)
            && (-1.0..radargram.samples_per_trace() as f64)
                .contains(&radargram.time().sample_at(apex.time_ns))
            && (0.0..=1.0).contains(&apex.score)
    };
    Ok(require(
        apexes.iter().all(is_inside),
        "an apex lies outside the line, or its score is not from 0 to 1",
    )?)
}

/// The distances of traces that lie `spacing_m` apart.
pub(super) fn evenly(radargram: &Radargram, spacing_m: f64) -> Vec<f64> {
    (0..radargram.traces()).map(|trace| trace as f64 * spacing_m).collect()
}

impl Apex {
    pub(super) fn of(echo: &Followed, image: &Image, traces: &Traces) -> Self {
        Self {
            trace: image.trace_at(echo.curve.x_m),
            time_ns: echo.top_ns + traces.zero_ns,
            score: echo.score,
        }
    }

    fn followed(&self, x_m: f64, image: &Image, zero_ns: f64, rise_rows: Option<f64>) -> Followed {
        let (time_ns, leeway_ns) = (self.time_ns - zero_ns, LEEWAY_PERIODS * image.period_ns);
        let apex_ns = time_ns.min(image.end_ns).max(EARLIEST_PERIODS * image.period_ns);
        let typical = Curve { x_m, apex_ns, velocity: TYPICAL_VELOCITY };
        // No hyperbola passes through an apex in the direct wave, so it stays where it was seen.
        if time_ns < apex_ns {
            return Followed { curve: typical, score: self.score, top_ns: time_ns, picks: vec![] };
        }
        let [reach_m, flat_top_m] = [GATHERED_PERIODS, FLAT_TOP_PERIODS]
            .map(|periods| typical.reach_m(periods * image.period_ns));
        let is_near = |curve: &Curve| {
            (curve.x_m - x_m).abs() < flat_top_m && (curve.apex_ns - apex_ns).abs() < leeway_ns
        };
        let curve = image.curve_through(x_m, apex_ns, reach_m, is_near);
        let mut followed = Followed::new(image, curve, self.score, rise_rows);
        // Ringing and undersides drag the fit late, and the apex is known to be the first arrival.
        let late_ns = (followed.top_ns - apex_ns - LATEST_PERIODS * image.period_ns).max(0.0);
        followed.picks.iter_mut().for_each(|pick| pick.time_ns = (pick.time_ns - late_ns).max(0.0));
        Followed { top_ns: followed.top_ns - late_ns, ..followed }
    }
}
