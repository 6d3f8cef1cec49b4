//! DXF of AutoCAD 2013, whose text is UTF-8.

use std::error::Error;

use dxf::entities::{Entity, EntityType, ModelPoint, Polyline, Text, Vertex};
use dxf::enums::{AcadVersion, Units};
use dxf::{Color, Drawing, Point, tables};
use echolith_hyperbola::digits::rounded;

use super::{Feature, Layer, system};

/// Lettering is this fraction of the drawing's width, within these heights.
const LETTERING: (f64, [f64; 2]) = (0.008, [0.005, 0.5]);

pub(super) fn drawing(features: &[Feature], epsg: Option<u32>) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut drawing, unit_m) =
        (Drawing::new(), system(epsg).map_or(1.0, |system| system.unit_m()));
    let point = |metres: [f64; 3]| {
        let [x, y, z] = metres.map(|metres| rounded(metres / unit_m, 4));
        Point::new(x, y, z)
    };
    let [low, high] = [f64::min, f64::max].map(|extreme| {
        [0, 1, 2].map(|axis| {
            features
                .iter()
                .flat_map(|feature| &feature.points)
                .map(|point| point[axis])
                .reduce(extreme)
                .unwrap_or(0.0)
        })
    });
    let text_height = (LETTERING.0 * (high[0] - low[0]).max(high[1] - low[1]))
        .clamp(LETTERING.1[0], LETTERING.1[1])
        / unit_m;
    let header = &mut drawing.header;
    header.version = AcadVersion::R2013;
    header.default_drawing_units = match unit_m {
        1.0 => Units::Meters,
        0.3047..0.3049 => Units::Feet,
        _ => Units::Unitless,
    };
    (header.minimum_drawing_extents, header.maximum_drawing_extents) = (point(low), point(high));
    // A point is drawn as a cross in a circle, and not as a dot that nobody sees.
    (header.point_display_mode, header.point_display_size) = (34, text_height);

    for layer in Layer::ALL
        .into_iter()
        .filter(|&layer| features.iter().any(|feature| feature.layer == layer))
    {
        let name = layer.name().to_uppercase().replace(' ', "_");
        let names = [format!("{name}_LABELS"), name];
        let color = Color::from_index([8, 1, 6, 5, 3][layer as usize]);
        for name in names.clone() {
            drawing.add_layer(tables::Layer { name, color: color.clone(), ..Default::default() });
        }
        for feature in features.iter().filter(|feature| feature.layer == layer) {
            let label = Text {
                location: point(feature.points[0]),
                text_height,
                value: literal(&feature.name),
                ..Default::default()
            };
            let shape = match feature.points[..] {
                [only] => EntityType::ModelPoint(ModelPoint::new(point(only))),
                _ => EntityType::Polyline(polyline(
                    &mut drawing,
                    feature.points.iter().map(|&metres| point(metres)),
                )),
            };
            for (kind, layer) in [EntityType::Text(label), shape].into_iter().zip(&names) {
                let mut entity = Entity::new(kind);
                entity.common.layer.clone_from(layer);
                drawing.add_entity(entity);
            }
        }
    }
    let mut bytes = Vec::new();
    drawing.save(&mut bytes)?;
    Ok(bytes)
}

fn polyline(drawing: &mut Drawing, points: impl Iterator<Item = Point>) -> Polyline {
    let mut polyline = Polyline::default();
    polyline.set_is_3d_polyline(true);
    for point in points {
        let mut vertex = Vertex::new(point);
        vertex.set_is_3d_polyline_vertex(true);
        polyline.add_vertex(drawing, vertex);
    }
    polyline
}

/// CAD programs take `%%` and `%<` for the start of a code or a field, and `\U+` for that of a character.
fn literal(text: &str) -> String {
    let text = if text.contains("%%") || text.contains("%<") {
        text.replace('%', "%%%")
    } else {
        text.into()
    };
    text.replace("\\U+", "\\U+005CU+").replace("\\M+", "\\U+005CM+")
}
