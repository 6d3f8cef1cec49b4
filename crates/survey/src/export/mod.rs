//! What a client gets: drawings for CAD and GIS programs, rasters, and a report.

mod dxf;
mod geotiff;
mod html;
mod kml;
mod targets;

use std::str::FromStr;

use echolith_core::ndarray::Array2;
use echolith_core::{Crs, Line, Place, Setting, SettingError, Warning};
use echolith_hyperbola::digits::rounded;
use echolith_hyperbola::plan::{Point, corners};
use echolith_locate::GeoJson;
use echolith_locate::support::{one_line, position, pretty_json};
use echolith_plot::{Chart, Series};
use serde_json::{Map, Value, json};

pub(crate) use self::html::Part;
pub use self::targets::save_report;
use crate::Result;
use crate::site::{Placement, Plan};

/// A line is drawn within this of its traces.
const TRACK_TOLERANCE_M: f64 = 0.005;

/// A kind of file for other programs. `docs/exports.md` says what each holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Export {
    /// For CAD: 3D points and polylines on layers, in the coordinate system's own unit.
    Dxf,
    /// For Google Earth. It needs coordinates that are tied to the globe.
    Kml,
    /// For a GIS.
    GeoJson,
    /// GeoTIFF rasters.
    Tiff,
    /// A report in one file.
    Html,
}

impl FromStr for Export {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match &*name.trim().to_lowercase() {
            "dxf" => Ok(Self::Dxf),
            "kml" => Ok(Self::Kml),
            "geojson" => Ok(Self::GeoJson),
            "tiff" | "tif" | "geotiff" => Ok(Self::Tiff),
            "html" => Ok(Self::Html),
            _ => Err("expected dxf, kml, geojson, tiff or html"),
        }
    }
}

impl Export {
    /// Refuses those that lines placed in this way cannot give.
    pub(crate) fn check(exports: &[Self], placement: &Placement) -> Result<(), SettingError> {
        let any = placement.tracks.first().map(|track| place(placement.epsg, track[0]));
        if exports.contains(&Self::Kml) && any.is_none_or(|any| any.degrees.is_none()) {
            return Err(match placement.is_mapped {
                true => SettingError::needs(
                    Setting::Epsg,
                    "KML is in degrees, and these coordinates cannot be tied to the globe",
                ),
                false => SettingError::needs(
                    Setting::Coordinates,
                    "KML is in degrees, and these lines are not placed by coordinates",
                ),
            });
        } else if any.is_none() && exports.iter().any(|&export| export != Self::Html) {
            return Err(SettingError::needs(
                Setting::Coordinates,
                "a drawing of several lines needs the place of each",
            ));
        }
        Ok(())
    }

    /// What a user of them should know about their coordinate system.
    pub(crate) fn doubts(exports: &[Self], placement: &Placement) -> Vec<Warning> {
        let is_in_degrees = exports.contains(&Self::Kml) || exports.contains(&Self::GeoJson);
        let any = placement.tracks.first().filter(|_| is_in_degrees && placement.is_mapped);
        any.map_or(Vec::new(), |track| {
            GeoJson::new(Vec::new(), &place(placement.epsg, track[0]), &[]).warnings
        })
    }
}

fn system(epsg: Option<u32>) -> Option<Crs> {
    Crs::from_epsg(epsg?).ok()?
}

fn place(epsg: Option<u32>, map_m: Point) -> Place {
    Place {
        map_m,
        epsg,
        degrees: system(epsg).and_then(|system| system.unproject(map_m)),
        elevation_m: None,
    }
}

/// The layers of a drawing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layer {
    Lines,
    Targets,
    /// Targets whose depth is unknown. They are drawn on the ground.
    NoDepth,
    Pipes,
    Roots,
}

impl Layer {
    const ALL: [Self; 5] = [Self::Lines, Self::Targets, Self::NoDepth, Self::Pipes, Self::Roots];

    fn name(self) -> &'static str {
        ["Survey lines", "Targets", "Targets without depth", "Pipes", "Roots"][self as usize]
    }
}

/// A point, or with more than one a polyline.
#[derive(Debug, Clone)]
pub(crate) struct Feature {
    pub layer: Layer,
    pub name: String,
    /// Each with its elevation, or the negative of its depth where the ground's is unknown.
    pub points: Vec<[f64; 3]>,
    pub properties: Map<String, Value>,
}

impl Feature {
    pub fn new(layer: Layer, name: &str, points: Vec<[f64; 3]>, properties: Value) -> Self {
        let properties = properties.as_object().cloned().unwrap_or_default();
        Self { layer, name: one_line(name), points, properties }
    }
}

/// The content of all exports of one job.
pub(crate) struct Deliverables<'a> {
    title: String,
    placement: &'a Placement,
    /// Those whose ground has surveyed elevations: all, or none.
    grounds: Option<Vec<&'a Line>>,
    pub features: Vec<Feature>,
    /// Each with its file's name, what it shows, and its cells.
    pub rasters: Vec<(String, String, Plan, Array2<f32>)>,
    pub parts: Vec<Part>,
}

