//! The lines of a site, processed alike and put on one vertical axis.

use std::borrow::Cow;
use std::path::PathBuf;

use echolith_core::ndarray::{Array1, Array2, Axis, Zip, s};
use echolith_core::statistics::{median, quantile};
use echolith_core::{
    Attribute, ErrorKind, Line, Progress, Radargram, Setting, SettingError, Survey, Warning,
    WarningKind,
};
use echolith_locate::support::{about, name_of, naming};
use echolith_signal::{DirectWave, Recipe, Step, dominant_frequency_mhz, mean_trace};
use rayon::prelude::*;

use super::migration::Along;
use super::scratch::{Block, Scratch};
use super::{Slicer, Vertical, background};
use crate::batch::in_batches;
use crate::site::Placement;
use crate::{Error, Result};

/// The lines whose spectra give the site's dominant frequency.
const SPECTRA: usize = 9;
/// The traces of a line whose median gives its time zero.
const TIMED_TRACES: usize = 15;
/// A line that the default recipe has filtered is migrated with about this many samples to a period.
const SAMPLES_PER_PERIOD: f64 = 6.5;
/// For destriping, a line's level is measured in this many bands of depth, on this many traces.
const BANDS: usize = 16;
const LEVEL_TRACES: usize = 48;
/// The quantile of the gains that its bands ask for which a line gets.
const QUIET: f64 = 0.75;

pub(super) type Load<'a> = dyn Fn(usize) -> Result<Cow<'a, Survey>> + Sync + 'a;

/// Traces on the site's vertical axis.
pub(super) struct Stored {
    pub block: Block,
    /// The index of their first sample, counted from that axis's 0.
    pub top: i64,
    pub gain: f32,
}

pub(super) struct Lines {
    pub stored: Vec<Stored>,
    /// Each one's name, where it lies, and its number of traces.
    pub heads: Vec<(String, Line, usize)>,
    pub vertical: Vertical,
    pub step: f64,
    /// Of the pulse, along the vertical.
    pub period: Option<f64>,
    pub period_ns: Option<f64>,
    /// The names of the steps that were run.
    pub steps: Vec<String>,
    pub warnings: Vec<Warning>,
    pub sources: Vec<PathBuf>,
}

impl Lines {
    pub fn new(
        slicer: &Slicer,
        count: usize,
        load: &Load,
        scratch: &Scratch,
        progress: &Progress,
    ) -> Result<Self> {
        // One GPS track can cover a whole site.
        if count < 1 + usize::from(slicer.line_spacing_m.is_some()) {
            return Err(Error::Setting("a volume needs two lines or more".into()));
        }
        let stride = count.div_ceil(SPECTRA);
        let spectrum =
            |index: usize| Ok(dominant_frequency_mhz(&load(index * stride)?.channels()[0]));
        let mhz = median(
            in_batches(count.div_ceil(stride), &Progress::default(), spectrum)?
                .into_iter()
                .flatten(),
        );
        let (mut means, mut warnings, sources) =
            survey(slicer, count, load, mhz, &progress.part(0, 2))?;
        let usual_ns = median(means.iter().filter_map(|mean| mean.time_zero_ns));
        means.iter_mut().for_each(|mean| mean.time_zero_ns = mean.time_zero_ns.or(usual_ns));
        if usual_ns.is_none() {
            let message = format!(
                "no line has a direct wave, so times count from the axis's 0; give {}",
                Setting::TimeZero
            );
            warnings
                .push(Warning::new(WarningKind::UnknownTimeZero, message).needs(Setting::TimeZero));
        }
        let mut order = Vec::from_iter(0..count);
        order.sort_by(|&a, &b| {
            means[a].time().interval_ns().total_cmp(&means[b].time().interval_ns())
        });
        let (usual, is_default) = (
            order[count / 2],
            slicer.recipe.is_none() && means[0].state.is_raw() && means[0].depth.is_none(),
        );
        let chain = Chain { slicer, mhz, is_default, along: Along::default() };
        let references = chain.references(&means, usual)?;
        let processed = |index: usize| {
            let survey = load(index)?;
            let (named, name) = (about(&survey), name_of(&survey.sources));
            let mut line = match survey {
                Cow::Borrowed(survey) => survey.channels()[0].clone(),
                Cow::Owned(mut survey) => {
                    std::mem::replace(&mut survey.channels_mut()[0], means[index].clone())
                }
            };
            line.time_zero_ns = means[index].time_zero_ns;
            chain.run(&mut line, references.get(index)).map_err(named)?;
            Ok::<_, Error>((name, line))
        };
        let (_, pattern) = processed(usual)?;
        let (vertical, [_, step]) = vertical_of(&pattern);
        let done = in_batches(count, &progress.part(1, 2), |index| {
            let (name, line) = processed(index)?;
            if vertical_of(&line).0 != vertical {
                return Err(naming(name)(SettingError::from(
                    "its vertical axis is not that of the other lines",
                )));
            }
            let head = (name.clone(), line.line.clone(), line.traces());
            let (top, values) = on_axis(line, step).map_err(naming(name))?;
            let levels = if slicer.destripes {
                levels(&values, pattern.samples_per_trace())
            } else {
                Vec::new()
            };
            Ok((Stored { block: scratch.keep(values)?, top, gain: 1.0 }, head, levels))
        })?;
        let (mut stored, heads, levels): (Vec<_>, Vec<_>, Vec<_>) = done.into_iter().collect();
        stored.iter_mut().zip(gains(&levels)).for_each(|(line, gain)| line.gain = gain);
        let (period_ns, per_ns) = (
            mhz.map(|mhz| 1000.0 / mhz),
            pattern.depth.map_or(1.0, |depth| depth.velocity_m_per_ns / 2.0),
        );
        let steps = pattern.history.iter().map(|entry| entry.step.clone()).collect();
        Ok(Self {
            stored,
            heads,
            vertical,
            step,
            period: period_ns.map(|ns| ns * per_ns),
            period_ns,
            steps,
            warnings,
            sources,
        })
    }
}

