//! Pulses drawn along curves. Times are in rows.

use std::f32::consts::TAU;

use ndarray::Array2;
use rand::Rng;

use super::{Random, log_between};

/// A pulse is tabulated this finely, and from this many rows before its peak.
const STEPS_PER_ROW: usize = 8;
const LEAD_ROWS: usize = 16;

/// A Gabor wavelet, with any ringing that follows it.
pub(super) struct Pulse(Vec<f32>);

impl Pulse {
    pub fn random(period: f32, random: &mut Random) -> Self {
        let (phase, rise) =
            (random.random_range(0.0..TAU), period * random.random_range(0.25..0.5));
        let fall = rise * random.random_range(1.0..1.6);
        let (ringing, decay) = match random.random_bool(0.4) {
            true => (random.random_range(0.1..0.8), period * log_between(0.7..4.0, random)),
            false => (0.0, fall),
        };
        let slowing = random.random_range(0.65..1.05);
        let value = |step: usize| {
            let time = step as f32 / STEPS_PER_ROW as f32 - LEAD_ROWS as f32;
            let bell = (-0.5 * (time / if time < 0.0 { rise } else { fall }).powi(2)).exp();
            let tail = if time > 0.0 { ringing * (-time / decay).exp() } else { 0.0 };
            let cycles = time / period;
            bell.max(tail) * (TAU * cycles.min(1.0 + slowing * (cycles - 1.0)) + phase).cos()
        };
        Self((0..(LEAD_ROWS + (4.0 * decay) as usize) * STEPS_PER_ROW).map(value).collect())
    }

    /// Adds it to each column of `samples`, at the time and the amplitude that `curve` gives there.
    pub fn draw(&self, samples: &mut Array2<f32>, curve: impl Fn(usize) -> (f32, f32)) {
        for (column, mut trace) in samples.rows_mut().into_iter().enumerate() {
            let (time, amplitude) = curve(column);
            let start = time - LEAD_ROWS as f32;
            let first = start.ceil().max(0.0);
            let steps = self.0.iter().skip(((first - start) * STEPS_PER_ROW as f32) as usize);
            for (value, pulse) in
                trace.iter_mut().skip(first as usize).zip(steps.step_by(STEPS_PER_ROW))
            {
                *value += amplitude * pulse;
            }
        }
    }
}

/// A smooth random function of the column, with an RMS of about 1, that turns over `length` columns.
pub(super) fn wander(columns: usize, length: f32, random: &mut Random) -> Vec<f32> {
    let waves: [_; 3] = std::array::from_fn(|_| {
        (TAU / length * log_between(0.5..2.0, random), random.random_range(0.0..TAU))
    });
    let at = |column: usize| {
        waves.iter().map(|(rate, phase)| (rate * column as f32 + phase).sin()).sum::<f32>()
    };
    (0..columns).map(|column| 0.8 * at(column)).collect()
}
