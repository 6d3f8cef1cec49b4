use echolith_core::require;
use ndarray::{ArrayView2, ArrayViewMut2, Zip, s};

use crate::error::Result;

/// Spiking deconvolution: the Wiener filter that turns a minimum-phase pulse into its first sample.
///
/// ```
/// let mut ringing = ndarray::Array2::from_shape_fn((1, 60), |(_, k)| (-0.5f32).powi(k as i32));
/// echolith_signal::SpikingFilter::new(ringing.view(), 4, 0.0)?.apply(ringing.view_mut());
/// assert!(ringing[[0, 0]] == 1.0 && ringing.iter().skip(1).all(|left| left.abs() < 1e-6));
/// # Ok::<(), echolith_signal::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct SpikingFilter(Vec<f32>);

impl SpikingFilter {
    /// Designs one filter of `len` taps from the mean autocorrelation of the traces, so that all
    /// are treated alike. `prewhitening` is the share of white noise added to steady it.
    pub fn new(samples: ArrayView2<f32>, len: usize, prewhitening: f64) -> Result<Self> {
        let most = samples.ncols().min(4096);
        require(
            (2..=most).contains(&len),
            &format!("the operator spans {len} samples, and must span 2 to {most}"),
        )?;
        require((0.0..=1.0).contains(&prewhitening), "prewhitening must be 0 to 1")?;
        let mut lags = vec![0.0; len];
        for trace in samples.rows() {
            let trace = trace.mapv(f64::from);
            for (lag, sum) in lags.iter_mut().enumerate() {
                *sum += trace.slice(s![lag..]).dot(&trace.slice(s![..trace.len() - lag]));
            }
        }
        // Levinson's recursion for the prediction-error filter.
        let (mut taps, mut error) = (vec![1.0], lags[0] * (1.0 + prewhitening));
        while taps.len() < len && error > 1e-12 * lags[0] {
            let lagged = lags[1..=taps.len()].iter().rev();
            let reflection =
                -taps.iter().zip(lagged).map(|(tap, lag)| tap * lag).sum::<f64>() / error;
            taps.push(0.0);
            taps = taps.iter().zip(taps.iter().rev()).map(|(a, b)| a + reflection * b).collect();
            error *= 1.0 - reflection * reflection;
        }
        Ok(Self(taps.into_iter().map(|tap| tap as f32).collect()))
    }

    /// Filters every trace.
    pub fn apply(&self, mut samples: ArrayViewMut2<f32>) {
        Zip::from(samples.rows_mut()).par_for_each(|mut trace| {
            let input = trace.to_owned();
            for (lag, &tap) in self.0.iter().enumerate().take(input.len()).skip(1) {
                trace.slice_mut(s![lag..]).scaled_add(tap, &input.slice(s![..input.len() - lag]));
            }
        });
    }
}
