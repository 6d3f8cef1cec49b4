//! What was found, as a table, as files and as a picture.

mod diffraction;
mod files;
mod geojson;
mod labels;
mod picture;
mod table;
mod units;

use std::path::PathBuf;

use echolith_core::{Radargram, Setting, Survey};
use echolith_hyperbola::{Comparison, Findings};
use serde::Serialize;

use crate::LocateOptions;
pub use diffraction::Diffraction;
pub use geojson::GeoJson;
pub use units::Units;

/// Where the velocity of a line comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VelocitySource {
    /// The options.
    Given,
    /// A target whose depth is known.
    KnownDepth,
    /// The line's hyperbolas.
    Hyperbolas,
    /// Those of all the lines of its site.
    Site,
    /// The waveform fit of a simulated line.
    Waveform,
}

/// What [`locate`](crate::locate) found. It prints as a table, and serialises as `echolith locate --json` does.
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
    /// `None` if it has no velocity.
    pub velocity_source: Option<VelocitySource>,
    /// How the table shows lengths.
    #[serde(skip)]
    pub units: Units,
    /// The line beside the model of its targets, if the waveform fit measured any.
    #[serde(skip)]
    pub comparison: Option<Comparison>,
    #[serde(skip)]
    radargram: &'a Radargram,
    #[serde(skip)]
    sources: &'a [PathBuf],
    /// The file of picks that the targets came from.
    #[serde(skip)]
    picks: Option<PathBuf>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(
        survey: &'a Survey,
        options: &LocateOptions,
        mut findings: Findings,
        comparison: Option<Comparison>,
    ) -> Self {
        findings.warnings.splice(0..0, survey.warnings.iter().cloned());
        let file = survey.sources.first().map(|path| path.display().to_string());
        let (channel, units) = (options.channel, options.units);
        let (radargram, sources) = (&survey.channels()[channel], &survey.sources);
        let unused = findings
            .warnings
            .iter()
            .filter(|warning| warning.setting() == Some(Setting::KnownDepth))
            .count();
        let velocity_source = findings.velocity_m_per_ns.map(|_| match options.velocity {
            _ if comparison.is_some() => VelocitySource::Waveform,
            Some(_) => VelocitySource::Given,
            None if unused < options.known_depths.len() => VelocitySource::KnownDepth,
            None => VelocitySource::Hyperbolas,
        });
        let picks = options.picks.as_ref().and_then(|picks| picks.source.clone());
        Self {
            version: 1,
            file,
            channel,
            findings,
            velocity_source,
            units,
            comparison,
            radargram,
            sources,
            picks,
        }
    }

    /// The line that was searched.
    pub fn radargram(&self) -> &'a Radargram {
        self.radargram
    }

    /// The files that it was made from: the recording first, and any picks last.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.sources.iter().chain(&self.picks).cloned().collect()
    }
}
