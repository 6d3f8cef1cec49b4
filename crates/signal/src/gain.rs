use fearless_simd::{f32x16, prelude::*};
use ndarray::{ArrayViewMut2, Zip};

use crate::lanes::{self, Kernel, Row};
use crate::window::SlidingMean;

/// Multiplies sample `k` of every trace by `gain(k)`.
///
/// ```
/// let mut samples = ndarray::array![[1.0, 1.0, 1.0]];
/// echolith_signal::apply_gain(samples.view_mut(), |k| (k * k) as f32);
/// assert_eq!(samples, ndarray::array![[0.0, 1.0, 4.0]]);
/// ```
pub fn apply_gain(mut samples: ArrayViewMut2<f32>, gain: impl Fn(usize) -> f32) {
    let gains = ndarray::Array1::from_shape_fn(samples.ncols(), gain);
    Zip::from(samples.rows_mut()).par_for_each(|mut trace| trace *= &gains);
}

/// Automatic gain control: divides each sample by the RMS of the `window` samples centred on it.
///
/// An even window is widened by one, and the window shrinks at the ends of the trace. Silence, 200 dB
/// or more below the trace's peak, stays silent.
///
/// ```
/// let mut samples = ndarray::array![[8.0, -8.0, 8.0], [0.0, 0.0, 0.0]];
/// echolith_signal::agc(samples.view_mut(), 3);
/// assert_eq!(samples, ndarray::array![[1.0, -1.0, 1.0], [0.0, 0.0, 0.0]]);
/// ```
pub fn agc(samples: ArrayViewMut2<f32>, window: usize) {
    let half = (window / 2).min(samples.ncols());
    lanes::filter(samples, &Agc { half });
}

/// Relative to the square of the trace's peak.
const SILENT_POWER: f32 = 1e-20;

struct Agc {
    half: usize,
}

impl Kernel for Agc {
    type Scratch = SlidingMean;

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, block: &mut [Row], window: &mut SlidingMean) {
        // Scaled to a peak of 1, the squares can neither overflow nor vanish.
        let mut peak = f32x16::splat(simd, f32::MIN_POSITIVE);
        for row in &*block {
            peak = peak.max(f32x16::load_array_ref(simd, row).abs());
        }
        let scale = f32x16::splat(simd, 1.0) / peak;
        for (power, row) in window.input(block.len(), self.half).iter_mut().zip(&*block) {
            let value = f32x16::load_array_ref(simd, row) * scale;
            (value * value).store_array(power);
        }
        for (row, power) in block.iter_mut().zip(window.means(simd, self.half)) {
            let rms = f32x16::load_array_ref(simd, power).max(SILENT_POWER).sqrt();
            (f32x16::load_array_ref(simd, row) * scale / rms).store_array(row);
        }
    }
}
