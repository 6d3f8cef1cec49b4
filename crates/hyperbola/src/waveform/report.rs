//! Writing the fits into the findings.

use echolith_core::statistics::median;
use echolith_core::{Radargram, TimeAxis, Warning};
use echolith_signal::median_trace;
use ndarray::Array2;

use super::Source;
use super::guess::Kind;
use super::record::Record;
use super::subject::{Fitted, Subject};
use crate::cylinder::{Cylinder, Geometry};
use crate::error::Result;
use crate::finder::Findings;
use crate::target::{Material, Method, Target};

/// The share of an echo's energy that its model must explain.
const EXPLAINED: f64 = 0.75;
/// A diameter under this many standard deviations is unknown.
const RESOLVED: f64 = 2.5;
/// So is a material less likely than this.
const CERTAIN: f64 = 0.95;

/// A line beside the model of its targets, sampled as the fit saw it and on one scale.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// The line, less what all its traces share.
    pub data: Radargram,
    /// The echoes of the fitted cylinders.
    pub model: Radargram,
    /// The data less the model.
    pub residual: Radargram,
}

pub(super) fn warn_unfitted(findings: &mut Findings, cause: &str) {
    let count = findings.targets.iter().filter(|target| target.method == Method::TravelTime).count();
    let targets = format!("{count} target{}", if count == 1 { " is" } else { "s are" });
    if count > 0 {
        findings.warnings.push(Warning(format!("{targets} measured by travel time and not by waveform: {cause}")));
    }
}

pub(super) fn write(
    radargram: &Radargram,
    record: &Record,
    subjects: &[Subject],
    model: Array2<f32>,
    findings: &mut Findings,
) -> Result<Option<Comparison>> {
    let zero_ns = findings.time_zero_ns.unwrap_or(0.0);
    let mut heights_m = Vec::new();
    for (subject, fit) in subjects.iter().filter_map(|subject| Some((subject, subject.fit.as_ref()?))) {
        let target = &mut findings.targets[subject.index];
        target.explained = Some(fit.verdict.explained);
        let is_sized = 2.0 * fit.guesses[0].body(record).radius_m > RESOLVED * fit.verdict.diameter_sd_m;
        // With a real antenna's pulse free to change, a model can fit for the wrong reasons.
        if fit.verdict.explained >= EXPLAINED && (is_sized || fit.beliefs.source != Source::Antenna) {
            heights_m.push(fit.guesses[0].ground(record).height_m);
            measure(target, radargram, record, fit, is_sized, zero_ns);
        }
    }
    warn_unfitted(findings, "the model of a cylinder does not explain the echo, or leaves its size open");
    let Some(height_m) = median(heights_m) else { return Ok(None) };
    findings.antenna_height_m = Some(height_m);

    let mut residual = &record.samples - &model;
    residual -= &median_trace(residual.view());
    let time = TimeAxis::new(record.time.start_ns() + zero_ns, record.time.interval_ns())?;
    let shown = |samples: Array2<f32>| -> Result<Radargram> {
        let mut line = Radargram::new(samples, time.interval_ns())?;
        line.set_time(time);
        line.time_zero_ns = Some(zero_ns);
        line.line.positions_m.clone_from(&record.positions_m);
        Ok(line)
    };
    Ok(Some(Comparison { data: shown(&residual + &model)?, model: shown(model)?, residual: shown(residual)? }))
}

fn measure(target: &mut Target, radargram: &Radargram, record: &Record, fit: &Fitted, is_sized: bool, zero_ns: f64) {
    let (guess, verdict) = (fit.guesses[0], fit.verdict);
    let (ground, body) = (guess.ground(record), guess.body(record));
    let cylinder = Cylinder {
        x_m: body.x_m,
        top_depth_m: body.depth_m - body.radius_m,
        radius_m: body.radius_m,
        velocity_m_per_ns: ground.soil.velocity(),
    };
    let geometry = Geometry { separation_m: record.separation_m, height_m: ground.height_m };
    let position_m = |trace: f64| radargram.line.position_m(trace).unwrap_or(body.x_m);
    let time_ns = |x_m: f64| zero_ns + cylinder.travel_time_ns(body.x_m + guess.scale() * (x_m - body.x_m), geometry);
    let distance_m = |trace: &usize| (position_m(*trace as f64) - body.x_m).abs();
    let reach = 4 * record.traces_per_column;
    let nearby = target.trace.saturating_sub(reach)..(target.trace + reach + 1).min(radargram.traces());
    let is_certain = verdict.kind_share >= CERTAIN;
    *target = Target {
        trace: nearby.min_by(|a, b| distance_m(a).total_cmp(&distance_m(b))).unwrap_or(target.trace),
        x_m: Some(body.x_m),
        time_ns: time_ns(body.x_m),
        top_depth_m: Some(cylinder.top_depth_m),
        top_depth_sd_m: Some(verdict.top_depth_sd_m),
        centre_depth_m: is_sized.then_some(body.depth_m),
        diameter_m: is_sized.then_some(2.0 * body.radius_m),
        diameter_sd_m: is_sized.then_some(verdict.diameter_sd_m),
        velocity_m_per_ns: Some(cylinder.velocity_m_per_ns),
        method: Method::Waveform,
        material: is_certain.then_some(if guess.kind == Kind::Metal { Material::Metal } else { Material::Dielectric }),
        permittivity: body.filling.filter(|_| is_certain && is_sized).map(|filling| filling.permittivity),
        soil_conductivity_s_per_m: (fit.beliefs.source != Source::Antenna).then_some(ground.soil.conductivity_s_per_m),
        curve: target.curve.iter().map(|&[trace, _]| [trace, time_ns(position_m(trace))]).collect(),
        ..*target
    };
}
