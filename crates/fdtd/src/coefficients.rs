//! Update coefficients, a value per cell, laid out like the fields.
//!
//! Equal rows share one copy, so layered ground costs nothing and any number of materials costs
//! the same: there is no table to gather from.

use std::collections::HashMap;
use std::hash::BuildHasher;

use echolith_scene::{EPSILON_0, Grid, MU_0, Medium, Plan};

use crate::error::Result;
use crate::layout::{Layout, X, Y, Z, slot};
use crate::memory::Aligned;

/// The coefficients of one kind of row. In each block, for each component:
///
/// - `E ← keep E + drive (curl H - Σ S)`, and for each relaxation time `S ← decay S + gain ΔE`;
/// - in a magnetic row, `H ← keep H - drive curl E`.
pub(crate) struct RowKind {
    /// Per block: `keep` and `drive` of each E; those of each H if magnetic; `gain` of each E by pole.
    pub values: Aligned,
    pub vectors: usize,
    pub is_magnetic: bool,
    /// One for each relaxation time in the row.
    pub decays: Vec<f32>,
}

pub(crate) struct Coefficients {
    pub kinds: Vec<RowKind>,
    /// The kind of each row.
    pub of_row: Vec<u32>,
    /// `drive` of each H where nothing is magnetic.
    pub plain_drive: [f32; 3],
}

/// A medium's coefficients along one axis.
pub(crate) struct Along {
    /// `[keep, drive]`.
    pub electric: [f32; 2],
    pub magnetic: Option<[f32; 2]>,
    /// `[decay, gain]`.
    pub poles: Vec<[f32; 2]>,
}

/// For each of the solver's axes, an edge's length over the area across it.
fn shapes(plan: &Plan, layout: &Layout) -> [f64; 3] {
    layout.axes.map(|axis| plan.cell_m[axis].powi(2) / plan.cell_m.iter().product::<f64>())
}

/// `drive` of each H where nothing is magnetic.
pub(crate) fn plain_drive(plan: &Plan, layout: &Layout) -> [f32; 3] {
    shapes(plan, layout).map(|shape| (shape * plan.dt_s / MU_0) as f32)
}

impl Along {
    /// Each of the grid's media along each of the solver's axes.
    pub fn of_media(grid: &Grid, layout: &Layout) -> Vec<[Self; 3]> {
        let shapes = shapes(&grid.plan, layout);
        let along = |medium| shapes.map(|shape| Self::new(medium, shape, grid.plan.dt_s));
        grid.media.iter().map(along).collect()
    }

    fn new(medium: &Medium, shape: f64, dt_s: f64) -> Self {
        let pair = |inertia: f64, loss: f64| {
            [(inertia - loss / 2.0) / (inertia + loss / 2.0), shape / (inertia + loss / 2.0)]
                .map(|value| value as f32)
        };
        let is_magnetic = medium.permeability != 1.0 || medium.magnetic_loss != 0.0;
        let magnetic =
            is_magnetic.then(|| pair(MU_0 * medium.permeability / dt_s, medium.magnetic_loss));
        if medium.is_pec {
            return Self { electric: [0.0; 2], magnetic, poles: Vec::new() };
        }
        let poles = medium
            .poles
            .iter()
            .map(|pole| (pole.delta_permittivity, (-dt_s / (2.0 * pole.relaxation_s)).exp()));
        let permittivity = medium.permittivity
            + poles.clone().map(|(delta, half)| delta * (1.0 - half)).sum::<f64>();
        let pole = |(delta, half): (f64, f64)| {
            [half * half, EPSILON_0 * half * delta * (1.0 - half * half) / (dt_s * shape)]
                .map(|value| value as f32)
        };
        Self {
            electric: pair(EPSILON_0 * permittivity / dt_s, medium.conductivity),
            magnetic,
            poles: poles.map(pole).collect(),
        }
    }
}

impl Coefficients {
    pub fn new(grid: &Grid, layout: &Layout) -> Result<Self> {
        let media = Along::of_media(grid, layout);
        let mut built = Self {
            kinds: Vec::new(),
            of_row: Vec::new(),
            plain_drive: plain_drive(&grid.plan, layout),
        };

        let is_magnetic = media.iter().any(|along| along[0].magnetic.is_some());
        let components = if is_magnetic { layout.components() } else { layout.electric() };
        // A row's key: which outer faces it lies on, and the medium of each component in each cell.
        let key_of = |[i, j]: [usize; 2], key: &mut Vec<u32>| {
            key.clear();
            key.extend([u32::from(i == 0), u32::from(j == 0)]);
            for map in
                components.iter().map(|&component| &grid.maps[layout.scene_component(component)])
            {
                if layout.is_2d {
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
                built.of_row.last().copied()
            } else {
                let first = *seen.entry(seen.hasher().hash_one(&key)).or_insert(row);
                key_of(first, &mut other);
                (first != row && other == key).then(|| built.of_row[layout.row_index(first)])
            };
            built.of_row.push(twin.unwrap_or(built.kinds.len() as u32));
            if twin.is_none() {
                built.kinds.push(RowKind::new(
                    layout,
                    &media,
                    built.plain_drive,
                    components,
                    &key,
                )?);
            }
            std::mem::swap(&mut key, &mut previous);
        }
        Ok(built)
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
    ) -> Result<Self> {
        let cells = || {
            let rows = components.iter().zip(key[2..].chunks_exact(layout.cells[Z]));
            rows.flat_map(|(&component, ids)| {
                ids.iter()
                    .enumerate()
                    .map(move |(cell, &id)| (component, cell, &media[id as usize][component % 3]))
            })
        };
        let (mut is_magnetic, mut decays) = (false, Vec::new());
        for (component, _, along) in cells() {
            is_magnetic |= component >= 3 && along.magnetic.is_some();
            for &[decay, _] in along.poles.iter().filter(|_| component < 3) {
                if !decays.contains(&decay) {
                    decays.push(decay);
                }
            }
        }
        let pairs = if is_magnetic { layout.components() } else { layout.electric() }.len();
        let vectors = 2 * pairs + decays.len() * layout.electric().len();
        let mut values = Aligned::zeroed(vectors * layout.blocks * layout.width)?;
        let slice = values.as_mut_slice();
        for (component, cell, along) in cells() {
            let place = slot(layout.is_2d, component);
            let start = layout.within_row(cell, vectors, 0);
            let mut add = |vector: usize, value: f32| slice[start + vector * layout.width] += value;
            // E along an outer face keeps its zero coefficients, and so stays zero.
            let is_on_face = [key[0] == 1, key[1] == 1 && !layout.is_2d, cell == 0]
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
            for [decay, gain] in along.poles.iter().filter(|_| component < 3) {
                let pole = decays.iter().position(|other| other == decay).unwrap_or(0);
                add(2 * pairs + pole * layout.electric().len() + place, *gain);
            }
        }
        Ok(Self { values, vectors, is_magnetic, decays })
    }

    /// Vector `vector` of a cell's block, at that cell.
    pub fn value(&self, layout: &Layout, cell: usize, vector: usize) -> f32 {
        self.values.as_slice()[layout.within_row(cell, self.vectors, vector)]
    }

    /// The vector at which the poles' gains begin.
    pub fn first_gain(&self, layout: &Layout) -> usize {
        self.vectors - self.decays.len() * layout.electric().len()
    }
}
