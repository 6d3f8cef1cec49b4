//! The absorbing boundary: a first-order perfectly matched layer on each face.
//!
//! Inside it, a difference `D` across the face is replaced by `u = a D + ψ`, and its one state
//! becomes `2 a (u - D) - ψ`. Outside, `a` is 1 and `ψ` stays 0.

use std::ops::Range;

use echolith_scene::{EPSILON_0, Grid};

use crate::layout::{Layout, Z};

pub(crate) struct Absorbers {
    /// `a` at H and at E, for each cell along X and along Y.
    pub across: [Vec<[f32; 2]>; 2],
    /// Along Z: a vector of `a` at H and one at E for each block.
    pub along: Vec<f32>,
    /// The blocks of a row that touch no layer.
    pub interior: Range<usize>,
}

impl Absorbers {
    pub fn new(grid: &Grid, layout: &Layout) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| profile(grid, layout.axes[axis]));
        let mut along = vec![1.0; 2 * layout.blocks * layout.width];
        for (cell, pair) in z.iter().enumerate() {
            (0..2).for_each(|kind| along[layout.within_row(cell, 2, kind)] = pair[kind]);
        }
        let [low, high] = &grid.absorber[layout.axes[Z]];
        let start = low.cells.div_ceil(layout.width).min(layout.blocks);
        let end = if high.cells == 0 {
            layout.blocks
        } else {
            layout.cells[Z].saturating_sub(high.cells) / layout.width
        };
        Self { across: [x, y], along, interior: start..end.max(start) }
    }

    /// Whether the row at `index` along X (0) or Y (1) lies in a layer.
    pub fn covers(&self, axis: usize, index: usize) -> bool {
        self.across[axis][index] != [1.0; 2]
    }
}

fn profile(grid: &Grid, axis: usize) -> Vec<[f32; 2]> {
    let cells = grid.plan.cells[axis];
    let [low, high] = &grid.absorber[axis];
    let factor = |place: f64| {
        let depths =
            [(low, low.cells as f64 - place), (high, place + high.cells as f64 - cells as f64)];
        let inside = depths.into_iter().filter(|(layer, depth)| layer.cells > 0 && *depth > 0.0);
        let conductivity: f64 = inside
            .map(|(layer, depth)| layer.sigma_max * (depth / layer.cells as f64).powi(4))
            .sum();
        (2.0 * EPSILON_0 / (2.0 * EPSILON_0 + conductivity * grid.plan.dt_s)) as f32
    };
    (0..cells).map(|cell| [factor(cell as f64 + 0.5), factor(cell as f64)]).collect()
}
