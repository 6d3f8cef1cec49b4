//! Update coefficients, a value per cell, laid out like the fields.
//!
//! Equal rows share one copy, so layered ground costs nothing and any number of materials costs
//! the same: there is no table to gather from.

use std::collections::HashMap;
use std::hash::BuildHasher;

use echolith_scene::Grid;

use crate::error::{Error, Result};
use crate::layout::{Layout, Site, X, Y, Z, slot};
use crate::medium::{Along, plain_drive};
use crate::memory::Pages;

/// The coefficients of one kind of row. In each block, for each component:
///
/// - `E ← keep E + drive (curl H - Σ S)`, and each [pole](crate::medium::Pole) advances its `S`;
/// - in a magnetic row, `H ← keep H - drive curl E`.
pub(crate) struct RowKind {
    /// Where its values begin. Per block: `keep` and `drive` of each E; those of each H if magnetic;
    /// `gain` of each E by pole.
    pub start: usize,
    pub vectors: usize,
    pub is_magnetic: bool,
    /// Its three E share one set of coefficients. The kernel then zeroes those along the outer face.
    pub is_isotropic: bool,
    /// `[decay, turn]` of each pole in the row.
    pub decays: Vec<[f32; 2]>,
    /// That of the first, where the kernel finds it without following a pointer.
    pub first_decay: f32,
}

pub(crate) struct Coefficients {
    pub kinds: Vec<RowKind>,
    /// Those of all kinds, in the order of the sweep and in large pages.
    pub values: Pages,
    /// The kind of each row.
    pub of_row: Vec<u32>,
    /// `drive` of each H where nothing is magnetic.
    pub plain_drive: [f32; 3],
}

impl Coefficients {
    pub fn new(grid: &Grid, layout: &Layout) -> Result<Self> {
        let media = Along::of_media(grid, layout);
        let (mut kinds, mut of_row, mut values) = (Vec::new(), Vec::<u32>::new(), Vec::new());
        let plain_drive = plain_drive(&grid.plan, layout);
        let is_cubic = grid.plan.cell_m == [grid.plan.cell_m[0]; 3];
        let may_be_isotropic = is_cubic && !layout.is_2d && grid.stretching.terms.is_empty();
        let is_magnetic = media.iter().any(|along| along[0].magnetic.is_some());
        let components = if is_magnetic { layout.components() } else { layout.electric() };
        // A row's key: which outer faces it lies on, and the medium of each component in each cell.
        let key_of = |[i, j]: [usize; 2], key: &mut Vec<u32>| {
            key.clear();
            key.extend([u32::from(i == 0), u32::from(j == 0)]);
            for map in
                components.iter().map(|&component| &grid.maps[layout.scene_component(component)])
            {
                if layout.axes != [0, 1, 2] || layout.is_flat() {
                    key.extend(
                        (0..layout.cells[Z]).map(|cell| map.at(layout.scene_index([i, j, cell]))),
                    );
                } else {
                    key.extend_from_slice(&map.row(i, j)[..layout.cells[Z]]);
                }
            }
        };
        // Each hash leads to a row that had it, so keys need not be kept.
        let mut seen: HashMap<u64, [usize; 2]> = HashMap::new();
        let (mut key, mut previous, mut other) = (Vec::new(), Vec::new(), Vec::new());
        for row in (0..layout.cells[X]).flat_map(|i| (0..layout.cells[Y]).map(move |j| [i, j])) {
            key_of(row, &mut key);
            let twin = if key == previous {
                of_row.last().copied()
            } else {
                let first = *seen.entry(seen.hasher().hash_one(&key)).or_insert(row);
                key_of(first, &mut other);
                (first != row && other == key).then(|| of_row[layout.row_index(first)])
            };
            of_row.push(twin.unwrap_or(kinds.len() as u32));
            if twin.is_none() {
                kinds.push(RowKind::new(
                    layout,
                    &media,
                    plain_drive,
                    components,
                    &key,
                    may_be_isotropic,
                    &mut values,
                )?);
            }
            std::mem::swap(&mut key, &mut previous);
        }
        let mut pages = Pages::zeroed(values.len())?;
        pages.as_mut_slice()[..values.len()].copy_from_slice(&values);
        Ok(Self { kinds, values: pages, of_row, plain_drive })
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.values.as_slice().len()
    }

    pub fn kind(&self, row: usize) -> &RowKind {
        &self.kinds[self.of_row[row] as usize]
    }
}

