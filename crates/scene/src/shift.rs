//! Moving things by whole cells. A point goes to its node first, so that one halfway between two
//! cannot round one way in one trace and the other way in the next.

use crate::plan::lattice::round;
use crate::{Block, CoverKind, Object, Point, Receiver, Shape};

#[derive(Clone, Copy)]
pub(crate) struct Shift {
    cells: [f64; 3],
    cell_m: [f64; 3],
}

impl Shift {
    pub fn new(step_m: [f64; 3], steps: usize, cell_m: [f64; 3]) -> Self {
        Self {
            cells: [0, 1, 2].map(|axis| round(step_m[axis] / cell_m[axis]) * steps as f64),
            cell_m,
        }
    }

    pub fn is_zero(self) -> bool {
        self.cells == [0.0; 3]
    }

    fn level(self, axis: usize, metres: &mut f64) {
        if self.cells[axis] != 0.0 {
            *metres = (round(*metres / self.cell_m[axis]) + self.cells[axis]) * self.cell_m[axis];
        }
    }

    pub fn points<'a>(self, points: impl IntoIterator<Item = &'a mut Point>) {
        for (axis, metres) in points.into_iter().flat_map(|point| point.iter_mut().enumerate()) {
            self.level(axis, metres);
        }
    }

    pub fn receiver(self, receiver: &mut Receiver) {
        match receiver {
            Receiver::Point { position_m, .. } => self.points([position_m]),
            Receiver::Array(Block { lower_m, upper_m, .. }) => self.points([lower_m, upper_m]),
        }
    }

    pub fn object(self, object: &mut Object) {
        match object {
            Object::Solid { shape, .. } => self.shape(shape),
            Object::Voxels(voxels) => self.points([&mut voxels.lower_m]),
            Object::Fractal(fractal) => {
                self.points([&mut fractal.lower_m, &mut fractal.upper_m]);
                for face in fractal.surfaces.iter_mut().map(|face| &mut face.value) {
                    self.face([&mut face.lower_m, &mut face.upper_m], &mut face.limits_m);
                }
                for cover in fractal.covers.iter_mut().map(|cover| &mut cover.value) {
                    let levels_m = match &mut cover.kind {
                        CoverKind::Water { level_m } => std::slice::from_mut(level_m),
                        CoverKind::Grass { limits_m, .. } => limits_m,
                    };
                    self.face([&mut cover.lower_m, &mut cover.upper_m], levels_m);
                }
            }
            Object::Carried(objects) => objects.iter_mut().for_each(|one| self.object(one)),
            // The plan refuses to carry one.
            Object::Verbatim(_) => {}
        }
    }

    fn face(self, corners_m: [&mut Point; 2], levels_m: &mut [f64]) {
        if let Some(normal) = (0..3).find(|&axis| corners_m[0][axis] == corners_m[1][axis]) {
            levels_m.iter_mut().for_each(|metres| self.level(normal, metres));
        }
        self.points(corners_m);
    }

    fn shape(self, shape: &mut Shape) {
        match shape {
            Shape::Box { lower_m, upper_m }
            | Shape::Plate { lower_m, upper_m }
            | Shape::Edge { lower_m, upper_m } => self.points([lower_m, upper_m]),
            Shape::Sphere { centre_m, .. } => self.points([centre_m]),
            Shape::Cylinder { ends_m, .. } => self.points(ends_m),
            Shape::Triangle { corners_m, .. } => self.points(corners_m),
            Shape::Sector { axis, centre_m, extent_m, .. } => {
                axis.across()
                    .into_iter()
                    .zip(centre_m)
                    .for_each(|(axis, metres)| self.level(axis, metres));
                extent_m.iter_mut().for_each(|metres| self.level(axis.index(), metres));
            }
            Shape::Mesh(mesh) => {
                let [corner_m, _] = mesh.bounds_m();
                *mesh = mesh.clone().placed_at(
                    [0, 1, 2].map(|axis| corner_m[axis] + self.cells[axis] * self.cell_m[axis]),
                );
            }
        }
    }
}
