//! Band-pass, background removal and gain, on samples `[column, row]` of the grid.

use echolith_signal::{Bandpass, apply_gain, gaussian, median_trace};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, Zip, s, stack};

use super::{Grid, Strip};

/// Relative to the pulse's frequency. The filter is of first order, so that it does not ring.
const BAND: [f64; 2] = [0.6, 2.5];
/// Half the sliding median's window. The flat top of a hyperbola 20 periods down fills a quarter.
pub(crate) const BACKGROUND_COLUMNS: usize = 64;
/// The median is taken this often, and interpolated between.
pub(crate) const KNOT_COLUMNS: usize = 32;
/// The gain stops at 60 dB, beyond which a simulation holds only rounding noise.
const MOST_GAIN: f32 = 1e3;

pub(crate) fn bandpass(samples: ArrayViewMut2<f32>) {
    let [low, high] = BAND.map(|ratio| 1000.0 * ratio / Grid::ROWS_PER_PERIOD);
    Bandpass::new(low, high, 1.0, 1)
        .expect("the band lies below the grid's Nyquist")
        .apply(samples);
}

/// The samples less their sliding median along the line.
pub(crate) fn without_background(samples: ArrayView2<f32>) -> Array2<f32> {
    let columns = samples.nrows();
    let window = (2 * BACKGROUND_COLUMNS + 1).min(columns);
    let start =
        |knot: usize| (knot * KNOT_COLUMNS).saturating_sub(window / 2).min(columns - window);
    let median =
        |knot: usize| median_trace(samples.slice(s![start(knot)..start(knot) + window;2, ..]));
    let (mut echoes, mut before) = (samples.to_owned(), median(0));
    for (knot, mut part) in echoes.axis_chunks_iter_mut(Axis(0), KNOT_COLUMNS).enumerate() {
        let after = if start(knot + 1) == start(knot) { before.clone() } else { median(knot + 1) };
        for (offset, column) in part.rows_mut().into_iter().enumerate() {
            let fraction = offset as f32 / KNOT_COLUMNS as f32;
            Zip::from(column).and(&before).and(&after).for_each(|value, before, after| {
                *value -= before + fraction * (after - before);
            });
        }
        before = after;
    }
    echoes
}

/// The gain of each row, which brings the mean magnitude of the echoes to 1.
#[derive(Debug, Clone)]
pub(crate) struct Levels(Array1<f32>);

impl Levels {
    /// From parts of a line without its background; `None` if they are blank.
    pub fn new(parts: &[Array2<f32>]) -> Option<Self> {
        let columns: usize = parts.iter().map(Array2::nrows).sum();
        let (mut level, mut skew) = (Array2::zeros((1, parts[0].ncols())), 0.0);
        for column in parts.iter().flat_map(|part| part.rows()) {
            level
                .row_mut(0)
                .zip_mut_with(&column, |sum, value| *sum += value.abs() / columns as f32);
            skew += column.fold(0.0, |sum, &value| sum + f64::from(value).powi(3));
        }
        gaussian(level.view_mut(), 0.0, Grid::ROWS_PER_PERIOD);
        let mut most = level.fold(0f32, |most, &value| most.max(value)) / MOST_GAIN;
        if !most.is_normal() {
            return None;
        }
        // The gain never falls with time, so the quiet before the first arrival stays quiet. Its
        // sign follows the skewness, so that a line and its negative come out alike.
        for value in level.row_mut(0).iter_mut().rev() {
            most = most.max(*value);
            *value = most.recip().copysign(skew as f32);
        }
        Some(Self(level.remove_axis(Axis(0))))
    }

    /// -1 if the gain negates the line, or else 1.
    pub fn polarity(&self) -> f32 {
        self.0[0].signum()
    }

    pub fn gain(&self, echoes: ArrayViewMut2<f32>) {
        apply_gain(echoes, |row| self.0[row]);
    }

    pub fn apply(&self, filtered: ArrayView2<f32>, echoes: ArrayView2<f32>) -> Strip {
        Strip(stack![Axis(0), &echoes * &self.0, &filtered * self.0[0]])
    }
}
