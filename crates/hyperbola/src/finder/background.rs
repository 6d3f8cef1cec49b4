//! Removing what is horizontal without harming hyperbolas.

use echolith_core::TimeAxis;
use echolith_core::statistics::median;
use echolith_signal::{Complex32, gaussian, median_trace};
use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};

use super::image::SAMPLES_PER_PERIOD;
use super::ramp;

/// The median's window, in widths of a hyperbola's flat top.
const FLAT_TOPS: f64 = 4.0;
const MIN_WINDOW: f64 = 21.0;

/// The analytic median trace of a line, without gain.
#[derive(Debug, Clone)]
pub(super) struct Background {
    pub values: Array1<Complex32>,
    /// Counts from time zero.
    pub time: TimeAxis,
}

impl Background {
    /// The row nearest a time.
    pub fn row(&self, time_ns: f64) -> usize {
        (self.time.sample_at(time_ns).round() as usize).min(self.values.len() - 1)
    }
}

/// Subtracts a sliding median from each row, and returns the median trace of the whole line.
///
/// `flat_top` gives the columns that the top of a hyperbola may fill in each row. The window grows
/// with it: short near the surface, where coupling changes quickly, and long at depth.
pub(super) fn remove(
    samples: &mut Array2<f32>,
    flat_top: impl Fn(usize) -> f64 + Sync,
) -> Array1<f32> {
    let columns = samples.nrows();
    let spaced = samples.slice(s![..;columns.div_ceil(512), ..]);
    let common = median_trace(spaced);
    let agreement = agreement(spaced, &common);
    Zip::indexed(samples.columns_mut()).par_for_each(|row, mut values| {
        // On a short line one hyperbola can fill half a row, and so be its median. There the
        // median counts only if the columns agree closely with it.
        let trust = ramp(columns as f64 / flat_top(row), 2.5, 3.5).max(ramp(
            agreement[row].into(),
            3.0,
            6.0,
        )) as f32;
        let window = ((FLAT_TOPS * flat_top(row)).max(MIN_WINDOW) as usize).min(columns);
        let stride = window.div_ceil(8);
        let around = |knot: usize| {
            let start = (knot * stride).saturating_sub(window / 2).min(columns - window);
            median(values.slice(s![start..start + window]).iter().copied()).unwrap_or(0.0)
        };
        let medians: Vec<f32> = (0..columns / stride + 2).map(around).collect();
        for (column, value) in values.iter_mut().enumerate() {
            let (knot, share) = (column / stride, (column % stride) as f32 / stride as f32);
            *value -= trust * (medians[knot] + share * (medians[knot + 1] - medians[knot]));
        }
    });
    common
}

/// The size of the median trace over that of the columns' departures from it, in each row.
fn agreement(samples: ArrayView2<f32>, common: &Array1<f32>) -> Array1<f32> {
    let spread = median_trace((&samples - common).mapv(f32::abs).view());
    let [common_power, spread_power] = [common, &spread].map(|trace| {
        let mut power = trace.mapv(|value| value * value).insert_axis(Axis(0));
        gaussian(power.view_mut(), 0.0, SAMPLES_PER_PERIOD as f64 / 4.0);
        power.remove_axis(Axis(0))
    });
    (common_power / (spread_power + f32::MIN_POSITIVE)).sqrt()
}
