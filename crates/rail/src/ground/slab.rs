//! The ground under a run of positions, as cells of equivalent material.

use std::collections::BTreeSet;
use std::ops::Range;

use echolith_scene::{Material, Medium, Voxels};
use ndarray::parallel::prelude::*;
use ndarray::{Array3, Axis, s};

use super::{Column, Ground};
use crate::track::Lattice;

/// A cell is the mean of points about this far apart.
const PROBE_M: f64 = 0.0125;
/// In 2D a cell is the mean across the Fresnel zone, in which echoes add in phase. One section through
/// the stones would make rods of them, which scatter far more.
const FRESNEL_PROBES: usize = 12;
/// Cells are rounded to these ratios in index and in conductivity, to bound the number of materials.
const INDEX_RATIO: f64 = 1.02;
const CONDUCTIVITY_RATIO: f64 = 1.5;
const LEAST_CONDUCTIVITY: f64 = 2e-4;
const METAL: [u8; 2] = [u8::MAX; 2];

pub(crate) struct Slab {
    lattice: Lattice,
    first_position: usize,
    /// `[x, y, z]`, up to the top of the sleepers.
    cells: Array3<i16>,
    materials: Vec<Material>,
}

impl Slab {
    pub fn new(ground: &Ground, lattice: Lattice, positions: Range<usize>) -> Self {
        let Lattice { cell_m, origin, step_cells, .. } = lattice;
        let length = (positions.len() - 1) * step_cells + lattice.cells[0];
        let mut probes = cell_m.map(|side| {
            let count = (side / PROBE_M).round().max(1.0);
            (0..count as usize).map(|probe| (probe as f64 + 0.5) / count).collect::<Vec<_>>()
        });
        if lattice.cells[1] == 1 {
            let share = |probe: usize| (probe as f64 + 0.5) / FRESNEL_PROBES as f64 - 0.5;
            probes[1] = (0..FRESNEL_PROBES)
                .map(|probe| share(probe) * ground.fresnel_m() / cell_m[1])
                .collect();
        }
        let mut codes = Array3::from_elem((length, lattice.cells[1], origin[2]), [0u8; 2]);
        codes.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each(|(i, mut plane)| {
            let along = (positions.start * step_cells + i) as f64 - origin[0] as f64 - 0.5;
            for (j, mut row) in plane.outer_iter_mut().enumerate() {
                let across = j as f64 - origin[1] as f64;
                let places = probes[0].iter().flat_map(|x| probes[1].iter().map(move |y| (x, y)));
                let columns: Vec<Column> = places
                    .map(|(x, y)| ground.column((along + x) * cell_m[0], (across + y) * cell_m[1]))
                    .collect();
                for (down, code) in row.iter_mut().rev().enumerate() {
                    let depths_m = probes[2].iter().map(|z| (down as f64 + z) * cell_m[2]);
                    *code = equivalent(&columns, depths_m);
                }
            }
        });
        // In one order whatever the slab, so that their means round alike.
        let used = Vec::from_iter(codes.iter().copied().collect::<BTreeSet<_>>());
        let cells = codes.mapv(|code| used.partition_point(|&other| other < code) as i16);
        let materials = used.into_iter().map(material).collect();
        Self { lattice, first_position: positions.start, cells, materials }
    }

    /// The ground of one position's grid.
    pub fn at(&self, position: usize) -> Voxels {
        let first = (position - self.first_position) * self.lattice.step_cells;
        Voxels {
            lower_m: [0.0; 3],
            cells: self.cells.slice(s![first..first + self.lattice.cells[0], .., ..]).to_owned(),
            materials: self.materials.clone(),
            smooth: true,
            edges: None,
        }
    }
}

/// A cell is metal if most of it is, and otherwise the mean of the rest.
fn equivalent(columns: &[Column], depths_m: impl Iterator<Item = f64>) -> [u8; 2] {
    let (mut index, mut conductivity, mut plain, mut metal) = (0.0, 0.0, 0.0, 0.0);
    for matter in depths_m.flat_map(|depth_m| columns.iter().map(move |column| column.at(depth_m)))
    {
        if matter.is_metal {
            metal += 1.0;
        } else {
            (index, conductivity, plain) =
                (index + matter.index, conductivity + matter.conductivity, plain + 1.0);
        }
    }
    if metal >= plain {
        return METAL;
    }
    let loss = (conductivity / plain / LEAST_CONDUCTIVITY).log(CONDUCTIVITY_RATIO) + 1.0;
    [(index / plain).log(INDEX_RATIO), loss].map(|steps: f64| steps.round() as u8)
}

fn material(code: [u8; 2]) -> Material {
    let [index, loss] = code.map(i32::from);
    let conductivity =
        LEAST_CONDUCTIVITY * CONDUCTIVITY_RATIO.powi(loss - 1) * f64::from(loss.min(1));
    let medium = match code {
        METAL => Medium::pec(),
        _ => Medium::dielectric(INDEX_RATIO.powi(2 * index), conductivity),
    };
    Material { name: format!("ground_{index}_{loss}"), medium }
}
