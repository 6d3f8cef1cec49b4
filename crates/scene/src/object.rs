//! The things in a scene. A later object overwrites an earlier one.

use ndarray::{Array3, Array4};
use serde::{Deserialize, Serialize};

use crate::{Axis, Located, Material, Mesh, Point, Verbatim};

/// An outline. Its points snap to the nearest grid node, except those of a mesh; radii do not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields are described with their variant")]
pub enum Shape {
    /// The cells between two corners.
    Box { lower_m: Point, upper_m: Point },
    /// The cells whose centre is within the radius.
    Sphere { centre_m: Point, radius_m: f64 },
    /// A cylinder in any direction, between the centres of its end faces.
    Cylinder { ends_m: [Point; 2], radius_m: f64 },
    /// A slice of a cylinder that runs along `axis` over `extent_m`; a sheet if that is empty.
    /// `centre_m` is on the other two axes, and angles turn from the first toward the second.
    Sector {
        axis: Axis,
        centre_m: [f64; 2],
        extent_m: [f64; 2],
        radius_m: f64,
        start_deg: f64,
        sweep_deg: f64,
    },
    /// A triangle in a plane of the grid, thickened along its normal; a sheet at thickness 0.
    Triangle { corners_m: [Point; 3], thickness_m: f64 },
    /// A rectangular sheet in a plane of the grid.
    Plate { lower_m: Point, upper_m: Point },
    /// A wire along an axis.
    Edge { lower_m: Point, upper_m: Point },
    /// The cells whose centre is inside a closed surface.
    Mesh(Mesh),
}

/// What a shape is made of. A material's name converts to one, with smoothing on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fill {
    /// One name, or one per axis.
    pub materials: Vec<String>,
    /// Whether edges on the surface take the mean of the cells around them. Metal, dispersive and
    /// per-axis materials, and sheets, are never smoothed.
    pub smooth: bool,
    /// gprMax 4's label for the volume, which does not affect the fields.
    #[serde(default)]
    pub tag: Option<String>,
}

impl Fill {
    /// One material, without smoothing.
    pub fn unsmoothed(material: &str) -> Self {
        Self { smooth: false, ..material.into() }
    }

    /// A material for each of x, y and z.
    pub fn anisotropic(materials: [&str; 3]) -> Self {
        Self { materials: materials.map(String::from).into(), smooth: true, tag: None }
    }
}

impl From<&str> for Fill {
    fn from(material: &str) -> Self {
        Self { materials: vec![material.into()], smooth: true, tag: None }
    }
}

/// A box filled with a random field of materials, whose faces may be rough.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FractalBox {
    /// One word.
    pub name: String,
    /// The lowest corner.
    pub lower_m: Point,
    /// The highest corner.
    pub upper_m: Point,
    /// The fractal dimension, which sets the slope of the spectrum.
    pub dimension: f64,
    /// A larger weight damps variation along its axis.
    pub weights: [f64; 3],
    /// How many materials the mixture is cut into; 1 for a plain material.
    pub bins: usize,
    /// The name of a mixture or a material.
    pub material: String,
    /// `None` is seed 0 in Echolith, and a new field on every run in gprMax.
    pub seed: Option<u64>,
    /// As [`Fill::smooth`].
    pub smooth: bool,
    /// As [`Fill::tag`].
    #[serde(default)]
    pub tag: Option<String>,
    /// Its rough faces.
    #[serde(default)]
    pub surfaces: Vec<Located<Roughness>>,
    /// What lies or grows on them.
    #[serde(default)]
    pub covers: Vec<Located<Cover>>,
}

/// Water or grass on a part of a face of a [`FractalBox`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cover {
    /// The lowest corner of that part.
    pub lower_m: Point,
    /// Its highest corner.
    pub upper_m: Point,
    /// What covers it.
    pub kind: CoverKind,
}

/// What covers a face.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CoverKind {
    /// Puddles in the hollows of a rough face.
    Water {
        /// The coordinate of their surface along the face's normal.
        level_m: f64,
    },
    /// Blades one cell thick, with roots.
    Grass {
        /// The fractal dimension of their density.
        dimension: f64,
        /// The least and the greatest coordinate of their tips along the face's normal.
        limits_m: [f64; 2],
        /// How many there are.
        blades: usize,
        /// As [`FractalBox::seed`].
        seed: Option<u64>,
    },
}

/// A random relief on a face of a [`FractalBox`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Roughness {
    /// The lowest corner of the rough part of the face.
    pub lower_m: Point,
    /// Its highest corner.
    pub upper_m: Point,
    /// The fractal dimension.
    pub dimension: f64,
    /// As [`FractalBox::weights`], for the two axes of the face.
    pub weights: [f64; 2],
    /// The least and the greatest coordinate of the surface along its normal.
    pub limits_m: [f64; 2],
    /// As [`FractalBox::seed`].
    pub seed: Option<u64>,
}

/// An object given cell by cell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Voxels {
    /// Where its lowest corner goes.
    pub lower_m: Point,
    /// Indices into `materials`, `[x, y, z]`. A negative one leaves the cell as it was.
    pub cells: Array3<i16>,
    /// Its own materials, apart from the scene's.
    pub materials: Vec<Material>,
    /// As [`Fill::smooth`].
    pub smooth: bool,
    /// Materials set on the field components themselves, as wires and plates need:
    /// `[Ex..Hz, x + 1, y + 1, z + 1]`, negative where the cells decide.
    #[serde(default)]
    pub edges: Option<Array4<i16>>,
}

/// One step in drawing a scene.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Object {
    /// A shape of one material.
    Solid {
        /// Its outline.
        shape: Shape,
        /// Its material.
        fill: Fill,
    },
    /// Heterogeneous or rough ground.
    Fractal(FractalBox),
    /// An object given cell by cell.
    Voxels(Box<Voxels>),
    /// A shape that only gprMax can draw.
    Verbatim(Verbatim),
    /// The body of an antenna: objects that move with the sources from trace to trace.
    Carried(Vec<Located<Object>>),
}

impl Voxels {
    pub(crate) fn fault(&self) -> Option<String> {
        let (nx, ny, nz) = self.cells.dim();
        if self.edges.as_ref().is_some_and(|edges| edges.dim() != (6, nx + 1, ny + 1, nz + 1)) {
            return Some("the edges of a voxel object must be 6 by one more than its cells".into());
        }
        let highest = *self.cells.iter().chain(self.edges.iter().flatten()).max()?;
        let count = self.materials.len();
        (highest >= 0 && highest as usize >= count)
            .then(|| format!("a voxel has material {highest}, but only {count} are listed, from 0"))
    }
}
