//! What sets E apart from H on the card: its components, its media and its absorbers.

use echolith_scene::Grid;

use super::kernels::Kernel;
use super::slab::{LANES, Slab};
use crate::absorber::Absorbers;
use crate::layout::{Layout, Site, X, Y, Z};
use crate::medium::{Along, plain_drive};

/// The medium that holds E at zero.
const METAL: u32 = 0;

pub(super) struct Field {
    pub is_electric: bool,
    pub components: &'static [usize],
    pub poles: usize,
    /// How many pairs of states of Lorentz poles come first among them.
    pub pairs: usize,
    pub stages: usize,
    /// The width of a medium's number; 0 if every cell has the first.
    pub id_bits: usize,
    /// `[medium][axis]`: `[keep, drive]`, then `[decay, gain]` of each pole, then the turn of each pair.
    pub media: Vec<[f32; 2]>,
    /// The absorber's values for each plane, row and quad, and how many each has.
    pub factors: [Vec<[f32; LANES]>; 3],
    pub factors_len: usize,
    /// Whether each lies in an absorber.
    pub is_absorbed: [Vec<bool>; 3],
}

impl Field {
    /// H and E, in the order in which they advance.
    pub fn both(grid: &Grid, layout: &Layout) -> [Self; 2] {
        let (media, absorbers) = (Along::of_media(grid, layout), Absorbers::new(grid, layout));
        let plain = plain_drive(&grid.plan, layout).map(|drive| [1.0, drive]);
        let is_magnetic = media.iter().any(|along| along[0].magnetic.is_some());
        let id_bits = [8, 16].into_iter().find(|bits| media.len() <= 1 << bits).unwrap_or(32);
        let len = absorbers.len;
        let factors = |kind: usize| {
            let across = |axis: usize| {
                absorbers.across[axis]
                    .chunks(len)
                    .skip(kind)
                    .step_by(2)
                    .flatten()
                    .map(|&value| [value; LANES])
            };
            let along =
                absorbers.along.as_chunks().0.chunks(len).skip(kind).step_by(2).flatten().copied();
            [across(X).collect(), across(Y).collect(), along.collect()]
        };
        let covered = |axis: usize| {
            (0..layout.cells[axis]).map(|index| absorbers.covers(axis, index)).collect()
        };
        let is_absorbed = [
            covered(X),
            covered(Y),
            (0..layout.blocks).map(|block| !absorbers.interior.contains(&block)).collect(),
        ];
        let magnetic = media
            .iter()
            .flat_map(|along| [X, Y, Z].map(|axis| along[axis].magnetic.unwrap_or(plain[axis])));
        let paired = |along: &Along| along.poles.iter().take_while(|pole| pole.turn != 0.0).count();
        // A medium that no object is made of may have more poles than the plan.
        let used = media.iter().flatten().filter(|along| along.poles.len() <= grid.plan.max_poles);
        let pairs = used.clone().map(paired).max().unwrap_or(0) / 2;
        let poles =
            2 * pairs + used.map(|along| along.poles.len() - paired(along)).max().unwrap_or(0);
        let electric = media.iter().flatten().flat_map(|along| {
            let (turning, real) = along.poles.split_at(paired(along));
            let pole = move |place: usize| {
                let pole = place
                    .checked_sub(2 * pairs)
                    .map_or(turning.get(place), |place| real.get(place));
                pole.copied().unwrap_or_default()
            };
            let states = (0..poles).map(pole).map(|pole| [pole.decay, pole.gain]);
            std::iter::once(along.electric)
                .chain(states)
                .chain((0..pairs).map(move |pair| [pole(2 * pair).turn, 0.0]))
        });
        let (electric_components, magnetic_components) =
            layout.components().split_at(layout.electric().len());
        [
            Self {
                is_electric: false,
                components: magnetic_components,
                poles: 0,
                pairs: 0,
                stages: absorbers.stages,
                factors_len: len,
                is_absorbed: is_absorbed.clone(),
                id_bits: if is_magnetic { id_bits } else { 0 },
                media: magnetic.collect(),
                factors: factors(0),
            },
            Self {
                is_electric: true,
                components: electric_components,
                poles,
                pairs,
                stages: absorbers.stages,
                factors_len: len,
                is_absorbed,
                id_bits,
                media: electric.collect(),
                factors: factors(1),
            },
        ]
    }

    pub fn kernel(&self, layout: &Layout) -> Kernel {
        let Self { is_electric, id_bits, poles, pairs, stages, .. } = *self;
        Kernel::Update {
            is_electric,
            is_2d: layout.is_2d,
            is_te: layout.is_te,
            id_bits,
            poles,
            pairs,
            stages,
        }
    }

    /// The place of one of the solver's components among this field's.
    pub fn slot(&self, component: usize) -> Option<usize> {
        self.components.iter().position(|&own| own == component)
    }

    /// Where the coefficients of a site begin in `media`.
    pub fn entry(&self, grid: &Grid, layout: &Layout, site: &Site) -> usize {
        let index = [site.row[X], site.row[Y], site.cell];
        let medium = if is_held(layout, site.component, index) {
            METAL
        } else {
            grid.maps[layout.scene_component(site.component)].at(layout.scene_index(index))
        };
        (3 * medium as usize + site.component % 3) * (1 + self.poles + self.pairs)
    }

    /// The medium of each component in each cell of a slab, packed. Cells that only fill a quad
    /// are of metal.
    pub fn ids(&self, grid: &Grid, layout: &Layout, slab: &Slab) -> Vec<u8> {
        let width = self.id_bits / 8;
        let mut ids = vec![0; self.components.len() * slab.stride * LANES * width];
        if width == 0 {
            return ids;
        }
        for (ids, &component) in ids.chunks_mut(slab.stride * LANES * width).zip(self.components) {
            let map = &grid.maps[layout.scene_component(component)];
            // On one thread: a worker of the pool that waits here could start another model, whose
            // turn on the card would never come.
            let rows = ids.chunks_mut(layout.blocks * LANES * width);
            for (row, ids) in rows.take(slab.planes.len() * layout.cells[Y]).enumerate() {
                let (i, j) = (slab.planes.start + row / layout.cells[Y], row % layout.cells[Y]);
                let gathered: Vec<u32>;
                let media = if layout.is_flat() {
                    let medium = |cell| map.at(layout.scene_index([i, j, cell]));
                    gathered = (0..layout.cells[Z]).map(medium).collect();
                    &gathered
                } else {
                    &map.row(i, j)[..layout.cells[Z]]
                };
                match width {
                    _ if is_held(layout, component, [i, j, 1]) => {}
                    1 => pack::<1>(ids, media),
                    2 => pack::<2>(ids, media),
                    _ => pack::<4>(ids, media),
                }
                if is_held(layout, component, [i, j, 0]) {
                    ids[..width].fill(METAL as u8);
                }
            }
        }
        ids
    }
}

/// Whether this is E along an outer face, which stays zero.
fn is_held(layout: &Layout, component: usize, index: [usize; 3]) -> bool {
    let is_across = |axis: usize| axis != component && !(layout.is_flat() && axis == Y);
    component < 3 && [X, Y, Z].into_iter().any(|axis| index[axis] == 0 && is_across(axis))
}

fn pack<const WIDTH: usize>(ids: &mut [u8], media: &[u32]) {
    for (id, medium) in ids.as_chunks_mut::<WIDTH>().0.iter_mut().zip(media) {
        id.copy_from_slice(&medium.to_le_bytes()[..WIDTH]);
    }
}