/// The first pass: each line's mean trace with its time zero, the lines' warnings, and their files.
fn survey(
    slicer: &Slicer,
    count: usize,
    load: &Load,
    mhz: Option<f64>,
    progress: &Progress,
) -> Result<(Vec<Radargram>, Vec<Warning>, Vec<PathBuf>)> {
    let first = load(0)?.channels()[0].state;
    let lines = in_batches(count, progress, |index| {
        let survey = load(index)?;
        let line = &survey.channels()[0];
        if slicer.recipe.is_none() && line.state != first {
            let cause = "this line and the first were not processed before in the same way; give lines that are alike";
            return Err(about(&survey)(SettingError::new(ErrorKind::Processed, cause)));
        } else if slicer.line_spacing_m.is_none() {
            Placement::check(&line.line).map_err(about(&survey))?;
        }
        let mut mean = line.with_samples(mean_trace(line.samples()).insert_axis(Axis(0)))?;
        let some = line.with_samples(
            line.samples().slice(s![..;line.traces().div_ceil(TIMED_TRACES), ..]).to_owned(),
        )?;
        mean.time_zero_ns =
            line.time_zero_ns.or_else(|| Some(DirectWave::pick(&some, mhz?)?.time_zero_ns));
        // Whoever passes in surveys has their warnings already.
        let warnings =
            if let Cow::Owned(read) = &survey { read.warnings.clone() } else { Vec::new() };
        Ok((mean, warnings, survey.sources.clone()))
    })?;
    let (means, warnings, sources): (Vec<_>, Vec<_>, Vec<_>) = lines.into_iter().collect();
    let mut warnings = warnings.concat();
    warnings.dedup();
    Ok((means, warnings, sources.concat()))
}

/// What is done to every line.
struct Chain<'a> {
    slicer: &'a Slicer,
    mhz: Option<f64>,
    /// The lines are raw, and no recipe is given.
    is_default: bool,
    along: Along,
}

impl Chain<'_> {
    fn apply(&self, steps: Vec<Step>, line: &mut Radargram) -> Result<()> {
        let recipe = Recipe { steps };
        Ok(match self.mhz {
            Some(mhz) => recipe.apply_at(line, mhz),
            None => recipe.apply(line),
        }?)
    }

    /// The default recipe's steps before its background, and those after.
    fn standard() -> [Vec<Step>; 2] {
        let steps = Recipe::standard().steps;
        let mut parts = steps.split(|step| matches!(step, Step::Background { .. }));
        [(); 2].map(|()| parts.next().unwrap_or_default().to_vec())
    }

    fn references(&self, means: &[Radargram], usual: usize) -> Result<Vec<Array1<f32>>> {
        let Some(mhz) = self.mhz.filter(|_| self.is_default) else { return Ok(Vec::new()) };
        let mut means = means.to_vec();
        means.par_iter_mut().try_for_each(|mean| self.apply(Self::standard()[0].clone(), mean))?;
        Ok(background::references(&means, usual, 1000.0 / mhz))
    }

    /// Leaves the envelope, or the waveform if it has yet to be migrated across the lines.
    fn run(&self, line: &mut Radargram, reference: Option<&Array1<f32>>) -> Result<()> {
        let mut steps =
            self.slicer.recipe.as_ref().map_or(Vec::new(), |recipe| recipe.steps.clone());
        if self.is_default {
            let samples = reference.map(|trace| trace.iter().map(|&value| value.into()).collect());
            steps = Self::standard().join(&Step::SubtractReference {
                start_trace: None,
                end_trace: None,
                samples,
            });
        }
        let velocity = self.slicer.velocity;
        if self.slicer.migrates {
            self.apply(steps, line)?;
            // The band-pass has left nothing that fewer samples cannot hold.
            let per_period = self
                .mhz
                .filter(|_| self.is_default)
                .map(|mhz| 1000.0 / mhz / line.time().interval_ns());
            let stride =
                per_period.map_or(1.0, |samples| (samples / SAMPLES_PER_PERIOD).round().max(1.0));
            let velocity = velocity.ok_or(Error::Setting("migration needs a velocity".into()))?;
            return self.along.migrate(line, velocity, (self.mhz, stride), |steps, line| {
                self.apply(steps, line)
            });
        }
        if !steps.contains(&Step::Envelope {}) && line.state.attribute != Some(Attribute::Envelope)
        {
            steps.push(Step::Envelope {});
        }
        let depth = |velocity: echolith_core::Velocity| Step::Depth {
            velocity: Some(velocity.m_per_ns()),
            velocities: None,
            depths_m: None,
        };
        steps.extend(velocity.map(depth));
        self.apply(steps, line)
    }
}

