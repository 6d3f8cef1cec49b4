//! KML, with a folder for each layer.

use std::collections::HashMap;
use std::error::Error;

use echolith_hyperbola::digits::rounded;
use echolith_locate::support::{one_line, position};
use kml::types::{
    Coord, Element, Folder, Geometry, KmlDocument, LineString, LineStyle, Placemark, Point, Style,
};
use kml::{Kml, KmlWriter};
use serde_json::Value;

use super::{Feature, Layer, place};

/// Of each layer: opacity, blue, green and red.
const COLOURS: [&str; 5] = ["ffc8c8c8", "ff0000ff", "ffff00ff", "ff00d7ff", "ff00c800"];

/// Features keep their heights but are clamped to the ground, where a globe would otherwise hide them.
pub(super) fn document(
    title: &str,
    features: &[Feature],
    epsg: Option<u32>,
) -> Result<Vec<u8>, Box<dyn Error>> {
    let element = |name: &str, content: Option<String>, children| Element {
        name: name.into(),
        content,
        children,
        ..Default::default()
    };
    let placemark = |feature: &Feature| {
        let coord = |&[x_m, y_m, z_m]: &[f64; 3]| {
            let [x, y] = position(&place(epsg, [x_m, y_m]));
            Coord { x, y, z: Some(rounded(z_m, 4)) }
        };
        let geometry = match &feature.points[..] {
            [only] => Geometry::Point(Point { coord: coord(only), ..Default::default() }),
            all => Geometry::LineString(LineString {
                coords: all.iter().map(coord).collect(),
                tessellate: true,
                ..Default::default()
            }),
        };
        let datum = |(name, value): (&String, &Value)| {
            let text = value.as_str().map_or_else(|| value.to_string(), one_line);
            Element {
                attrs: HashMap::from([("name".into(), name.clone())]),
                ..element("Data", None, vec![element("value", Some(text), Vec::new())])
            }
        };
        let data =
            feature.properties.iter().filter(|(_, value)| !value.is_null()).map(datum).collect();
        let children = vec![
            element("styleUrl", Some(format!("#{:?}", feature.layer)), Vec::new()),
            element("ExtendedData", None, data),
        ];
        Kml::Placemark(Placemark {
            name: Some(feature.name.clone()),
            geometry: Some(geometry),
            children,
            ..Default::default()
        })
    };
    let (mut elements, mut folders) =
        (vec![Kml::Element(element("name", Some(one_line(title)), Vec::new()))], Vec::new());
    for layer in Layer::ALL {
        let own =
            Vec::from_iter(features.iter().filter(|feature| feature.layer == layer).map(placemark));
        if !own.is_empty() {
            let line = LineStyle {
                color: COLOURS[layer as usize].into(),
                width: if layer == Layer::Lines { 1.0 } else { 3.0 },
                ..Default::default()
            };
            elements.push(Kml::Style(Style {
                id: Some(format!("{layer:?}")),
                line: Some(line),
                ..Default::default()
            }));
            folders.push(Kml::Folder(Folder {
                name: Some(layer.name().into()),
                elements: own,
                ..Default::default()
            }));
        }
    }
    elements.extend(folders);
    let attrs = HashMap::from([("xmlns".into(), "http://www.opengis.net/kml/2.2".into())]);
    let document = KmlDocument {
        attrs,
        elements: vec![Kml::Document { attrs: HashMap::new(), elements }],
        ..Default::default()
    };
    let mut bytes = Vec::from(*b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    KmlWriter::from_writer(&mut bytes).write(&Kml::KmlDocument(document))?;
    Ok(bytes)
}
