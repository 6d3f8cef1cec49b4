//! Samples to pixels.

use echolith_core::statistics::quantile;
use ndarray::{Array2, ArrayView2, Axis};

/// The share of pixels that are not clipped.
const UNCLIPPED: f64 = 0.995;

/// RGB rows for samples `[trace, sample]`. `edges` gives the fractional trace at each boundary
/// between pixel columns.
pub(crate) fn shade(
    samples: ArrayView2<f32>,
    edges: &[f64],
    height: usize,
    clip: Option<f32>,
) -> Vec<u8> {
    let rows: Vec<f64> =
        (0..=height).map(|row| row as f64 * samples.ncols() as f64 / height as f64 - 0.5).collect();
    let pixels = rescale(rescale(samples, edges).t(), &rows);

    let mut values: Vec<f32> = pixels.iter().copied().collect();
    // Envelopes have no sign, and get a one-sided scale. Other data is centred on its offset.
    let is_magnitude = samples.iter().all(|&value| value >= 0.0)
        && quantile(&mut values, 0.02) < quantile(&mut values, 0.5).map(|middle| middle / 2.0);
    let centre = if is_magnitude { 0.0 } else { quantile(&mut values, 0.5).unwrap_or(0.0) };
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    let mut clips = [UNCLIPPED, 1.0].into_iter().filter_map(|share| quantile(&mut values, share));
    let clip =
        clip.filter(|&clip| clip > 0.0).or_else(|| clips.find(|&clip| clip > 0.0)).unwrap_or(1.0);
    let colour = |&value: &f32| {
        let level = f64::from((value - centre) / clip);
        if is_magnitude {
            colorous::INFERNO.eval_continuous(level).into_array()
        } else {
            [(127.5 + 127.5 * level) as u8; 3]
        }
    };
    pixels.iter().flat_map(colour).collect()
}

/// One row per pair of edges: the mean of the rows between them, or else interpolated.
pub(crate) fn rescale(values: ArrayView2<f32>, edges: &[f64]) -> Array2<f32> {
    let last = values.nrows() - 1;
    let mut out = Array2::zeros((edges.len() - 1, values.ncols()));
    for (pair, mut row) in edges.windows(2).zip(out.axis_iter_mut(Axis(0))) {
        let (low, high) = (pair[0].min(pair[1]), pair[0].max(pair[1]));
        let inside = (low.ceil() as usize).min(last)..=(high.floor() as usize).min(last);
        if high - low > 1.5 {
            let weight = 1.0 / inside.clone().count() as f32;
            inside.for_each(|index| row.scaled_add(weight, &values.row(index)));
        } else {
            let middle = ((low + high) / 2.0).clamp(0.0, last as f64);
            row.scaled_add(1.0 - middle.fract() as f32, &values.row(middle as usize));
            row.scaled_add(middle.fract() as f32, &values.row(last.min(middle as usize + 1)));
        }
    }
    out
}
