//! Lines and targets on the map.

use std::path::{Path, PathBuf};

use echolith_core::{Line, Place, Stream, Survey, Warning, output};
use echolith_plot::{Chart, Series};
use serde_json::{Value, json};

use super::name_of;
use crate::Report;
use crate::report::{csv_table, pretty_json, save_all};
use crate::{Error, Result};

/// A GeoJSON feature collection: in degrees where they are known, and otherwise in the line's own
/// coordinates, which its `crs` member then names.
#[derive(Debug, Clone)]
pub struct GeoJson {
    /// The document.
    pub value: Value,
    /// What a GIS will need to be told.
    pub warnings: Vec<Warning>,
    sources: Vec<PathBuf>,
}

fn position(place: &Place) -> [f64; 2] {
    let rounded = |value: f64, scale: f64| (value * scale).round() / scale;
    place.degrees.map_or(place.map_m.map(|metres| rounded(metres, 1e4)), |[north, east]| {
        [east, north].map(|degrees| rounded(degrees, 1e9))
    })
}

impl GeoJson {
    /// A point for each target that `report` found in `survey`, with the target's fields and the
    /// ground's elevation. `None` if the line has no coordinates.
    pub fn from_targets(report: &Report, survey: &Survey) -> Option<Self> {
        let channel = survey.channel(report.channel).ok()?;
        let any = (0..channel.traces()).find_map(|trace| channel.line.place(trace as f64))?;
        let feature = |target: &echolith_hyperbola::Target| {
            let place = channel.line.place(target.trace as f64);
            let mut properties = json!(target);
            properties["file"] = json!(name_of(survey));
            properties["ground_elevation_m"] = json!(place.and_then(|place| place.elevation_m));
            let point =
                place.map(|place| json!({"type": "Point", "coordinates": position(&place)}));
            json!({"type": "Feature", "geometry": point, "properties": properties})
        };
        Some(Self::new(
            report.findings.targets.iter().map(feature).collect(),
            &any,
            &survey.sources,
        ))
    }

    fn new(features: Vec<Value>, any: &Place, sources: &[PathBuf]) -> Self {
        let mut value = json!({"type": "FeatureCollection", "features": features});
        let mut warnings = Vec::new();
        if any.degrees.is_none() {
            let name = any.epsg.map(|code| format!("urn:ogc:def:crs:EPSG::{code}")).unwrap_or_else(|| {
                warnings.push(Warning("the coordinate system is unknown, so a GIS cannot place the GeoJSON; give --epsg".into()));
                r#"LOCAL_CS["unknown",UNIT["metre",1]]"#.into()
            });
            value["crs"] = json!({"type": "name", "properties": {"name": name}});
        }
        Self { value, warnings, sources: sources.into() }
    }

    /// Writes it, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(output::write(path.as_ref(), &self.sources, |out| {
            out.write_all(&pretty_json(&self.value))
        })?)
    }
}

/// The paths of some lines over the map.
#[derive(Debug, Clone, Default)]
pub struct Tracks {
    /// Each with its name and its number of traces.
    lines: Vec<(String, Line, usize)>,
    /// Of any trace; they all share its coordinate system.
    any: Option<Place>,
    sources: Vec<PathBuf>,
}

impl Tracks {
    /// Adds the first channel of a survey, which must have coordinates or GPS.
    pub fn push(&mut self, survey: &Survey<Stream>) -> Result<()> {
        let (channel, name) = (&survey.channels()[0], name_of(survey));
        let place = (0..channel.traces()).find_map(|trace| channel.head.line.place(trace as f64));
        let place = place.ok_or_else(|| {
            Error::Setting(
                format!("{name}: the line has no GPS or coordinates; give --coordinates").into(),
            )
        })?;
        if self.any.get_or_insert(place).epsg != place.epsg {
            return Err(Error::Setting(
                format!(
                    "{name}: its coordinate system or UTM zone is not that of the lines before it"
                )
                .into(),
            ));
        }
        self.lines.push((name, channel.head.line.clone(), channel.traces()));
        self.sources.extend_from_slice(&survey.sources);
        Ok(())
    }

    fn places(&self) -> impl Iterator<Item = (&String, Vec<Place>)> {
        self.lines.iter().map(|(name, line, traces)| {
            (name, (0..*traces).filter_map(|trace| line.place(trace as f64)).collect())
        })
    }

    /// A line string for each; `None` if there are no lines.
    pub fn geojson(&self) -> Option<GeoJson> {
        let feature = |(name, places): (&String, Vec<Place>)| {
            let line = json!({"type": "LineString", "coordinates": Vec::from_iter(places.iter().map(position))});
            json!({"type": "Feature", "geometry": line, "properties": {"file": name}})
        };
        Some(GeoJson::new(self.places().map(feature).collect(), &self.any?, &self.sources))
    }

    /// A row for each trace of each line. What is unknown is empty.
    pub fn csv(&self) -> String {
        let columns =
            "file,trace,position_m,easting_m,northing_m,elevation_m,latitude_deg,longitude_deg";
        let rows = self.lines.iter().flat_map(|(name, line, traces)| {
            // A spreadsheet would run a name that begins like a formula.
            let quote = if name.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
            (0..*traces).map(move |trace| {
                let (place, position_m) = (line.place(trace as f64), line.position_m(trace as f64));
                let map_m = [0, 1].map(|axis| Some(place?.map_m[axis]));
                let degrees = [0, 1].map(|axis| Some(place?.degrees?[axis]));
                let elevation_m = place.and_then(|place| place.elevation_m);
                (format!("{quote}{name}"), trace, position_m, map_m, elevation_m, degrees)
            })
        });
        csv_table(columns.split(','), rows)
    }

    /// The bytes of a PNG file: a plan to scale, with a dot on each line's first trace.
    pub fn png(&self) -> Result<Vec<u8>> {
        let series = |(name, places): (&String, Vec<Place>)| {
            let points: Vec<[f64; 2]> = places
                .iter()
                .step_by(places.len().div_ceil(2000))
                .chain(places.last())
                .map(|place| place.map_m)
                .collect();
            let first = Series::dots("", points[..1].into());
            [Series::line(name, points), first]
        };
        let system = self
            .any
            .and_then(|place| place.epsg)
            .map_or(String::new(), |code| format!("EPSG:{code}. "));
        let chart = Chart::around(
            ["Easting (m)", "Northing (m)"],
            self.places().flat_map(series).collect(),
        );
        Ok(Chart {
            title: format!("{system}A dot marks each first trace"),
            is_to_scale: true,
            ..chart
        }
        .png((1000, 800))?)
    }

    /// Writes `positions.csv`, `.geojson` and `.png` into `folder`, and returns their paths.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let geojson = self.geojson().ok_or(Error::Setting("there are no lines".into()))?;
        let files = [
            ("csv", self.csv().into()),
            ("geojson", pretty_json(&geojson.value)),
            ("png", self.png()?),
        ];
        save_all(
            folder.as_ref(),
            &self.sources,
            files.map(|(ending, bytes)| (format!("positions.{ending}"), bytes)),
        )
    }
}
