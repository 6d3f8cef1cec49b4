//! Closed triangle surfaces, and the cells inside them.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;

use echolith_core::input;
use serde::{Deserialize, Serialize};

use crate::Point;
use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// A closed surface of triangles.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// The corners of each triangle. Their order does not matter.
    pub triangles_m: Vec<[Point; 3]>,
}

impl Mesh {
    /// Reads a binary or text STL file of at most 256 MiB. `unit_m` is the length of its unit:
    /// 0.001 for millimetres.
    pub fn open_stl(path: impl AsRef<Path>, unit_m: f64) -> Result<Self> {
        let path = path.as_ref();
        let bytes = input::read(path, MAX_FILE_BYTES)?;
        let damaged = |cause| Error::file(path, format!("not an STL file, or damaged: {cause}"));
        let mut bytes = Cursor::new(bytes);
        let mut triangles_m = Vec::new();
        for triangle in stl_io::create_stl_reader(&mut bytes).map_err(damaged)? {
            let corners = triangle.map_err(damaged)?.vertices;
            triangles_m.push(corners.map(|corner| corner.0.map(|c| f64::from(c) * unit_m)));
        }
        let mesh = Self { triangles_m };
        mesh.fault().map_or(Ok(mesh), |fault| Err(Error::file(path, fault)))
    }

    /// Moves every corner, to shift, turn or scale the mesh.
    pub fn map(mut self, mut to: impl FnMut(Point) -> Point) -> Self {
        self.triangles_m.as_flattened_mut().iter_mut().for_each(|corner| *corner = to(*corner));
        self
    }

    /// Shifts the mesh so that the lowest corner of its bounding box is `lower_m`.
    pub fn placed_at(self, lower_m: Point) -> Self {
        let [from, _] = self.bounds_m();
        self.map(|corner| [0, 1, 2].map(|axis| corner[axis] - from[axis] + lower_m[axis]))
    }

    /// The lowest and highest corner of its bounding box.
    pub fn bounds_m(&self) -> [Point; 2] {
        let corners = self.triangles_m.as_flattened();
        let along = |axis: usize| corners.iter().map(move |corner| corner[axis]);
        [
            [0, 1, 2].map(|axis| along(axis).fold(f64::INFINITY, f64::min)),
            [0, 1, 2].map(|axis| along(axis).fold(f64::NEG_INFINITY, f64::max)),
        ]
    }

    pub(crate) fn fault(&self) -> Option<String> {
        let coordinates = self.triangles_m.as_flattened().as_flattened();
        if coordinates.is_empty() || !coordinates.iter().all(|c| c.is_finite()) {
            return Some("a mesh needs triangles with finite corners".into());
        }
        let mut is_open = HashMap::new();
        for triangle in &self.triangles_m {
            // Adding zero makes −0 and 0 the same corner.
            let [a, b, c] = triangle.map(|corner| corner.map(|c| (c + 0.0).to_bits()));
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(a, b)| a != b) {
                *is_open.entry((from.min(to), from.max(to))).or_insert(false) ^= true;
            }
        }
        let open = is_open.values().filter(|&&open| open).count();
        (open > 0).then(|| format!("the mesh has no inside: {open} edges border a hole; close it"))
    }

    /// The outline in the plane at `x_m`, as segments of (y, z).
    pub(crate) fn section(&self, x_m: f64) -> Vec<[[f64; 2]; 2]> {
        let cut = |&[a, b, c]: &[Point; 3]| {
            let mut ends = [(a, b), (b, c), (c, a)].into_iter().filter_map(|(a, b)| {
                // Both triangles at an edge must get the same point, so its ends are ordered.
                let (a, b) = if a[0] < b[0] { (a, b) } else { (b, a) };
                (a[0] <= x_m && x_m < b[0]).then(|| {
                    let share = (x_m - a[0]) / (b[0] - a[0]);
                    [1, 2].map(|axis| a[axis] + share * (b[axis] - a[axis]))
                })
            });
            Some([ends.next()?, ends.next()?])
        };
        self.triangles_m.iter().filter_map(cut).collect()
    }
}

/// The z at which the line at `y_m` enters and leaves a section, ascending.
pub(crate) fn crossings_m(section: &[[[f64; 2]; 2]], y_m: f64) -> Vec<f64> {
    let crossed = section.iter().filter(|[a, b]| (a[0] <= y_m) != (b[0] <= y_m));
    let mut found: Vec<f64> =
        crossed.map(|[a, b]| a[1] + (y_m - a[0]) / (b[0] - a[0]) * (b[1] - a[1])).collect();
    found.sort_by(f64::total_cmp);
    found
}
