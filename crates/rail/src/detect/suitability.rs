//! The surveys that a track model is made for.

use std::ops::RangeInclusive;

use echolith_core::{Stream, Survey, Warning, WarningKind};

use super::Detection;
use crate::error::{Error, Result, suits};
use crate::labels::SLEEPER;
use crate::pass::{Pass, processed};
use crate::volume::{COLUMNS_PER_M, Reduction, Volume};

/// With fewer, their spread says little.
pub(crate) const MIN_CHANNELS: usize = 5;
const NOMINAL_MHZ: RangeInclusive<f64> = 150.0..=300.0;
/// The direct wave of those antennas centres on a frequency in this range.
const MEASURED_MHZ: RangeInclusive<f64> = 110.0..=340.0;
/// Coarser traces alias the echoes of the sleepers.
const MAX_SPACING_M: f64 = 0.1;
const MIN_RECORDED_NS: f64 = 20.0;
/// No track has its sleepers farther apart.
const MAX_SLEEPER_SPACING_M: f64 = 1.3;

fn few_channels(channels: usize, reduction: Reduction) -> Option<String> {
    (channels < MIN_CHANNELS && reduction != Reduction::MiddleChannel).then(|| {
        format!("the survey has {channels} live channel(s), and the model needs at least {MIN_CHANNELS} side by side")
    })
}

fn other_frequency(what: &str, mhz: f64) -> String {
    let (least, most) = NOMINAL_MHZ.into_inner();
    format!("{what} {mhz:.0} MHz, and the model is made for antennas of {least} to {most} MHz")
}

/// Why the model is not made for the radar that a header describes.
fn other_radar(survey: &Survey<Stream>, reduction: Reduction) -> Option<String> {
    let mut nominal = survey.channels().iter().filter_map(|one| one.head.antenna.frequency_mhz);
    few_channels(survey.channels().len(), reduction).or_else(|| {
        Some(other_frequency("the antenna is of", nominal.find(|mhz| !NOMINAL_MHZ.contains(mhz))?))
    })
}

pub(crate) fn check_header(survey: &Survey<Stream>, reduction: Reduction) -> Result<()> {
    let mut states = survey.channels().iter().map(|one| one.head.state);
    let step =
        states.find_map(|state| state.erasing_step().or(state.is_gained.then_some("a gain")));
    other_radar(survey, reduction).map(Error::Unsuited).or(step.map(processed)).map_or(Ok(()), Err)
}

/// A survey in the form that it is searched in.
pub enum Searched<'a> {
    /// An array that the model is made for.
    Array(Volume<'a>),
    /// One channel of any other radar, and why the model is not made for it.
    Channel(Pass<'a>, String),
}

impl<'a> Searched<'a> {
    /// For a model that was trained with `reduction`.
    pub fn new(survey: &'a Survey<Stream<'a>>, reduction: Reduction) -> Result<Self> {
        if let Some(cause) = other_radar(survey, reduction) {
            return Ok(Self::Channel(Pass::new(survey, None)?, cause));
        }
        check_header(survey, reduction)?;
        let volume = Volume::new(survey)?;
        let measured = volume.pulse().0.filter(|mhz| !MEASURED_MHZ.contains(mhz));
        let frequency = measured.map(|mhz| other_frequency("the pulse centres on", mhz));
        Ok(match few_channels(volume.channels(), reduction).or(frequency) {
            Some(cause) => Self::Channel(Pass::new(survey, None)?, cause),
            None => Self::Array(volume),
        })
    }
}

pub(crate) fn check_spacing(spacing_m: f64) -> Result<()> {
    suits(spacing_m <= MAX_SPACING_M + 1e-9, || {
        format!(
            "the traces lie {spacing_m:.3} m apart, and sleepers need at most {MAX_SPACING_M} m"
        )
    })
}

pub(super) fn check_signal(survey: &Survey<Stream>, volume: &Volume) -> Result<Vec<Warning>> {
    check_spacing(volume.spacing_m())?;
    let recorded_ns = volume.pulse().1;
    suits(volume.columns() >= COLUMNS_PER_M, || {
        "the survey is shorter than one window of 1 m".into()
    })?;
    suits(recorded_ns >= MIN_RECORDED_NS, || {
        format!(
            "the traces end {recorded_ns:.1} ns after the pulse begins, and the model needs {MIN_RECORDED_NS}"
        )
    })?;
    let dead = survey.channels().len() - volume.channels();
    let warning = || {
        Warning::new(
            WarningKind::SensorFault,
            format!("{dead} channel(s) are the same all along, and were left out"),
        )
    };
    Ok((dead > 0).then(warning).into_iter().collect())
}

/// Sleepers are everywhere, so their lack shows that the model does not understand the survey.
pub(super) fn doubt(detections: &[Detection], length_m: f64) -> Option<Warning> {
    let sleepers = detections.iter().filter(|found| found.label.class == SLEEPER).count();
    (sleepers < (length_m / MAX_SLEEPER_SPACING_M) as usize).then(|| {
        Warning::new(WarningKind::OutOfDistribution, format!(
"only {sleepers} sleeper(s) in {length_m:.1} m: this is unlike the tracks that the model \
             learnt, so buried objects may be missed or false"
        ))
    })
}
