//! The receiver's noise power in a bin, from the difference of two scans.

use std::f32::consts::LN_2;

use echolith_core::statistics::{median, quantile};
use echolith_signal::Complex32;

use super::bins::Demodulated;
use crate::scan::BLOCK;

/// The fraction of an echo's power that timing glitches and movement during the scan turn into
/// noise: -25 dB. The real radars 101 and 102 stay below it.
const LEAKAGE: f32 = 0.003;

/// From the quietest quarter of the bins, since a person stirs all those behind them.
pub(crate) fn floor(now: &Demodulated, before: &Demodulated) -> f32 {
    // The power of the difference of two noises is exponential, with twice their mean.
    let estimates = |mut steps: Vec<f32>, shares: [f64; 2]| {
        shares.map(|share| {
            quantile(&mut steps, share).unwrap_or(0.0) / (-2.0 * (1.0 - share).ln()) as f32
        })
    };
    let [mut measured, loud] = estimates(steps(&now.iq, &before.iq), [0.25, 0.95]);
    // Somebody close can stir every bin. Then the noise outside the band is the better guide,
    // unless a filter has taken that away.
    let [_, outside] = estimates(steps(&now.outside, &before.outside), [0.25, 0.6]);
    if loud > 3.0 * measured && outside > measured / 3000.0 {
        measured = measured.min(2.0 * outside);
    }
    measured.max(1.0)
}

/// From the quietest quarter of the first `bins`, less what their echoes explain; 0 if they are too
/// few to tell.
pub(crate) fn in_front(now: &Demodulated, before: &Demodulated, bins: usize) -> f32 {
    let (now, before) = (&now.iq[..bins], &before.iq[..bins]);
    let quartile = quantile(&mut steps(now, before), 0.25).filter(|_| bins >= BLOCK / 8);
    quartile.map_or(0.0, |power| power / (-2.0 * 0.75_f32.ln()) - leakage(now, before))
}

/// From outside the band, which people hardly stir. The radar takes each sample from other pulses,
/// so an interferer in the band aliases to there as well.
pub(crate) fn outside_band(now: &Demodulated, before: &Demodulated) -> f32 {
    from_median(&steps(&now.outside, &before.outside)).max(1.0)
}

/// The same in the noisiest block, less what its echoes explain: interference may come in bursts.
pub(crate) fn burst(now: &Demodulated, before: &Demodulated) -> f32 {
    let steps = steps(&now.outside, &before.outside);
    let echoes = now.iq.chunks(BLOCK / 4).zip(before.iq.chunks(BLOCK / 4));
    let excess = |(steps, (now, before))| from_median(steps) - leakage(now, before);
    // In white noise, the worst of several blocks reads up to three times too high.
    steps.chunks_exact(BLOCK / 16).zip(echoes).map(excess).fold(0.0, f32::max) / 3.0
}

fn leakage(now: &[Complex32], before: &[Complex32]) -> f32 {
    LEAKAGE * now.iter().chain(before).map(Complex32::norm_sqr).fold(0.0, f32::max)
}

fn from_median(steps: &[f32]) -> f32 {
    median(steps.iter().copied()).unwrap_or(0.0) / (2.0 * LN_2)
}

fn steps(now: &[Complex32], before: &[Complex32]) -> Vec<f32> {
    now.iter().zip(before).map(|(a, b)| (a - b).norm_sqr()).collect()
}
