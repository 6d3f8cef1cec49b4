//! Which way the rows of a 3D grid run.
//!
//! A step's time goes into moving vectors through the cache. Long rows waste fewer lanes and have
//! fewer blocks in the absorber, and a row that stays in the air needs no states for the soil's poles.

use echolith_scene::Grid;

use crate::layout::{X, Y, Z};

/// That of the widest vectors. The choice must not depend on the processor, or the traces would.
const WIDTH: usize = 16;
/// The rows that are looked at, along each of the other two axes.
const SAMPLES: usize = 12;
/// What starting a row costs, in vectors that are read and written.
const ROW_COST: f64 = 14.0;
/// Gathering the media across the grid's own rows takes as long as so many steps.
const GATHERING_STEPS: f64 = 15.0;

/// The scene's axis behind each of the solver's.
pub(crate) fn fastest(grid: &Grid) -> [usize; 3] {
    let cost = |axes: &[usize; 3]| {
        let steps = grid.plan.iterations as f64 + if axes[Z] == 2 { 0.0 } else { GATHERING_STEPS };
        steps * step_cost(grid, *axes)
    };
    let choices = [[0, 1, 2], [1, 2, 0], [2, 0, 1]].map(|axes| (cost(&axes), axes));
    choices.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or([0, 1, 2], |(_, axes)| axes)
}

fn step_cost(grid: &Grid, axes: [usize; 3]) -> f64 {
    let cells = axes.map(|axis| grid.plan.cells[axis]);
    let blocks = cells[Z].div_ceil(WIDTH);
    let [low, high] = grid.absorber[axes[Z]].map(|layer| layer.cells);
    let absorbed =
        low.div_ceil(WIDTH) + if high == 0 { 0 } else { blocks - (cells[Z] - high) / WIDTH };
    let across = |axis: usize| {
        grid.absorber[axes[axis]].iter().map(|layer| layer.cells).sum::<usize>() as f64
            / cells[axis] as f64
    };

    let media = |sample: usize| {
        let mut index = [0; 3];
        for (axis, place) in [(X, sample / SAMPLES), (Y, sample % SAMPLES)] {
            index[axes[axis]] = (2 * place + 1) * cells[axis] / (2 * SAMPLES);
        }
        let row = (0..cells[Z]).map(|cell| {
            index[axes[Z]] = cell;
            [X, Y, Z].map(|component| grid.maps[component].at(index))
        });
        row_cost(grid, &row.collect::<Vec<_>>())
    };
    let media = (0..SAMPLES * SAMPLES).map(media).sum::<f64>() / (SAMPLES * SAMPLES) as f64;
    let per_block = 6.0 + 4.0 * (across(X) + across(Y)) + media;
    (cells[X] * cells[Y]) as f64 * (ROW_COST + blocks as f64 * per_block + 4.0 * absorbed as f64)
}

/// For each block: the poles' states, and the coefficients, which are only read.
fn row_cost(grid: &Grid, row: &[[u32; 3]]) -> f64 {
    let poles =
        row.iter().flatten().map(|&medium| grid.media[medium as usize].states()).max().unwrap_or(0);
    let components = if row.iter().all(|&[x, y, z]| x == y && y == z) { 1 } else { 3 };
    // A row of few media has twins, which keep its coefficients in the nearest cache.
    let is_shared = row.chunk_by(|a, b| a == b).count() < row.len() / 8 + 4;
    (3 * poles) as f64 + (components * (2 + poles)) as f64 * if is_shared { 0.1 } else { 0.6 }
}
