//! Objects, checked and placed on the grid.

use echolith_core::{Warning, WarningKind};

use super::lattice::{Index, Lattice};
use super::palette::Palette;
use crate::error::Result;
use crate::grid::raster::{Figure, Form, Outline};
use crate::located::Origin;
use crate::{Axis, Fill, Located, Object, Point, Shape, Voxels};

pub(crate) fn place<'a>(
    object: &'a Located<Object>,
    lattice: &Lattice,
    palette: &mut Palette,
    warnings: &mut Vec<Warning>,
) -> Result<Figure<'a>> {
    let origin = &object.origin;
    let mut placer = Placer { lattice, origin, warnings };
    let paint = palette.start_layer();
    let ([lower, upper], form) = match &object.value {
        Object::Solid { shape, fill } => {
            let ([lower, upper], form) = placer.shape(shape)?;
            let is_volume = (0..3).all(|axis| lower[axis] < upper[axis]);
            match (&form, &fill.materials[..]) {
                // A plate may name a material for each of its own two axes.
                (Form::Prism(normal, Outline::Whole), [first, second]) => {
                    let mut materials = vec![first.clone(); 3];
                    materials[normal.across()[1]].clone_from(second);
                    palette.add_fill(&Fill { materials, ..fill.clone() }, is_volume, origin)?;
                }
                _ => palette.add_fill(fill, is_volume, origin)?,
            }
            ([lower, upper], form)
        }
        Object::Fractal(fractal) => {
            palette.add_bins(fractal, origin)?;
            placer.fractal(fractal)?
        }
        Object::Voxels(voxels) => {
            let (bounds, skipped) = placer.voxels(voxels)?;
            let shared = voxels.materials.iter().map(|one| palette.share(one.clone(), origin));
            let media = shared.collect::<Result<Vec<_>>>()?;
            media.iter().for_each(|&medium| palette.add_paint(medium, voxels.smooth));
            // A second set of paints, for the edges.
            palette.start_layer();
            media.iter().for_each(|&medium| palette.add_paint(medium, false));
            (bounds, Form::Voxels(voxels, skipped))
        }
        Object::Verbatim(verbatim) => {
            return Err(origin.unsupported(format!("#{}", verbatim.command)));
        }
        Object::Carried(_) => unreachable!("`objects_at` unpacks them"),
    };
    Ok(Figure { lower, upper, paint, form })
}

pub(super) struct Placer<'a> {
    pub lattice: &'a Lattice,
    pub origin: &'a Origin,
    warnings: &'a mut Vec<Warning>,
}

pub(super) type Placed<'a> = ([Index; 2], Form<'a>);

