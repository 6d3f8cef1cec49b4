use std::path::{Path, PathBuf};

use super::Report;
use crate::Result;
use crate::report::{csv_table, pretty_json, save_all};

/// The fields of a target, spelled out so that a line with none still gets its header.
const COLUMNS: [&str; 15] = [
    "trace",
    "x_m",
    "time_ns",
    "top_depth_m",
    "centre_depth_m",
    "diameter_m",
    "diameter_sd_m",
    "velocity_m_per_ns",
    "score",
    "top_depth_sd_m",
    "method",
    "explained",
    "material",
    "permittivity",
    "soil_conductivity_s_per_m",
];

impl Report<'_> {
    /// The targets as CSV with a header row. Unknown values are empty.
    pub fn csv(&self) -> String {
        csv_table(COLUMNS, &self.findings.targets)
    }

    /// Writes `NAME.targets.csv`, `.json` and `.png` into `folder`, and returns their paths. If one
    /// cannot be written, none is.
    ///
    /// `NAME` is the survey's file name, so that many lines can share a folder; channels after the
    /// first add their number.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let mut name = self
            .sources
            .first()
            .and_then(|path| path.file_name())
            .unwrap_or("survey".as_ref())
            .to_owned();
        if self.channel > 0 {
            name.push(format!(".channel{}", self.channel));
        }
        let files = [("csv", self.csv().into()), ("json", pretty_json(self)), ("png", self.png()?)];
        let stem = Path::new(&name).with_added_extension("targets");
        let files = files.map(|(ending, bytes)| (stem.with_added_extension(ending), bytes));
        save_all(folder.as_ref(), self.sources, files)
    }
}
