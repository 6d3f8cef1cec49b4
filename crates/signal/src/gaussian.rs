use ndarray::{ArrayViewMut2, Axis};

use crate::taps::{self, Taps};

/// Smooths with a Gaussian of the given standard deviations, cut at four of them; 0 leaves an axis
/// alone. Past the edges the last value repeats, as with SciPy's `mode="nearest"`.
///
/// ```
/// let mut spike = ndarray::Array2::zeros((1, 21));
/// spike[[0, 10]] = 1.0;
/// echolith_signal::gaussian(spike.view_mut(), 0.0, 2.0);
/// assert!((spike[[0, 12]] / spike[[0, 10]] - (-0.5f32).exp()).abs() < 1e-6);
/// ```
pub fn gaussian(mut samples: ArrayViewMut2<f32>, sigma_traces: f64, sigma_samples: f64) {
    for (axis, sigma) in [(Axis(0), sigma_traces), (Axis(1), sigma_samples)] {
        let len = samples.len_of(axis);
        if sigma > 0.0 {
            let reach = (4.0 * sigma.min(len as f64)).round();
            let bell = |distance: f64| (-0.5 * (distance / sigma).powi(2)).exp();
            let smooth =
                taps::apply(samples.view(), axis, len, |at| Taps::new(at as f64, reach, len, bell));
            samples.assign(&smooth);
        }
    }
}