impl<'a> Deliverables<'a> {
    /// Starts with the lines, each by its name and with what is known of its ground.
    pub fn new<'n>(
        title: &str,
        placement: &'a Placement,
        lines: impl Iterator<Item = (&'n str, Option<&'a Line>)>,
    ) -> Self {
        let (names, grounds): (Vec<_>, Vec<_>) = lines
            .map(|(name, line)| (name, line.filter(|line| !line.elevations_m.is_empty())))
            .unzip();
        let (features, rasters, parts) = Default::default();
        let mut all = Self {
            title: title.into(),
            placement,
            grounds: grounds.into_iter().collect(),
            features,
            rasters,
            parts,
        };
        for (line, (name, track)) in names.iter().zip(&placement.tracks).enumerate() {
            let mut traces = corners(track, |_| TRACK_TOLERANCE_M);
            if let Some(ground) = all.grounds.as_ref().map(|grounds| grounds[line]) {
                let profile = Vec::from_iter(
                    (0..)
                        .map(f64::from)
                        .zip(&ground.elevations_m)
                        .map(|(trace, &z_m)| [trace, z_m]),
                );
                traces.extend(corners(&profile, |_| TRACK_TOLERANCE_M));
                traces.sort_unstable();
                traces.dedup();
            }
            let points =
                traces.into_iter().map(|trace| all.point(line, trace as f64, 0.0)).collect();
            all.features.push(Feature::new(Layer::Lines, name, points, json!({"file": name})));
        }
        all
    }

    /// What lies `depth_m` under a fractional trace.
    pub fn point(&self, line: usize, trace: f64, depth_m: f64) -> [f64; 3] {
        let [x_m, y_m] = self.placement.at(line, trace);
        [
            x_m,
            y_m,
            self.grounds
                .as_ref()
                .and_then(|grounds| grounds[line].elevation_m(trace))
                .unwrap_or(0.0)
                - depth_m,
        ]
    }

    /// Adds a plan of the features so far to the report.
    pub fn add_map(&mut self) -> Result<()> {
        let series = |layer: Layer| {
            let own = self.features.iter().filter(|feature| feature.layer == layer);
            let points = Vec::from_iter(own.flat_map(|feature| {
                feature.points.iter().map(|&[x, y, _]| [x, y]).chain([[f64::NAN; 2]])
            }));
            let is_line = !matches!(layer, Layer::Targets | Layer::NoDepth);
            (!points.is_empty()).then(|| Series { label: layer.name().into(), points, is_line })
        };
        let series = Vec::from_iter(Layer::ALL.into_iter().filter_map(series));
        if !series.is_empty() {
            let title = self.placement.epsg.map_or(String::new(), |code| format!("EPSG:{code}"));
            let chart = Chart {
                title,
                is_to_scale: true,
                ..Chart::around(Placement::axes(self.placement.is_mapped), series)
            };
            self.parts.extend([
                Part::Heading("Map".into()),
                Part::Picture("The site from above".into(), chart.png((1200, 900))?),
            ]);
        }
        Ok(())
    }

    /// Ends the report with what was done, and what limits its results.
    pub fn conclude(&mut self, processing: Vec<String>, limits: &[&str], warnings: &[Warning]) {
        let limits = warnings
            .iter()
            .map(Warning::to_string)
            .chain(limits.iter().map(|&limit| limit.into()))
            .collect();
        self.parts.extend([
            Part::Heading("Processing".into()),
            Part::List(processing),
            Part::Heading("Limits".into()),
            Part::List(limits),
        ]);
    }

    /// Each file's name and bytes. Rasters have names of their own.
    pub fn files(&self, stem: &str, exports: &[Export]) -> Result<Vec<(String, Vec<u8>)>> {
        Export::check(exports, self.placement)?;
        let (epsg, mut files) = (self.placement.epsg, Vec::new());
        let failed = |cause: Box<dyn std::error::Error>| {
            SettingError::from(format!("{stem} cannot be exported: {cause}"))
        };
        for (_, export) in
            exports.iter().enumerate().filter(|(index, export)| !exports[..*index].contains(export))
        {
            let (ending, bytes) = match export {
                Export::Dxf => ("dxf", dxf::drawing(&self.features, epsg).map_err(failed)?),
                Export::Kml => {
                    ("kml", kml::document(&self.title, &self.features, epsg).map_err(failed)?)
                }
                Export::GeoJson => ("geojson", pretty_json(&self.geojson())),
                Export::Html => ("html", html::page(&self.title, &self.parts).into()),
                Export::Tiff => {
                    for (name, description, plan, values) in &self.rasters {
                        files.push((
                            format!("{name}.tif"),
                            geotiff::raster(plan, values, epsg, description).map_err(failed)?,
                        ));
                    }
                    continue;
                }
            };
            files.push((format!("{stem}.{ending}"), bytes));
        }
        Ok(files)
    }

    /// Heights stand among the properties, since those of GeoJSON are above the ellipsoid.
    fn geojson(&self) -> Value {
        let epsg = self.placement.epsg;
        let feature = |feature: &Feature| {
            let positions = Vec::from_iter(
                feature.points.iter().map(|&[x_m, y_m, _]| position(&place(epsg, [x_m, y_m]))),
            );
            let heights_m = Vec::from_iter(feature.points.iter().map(|point| rounded(point[2], 4)));
            let (geometry, z_m) = match positions[..] {
                [only] => (json!({"type": "Point", "coordinates": only}), json!(heights_m[0])),
                _ => (json!({"type": "LineString", "coordinates": positions}), json!(heights_m)),
            };
            let mut properties = feature.properties.clone();
            let z_name = if positions.len() == 1 { "z_m" } else { "vertices_z_m" };
            properties.extend([
                ("layer".into(), json!(feature.layer.name())),
                ("name".into(), json!(feature.name)),
                (z_name.into(), z_m),
            ]);
            json!({"type": "Feature", "geometry": geometry, "properties": properties})
        };
        GeoJson::new(
            self.features.iter().map(feature).collect(),
            &place(epsg, self.placement.tracks[0][0]),
            &[],
        )
        .value
    }
}
