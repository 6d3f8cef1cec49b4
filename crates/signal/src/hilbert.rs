//! The analytic signal of each trace, as SciPy's `hilbert` defines it, and what follows from it.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Zip};
use rustfft::num_complex::Complex32;

use crate::fft::{Transforms, fast_len};
use crate::lanes::for_each_run;

const TRACES_PER_RUN: usize = 32;

/// What lies beyond the ends of a trace.
#[derive(Clone, Copy)]
pub(crate) enum Ends {
    /// The trace again, as SciPy has it.
    Periodic,
    /// At least as many zeros as it has samples, so that its end does not wrap onto its start.
    Padded,
}

/// Each trace plus `i` times its Hilbert transform.
pub fn analytic_signal(samples: ArrayView2<f32>) -> Array2<Complex32> {
    let mut quadrature = samples.to_owned();
    transform(quadrature.view_mut(), Ends::Periodic, |trace, quadrature| {
        trace.copy_from_slice(quadrature)
    });
    Zip::from(samples).and(&quadrature).map_collect(|&re, &im| Complex32::new(re, im))
}

/// Replaces each trace by the magnitude of its analytic signal. The trace is taken to repeat, so a
/// recording wants [`padded_envelope`].
///
/// ```
/// let mut tone = ndarray::array![[2.0, 0.0, -2.0, 0.0]];
/// echolith_signal::envelope(tone.view_mut());
/// assert_eq!(tone, ndarray::array![[2.0, 2.0, 2.0, 2.0]]);
/// ```
pub fn envelope(samples: ArrayViewMut2<f32>) {
    envelope_with(samples, Ends::Periodic);
}

/// As [`envelope`], with silence beyond the ends of the trace.
///
/// ```
/// let mut late = ndarray::Array2::from_shape_fn((1, 200), |(_, k)| if k > 150 { (k as f32).sin() } else { 0.0 });
/// echolith_signal::padded_envelope(late.view_mut());
/// assert!(late[[0, 0]] < 0.01 && late[[0, 175]] > 0.95);
/// ```
pub fn padded_envelope(samples: ArrayViewMut2<f32>) {
    envelope_with(samples, Ends::Padded);
}

fn envelope_with(samples: ArrayViewMut2<f32>, ends: Ends) {
    let level = Level::new();
    transform(samples, ends, |trace, quadrature| {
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
    phase_with(samples, Ends::Periodic);
}

pub(crate) fn phase_with(samples: ArrayViewMut2<f32>, ends: Ends) {
    transform(samples, ends, |trace, quadrature| {
        trace.iter_mut().zip(quadrature).for_each(|(re, im)| *re = im.atan2(*re));
    });
}

/// Replaces each trace by its instantaneous frequency in MHz: the slope of the unwrapped phase, by
/// central differences.
pub fn instantaneous_frequency(samples: ArrayViewMut2<f32>, interval_ns: f64) {
    frequency_with(samples, interval_ns, Ends::Periodic);
}

pub(crate) fn frequency_with(mut samples: ArrayViewMut2<f32>, interval_ns: f64, ends: Ends) {
    phase_with(samples.view_mut(), ends);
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
fn transform(
    samples: ArrayViewMut2<f32>,
    ends: Ends,
    combine: impl Fn(&mut [f32], &[f32]) + Sync + Send,
) {
    let len = samples.ncols();
    let bins = match ends {
        Ends::Periodic => len,
        Ends::Padded => fast_len(2 * len),
    };
    let transforms = Transforms::new(bins);
    let scratch = || (vec![Complex32::ZERO; bins], transforms.scratch(), vec![0.0; 2 * len]);
    let weight = |bin: usize| {
        if bin == 0 {
            0.0
        } else {
            (bins as isize - 2 * bin as isize).signum() as f32 / bins as f32
        }
    };
    let weights: Vec<f32> = (0..bins).map(weight).collect();
    let level = Level::new();
    for_each_run(samples, TRACES_PER_RUN, scratch, |(spectrum, scratch, quadratures), traces| {
        // The transform is real, so one complex FFT carries two traces.
        for pair in traces.chunks_mut(2 * len) {
            let (first, second) = (&pair[..len], &pair[pair.len() - len..]);
            dispatch!(level, _ => {
                for (value, (&re, &im)) in spectrum.iter_mut().zip(first.iter().zip(second)) {
                    *value = Complex32::new(re, im);
                }
                spectrum[len..].fill(Complex32::ZERO);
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
