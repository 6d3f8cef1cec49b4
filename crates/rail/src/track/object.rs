//! What is buried, and what things are made of.

use std::fmt;
use std::path::PathBuf;

use echolith_scene::Medium;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IntoDeserializer, MapAccess};
use serde::{Deserialize, Deserializer, Serialize};

/// Materials that are known by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Substance {
    /// A perfect conductor.
    #[serde(alias = "steel")]
    Metal,
    /// Fresh water: permittivity 80, 0.03 S/m.
    Water,
    /// Permittivity 2.5, 0.002 S/m.
    Wood,
    /// Granite: permittivity 5.5, 0.001 S/m.
    Stone,
    /// Permittivity 7, 0.015 S/m.
    Concrete,
    /// Moist sand and gravel: permittivity 6.5, 0.004 S/m.
    Gravel,
    /// A void.
    Air,
}

/// A substance's name, or electric properties.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Material {
    /// By name.
    Named(Substance),
    /// By value.
    Dielectric {
        /// Relative to vacuum.
        permittivity: f64,
        /// In S/m.
        conductivity: f64,
    },
}

/// The form that fills an object's size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// All of it.
    #[default]
    Box,
    /// A cylinder along [`Object::axis`].
    Cylinder,
    /// A sphere, or an ellipsoid if the sides differ.
    Sphere,
    /// The closed surface in [`Object::file`], whose x, y and z are along, across and up.
    Stl,
}

/// A direction on the track.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// The way of travel.
    Along,
    /// From rail to rail.
    #[default]
    Across,
    /// Vertical.
    Up,
}

/// Something buried.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Object {
    /// What it is made of.
    pub material: Material,
    /// Its form.
    #[serde(default)]
    pub shape: Shape,
    /// Along the track, across it, and down, before it is turned.
    pub size_m: [f64; 3],
    /// Its middle along the track.
    pub x_m: f64,
    /// Its middle across the track.
    #[serde(default)]
    pub y_m: f64,
    /// The depth of its top.
    pub top_m: f64,
    /// How far it is turned about the vertical.
    #[serde(default)]
    pub turn_deg: f64,
    /// The axis of a cylinder.
    #[serde(default)]
    pub axis: Direction,
    /// The file of an STL shape. A track file names it from its own folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    /// The class to label it with, in place of its material's. `none` leaves it unlabelled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

impl Object {
    /// A box in the middle of the track.
    pub fn new(material: impl Into<Material>, size_m: [f64; 3], x_m: f64, top_m: f64) -> Self {
        Self {
            material: material.into(),
            shape: Shape::Box,
            size_m,
            x_m,
            y_m: 0.0,
            top_m,
            turn_deg: 0.0,
            axis: Direction::Across,
            file: None,
            label: None,
        }
    }

    /// The class that a detector should give it. Unless [`Self::label`] says otherwise, metal and
    /// water are containers, and the rest is to be passed over.
    pub fn class(&self) -> Option<&str> {
        match (self.label.as_deref(), self.material) {
            (Some(label), _) => Some(label).filter(|label| !label.eq_ignore_ascii_case("none")),
            (None, Material::Named(Substance::Metal)) => Some("metal_container"),
            (None, Material::Named(Substance::Water)) => Some("water_container"),
            _ => None,
        }
    }

    /// How far it reaches from its middle, along and across the track.
    pub(crate) fn reach_m(&self) -> [f64; 2] {
        let (sin, cos) = self.turn_deg.to_radians().sin_cos();
        let [a, b] = [self.size_m[0] / 2.0, self.size_m[1] / 2.0];
        let is_round = matches!(
            (self.shape, self.axis),
            (Shape::Sphere, _) | (Shape::Cylinder, Direction::Up)
        );
        [[a * cos, b * sin], [a * sin, b * cos]]
            .map(|[u, v]| if is_round { u.hypot(v) } else { u.abs() + v.abs() })
    }

    /// Whether a point, given as along, across and depth, lies in it. Never for an STL shape.
    pub(crate) fn contains(&self, [x_m, y_m, depth_m]: [f64; 3]) -> bool {
        let down = 2.0 * (depth_m - self.top_m) / self.size_m[2] - 1.0;
        if down.abs() > 1.0 {
            return false;
        }
        let (sin, cos) = self.turn_deg.to_radians().sin_cos();
        let (dx, dy) = (x_m - self.x_m, y_m - self.y_m);
        let along = 2.0 * (dx * cos + dy * sin) / self.size_m[0];
        let across = 2.0 * (dy * cos - dx * sin) / self.size_m[1];
        let squares = [along, across, down].map(|share| share * share);
        let sum: f64 = squares.iter().sum();
        squares.iter().all(|&square| square <= 1.0)
            && match self.shape {
                Shape::Box => true,
                Shape::Cylinder => sum - squares[self.axis as usize] <= 1.0,
                Shape::Sphere => sum <= 1.0,
                Shape::Stl => false,
            }
    }
}

impl Material {
    /// Its electric properties.
    pub fn medium(self) -> Medium {
        let (permittivity, conductivity) = match self {
            Self::Named(Substance::Metal) => return Medium::pec(),
            Self::Named(Substance::Water) => (80.0, 0.03),
            Self::Named(Substance::Wood) => (2.5, 0.002),
            Self::Named(Substance::Stone) => (5.5, 0.001),
            Self::Named(Substance::Concrete) => (7.0, 0.015),
            Self::Named(Substance::Gravel) => (6.5, 0.004),
            Self::Named(Substance::Air) => (1.0, 0.0),
            Self::Dielectric { permittivity, conductivity } => (permittivity, conductivity),
        };
        Medium::dielectric(permittivity, conductivity)
    }
}

impl From<Substance> for Material {
    fn from(substance: Substance) -> Self {
        Self::Named(substance)
    }
}

// By hand, since an untagged enum would not say what is wrong with a name or a table.
impl<'de> Deserialize<'de> for Material {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Values {
            permittivity: f64,
            #[serde(default)]
            conductivity: f64,
        }
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Material;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a material's name, or { permittivity = 5, conductivity = 0.01 }")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Material, E> {
                Substance::deserialize(name.into_deserializer()).map(Material::Named)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Material, A::Error> {
                let Values { permittivity, conductivity } =
                    Values::deserialize(MapAccessDeserializer::new(map))?;
                Ok(Material::Dielectric { permittivity, conductivity })
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
