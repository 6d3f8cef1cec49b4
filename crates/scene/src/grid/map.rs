//! A medium for each grid point, with equal rows and equal planes stored once.

use std::collections::HashMap;

/// An index into [`Grid::media`](crate::Grid::media) for each `[i, j, k]`.
///
/// The accessors panic on an index outside [`Self::shape`], as a slice does.
#[derive(Debug, Clone)]
pub struct MediumMap {
    shape: [usize; 3],
    /// For each i, where its row ids start.
    planes: Vec<usize>,
    row_ids: Vec<u32>,
    rows: Vec<u32>,
}

impl MediumMap {
    /// The same medium everywhere.
    pub(crate) fn uniform(shape: [usize; 3], medium: u32) -> Self {
        let [planes, rows, length] = shape;
        Self { shape, planes: vec![0; planes], row_ids: vec![0; rows], rows: vec![medium; length] }
    }

    /// The number of points along each axis: one more than the cells, for a field component.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }

    /// The medium at one point.
    #[inline]
    pub fn at(&self, [i, j, k]: [usize; 3]) -> u32 {
        self.row(i, j)[k]
    }

    /// The media along z.
    #[inline]
    pub fn row(&self, i: usize, j: usize) -> &[u32] {
        &self.rows[self.row_id(i, j) as usize * self.shape[2]..][..self.shape[2]]
    }

    /// Equal for equal rows, and below [`Self::distinct_rows`].
    #[inline]
    pub(crate) fn row_id(&self, i: usize, j: usize) -> u32 {
        self.row_ids[self.planes[i]..][..self.shape[1]][j]
    }

    /// How many different rows there are.
    pub fn distinct_rows(&self) -> usize {
        self.rows.len() / self.shape[2]
    }
}

/// Takes a map plane by plane.
pub(super) struct MapBuilder {
    map: MediumMap,
    by_hash: HashMap<u64, u32>,
}

impl MapBuilder {
    pub fn new(shape: [usize; 3]) -> Self {
        let map = MediumMap { shape, planes: vec![], row_ids: vec![], rows: vec![] };
        Self { map, by_hash: HashMap::new() }
    }

    /// One that can [keep](Self::keep_plane) the planes of `earlier`.
    pub fn over(earlier: &MediumMap) -> Self {
        Self { map: MediumMap { planes: vec![], ..earlier.clone() }, by_hash: HashMap::new() }
    }

    pub fn keep_plane(&mut self, earlier: &MediumMap) {
        self.map.planes.extend(earlier.planes.get(self.map.planes.len()));
    }

    pub fn push_plane(&mut self, plane: &[u32]) {
        let start = self.map.row_ids.len();
        let mut previous: (&[u32], u32) = (&[], 0);
        for row in plane.chunks_exact(self.map.shape[2]) {
            if row != previous.0 {
                previous = (row, self.intern(row));
            }
            self.map.row_ids.push(previous.1);
        }
        match self.map.planes.last() {
            Some(&last) if self.map.row_ids[last..start] == self.map.row_ids[start..] => {
                self.map.row_ids.truncate(start);
                self.map.planes.push(last);
            }
            _ => self.map.planes.push(start),
        }
    }

    pub fn repeat_plane(&mut self) {
        self.map.planes.extend(self.map.planes.last().copied());
    }

    fn intern(&mut self, row: &[u32]) -> u32 {
        let mix = |hash: u64, &medium: &u32| {
            (hash.rotate_left(5) ^ u64::from(medium)).wrapping_mul(0x517c_c1b7_2722_0a95)
        };
        let mut hash = row.iter().fold(1, mix);
        let fresh = self.map.distinct_rows() as u32;
        loop {
            let id = *self.by_hash.entry(hash).or_insert(fresh);
            if id == fresh {
                self.map.rows.extend(row);
                return id;
            }
            if self.map.rows[id as usize * row.len()..][..row.len()] == *row {
                return id;
            }
            hash = hash.wrapping_add(1);
        }
    }

    pub fn finish(mut self) -> MediumMap {
        self.map.rows.shrink_to_fit();
        self.map
    }
}
