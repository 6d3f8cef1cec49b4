//! A model is cut along X into slabs whose buffers a driver accepts. The kernel reads across a cut,
//! so nothing is copied between them.

use std::ops::Range;

use super::field::Field;
use super::kernels::MAX_THREADS;
use crate::layout::{Layout, Site, X, Y, Z};

/// Cells in a quad, which is one thread's work.
pub(super) const LANES: usize = 4;
pub(super) const QUAD_BYTES: usize = 4 * LANES;
/// Quads in a cache line.
pub(super) const LINE: usize = 8;

#[derive(Clone)]
pub(super) struct Slab {
    pub planes: Range<usize>,
    /// Planes, rows in a plane and quads in a row.
    size: [usize; 3],
    /// Quads from one component to the next.
    pub stride: usize,
}

/// Where the absorbers' and the poles' states of one field lie in a slab, in quads.
pub(super) struct States {
    /// Along each axis, the stretch that lies in no absorber.
    interior: [Range<usize>; 3],
    absorbers_at: [usize; 3],
    pub poles_at: usize,
    pub len: usize,
}

impl Slab {
    pub fn new(layout: &Layout, planes: Range<usize>) -> Self {
        let size = [planes.len(), layout.cells[Y], layout.blocks];
        Self { planes, size, stride: size.iter().product::<usize>().next_multiple_of(LINE) }
    }

    /// The thickest slabs whose buffers for one trace have at most `bytes`; `None` if a single
    /// plane takes more.
    pub fn split(layout: &Layout, fields: &[Field; 2], bytes: usize) -> Option<Vec<Self>> {
        let (mut slabs, mut start) = (Vec::new(), 0);
        while start < layout.cells[X] {
            let ends: Vec<usize> = (start + 1..=layout.cells[X]).collect();
            let planes = ends.partition_point(|&end| {
                let slab = Self::new(layout, start..end);
                slab.stride <= MAX_THREADS && slab.largest_bytes(layout, fields) <= bytes
            });
            slabs.push((planes > 0).then(|| Self::new(layout, start..start + planes))?);
            start += planes;
        }
        Some(slabs)
    }

    /// The largest buffer for one trace.
    pub fn largest_bytes(&self, layout: &Layout, fields: &[Field; 2]) -> usize {
        let quads = |field| self.states(layout, field).len.max(self.values_len(field));
        QUAD_BYTES * quads(&fields[0]).max(quads(&fields[1]))
    }

    /// The quads of one trace's field.
    pub fn values_len(&self, field: &Field) -> usize {
        field.components.len() * self.stride
    }

    pub fn plane_len(&self) -> usize {
        self.size[Y] * self.size[Z]
    }

    /// A site's place among the values of its component.
    pub fn offset(&self, site: &Site) -> usize {
        let row = (site.row[X] - self.planes.start) * self.size[Y] + site.row[Y];
        row * self.size[Z] * LANES + site.cell
    }

    /// The absorber's factors for this slab's planes, rows and quads.
    pub fn factors<'a>(&self, field: &'a Field) -> [&'a [[f32; LANES]]; 3] {
        let planes = self.planes.start * field.factors_len..self.planes.end * field.factors_len;
        [&field.factors[X][planes], &field.factors[Y], &field.factors[Z]]
    }

    pub fn states(&self, layout: &Layout, field: &Field) -> States {
        let [x, y, z] = &field.is_absorbed;
        let interior = [&x[self.planes.clone()], y, z].map(|is_absorbed| {
            let start = is_absorbed.iter().take_while(|&&is_absorbed| is_absorbed).count();
            start
                ..start
                    + is_absorbed[start..].iter().take_while(|&&is_absorbed| !is_absorbed).count()
        });
        let mut end = 0;
        let absorbers_at = [X, Y, Z].map(|axis| {
            let mut size = self.size;
            size[axis] -= interior[axis].len();
            let len = size.iter().product::<usize>()
                * field.stages.max(1)
                * if layout.is_2d { 1 } else { 2 };
            let start = end;
            end += len.next_multiple_of(LINE);
            start
        });
        let len = end + field.poles * self.values_len(field);
        States { interior, absorbers_at, poles_at: end, len }
    }

    /// The shader's `Slab`. `beyond` is the slab before this one for E, and the one after it for H.
    pub fn uniform(&self, layout: &Layout, field: &Field, beyond: Option<&Self>) -> [[u32; 4]; 6] {
        let States { interior, absorbers_at, poles_at, len } = self.states(layout, field);
        let [planes, rows, _] = self.size;
        let last_plane = |slab: &Self| (slab.planes.len() - 1) * slab.plane_len();
        let beyond_at = beyond.filter(|_| field.is_electric).map_or(0, last_plane);
        [
            (self.size, self.planes.start),
            (interior.clone().map(|range| range.start), self.stride),
            (interior.map(|range| range.end), beyond.map_or(0, |slab| slab.stride)),
            (absorbers_at, poles_at),
            ([0, planes, planes + rows], len),
            ([beyond_at, 0, 0], 0),
        ]
        .map(|([x, y, z], fourth)| [x, y, z, fourth].map(|value| value as u32))
    }
}