impl Placer<'_> {
    fn shape<'a>(&mut self, shape: &'a Shape) -> Result<Placed<'a>> {
        let (lattice, origin) = (self.lattice, self.origin);
        match *shape {
            Shape::Box { lower_m, upper_m } => {
                Ok((lattice.volume([lower_m, upper_m], "box", origin)?, Form::Box))
            }
            Shape::Plate { lower_m, upper_m } => {
                let corners = lattice.corners([lower_m, upper_m], "plate", origin)?;
                let normal = flat_axis(&corners);
                let normal = normal
                    .ok_or_else(|| origin.invalid("a plate must be flat along exactly one axis"))?;
                Ok((corners, Form::Prism(normal, Outline::Whole)))
            }
            Shape::Edge { lower_m, upper_m } => {
                let [lower, upper] = lattice.corners([lower_m, upper_m], "edge", origin)?;
                let along: Vec<usize> = (0..3).filter(|&axis| lower[axis] < upper[axis]).collect();
                origin.require(
                    along.len() == 1,
                    "an edge must run along one axis, for at least one cell",
                )?;
                Ok(([lower, upper], Form::Wire(along[0])))
            }
            Shape::Sphere { centre_m, radius_m } => {
                self.check_radius(radius_m)?;
                let centre_m = lattice.snap_m(centre_m);
                let bounds_m = [-radius_m, radius_m].map(|reach| centre_m.map(|c| c + reach));
                Ok((self.clip(bounds_m, "sphere")?, Form::Sphere { centre_m, radius_m }))
            }
            Shape::Cylinder { ends_m, radius_m } => {
                self.check_radius(radius_m)?;
                let [start_m, end_m] = ends_m.map(|end| lattice.snap_m(end));
                let span_m = [0, 1, 2].map(|axis| end_m[axis] - start_m[axis]);
                let length_m = span_m.iter().map(|c| c * c).sum::<f64>().sqrt();
                origin.require(
                    length_m > 0.0 && length_m.is_finite(),
                    "the ends of a cylinder must be at least one cell apart",
                )?;
                let direction = span_m.map(|c| c / length_m);
                let reach_m = direction.map(|c| radius_m * (1.0 - c * c).max(0.0).sqrt());
                let lower_m = [0, 1, 2].map(|a| start_m[a].min(end_m[a]) - reach_m[a]);
                let upper_m = [0, 1, 2].map(|a| start_m[a].max(end_m[a]) + reach_m[a]);
                let form = Form::Cylinder { start_m, direction, length_m, radius_m };
                Ok((self.clip([lower_m, upper_m], "cylinder")?, form))
            }
            Shape::Sector { axis, centre_m, extent_m, radius_m, start_deg, sweep_deg } => {
                self.check_radius(radius_m)?;
                origin.require(
                    start_deg.is_finite() && sweep_deg > 0.0 && sweep_deg <= 360.0,
                    "a sector must sweep more than 0 and at most 360 degrees",
                )?;
                let (a, [u, v]) = (axis.index(), axis.across());
                let mut middle_m = [0.0; 3];
                [middle_m[u], middle_m[v]] = centre_m;
                let middle_m = lattice.snap_m(middle_m);
                let bounds_m = [-radius_m, radius_m].map(|reach| middle_m.map(|c| c + reach));
                let [mut lower, mut upper] = self.overlap(bounds_m, "sector")?;
                lower[a] = lattice.level(a, extent_m[0], "sector", origin)?;
                upper[a] = lattice.level(a, extent_m[1], "sector", origin)?;
                origin.require(lower[a] <= upper[a], "a sector's lower extent must come first")?;
                let centre_m = [middle_m[u], middle_m[v]];
                let outline = Outline::Sector { centre_m, radius_m, start_deg, sweep_deg };
                Ok(([lower, upper], Form::Prism(axis, outline)))
            }
            Shape::Triangle { corners_m, thickness_m } => self.triangle(corners_m, thickness_m),
            Shape::Mesh(ref mesh) => match mesh.fault() {
                Some(fault) => Err(origin.invalid(fault)),
                None => Ok((self.clip(mesh.bounds_m(), "mesh")?, Form::Mesh(mesh))),
            },
        }
    }

    fn check_radius(&mut self, radius_m: f64) -> Result<()> {
        self.origin.require(
            radius_m > 0.0 && radius_m <= 1e12,
            "the radius must be above 0 and at most 1e12 m",
        )?;
        // The two shortest sides, a thin one aside, give the least distance from a node to a centre.
        let cell_m = self.lattice.cell_m;
        let mut sides_m = [0, 1, 2]
            .map(|axis| if self.lattice.is_wide(axis) { cell_m[axis] } else { f64::INFINITY });
        sides_m.sort_by(f64::total_cmp);
        if radius_m < sides_m[0].hypot(sides_m[1]) / 2.0 {
            self.warnings.push(self.origin.warning(WarningKind::Undersampled, format!(
                "a radius of {radius_m} m is so small against the cells that the object may vanish"
            )));
        }
        Ok(())
    }

    /// The cells that a bounding box touches. It must touch some.
    fn overlap(&self, [lower_m, upper_m]: [Point; 2], what: &str) -> Result<[Index; 2]> {
        let mut bounds = [[0; 3]; 2];
        for axis in 0..3 {
            let length_m = self.lattice.length_m(axis);
            self.origin.require(
                lower_m[axis] < length_m && upper_m[axis] > 0.0,
                format_args!(
                    "the {what} is outside the domain: it spans {} = {:?} to {:?} m, and the domain 0 to {length_m} m",
                    Axis::ALL[axis], lower_m[axis] as f32, upper_m[axis] as f32
                ),
            )?;
            let (side_m, cells) = (self.lattice.cell_m[axis], self.lattice.cells[axis]);
            bounds[0][axis] = ((lower_m[axis] / side_m) as usize).min(cells - 1);
            bounds[1][axis] =
                ((upper_m[axis] / side_m).ceil() as usize).clamp(bounds[0][axis] + 1, cells);
        }
        Ok(bounds)
    }

    /// As [`Self::overlap`], with a warning if cells are lost. gprMax cuts round shapes too.
    fn clip(&mut self, bounds_m: [Point; 2], what: &str) -> Result<[Index; 2]> {
        let bounds = self.overlap(bounds_m, what)?;
        let [lower, upper] = bounds_m.map(|corner| self.lattice.snap(corner));
        let cells = self.lattice.cells;
        if let Some(axis) = (0..3)
            .find(|&a| self.lattice.is_wide(a) && (lower[a] < 0.0 || upper[a] > cells[a] as f64))
        {
            self.warnings.push(self.origin.warning(
                WarningKind::DoubtfulModel,
                format!(
                    "the {what} reaches outside the domain along {}, and is cut off there",
                    Axis::ALL[axis]
                ),
            ));
        }
        Ok(bounds)
    }

    fn triangle(&self, corners_m: [Point; 3], thickness_m: f64) -> Result<Placed<'static>> {
        let (lattice, origin) = (self.lattice, self.origin);
        let node = |corner: usize| lattice.node(corners_m[corner], "triangle", origin);
        let [p, q, r] = [node(0)?, node(1)?, node(2)?];
        let lower = [0, 1, 2].map(|axis| p[axis].min(q[axis]).min(r[axis]));
        let mut upper = [0, 1, 2].map(|axis| p[axis].max(q[axis]).max(r[axis]));
        let normal = flat_axis(&[lower, upper]).ok_or_else(|| {
            origin.invalid("the corners of a triangle must share exactly one of x, y and z")
        })?;
        origin.require(thickness_m >= 0.0, "the thickness of a triangle cannot be negative")?;
        let a = normal.index();
        let cells = lattice.level(a, thickness_m, "triangle", origin)?;
        upper[a] =
            lattice.level(a, (lower[a] + cells) as f64 * lattice.cell_m[a], "triangle", origin)?;
        let corners = [p, q, r].map(|corner| normal.across().map(|axis| corner[axis] as f64));
        Ok(([lower, upper], Form::Prism(normal, Outline::Triangle(corners))))
    }

    /// Its bounds, and how many of its cells lie before them.
    fn voxels(&mut self, voxels: &Voxels) -> Result<([Index; 2], Index)> {
        let (lattice, size) = (self.lattice, voxels.cells.shape());
        voxels.fault().map_or(Ok(()), |fault| Err(self.origin.invalid(fault)))?;
        self.origin.require(!voxels.cells.is_empty(), "the voxel object has no cells")?;
        let first = lattice.snap(voxels.lower_m);
        // Just inside the outer faces, where rounding cannot add a cell.
        let corner_m = |end: f64| {
            [0, 1, 2].map(|a| (first[a] + 0.25 + end * (size[a] as f64 - 0.5)) * lattice.cell_m[a])
        };
        let bounds = self.clip([corner_m(0.0), corner_m(1.0)], "voxel object")?;
        Ok((bounds, first.map(|node| -node as usize)))
    }
}

/// The one axis on which two corners agree.
pub(super) fn flat_axis([lower, upper]: &[Index; 2]) -> Option<Axis> {
    let mut flat = Axis::ALL.into_iter().filter(|axis| lower[axis.index()] == upper[axis.index()]);
    flat.next().filter(|_| flat.next().is_none())
}
