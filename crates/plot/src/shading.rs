//! Samples to pixels.

use echolith_core::statistics::quantile;
use ndarray::{Array2, ArrayView2, Axis};

use crate::colormap::{Colormap, Scale};

/// The percentile of pixels that are not clipped.
const UNCLIPPED: f64 = 99.5;

/// Samples `[trace, sample]` as pixels `[row, column]`. `edges` gives the fractional trace at each
/// boundary between pixel columns.
pub(crate) fn to_pixels(samples: ArrayView2<f32>, edges: &[f64], height: usize) -> Array2<f32> {
    let rows: Vec<f64> =
        (0..=height).map(|row| row as f64 * samples.ncols() as f64 / height as f64 - 0.5).collect();
    rescale(rescale(samples, edges).t(), &rows)
}

/// What the caller has fixed of a colour scale.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shading {
    pub colormap: Option<Colormap>,
    pub clip: Option<f32>,
    pub percentile: Option<f64>,
}

impl Shading {
    /// The scale for the `shown` values of these samples.
    pub fn scale(self, samples: ArrayView2<f32>, shown: ArrayView2<f32>) -> Scale {
        let mut values: Vec<f32> = shown.iter().copied().collect();
        // Envelopes have no sign, and get a one-sided scale. Other data is centred on its offset.
        let is_magnitude = samples.iter().all(|&value| value >= 0.0)
            && quantile(&mut values, 0.02) < quantile(&mut values, 0.5).map(|middle| middle / 2.0);
        let centre = if is_magnitude { 0.0 } else { quantile(&mut values, 0.5).unwrap_or(0.0) };
        values.iter_mut().for_each(|value| *value = (*value - centre).abs());
        let shares = [self.percentile.unwrap_or(UNCLIPPED) / 100.0, 1.0];
        let mut clips = self
            .clip
            .into_iter()
            .chain(shares.into_iter().filter_map(|share| quantile(&mut values, share)));
        let clip = clips.find(|&clip| centre + clip > centre).unwrap_or(centre.abs().max(1.0));
        let (usual, low) =
            if is_magnitude { (Colormap::Inferno, 0.0) } else { (Colormap::Grey, centre - clip) };
        Scale {
            colormap: self.colormap.unwrap_or(usual),
            ends: [low, centre + clip].map(|end| end.clamp(f32::MIN / 2.0, f32::MAX / 2.0)),
        }
    }
}

/// The values at the two ends of the colour scale that a [`Figure`](crate::Figure) of these samples has
/// by default. That of an envelope starts at 0.
pub fn colour_range(samples: ArrayView2<f32>) -> [f32; 2] {
    Shading::default().scale(samples, samples).ends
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
