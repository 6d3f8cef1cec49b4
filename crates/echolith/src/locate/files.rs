use std::io::Write;
use std::path::{Path, PathBuf};

use echolith_core::output;

use super::{LocateError, Report};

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
    /// Writes the targets as CSV with a header row. Unknown values are empty.
    pub fn write_csv(&self, out: impl Write) -> std::io::Result<()> {
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        csv.write_record(COLUMNS)?;
        self.findings.targets.iter().try_for_each(|target| csv.serialize(target))?;
        csv.flush()
    }

    /// Writes `NAME.targets.csv`, `.json` and `.png` into `folder`, and returns their paths. If one
    /// cannot be written, none is.
    ///
    /// `NAME` is the survey's file name, so that many lines can share a folder; channels after the
    /// first add their number.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<[PathBuf; 3], LocateError> {
        let mut name = self
            .sources
            .first()
            .and_then(|path| path.file_name())
            .unwrap_or("survey".as_ref())
            .to_owned();
        if self.channel > 0 {
            name.push(format!(".channel{}", self.channel));
        }
        let paths = ["targets.csv", "targets.json", "targets.png"]
            .map(|ending| folder.as_ref().join(&name).with_added_extension(ending));
        let png = self.png()?;
        let staged = [
            output::stage(&paths[0], self.sources, |out| self.write_csv(out))?,
            output::stage(&paths[1], self.sources, |out| {
                Ok(serde_json::to_writer_pretty(out, self)?)
            })?,
            output::stage(&paths[2], self.sources, |out| out.write_all(&png))?,
        ];
        staged.into_iter().try_for_each(output::Staged::commit)?;
        Ok(paths)
    }
}
