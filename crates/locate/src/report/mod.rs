//! What was found, as a table, as files and as a picture.

mod files;
mod geojson;
mod picture;
mod table;

use std::path::PathBuf;

use echolith_core::{Radargram, Survey};
use echolith_hyperbola::{Comparison, Findings};
use serde::Serialize;

pub use geojson::GeoJson;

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
    /// The line beside the model of its targets, if the waveform fit measured any.
    #[serde(skip)]
    pub comparison: Option<Comparison>,
    #[serde(skip)]
    radargram: &'a Radargram,
    #[serde(skip)]
    sources: &'a [PathBuf],
}

impl<'a> Report<'a> {
    pub(crate) fn new(
        survey: &'a Survey,
        channel: usize,
        mut findings: Findings,
        comparison: Option<Comparison>,
    ) -> Self {
        findings.warnings.splice(0..0, survey.warnings.iter().cloned());
        let file = survey.sources.first().map(|path| path.display().to_string());
        let (radargram, sources) = (&survey.channels()[channel], &survey.sources);
        Self { version: 1, file, channel, findings, comparison, radargram, sources }
    }
}
