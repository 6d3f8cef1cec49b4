//! CenterNet's focal loss, with each apex placed where the network's heat is highest in its box.

use std::ops::Range;

use burn::tensor::activation::{log_sigmoid, sigmoid};
use burn::tensor::{Tensor, TensorData};
use echolith_features::Bounds;
use ndarray::{Array4, ArrayView2, ArrayViewMut2, s};

use super::Tile;
use crate::network::CELL;

/// The width of the bell round an apex within which heat is partly excused, in cells.
const SPREAD: f32 = 1.3;
/// About the apexes in a tile. A fixed divisor keeps rows of bars from drowning single objects.
const APEXES_PER_TILE: f32 = 3.0;

/// `log_odds` is `[tile, column, row, head]`.
pub(super) fn loss(log_odds: Tensor<4>, tiles: &[Tile]) -> Tensor<1> {
    let shape = log_odds.dims();
    let values = log_odds.clone().into_data().iter().collect();
    let values = Array4::from_shape_vec(shape, values).expect("a tensor fills its shape");
    let (mut hits, mut costs) = (Array4::zeros(shape), Array4::zeros(shape));
    for (index, tile) in tiles.iter().enumerate() {
        for &ground in tile.grounds {
            let own = s![index, .., .., ground as usize];
            mark(tile, values.slice(own), hits.slice_mut(own), costs.slice_mut(own));
        }
    }
    let [hits, costs] = [hits, costs].map(|weights| {
        let data = TensorData::new(weights.into_raw_vec_and_offset().0, shape);
        Tensor::<4>::from_data(data, &log_odds.device())
    });
    let (heat, log_heat) = (sigmoid(log_odds.clone()), log_sigmoid(log_odds.clone()));
    let missed = hits * (heat.clone() - 1.0).square() * log_heat.clone();
    let invented = costs * heat.square() * (log_heat - log_odds);
    (missed + invented).sum() / (-APEXES_PER_TILE * tiles.len() as f32)
}

/// Sets the weight of each cell as an apex, and as empty ground.
fn mark(
    tile: &Tile,
    log_odds: ArrayView2<f32>,
    mut hits: ArrayViewMut2<f32>,
    mut costs: ArrayViewMut2<f32>,
) {
    let (columns, rows) = log_odds.dim();
    let cells = |from: f32, to: f32, len: usize| -> Range<usize> {
        let cell = |at: f32| (at + 0.5) / CELL as f32;
        (cell(from) as usize).min(len)..((cell(to) + 1.0) as usize).min(len)
    };
    let cells = |area: &Bounds| [cells(area.x0, area.x1, columns), cells(area.y0, area.y1, rows)];
    costs.fill(tile.completeness);
    for [across, down] in tile.ignored.iter().map(cells) {
        costs.slice_mut(s![across, down]).fill(0.0);
    }
    for [across, down] in tile.apexes.iter().map(cells) {
        let spread = SPREAD.max(across.len() as f32 / 3.0);
        let inside = across.flat_map(|column| down.clone().map(move |row| [column, row]));
        let Some(peak) = inside.max_by(|&a, &b| log_odds[a].total_cmp(&log_odds[b])) else {
            continue;
        };
        // A box that is missed costs as much in a loosely labelled line as in any other.
        hits[peak] = 1.0;
        for ((column, row), cost) in costs.indexed_iter_mut() {
            let distance = (column.abs_diff(peak[0]) as f32 / spread).powi(2)
                + (row.abs_diff(peak[1]) as f32 / SPREAD).powi(2);
            if distance < 16.0 {
                *cost *= (1.0 - (-0.5 * distance).exp()).powi(4);
            }
        }
    }
}
