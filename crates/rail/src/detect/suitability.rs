//! The surveys that a track model is made for.

use std::ops::RangeInclusive;

use echolith_core::{ErrorKind, SettingError, Stream, Survey, Warning, WarningKind};

use super::Detection;
use crate::error::{Error, Result};
use crate::labels::SLEEPER;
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

fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Unsuited(cause())) }
}

fn check_channels(channels: usize, reduction: Reduction) -> Result<()> {
    require(channels >= MIN_CHANNELS || reduction == Reduction::MiddleChannel, || {
        format!(
            "the survey has {channels} live channel(s), and the model needs at least {MIN_CHANNELS} \
             side by side; name the files of all channels, or their folder"
        )
    })
}

fn frequency_error(what: &str, mhz: f64) -> String {
    let (least, most) = NOMINAL_MHZ.into_inner();
    format!("{what} {mhz:.0} MHz, and the model is made for antennas of {least} to {most} MHz")
}

pub(crate) fn check_header(survey: &Survey<Stream>, reduction: Reduction) -> Result<()> {
    check_channels(survey.channels().len(), reduction)?;
    let mut states = survey.channels().iter().map(|one| one.head.state);
    if let Some(step) =
        states.find_map(|state| state.erasing_step().or(state.is_gained.then_some("a gain")))
    {
        let message = format!(
            "the survey has been through {step}, and the search does its own processing; give it the recording"
        );
        return Err(SettingError::new(ErrorKind::Processed, message).into());
    }
    let mut nominal = survey.channels().iter().filter_map(|one| one.head.antenna.frequency_mhz);
    nominal.try_for_each(|mhz| {
        require(NOMINAL_MHZ.contains(&mhz), || frequency_error("the antenna is of", mhz))
    })
}

pub(super) fn check_signal(
    survey: &Survey<Stream>,
    volume: &Volume,
    reduction: Reduction,
) -> Result<Vec<Warning>> {
    check_channels(volume.channels(), reduction)?;
    let ((measured_mhz, recorded_ns), spacing_m) = (volume.pulse(), volume.spacing_m());
    if let Some(mhz) = measured_mhz {
        require(MEASURED_MHZ.contains(&mhz), || frequency_error("the pulse centres on", mhz))?;
    }
    require(spacing_m <= MAX_SPACING_M + 1e-9, || {
        format!(
            "the traces lie {spacing_m:.3} m apart, and the model needs at most {MAX_SPACING_M} m"
        )
    })?;
    require(volume.columns() >= COLUMNS_PER_M, || {
        "the survey is shorter than one window of 1 m".into()
    })?;
    require(recorded_ns >= MIN_RECORDED_NS, || {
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
