//! The absorbing boundary: a perfectly matched layer on each face.
//!
//! Inside it, a difference `D` across the face is replaced by `u = a D + ψ`. In the default layer
//! the one state then becomes `2 a (u - D) - ψ`. Any other layer is one or two such stages in a row,
//! and each has `ψ ← e ψ + f D`. Outside, `a` is 1 and `ψ` stays 0.

use std::ops::Range;

use echolith_scene::{Absorber, EPSILON_0, Grid, StretchFactor};

use crate::layout::{Layout, Z};

/// `a`, `e` and `f`.
pub(crate) const STAGE_LEN: usize = 3;

pub(crate) struct Absorbers {
    /// 0 for the default layer.
    pub stages: usize,
    /// The values for H or E in a cell: `a`, or those of each stage.
    pub len: usize,
    /// For each cell along X and along Y, those for H and then for E.
    pub across: [Vec<f32>; 2],
    /// Along Z, the same as a vector of each for each block.
    pub along: Vec<f32>,
    /// Whether each cell along X and along Y lies in a layer.
    is_inside: [Vec<bool>; 2],
    /// The blocks of a row that touch no layer.
    pub interior: Range<usize>,
}

impl Absorbers {
    pub fn new(grid: &Grid, layout: &Layout) -> Self {
        let stages = grid.stretching.terms.len();
        let plain = if stages == 0 { vec![1.0; 2] } else { [1.0, 0.0, 0.0].repeat(2 * stages) };
        let [x, y, z] =
            [0, 1, 2].map(|axis| profile(grid, layout.axes[axis], layout.cells[axis], &plain));
        let mut along = vec![0.0; plain.len() * layout.blocks * layout.width];

        for cell in 0..layout.blocks * layout.width {
            let values = z.get(cell * plain.len()..(cell + 1) * plain.len()).unwrap_or(&plain);

            for (place, &value) in values.iter().enumerate() {
                along[layout.within_row(cell, plain.len(), place)] = value;
            }
        }
        let is_inside =
            [&x, &y].map(|values| values.chunks(plain.len()).map(|one| one != plain).collect());
        let [low, high] = grid.absorber[layout.axes[Z]].map(|layer| layer.cells);
        // A custom layer may act on its inner face too.
        let start =
            (low + usize::from(low > 0 && stages > 0)).div_ceil(layout.width).min(layout.blocks);
        let end = if high == 0 {
            layout.blocks
        } else {
            layout.cells[Z].saturating_sub(high) / layout.width
        };
        Self {
            stages,
            len: plain.len() / 2,
            across: [x, y],
            along,
            is_inside,
            interior: start..end.max(start),
        }
    }

    /// Whether the row at `index` along X (0) or Y (1) lies in a layer.
    pub fn covers(&self, axis: usize, index: usize) -> bool {
        self.is_inside[axis][index]
    }

    /// The states of a difference.
    pub fn states(&self) -> usize {
        self.stages.max(1)
    }
}

fn profile(grid: &Grid, axis: usize, cells: usize, plain: &[f32]) -> Vec<f32> {
    let [low, high] = &grid.absorber[axis];
    let values = |place: f64| {
        let depths =
            [(low, low.cells as f64 - place), (high, place + high.cells as f64 - cells as f64)];

        match depths.into_iter().find(|(layer, depth)| layer.cells > 0 && *depth >= 0.0) {
            Some((layer, depth)) => in_layer(grid, layer, depth / layer.cells as f64),
            None => plain[..plain.len() / 2].into(),
        }
    };
    (0..cells).flat_map(|cell| [cell as f64 + 0.5, cell as f64]).flat_map(values).collect()
}

/// The bilinear transform of the inverse of the stretch.
fn in_layer(grid: &Grid, layer: &Absorber, depth: f64) -> Vec<f32> {
    let dt_s = grid.plan.dt_s;
    if grid.stretching.terms.is_empty() {
        return vec![
            (2.0 * EPSILON_0 / (2.0 * EPSILON_0 + layer.sigma_max * depth.powi(4) * dt_s)) as f32,
        ];
    }
    let rate = 2.0 * EPSILON_0 / dt_s;
    let stage = |StretchFactor { kappa, zero, pole }| {
        let sum = rate + zero;
        [
            (rate + pole) / (kappa * sum),
            (rate - zero) / sum,
            2.0 * rate * (pole - zero) / (kappa * sum * sum),
        ]
        .map(|value| value as f32)
    };
    grid.stretching.factors(depth, layer.sigma_max).into_iter().flat_map(stage).collect()
}