/// With the vertical of the first sample, and the step to the next.
fn vertical_of(line: &Radargram) -> (Vertical, [f64; 2]) {
    let (start_ns, interval_ns) =
        (line.time().start_ns() - line.time_zero_ns.unwrap_or(0.0), line.time().interval_ns());
    let Some(depth) = line.depth else {
        return (Vertical::Time, [start_ns, interval_ns]);
    };
    let [start_m, step_m] = [start_ns, interval_ns].map(|ns| ns * depth.velocity_m_per_ns / 2.0);
    (
        depth.datum_m.map_or(Vertical::Depth, |_| Vertical::Elevation),
        [start_m - depth.datum_m.unwrap_or(0.0), step_m],
    )
}

/// The samples at whole multiples of `step`, and the first multiple. NaN is above the ground.
fn on_axis(line: Radargram, step: f64) -> Result<(i64, Array2<f32>), SettingError> {
    let ((vertical, [start, own_step]), len) = (vertical_of(&line), line.samples_per_trace());
    let highest = if vertical == Vertical::Elevation { start } else { start.max(0.0) };
    let top = (highest / step - 1e-6).ceil();
    let count = ((start + own_step * (len - 1) as f64) / step + 1e-6).floor() - top + 1.0;
    if !(1.0..=echolith_core::MAX_SAMPLES_PER_TRACE as f64).contains(&count) || top.abs() > 1e12 {
        return Err(
            "its traces end before time zero, or are sampled quite unlike the other lines".into()
        );
    }
    let source = |sample: usize| {
        (((top + sample as f64) * step - start) / own_step).clamp(0.0, (len - 1) as f64)
    };
    if vertical != Vertical::Elevation
        && count as usize == len
        && source(0) < 1e-6
        && (own_step / step - 1.0).abs() < 1e-9
    {
        return Ok((top as i64, line.into_samples()));
    }
    let taps = Vec::from_iter(
        (0..count as usize)
            .map(source)
            .map(|at| (at as usize, (at as usize + 1).min(len - 1), at.fract() as f32)),
    );
    let mut values = Array2::zeros((line.traces(), taps.len()));
    Zip::indexed(values.rows_mut()).and(line.samples().rows()).for_each(
        |trace, mut values, samples| {
            for (value, &(before, after, part)) in values.iter_mut().zip(&taps) {
                *value = samples[before] + part * (samples[after] - samples[before]);
            }
            if let Some(ground_m) =
                line.line.elevation_m(trace as f64).filter(|_| vertical == Vertical::Elevation)
            {
                values
                    .iter_mut()
                    .take((-ground_m / step - top - 1e-6).ceil() as usize)
                    .for_each(|value| *value = f32::NAN);
            }
        },
    );
    Ok((top as i64, values))
}

/// The logarithm of a line's usual strength in each band of a trace of `len` samples.
fn levels(values: &Array2<f32>, len: usize) -> Vec<f64> {
    let some = values.slice(s![..;values.nrows().div_ceil(LEVEL_TRACES), ..]);
    let level = |band: echolith_core::ndarray::ArrayView2<f32>| {
        let strengths = band.rows().into_iter().map(|trace| trace.abs().mean().unwrap_or(f32::NAN));
        median(strengths.filter(|strength| strength.is_finite()))
            .map_or(f64::NAN, |level| f64::from(level).ln())
    };
    some.axis_chunks_iter(Axis(1), len.div_ceil(BANDS)).map(level).collect()
}

/// One gain for each line, from its quieter bands, since a wall or a pipe along it only adds to the others.
fn gains(levels: &[Vec<f64>]) -> impl Iterator<Item = f32> {
    let usual = |band: usize| {
        median(
            levels
                .iter()
                .filter_map(|line| line.get(band).copied())
                .filter(|level| level.is_finite()),
        )
    };
    let site = Vec::from_iter((0..BANDS).map(usual));
    let ratios = Vec::from_iter(levels.iter().map(|line| {
        let ratios = site.iter().zip(line).filter_map(|(site, own)| Some((*site)? - own));
        quantile(&mut Vec::from_iter(ratios.filter(|ratio| ratio.is_finite())), QUIET)
    }));
    let usual = median(ratios.iter().flatten().copied()).unwrap_or(0.0);
    ratios.into_iter().map(move |ratio| ratio.map_or(1.0, |ratio| (ratio - usual).exp() as f32))
}
