//! Whether one scan's echoes show that a person would be seen. Powers are those of its bins.

use echolith_core::statistics::quantile;

use crate::watch::bins::Bins;

/// The bins that one reflector fills.
const ECHO_BINS: usize = 8;
/// The range for which the detectors' thresholds were set. Nearer echoes say less about the reach.
const REFERENCE_M: f64 = 3.5;
/// The least echo, in units of the noise: 18 dB. With their echoes weakened, the real radars 101
/// and 102 miss a walker within 2 m from 17 dB down. Of 300 simulated open sites, 298 are above it.
const LEAST_ECHO: f32 = 63.0;
/// Noise alone exceeds this many times its mean power in one bin of 22,000.
const SILENT: f32 = 10.0;
/// The shortest hole: 0.95 m. Simulated corridors have chance gaps of 0.7 m in one of 200.
const HOLE_BINS: usize = 26;
/// The bins that one person and their echo off the ground fill.
const PERSON_BINS: usize = 18;
/// With three quarters of the bins this far above the noise, 25 dB, the scene reverberates.
/// The real room of radars 101 and 102 does, and simulated open ground does not.
const REVERBERANT: f32 = 300.0;

/// Whether even the strongest echoes from bin `first` on are too weak.
pub(super) fn are_weak(bins: &Bins, first: usize, power: &[f32], noise: f32) -> bool {
    let spreading = |bin: usize| (bins.range_m(bin) / REFERENCE_M).min(1.0).powi(2) as f32;
    let mut power: Vec<f32> =
        power.iter().zip(first..).map(|(power, bin)| power * spreading(bin)).collect();
    power.sort_unstable_by(|a, b| b.total_cmp(a));
    power.iter().take(ECHO_BINS).sum::<f32>() < ECHO_BINS as f32 * LEAST_ECHO * noise
}

/// Whether a stretch of the first `zones` bins is silent in a scene that reverberates elsewhere.
/// Open ground has such stretches, but a room does not.
pub(super) fn have_hole(power: &[f32], zones: usize, noise: f32) -> bool {
    let is_silent = |power: f32| power < SILENT * noise;
    let (mut rest, mut has_hole, mut first) = (Vec::new(), false, 0);
    for run in power.chunk_by(|&a, &b| is_silent(a) == is_silent(b)) {
        if is_silent(run[0]) && run.len() >= HOLE_BINS && first + ECHO_BINS < zones {
            has_hole = true;
        } else {
            rest.extend(run);
        }
        first += run.len();
    }
    has_hole
        && rest.len() > 2 * PERSON_BINS
        && quantile(&mut rest, 0.25) > Some(REVERBERANT * noise)
}
