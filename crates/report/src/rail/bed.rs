use std::fmt;
use std::path::PathBuf;

use echolith_core::output::Destination;
use echolith_locate::GeoJson;
use echolith_locate::support::{aligned, csv_table, outputs, position, pretty_json};
use echolith_plot::{Chart, Series};
use echolith_rail::{Section, TrackBed};
use serde_json::json;

use crate::Result;

const COLUMNS: &str =
    "x_start_m,x_end_m,thickness_m,subballast_m,fouling_index,confidence,echo_db,is_wet,is_pocket";
/// The sections in one strip chart.
const PAGE: usize = 500;

/// The table, map and strip charts of a track bed. It prints as a table.
#[derive(Debug, Clone, Copy)]
pub struct BedReport<'a>(pub &'a TrackBed);

impl BedReport<'_> {
    /// A row for each section. What is unknown is empty.
    pub fn csv(self) -> String {
        csv_table(COLUMNS.split(','), &self.0.sections)
    }

    /// A line for each section, with its fields. `None` if the survey in `sources` has no coordinates.
    pub fn geojson(self, sources: &[PathBuf]) -> Option<GeoJson> {
        let [any, _] = self.0.sections.iter().find_map(|section| section.ends)?;
        let feature = |section: &Section| {
            let line = |ends: [_; 2]| json!({"type": "LineString", "coordinates": ends.each_ref().map(position)});
            json!({"type": "Feature", "geometry": section.ends.map(line), "properties": section})
        };
        Some(GeoJson::new(self.0.sections.iter().map(feature).collect(), &any, sources))
    }

    /// Writes `ballast.csv`, a `ballast_N.png` for each 500 sections, and `ballast.geojson` if the
    /// survey in `sources` has coordinates. It returns their paths.
    pub fn save(self, folder: impl Into<Destination>, sources: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let folder = folder.into();
        let (chart, map) = (
            |page: usize| folder.join(format!("ballast_{}.png", page + 1)),
            folder.join("ballast.geojson"),
        );
        let mut files = outputs(&folder, sources, [("ballast.csv", self.csv().into())])?;
        match self.geojson(sources) {
            Some(geojson) => files.add(map, pretty_json(&geojson.value))?,
            None => files.without(map)?,
        }
        for (page, sections) in self.0.sections.chunks(PAGE).enumerate() {
            files.add(chart(page), strip_chart(sections)?)?;
        }
        files.remove_numbered((self.0.sections.len().div_ceil(PAGE)..).map(chart));
        Ok(files.commit()?)
    }
}

fn strip_chart(sections: &[Section]) -> Result<Vec<u8>> {
    let steps = |label: &str, value: fn(&Section) -> Option<f64>| {
        let ends = |one: &Section| {
            [one.x_start_m, one.x_end_m].map(|x_m| [x_m, value(one).unwrap_or(f64::NAN)])
        };
        Series::line(label, sections.iter().flat_map(ends).collect())
    };
    let marks = |label: &str, is_marked: fn(&Section) -> Option<bool>| {
        let mark = |one: &Section| {
            is_marked(one)?.then_some([(one.x_start_m + one.x_end_m) / 2.0, one.thickness_m?])
        };
        Series::dots(label, sections.iter().filter_map(mark).collect())
    };
    let layers = vec![
        steps("Clean ballast", |one| one.thickness_m),
        steps("Sub-ballast", |one| Some(one.thickness_m? + one.subballast_m?)),
        marks("Wet spot", |one| one.is_wet),
        marks("Pocket", |one| one.is_pocket),
    ];
    let mut depths = Chart::around(["Chainage (m)", "Depth of the bottom (m)"], layers);
    (depths.is_downward, depths.spans[1]) = (true, 0.0..(1.2 * depths.spans[1].end).max(1.0));
    let mut fouling =
        Chart::around(["Chainage (m)", "Fouling index"], vec![steps("", |one| one.fouling_index)]);
    fouling.spans[1] = 0.0..1.0;
    Ok(Chart::sheet(&[depths, fouling], 1, (1500, 340))?)
}

impl fmt::Display for BedReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading =
            ["from (m)", "to (m)", "ballast (m)", "sub-ballast (m)", "fouling", "confidence", ""];
        let row = |one: &Section| {
            let numbers = [
                Some(one.x_start_m),
                Some(one.x_end_m),
                one.thickness_m,
                one.subballast_m,
                one.fouling_index,
                Some(one.confidence),
            ];
            let defects = [("wet", one.is_wet), ("pocket", one.is_pocket)];
            let defects = Vec::from_iter(
                defects.iter().filter(|(_, is)| *is == Some(true)).map(|(name, _)| *name),
            );
            let cells =
                numbers.map(|value| value.map_or("-".into(), |value| format!("{value:.2}")));
            cells.into_iter().chain([defects.join(", ")]).collect()
        };
        let rows =
            [heading.map(String::from).into()].into_iter().chain(self.0.sections.iter().map(row));
        let [ballast, subballast] = self.0.permittivities;
        write!(
            f,
            "{}Thicknesses rest on permittivities of {ballast} and {subballast}. The fouling index only ranks.",
            aligned(&Vec::from_iter(rows), 6)
        )
    }
}
