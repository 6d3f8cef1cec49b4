//! Which cells and edges a figure covers, one plane of constant x at a time.

use std::ops::Range;
use std::sync::Arc;

use super::fractal::Ground;
use crate::plan::lattice::Index;
use crate::{Axis, Mesh, Point, Voxels, mesh};

/// An object on the grid. It is a sheet or a wire if its bounds hold no cell.
pub(crate) struct Figure<'a> {
    pub lower: Index,
    pub upper: Index,
    /// The first of its paints.
    pub paint: u32,
    pub form: Form<'a>,
}

pub(crate) enum Form<'a> {
    Box,
    Sphere {
        centre_m: Point,
        radius_m: f64,
    },
    Cylinder {
        start_m: Point,
        direction: [f64; 3],
        length_m: f64,
        radius_m: f64,
    },
    Prism(Axis, Outline),
    Wire(usize),
    Mesh(&'a Mesh),
    Ground(Arc<Ground>),
    /// With the cells that the domain cuts off its low sides.
    Voxels(&'a Voxels, Index),
}

/// The cross-section of a prism.
pub(crate) enum Outline {
    Whole,
    /// In cells, so that a centre on a side is found exactly.
    Triangle([[f64; 2]; 3]),
    Sector {
        centre_m: [f64; 2],
        radius_m: f64,
        start_deg: f64,
        sweep_deg: f64,
    },
}

impl Outline {
    fn contains(&self, normal: Axis, cell: Index, cell_m: [f64; 3]) -> bool {
        let [u, v] = normal.across().map(|axis| cell[axis] as f64 + 0.5);
        match *self {
            Self::Whole => true,
            Self::Triangle([a, b, c]) => {
                let sides = [(a, b), (b, c), (c, a)]
                    .map(|(p, q)| (q[0] - p[0]) * (v - p[1]) - (q[1] - p[1]) * (u - p[0]));
                sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
            }
            Self::Sector { centre_m, radius_m, start_deg, sweep_deg } => {
                let [du, dv] = normal.across().map(|axis| cell_m[axis]);
                let (u, v) = (u * du - centre_m[0], v * dv - centre_m[1]);
                // The margin keeps a centre on either straight side inside, despite rounding.
                let turned_deg = (v.atan2(u).to_degrees() - start_deg + 1e-9).rem_euclid(360.0);
                u.hypot(v) <= radius_m && turned_deg <= sweep_deg + 2e-9
            }
        }
    }
}

impl Figure<'_> {
    pub fn size(&self) -> Index {
        [0, 1, 2].map(|axis| self.upper[axis] - self.lower[axis])
    }

    fn span(&self, axis: usize) -> Range<usize> {
        self.lower[axis]..self.upper[axis]
    }

    /// Draws the random fields of a fractal box, unless it has them.
    pub fn generate(&mut self) {
        let size = self.size();
        if let Form::Ground(ground) = &mut self.form
            && !ground.is_generated
        {
            Arc::make_mut(ground).generate(size);
        }
    }

    /// Whether every slab that it crosses gets the same cells.
    pub fn is_constant_along_x(&self) -> bool {
        match self.form {
            Form::Box => true,
            Form::Cylinder { direction, .. } => direction[1] == 0.0 && direction[2] == 0.0,
            _ => false,
        }
    }

    /// Calls `put(j, ks, paint)` for its cells in slab `i`.
    pub fn cells(&self, i: usize, cell_m: [f64; 3], mut put: impl FnMut(usize, Range<usize>, u32)) {
        if !self.span(0).contains(&i) {
            return;
        }
        let from = |cell: Index, point_m: Point| {
            [0, 1, 2].map(|a| (cell[a] as f64 + 0.5) * cell_m[a] - point_m[a])
        };
        let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let within = |cell: Index| [0, 1, 2].map(|axis| cell[axis] - self.lower[axis]);
        match &self.form {
            Form::Box => self.span(1).for_each(|j| put(j, self.span(2), self.paint)),
            Form::Wire(_) => {}
            Form::Sphere { centre_m, radius_m } => self.scan(i, put, |cell| {
                let offset_m = from(cell, *centre_m);
                (dot(offset_m, offset_m).sqrt() <= *radius_m).then_some(0)
            }),
            Form::Cylinder { start_m, direction, length_m, radius_m } => {
                self.scan(i, put, |cell| {
                    let offset_m = from(cell, *start_m);
                    let along_m = dot(offset_m, *direction);
                    let across_m = [0, 1, 2].map(|axis| offset_m[axis] - along_m * direction[axis]);
                    let margin_m = 1e-12 * length_m;
                    let is_between = (-margin_m..=length_m + margin_m).contains(&along_m);
                    (is_between && dot(across_m, across_m).sqrt() <= *radius_m).then_some(0)
                })
            }
            Form::Prism(normal, outline) => {
                self.scan(i, put, |cell| outline.contains(*normal, cell, cell_m).then_some(0));
            }
            Form::Mesh(mesh) => {
                let section = mesh.section((i as f64 + 0.5) * cell_m[0]);
                let first_above = |z_m: f64| {
                    ((z_m / cell_m[2] - 0.5).ceil() as usize).clamp(self.lower[2], self.upper[2])
                };
                for j in self.span(1) {
                    let crossings_m = mesh::crossings_m(&section, (j as f64 + 0.5) * cell_m[1]);
                    for &[enter_m, leave_m] in crossings_m.as_chunks().0 {
                        put(j, first_above(enter_m)..first_above(leave_m), self.paint);
                    }
                }
            }
            Form::Ground(ground) => {
                let [_, ny, nz] = self.size();
                self.scan(i, put, |cell| {
                    let [i, j, k] = within(cell);
                    ground.paint(cell, (i * ny + j) * nz + k)
                });
            }
            Form::Voxels(voxels, [x, y, z]) => self.scan(i, put, |cell| {
                let [i, j, k] = within(cell);
                voxels.cells[[x + i, y + j, z + k]].try_into().ok()
            }),
        }
    }

    /// `pick` gives the paint of a cell, counted from the figure's first.
    fn scan(
        &self,
        i: usize,
        mut put: impl FnMut(usize, Range<usize>, u32),
        pick: impl Fn(Index) -> Option<u32>,
    ) {
        for j in self.span(1) {
            for k in self.span(2) {
                if let Some(offset) = pick([i, j, k]) {
                    put(j, k..k + 1, self.paint + offset);
                }
            }
        }
    }

    /// Calls `put(component, node, paint)` for what it sets directly in the plane of nodes `i`.
    pub fn edges(&self, i: usize, cell_m: [f64; 3], mut put: impl FnMut(usize, Index, u32)) {
        if i < self.lower[0] || i > self.upper[0] {
            return;
        }
        let mut put = |component, node: Index, paint| {
            if node[0] == i {
                put(component, node, paint);
            }
        };
        // A flat axis has one position. Along x, the slabs on both sides of the plane reach it.
        let positions = || {
            let span = |axis: usize| self.lower[axis]..self.upper[axis].max(self.lower[axis] + 1);
            let slabs = span(0).start.max(i.saturating_sub(1))..span(0).end.min(i + 1);
            slabs.flat_map(move |i| span(1).flat_map(move |j| span(2).map(move |k| [i, j, k])))
        };
        match &self.form {
            Form::Wire(axis) => positions().for_each(|node| put(*axis, node, self.paint)),
            Form::Prism(normal, outline) if self.span(normal.index()).is_empty() => {
                let [u, v] = normal.across();
                for face in positions().filter(|&face| outline.contains(*normal, face, cell_m)) {
                    for (along, beside) in [(u, v), (v, u)] {
                        let mut opposite = face;
                        opposite[beside] += 1;
                        put(along, face, self.paint);
                        put(along, opposite, self.paint);
                    }
                }
            }
            Form::Voxels(Voxels { edges: Some(edges), materials, .. }, [x, y, z]) => {
                let [_, ny, nz] = self.size();
                let plane =
                    edges.slice(ndarray::s![.., x + i - self.lower[0], *y..=y + ny, *z..=z + nz]);
                for ((component, j, k), &material) in plane.indexed_iter().filter(|(_, m)| **m >= 0)
                {
                    let paint = self.paint + materials.len() as u32 + material as u32;
                    put(component, [i, self.lower[1] + j, self.lower[2] + k], paint);
                }
            }
            _ => {}
        }
    }
}
