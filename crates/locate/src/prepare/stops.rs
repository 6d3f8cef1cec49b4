//! Traces that add nothing: dead ones, and those recorded while the cart stood still.

use echolith_core::statistics::{median, quantile};
use ndarray::{ArrayView1, ArrayView2};

/// Traces this far apart are compared, over windows of twice as many.
const LAG: usize = 8;
const WINDOW: usize = 2 * LAG;
/// At rest only noise changes, so distant traces differ no more than neighbours, within this factor.
const NOISE_SPREAD: f32 = 1.25;
/// They also differ far less than on the move, which the upper quartile stands for.
const STILLNESS: f32 = 0.15;

/// Noise changes about as much at each step, where the tail of a limb does not.
const EVENNESS: f32 = 3.0;

pub(super) fn is_dead(trace: ArrayView1<f32>) -> bool {
    trace.iter().all(|&value| value == trace[0])
}

/// Whether each step from one trace to the next lies within a stop.
pub(super) fn stops(samples: ArrayView2<f32>) -> Vec<bool> {
    let traces = samples.nrows();
    let changes = |lag: usize| -> Vec<f32> {
        let mut change = samples.row(0).to_owned();
        let power = |trace: usize| {
            change.assign(&samples.row(trace + lag));
            change -= &samples.row(trace);
            // An offset that drifts is no movement.
            change -= change.mean().unwrap_or(0.0);
            change.dot(&change)
        };
        (0..traces.saturating_sub(lag)).map(power).collect()
    };
    let (steps, leaps) = (changes(1), changes(LAG));
    let sums = |powers: &[f32]| {
        Vec::from_iter(powers.windows(WINDOW).map(|powers| powers.iter().sum::<f32>()))
    };
    let (near, far) = (sums(&steps), sums(&leaps));
    let moving = quantile(&mut far.clone(), 0.75).unwrap_or(0.0);
    let mut is_stopped = vec![false; traces - 1];
    for (first, (near, far)) in near.into_iter().zip(far).enumerate() {
        // The cart may well have moved over dead traces.
        let is_still = far <= NOISE_SPREAD * near && far < STILLNESS * moving;
        let stop = first..first + WINDOW + LAG - 1;
        let is_even = || {
            let usual = median(steps[stop.clone()].iter().copied()).unwrap_or(0.0);
            steps[stop.clone()].iter().all(|&power| power <= EVENNESS * usual)
        };
        if is_still && is_even() && !is_dead(samples.row(first + LAG)) {
            is_stopped[stop].fill(true);
        }
    }
    is_stopped
}
