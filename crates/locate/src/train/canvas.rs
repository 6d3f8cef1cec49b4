//! Pulses drawn along curves. Times are in rows.

use std::f32::consts::TAU;

use echolith_features::{Bounds, resample};
use ndarray::{Array2, Array3, s};
use rand::Rng;
use rand_distr::StandardNormal;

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

    /// Each column of `spikes`, with a pulse in place of each spike.
    pub fn convolve(&self, spikes: &Array2<f32>) -> Array2<f32> {
        let pulse: Vec<f32> = self.0.iter().step_by(STEPS_PER_ROW).copied().collect();
        let (columns, rows) = spikes.dim();
        let mut samples = Array2::zeros((columns, rows + pulse.len().max(LEAD_ROWS)));
        for (spikes, mut trace) in spikes.rows().into_iter().zip(samples.rows_mut()) {
            let trace = trace.as_slice_mut().expect("a new array is contiguous");
            for (row, spike) in spikes.iter().enumerate() {
                trace[row..]
                    .iter_mut()
                    .zip(&pulse)
                    .for_each(|(value, pulse)| *value += spike * pulse);
            }
        }
        samples.slice(s![.., LEAD_ROWS..LEAD_ROWS + rows]).to_owned()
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
///
/// It must not be periodic, or a rough layer would look like a row of bars.
pub(super) fn wander(columns: usize, length: f32, random: &mut Random) -> Vec<f32> {
    let (grain, start) = (length / 2.5, random.random_range(2.0..3.0));
    let knots = (columns as f32 / grain) as usize + 6;
    let knots = Array3::from_shape_simple_fn((1, 1, knots), || random.sample(StandardNormal));
    let shown = Bounds::new(start, 0.0, start + columns as f32 / grain, 1.0);
    resample(knots.view(), &shown, [columns, 1]).into_raw_vec_and_offset().0
}
