use std::path::{Path, PathBuf};

use echolith_core::output::Destination;

use super::Report;
use crate::GeoJson;
use crate::Result;
use crate::support::{csv_table, outputs, pretty_json};

/// The fields of a target, spelled out so that a line with none still gets its header.
const COLUMNS: [&str; 17] = [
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
    "above_ground",
    "hyperbola_velocity_m_per_ns",
];

impl Report<'_> {
    /// The targets as CSV with a header row. Unknown values are empty.
    pub fn csv(&self) -> String {
        csv_table(COLUMNS, &self.findings.targets)
    }

    /// Adds the warnings about the GeoJSON that [`save`](Self::save) would write.
    pub fn add_map_warnings(&mut self) {
        self.findings.warnings.extend(self.map().into_iter().flat_map(|map| map.warnings));
    }

    fn map(&self) -> Option<GeoJson> {
        GeoJson::from_line(&self.findings.targets, self.radargram, self.sources)
    }

    /// Writes `NAME.targets.csv`, `.json` and `.png` into `folder`, with `.geojson` if the line has
    /// coordinates, and returns their paths. If one cannot be written, none is.
    ///
    /// `NAME` is the survey's file name, so that many lines can share a folder; channels after the
    /// first add their number.
    pub fn save(&self, folder: impl Into<Destination>) -> Result<Vec<PathBuf>> {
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
        let (folder, name) = (folder.into().named_after(self.sources.first()), |ending| {
            stem.with_added_extension(ending)
        });
        let mut outputs =
            outputs(&folder, self.sources, files.map(|(ending, bytes)| (name(ending), bytes)))?;
        match self.map() {
            Some(map) => outputs.add(folder.join(name("geojson")), pretty_json(&map.value))?,
            None => outputs.without(folder.join(name("geojson")))?,
        }
        Ok(outputs.commit()?)
    }
}
