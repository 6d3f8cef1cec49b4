use std::f64::consts::PI;

use echolith_core::positive;
use fearless_simd::{f64x8, prelude::*};
use ndarray::ArrayViewMut2;
use rustfft::num_complex::Complex64;

use crate::error::{Error, Result, require};
use crate::lanes::{self, Kernel, LANES, Row};

const MAX_ORDER: usize = 10;

/// A Butterworth band-pass run forward and backward, so that no echo moves in time.
///
/// The result is that of SciPy's `sosfiltfilt(butter(order, [low, high], "band", output="sos"))`.
/// Amplitudes at the two cutoffs are halved.
///
/// ```
/// let tone = |mhz: f32| ndarray::Array2::from_shape_fn((1, 2000), |(_, k)| {
///     (std::f32::consts::TAU * mhz * 1e-4 * k as f32).cos()
/// });
/// let mut at_cutoff = tone(1000.0);
/// echolith_signal::Bandpass::new(250.0, 1000.0, 0.1, 4)?.apply(at_cutoff.view_mut());
/// assert!((at_cutoff[[0, 1000]] - 0.5).abs() < 1e-4);
/// # Ok::<(), echolith_signal::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Bandpass {
    /// `[a1, a2]` of each section `(1 - z⁻²) / (1 + a1 z⁻¹ + a2 z⁻²)`.
    sections: Vec<[f64; 2]>,
    /// Of one pass.
    gain: f64,
}

impl Bandpass {
    /// Designs the filter for samples `interval_ns` apart. `order` is 1 to 10; 4 is usual.
    pub fn new(low_mhz: f64, high_mhz: f64, interval_ns: f64, order: usize) -> Result<Self> {
        let nyquist_mhz = 500.0 / positive("the sample interval", interval_ns)?;
        let cutoff_mhz = positive("low_mhz", low_mhz)?.max(positive("high_mhz", high_mhz)?);
        if cutoff_mhz >= nyquist_mhz {
            return Err(Error::AboveNyquist { cutoff_mhz, nyquist_mhz });
        }
        require(
            low_mhz < high_mhz,
            &format!("low_mhz ({low_mhz}) must be below high_mhz ({high_mhz})"),
        )?;
        require((1..=MAX_ORDER).contains(&order), &format!("order must be 1 to {MAX_ORDER}"))?;

        // Each pole of the analogue low-pass becomes two of the band-pass, and then a digital pole.
        let [low, high] = [low_mhz, high_mhz].map(|mhz| (PI / 2.0 * mhz / nyquist_mhz).tan());
        let mut gain = (high - low).powi(order as i32);
        let mut sections = Vec::new();
        for index in 0..order.div_ceil(2) {
            let angle = PI / 2.0 + PI * (2 * index + 1) as f64 / (2 * order) as f64;
            let centre = Complex64::from_polar((high - low) / 2.0, angle);
            let spread = (centre * centre - low * high).sqrt();
            let (a, b) = (centre + spread, centre - spread);
            let is_real = 2 * index + 1 == order;
            for pair in if is_real { vec![[a, b]] } else { vec![[a, a.conj()], [b, b.conj()]] } {
                let [p, q] = pair.map(|s| (1.0 + s) / (1.0 - s));
                gain /= ((1.0 - pair[0]) * (1.0 - pair[1])).re;
                sections.push([-(p + q).re, (p * q).re]);
            }
        }
        Ok(Self { sections, gain })
    }

    /// Filters every trace.
    pub fn apply(&self, samples: ArrayViewMut2<f32>) {
        lanes::filter(samples, self);
    }
}

/// Half a row, which keeps a trace in the first cache. Double precision, because finely sampled
/// simulations put the poles too close to 1 for `f32`.
type Wide = [f64; LANES / 2];

impl Kernel for Bandpass {
    type Scratch = Vec<Wide>;

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, block: &mut [Row], padded: &mut Vec<Wide>) {
        let len = block.len();
        let pad = (3 * (2 * self.sections.len() + 1)).min(len - 1);
        padded.resize(len + 2 * pad, Wide::default());
        let (pairs, single) = self.sections.as_chunks::<2>();
        let gain = self.gain * self.gain;
        for half in 0..2 {
            for (wide, row) in padded[pad..].iter_mut().zip(&*block) {
                let row: &[f32; LANES / 2] = &row.as_chunks().0[half];
                *wide = std::array::from_fn(|lane| row[lane].into());
            }
            // Turning each end about its last point continues both value and slope.
            for step in 1..=pad {
                let last = pad + len - 1;
                for (outside, pivot, inside) in
                    [(pad - step, pad, pad + step), (last + step, last, last - step)]
                {
                    padded[outside] = std::array::from_fn(|lane| {
                        2.0 * padded[pivot][lane] - padded[inside][lane]
                    });
                }
            }
            for &sections in pairs {
                recurse(simd, sections, padded[0], padded.iter_mut());
            }
            if let &[section] = single {
                recurse(simd, [section], padded[0], padded.iter_mut());
                recurse(simd, [section], padded[padded.len() - 1], padded[pad..].iter_mut().rev());
            }
            for &sections in pairs {
                recurse(simd, sections, padded[padded.len() - 1], padded[pad..].iter_mut().rev());
            }
            for (row, wide) in block.iter_mut().zip(&padded[pad..]) {
                row.as_chunks_mut::<{ LANES / 2 }>().0[half] =
                    std::array::from_fn(|lane| (wide[lane] * gain) as f32);
            }
        }
    }
}

/// Runs sections in series as if their input had stood at `first` for ever. They pass no constant,
/// so that is a start from rest with `first` taken off.
#[inline(always)]
fn recurse<'a, S: Simd, const N: usize>(
    simd: S,
    sections: [[f64; 2]; N],
    first: Wide,
    rows: impl Iterator<Item = &'a mut Wide>,
) {
    let first = f64x8::load_array(simd, first);
    let mut states = [[f64x8::splat(simd, 0.0); 2]; N];
    for row in rows {
        let mut value = f64x8::load_array_ref(simd, row) - first;
        for ([a1, a2], [near, far]) in sections.iter().zip(&mut states) {
            let newest = near.mul_add(-a1, far.mul_add(-a2, value));
            value = newest - *far;
            (*far, *near) = (*near, newest);
        }
        value.store_array(row);
    }
}
