//! The main job: a survey in, a table and a picture of its targets out.

mod files;
mod picture;
mod regions;

mod table;

use std::path::PathBuf;

use echolith_core::{Progress, Radargram, Source, Survey, Velocity};
use echolith_hyperbola::{Comparison, Finder, Findings, WaveformFit};
use serde::Serialize;

use crate::Result;
use crate::report::about;
pub use regions::Search;

/// Settings of [`locate`]. The defaults suit any line.
#[derive(Debug, Clone, Default)]
pub struct LocateOptions {
    /// The channel to search, from 0.
    pub channel: usize,
    /// How hyperbolas are found.
    pub search: Search,
    /// The detector of a trained search; `None` for the shipped one.
    #[cfg(feature = "detect")]
    pub detector: Option<echolith_detect::Detector>,
    /// The wave speed in the ground; fitted to the hyperbolas if `None`. The waveform fit only
    /// starts from it.
    pub velocity: Option<Velocity>,
    /// The least score to report, from 0 to 1; `None` for [`Finder::DEFAULT_MIN_SCORE`].
    pub min_score: Option<f64>,
    /// Leaves out the waveform fit, which takes most of the time on a simulated line. Lines from
    /// real antennas never get it.
    pub travel_time_only: bool,
    /// Follows the search.
    pub progress: Progress,
}

/// What [`locate`] found. It prints as a table, and serialises as `echolith locate --json` does.
#[derive(Debug, Clone, Serialize)]
pub struct Report<'a> {
    /// The layout of the JSON.
    version: u32,
    /// The file that the survey was read from.
    pub file: Option<String>,
    /// The channel that was searched.
    pub channel: usize,
    /// The targets, and what their depths rest on. Its warnings include the survey's.
    #[serde(flatten)]
    pub findings: Findings,
    /// The line beside the model of its targets, if the waveform fit measured any.
    #[serde(skip)]
    pub comparison: Option<Comparison>,
    #[serde(skip)]
    radargram: &'a Radargram,
    #[serde(skip)]
    sources: &'a [PathBuf],
}

/// Finds and measures the buried objects in one channel of a survey.
pub fn locate<'a>(survey: &'a Survey, options: &LocateOptions) -> Result<Report<'a>> {
    let file = survey.sources.first().map(|path| path.display().to_string());
    let radargram = survey.channel(options.channel).map_err(about(survey))?;
    let is_fitted = !options.travel_time_only && radargram.source.kind != Source::Antenna;
    let parts = if is_fitted { 2 } else { 1 };
    let finder = Finder {
        velocity: options.velocity,
        min_score: options.min_score.unwrap_or(Finder::DEFAULT_MIN_SCORE),
        progress: options.progress.part(0, parts),
    };
    let mut findings = regions::find(&finder, radargram, options).map_err(about(survey))?;
    let fit = WaveformFit {
        velocity: options.velocity,
        progress: options.progress.part(1, 2),
        ..WaveformFit::default()
    };
    let comparison = match is_fitted {
        true => fit.measure(radargram, &mut findings).map_err(about(survey))?,
        false => None,
    };
    findings.warnings.splice(0..0, survey.warnings.iter().cloned());
    Ok(Report {
        version: 1,
        file,
        channel: options.channel,
        findings,
        comparison,
        radargram,
        sources: &survey.sources,
    })
}
