//! The analytic signal of each trace, as SciPy's `hilbert` defines it, and what follows from it.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Zip};
use rustfft::num_complex::Complex32;

use crate::fft::Transforms;
use crate::lanes::for_each_run;

const TRACES_PER_RUN: usize = 32;

/// Each trace plus `i` times its Hilbert transform.
pub fn analytic_signal(samples: ArrayView2<f32>) -> Array2<Complex32> {
    let mut quadrature = samples.to_owned();
    transform(quadrature.view_mut(), |trace, quadrature| trace.copy_from_slice(quadrature));
    Zip::from(samples).and(&quadrature).map_collect(|&re, &im| Complex32::new(re, im))
}

/// Replaces each trace by the magnitude of its analytic signal.
///
/// ```
/// let mut tone = ndarray::array![[2.0, 0.0, -2.0, 0.0]];
/// echolith_signal::envelope(tone.view_mut());
/// assert_eq!(tone, ndarray::array![[2.0, 2.0, 2.0, 2.0]]);
/// ```
pub fn envelope(samples: ArrayViewMut2<f32>) {
    let level = Level::new();
    transform(samples, |trace, quadrature| {
        dispatch!(level, _ => {
            // Scaled so that the squares of very large or very small samples fit in an f32.
            let peak = f32::from_bits(trace.iter().fold(0, |peak, value| peak.max(value.abs().to_bits())));
            let peak = peak.max(f32::MIN_POSITIVE);
            let scale = 1.0 / peak;
            for (re, im) in trace.iter_mut().zip(quadrature) {
                let (x, y) = (*re * scale, im * scale);
                *re = (x * x + y * y).sqrt() * peak;
            }
        });
    });
}

/// Replaces each trace by its instantaneous phase, in radians from -π to π.
pub fn phase(samples: ArrayViewMut2<f32>) {
    transform(samples, |trace, quadrature| {
        trace.iter_mut().zip(quadrature).for_each(|(re, im)| *re = im.atan2(*re));
    });
}

/// Replaces each trace by its instantaneous frequency in MHz: the slope of the unwrapped phase, by
/// central differences.
pub fn instantaneous_frequency(mut samples: ArrayViewMut2<f32>, interval_ns: f64) {
    phase(samples.view_mut());
    let mhz_per_radian = (1000.0 / interval_ns) as f32 / TAU;
    Zip::from(samples.rows_mut()).par_for_each(|mut trace| {
        let mut before = None;
        for at in 0..trace.len() {
            let after = trace
                .get(at + 1)
                .map(|next| next - trace[at])
                .map(|step| step - TAU * (step / TAU).round());
            let steps = before.or(after).unwrap_or(0.0) + after.or(before).unwrap_or(0.0);
            trace[at] = steps / 2.0 * mhz_per_radian;
            before = after;
        }
    });
}

/// Calls `combine` with each trace and its Hilbert transform.
fn transform(samples: ArrayViewMut2<f32>, combine: impl Fn(&mut [f32], &[f32]) + Sync + Send) {
    let len = samples.ncols();
    let transforms = Transforms::new(len);
    let scratch = || (vec![Complex32::ZERO; len], transforms.scratch(), vec![0.0; 2 * len]);
    let weight = |bin: usize| {
        if bin == 0 { 0.0 } else { (len as isize - 2 * bin as isize).signum() as f32 / len as f32 }
    };
    let weights: Vec<f32> = (0..len).map(weight).collect();
    let level = Level::new();
    for_each_run(samples, TRACES_PER_RUN, scratch, |(spectrum, scratch, quadratures), traces| {
        // The transform is real, so one complex FFT carries two traces.
        for pair in traces.chunks_mut(2 * len) {
            let (first, second) = (&pair[..len], &pair[pair.len() - len..]);
            dispatch!(level, _ => {
                for (value, (&re, &im)) in spectrum.iter_mut().zip(first.iter().zip(second)) {
                    *value = Complex32::new(re, im);
                }
                transforms.forward.process_with_scratch(spectrum, scratch);
                for (value, weight) in spectrum.iter_mut().zip(&weights) {
                    *value = Complex32::new(value.im * weight, -value.re * weight);
                }
                transforms.inverse.process_with_scratch(spectrum, scratch);
                let (first, second) = quadratures.split_at_mut(len);
                for (value, (re, im)) in spectrum.iter().zip(first.iter_mut().zip(second)) {
                    (*re, *im) = (value.re, value.im);
                }
            });
            for (trace, quadrature) in
                pair.chunks_exact_mut(len).zip(quadratures.chunks_exact_mut(len))
            {
                // A dead trace must not pick up its partner's rounding noise.
                if trace.iter().all(|&value| value == 0.0) {
                    quadrature.fill(0.0);
                }
                combine(trace, quadrature);
            }
        }
    });
}