impl RowKind {
    fn new(
        layout: &Layout,
        media: &[[Along; 3]],
        plain_drive: [f32; 3],
        components: &[usize],
        key: &[u32],
        may_be_isotropic: bool,
        values: &mut Vec<f32>,
    ) -> Result<Self> {
        let rows: Vec<&[u32]> = key[2..].chunks_exact(layout.cells[Z]).collect();
        let is_on_face = key[0] == 1 || (key[1] == 1 && !layout.is_flat());
        let is_simple = |&id: &u32| {
            media[id as usize][Z].magnetic.is_none() && media[id as usize][Z].poles.len() < 2
        };
        let is_alike = may_be_isotropic
            && !is_on_face
            && rows[X] == rows[Z]
            && rows[Y] == rows[Z]
            && rows[Z..].concat().iter().all(is_simple);
        let first_pole = |&id: &u32| media[id as usize][Z].poles.first().map(|pole| pole.decay);
        let is_isotropic = is_alike && {
            let mut decays = rows[Z].iter().filter_map(first_pole);
            decays.next().is_none_or(|first| decays.all(|other| other == first))
        };
        let cells = || {
            let rows = components
                .iter()
                .zip(&rows)
                .filter(|(component, _)| !is_isotropic || **component == Z);
            rows.flat_map(|(&component, ids)| {
                ids.iter()
                    .enumerate()
                    .map(move |(cell, &id)| (component, cell, &media[id as usize][component % 3]))
            })
        };
        let (mut is_magnetic, mut decays) = (false, Vec::new());
        for (component, _, along) in cells() {
            is_magnetic |= component >= 3 && along.magnetic.is_some();
            for decay in
                along.poles.iter().filter(|_| component < 3).map(|pole| [pole.decay, pole.turn])
            {
                if !decays.contains(&decay) {
                    decays.push(decay);
                }
            }
        }

        let electric = if is_isotropic { 1 } else { layout.electric().len() };
        let pairs = if is_magnetic { layout.components().len() } else { electric };
        let vectors = 2 * pairs + decays.len() * electric;
        let (start, len) = (values.len(), vectors * layout.blocks * layout.width);
        values.try_reserve(len).map_err(|_| Error::OutOfMemory(4 * (start + len)))?;
        values.resize(start + len, 0.0);
        let slice = &mut values[start..];
        for (component, cell, along) in cells() {
            let place = if is_isotropic { 0 } else { slot(layout.is_2d, component) };
            let start = layout.within_row(cell, vectors, 0);
            let mut add = |vector: usize, value: f32| slice[start + vector * layout.width] += value;
            // E along an outer face keeps its zero coefficients, and so stays zero.
            let is_on_face = [key[0] == 1, key[1] == 1 && !layout.is_flat(), cell == 0]
                .iter()
                .enumerate()
                .any(|(axis, &on)| on && axis != component);
            let [keep, drive] = match component {
                ..3 if !is_on_face => along.electric,
                3.. if is_magnetic => along.magnetic.unwrap_or([1.0, plain_drive[component - 3]]),
                _ => continue,
            };
            add(2 * place, keep);
            add(2 * place + 1, drive);
            for own in along.poles.iter().filter(|_| component < 3) {
                let pole =
                    decays.iter().position(|other| *other == [own.decay, own.turn]).unwrap_or(0);
                add(2 * pairs + pole * electric + place, own.gain);
            }
        }
        Ok(Self {
            start,
            vectors,
            is_magnetic,
            is_isotropic,
            first_decay: decays.first().map_or(0.0, |[decay, _]| *decay),
            decays,
        })
    }

    /// `[keep, drive]` of a site in this row, and the gain of each pole there. `None` for H where
    /// nothing is magnetic.
    pub fn at(&self, values: &[f32], layout: &Layout, site: &Site) -> Option<([f32; 2], Vec<f32>)> {
        let (electric, place) = match self.is_isotropic {
            true => (1, 0),
            false => (layout.electric().len(), slot(layout.is_2d, site.component)),
        };
        let is_held = self.is_isotropic && site.cell == 0 && site.component != Z;
        let value = |vector: usize| {
            if is_held {
                0.0
            } else {
                values[self.start + layout.within_row(site.cell, self.vectors, vector)]
            }
        };
        let poles = if site.component < 3 { self.decays.len() } else { 0 };
        let gains = (0..poles).map(|pole| value(self.vectors - (poles - pole) * electric + place));
        (site.component < 3 || self.is_magnetic)
            .then(|| ([value(2 * place), value(2 * place + 1)], gains.collect()))
    }
}
