//! The pulse that a shielded antenna sends into the ground and receives from it.
//!
//! It is a Gaussian, differentiated a few times and passed through one resonance.

use std::f64::consts::TAU;

use echolith_core::LIGHT_M_PER_NS;

use super::Timing;
use crate::waveform::model::{Complex, turn};

pub(super) const UNKNOWNS: usize = 6;
pub(super) const GAIN: usize = 0;
pub(super) const DELAY: usize = 1;
/// The mean and spread of the other unknowns, wide enough for a real GSSI 1.6 GHz too: the logarithms of the Gaussian's width, of the
/// resonance's period and of its damping, and the number of derivatives.
pub(super) const SHAPE: [(f64, f64); 4] = [(0.1, 0.2), (0.42, 0.3), (-0.05, 0.4), (3.75, 0.35)];
/// From where the pulse's main lobe has risen halfway to where a search times its echo, in periods.
const RISE_PERIODS: f64 = 0.4;
/// The logarithm of an echo's strength beside the direct wave's: a constant, then so much for each
/// wavelength of separation in air and in the ground, and for each of depth.
const STRENGTH: [f64; 4] = [-0.33, -2.08, 3.3, -0.05];
/// Its spread, and what the unknown loss of the ground adds for each wavelength of depth.
const STRENGTH_SD: [f64; 2] = [0.38, 0.1];

/// Its spectrum. `unknowns` start with the gain's logarithm and the delay in periods.
pub(super) fn spectrum(
    unknowns: &[f64],
    omegas: &[Complex],
    period_ns: f64,
) -> impl Iterator<Item = Complex> {
    let [gain, delay, order] = [unknowns[GAIN], unknowns[DELAY], unknowns[5]];
    let [width, tuning, damping] = [2, 3, 4].map(|index| unknowns[index].clamp(-3.0, 3.0).exp());
    let resonance = move |relative: Complex| {
        1.0 - relative * tuning * (relative * tuning + Complex::I * damping)
    };
    let level = resonance(Complex::ONE).norm();
    omegas.iter().map(move |omega| {
        let relative = omega * period_ns / TAU;
        let exponent = gain
            + order * (-Complex::I * relative).ln()
            + width * (1.0 - relative * relative)
            + Complex::I * TAU * delay * relative;
        level * exponent.exp() / resonance(relative)
    })
}

/// When the pulse's echo counts as having arrived, from the start of its window.
pub(super) fn arrival_ns(unknowns: &[f64], omegas: &[Complex], period_ns: f64) -> Option<f64> {
    let spectrum = Vec::from_iter(spectrum(unknowns, omegas, period_ns));
    let (start_ns, step_ns) = ((unknowns[DELAY] - 1.5) * period_ns, period_ns / 30.0);
    let value = |at: usize| {
        let time_ns = start_ns + at as f64 * step_ns;
        -(spectrum.iter().zip(omegas))
            .map(|(value, omega)| (value * turn(-omega * time_ns)).re)
            .sum::<f64>()
    };
    let pulse = Vec::from_iter((0..75).map(value));
    let half = pulse.iter().fold(0.0, |peak, value| value.max(peak)) / 2.0;
    let before = pulse.iter().position(|&value| value > half)?.checked_sub(1)?;
    let share = (half - pulse[before]) / (pulse[before + 1] - pulse[before]);
    Some(start_ns + (before as f64 + share) * step_ns + RISE_PERIODS * period_ns)
}

/// What the gain should be.
pub(super) struct Strength {
    pub mean: f64,
    /// With the separation known.
    pub sd: f64,
    /// How it grows with the separation's logarithm.
    pub slope: f64,
}

impl Strength {
    pub fn new(timing: &Timing, velocity: f64, depth_m: f64) -> Self {
        let [in_air, in_ground] = [LIGHT_M_PER_NS, velocity]
            .map(|speed| timing.separation_m() / (speed * timing.period_ns));
        let (slope, depth) = (
            STRENGTH[1] * in_air + STRENGTH[2] * in_ground,
            depth_m / (velocity * timing.period_ns),
        );
        Self {
            mean: STRENGTH[0] + slope + STRENGTH[3] * depth,
            sd: STRENGTH_SD[0].hypot(STRENGTH_SD[1] * depth),
            slope,
        }
    }
}
