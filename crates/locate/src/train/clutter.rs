//! All that a line holds besides its objects. Amplitudes are relative to the clutter's RMS.

use echolith_features::{Bounds, resize};
use ndarray::{Array2, Array3, Axis, s};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use super::canvas::{Pulse, wander};
use super::{Background, Random, log_between};
use crate::prepare::filters;

/// Real clutter, or band-limited noise, with an RMS of 1.
pub(super) fn texture(
    backgrounds: &[Background],
    size: [usize; 2],
    random: &mut Random,
) -> Array2<f32> {
    let drawn = backgrounds.choose_weighted(random, |one| one.weight).ok();
    let samples = match drawn.filter(|_| random.random_bool(0.85)) {
        Some(Background { line, is_empty, .. }) => {
            let (columns, rows) = line.strip.echoes().dim();
            let width = (size[0] as f32 * log_between(0.4..2.2, random)).min(columns as f32);
            let height = (size[1] as f32 * log_between(0.75..1.3, random)).min(rows as f32);
            let [left, top] = [columns as f32 - width, rows as f32 - height]
                .map(|room| room * random.random::<f32>());
            let part = line.window(Bounds::new(left, top, left + width, top + height), size);
            let across = if random.random() { 1 } else { -1 };
            let down = if *is_empty && random.random_bool(0.8) { 1 } else { -1 };
            part.slice(s![0, ..;across, ..;down]).as_standard_layout().into_owned()
        }
        None => {
            let mut speckle = noise(
                size,
                [log_between(1.0..16.0, random), log_between(1.0..3.5, random)],
                random,
            );
            filters::bandpass(speckle.view_mut());
            speckle
        }
    };
    levelled(samples)
}

/// With an RMS of 1.
pub(super) fn levelled(samples: Array2<f32>) -> Array2<f32> {
    let rms = samples.pow2().mean().unwrap_or(0.0).sqrt();
    samples / rms.max(1e-6)
}

/// Gaussian noise that changes over `grain` columns and rows.
pub(super) fn noise(size: [usize; 2], grain: [f32; 2], random: &mut Random) -> Array2<f32> {
    let [columns, rows] = [0, 1].map(|axis| (size[axis] as f32 / grain[axis]).ceil() as usize);
    let coarse = Array3::from_shape_simple_fn((1, columns, rows), || random.sample(StandardNormal));
    resize(coarse.view(), [size[1], size[0]]).remove_axis(Axis(0))
}

/// A reflector that dips, undulates and fades. It has no limbs, however it arches.
pub(super) fn layer(samples: &mut Array2<f32>, period: f32, random: &mut Random) {
    let (columns, rows) = samples.dim();
    let (level, dip) =
        (random.random_range(0.0..rows as f32), 1.3 * random.random_range(-1f32..1.0).powi(3));
    let length = log_between(25.0..250.0, random);
    let (relief, height) =
        (wander(columns, length, random), 0.08 * length * random.random::<f32>().powf(1.5));
    let (mut amplitude, mut level) = (log_between(1.5..30.0, random), level);
    // Thin beds follow each other, and their echoes interfere.
    for _ in 0..random.random_range(-1..4).max(1) {
        let ripples = roughness(columns, log_between(20.0..70.0, random), random);
        let fading = roughness(columns, log_between(20.0..200.0, random), random);
        let (ripple, unrest) =
            (1.6 * random.random::<f32>().powi(2), random.random_range(0.0..0.7));
        Pulse::random(period, random).draw(samples, |column| {
            let time =
                level + dip * (column as f32 - columns as f32 / 2.0) + height * relief[column];
            (time + ripple * ripples[column], amplitude * (1.0 + unrest * fading[column]).max(0.0))
        });
        level += period * random.random_range(0.3..2.5);
        amplitude *= random.random_range(0.3..1.1);
    }
}

/// Flat ringing under a few columns, as where the antenna is lifted or crosses a cover.
pub(super) fn ringing_column(samples: &mut Array2<f32>, period: f32, random: &mut Random) {
    let (columns, rows) = samples.dim();
    let (middle, half_width) =
        (random.random_range(0.0..columns as f32), log_between(2.0..20.0, random));
    let (pulse, sharpness) = (Pulse::random(period, random), random.random_range(2.0..8.0));
    let (mut time, mut amplitude) =
        (random.random_range(0.0..0.7 * rows as f32), log_between(2.0..15.0, random));
    for _ in 0..random.random_range(1..8) {
        let taper =
            |column: usize| (-((column as f32 - middle).abs() / half_width).powf(sharpness)).exp();
        pulse.draw(samples, |column| (time, amplitude * taper(column)));
        time += period * random.random_range(0.9..1.8);
        amplitude *= random.random_range(0.6..1.0);
    }
}

/// The direct wave, which uneven coupling moves and modulates.
pub(super) fn direct_wave(
    samples: &mut Array2<f32>,
    zero: f32,
    amplitude: f32,
    period: f32,
    random: &mut Random,
) {
    let columns = samples.nrows();
    // The air wave and the ground wave change apart.
    for (lag, fraction) in
        [(0.0, 1.0), (random.random_range(0.3..1.2), random.random_range(0.0..0.7))]
    {
        let [delay, coupling] =
            [(); 2].map(|()| roughness(columns, log_between(8.0..150.0, random), random));
        let [jitter, unrest] = [0.7, 0.2].map(|most| most * random.random::<f32>().powi(2));
        Pulse::random(period * random.random_range(0.7..1.2), random).draw(samples, |column| {
            let time = zero + lag * period + jitter * delay[column];
            (time, amplitude * fraction * (1.0 + unrest * coupling[column]))
        });
    }
}

/// The delay and the gain that patches in the ground give the echoes in each column.
pub(super) fn unevenness(columns: usize, period: f32, random: &mut Random) -> Vec<(f32, f32)> {
    let [delays, gains] = [14.0..70.0, 8.0..40.0]
        .map(|lengths| roughness(columns, log_between(lengths, random), random));
    let [delay, gain] = [0.25 * period, 0.5].map(|most| most * random.random::<f32>());
    delays
        .iter()
        .zip(gains)
        .map(|(late, strong)| (delay * late, (gain * strong.clamp(-2.0, 1.5)).exp()))
        .collect()
}

/// An antenna that rings follows all that it hears with fading copies.
pub(super) fn ring(samples: &mut Array2<f32>, period: f32, random: &mut Random) {
    let lag = (period * random.random_range(0.45..0.8)) as usize;
    let feedback = random.random_range(0.2..0.65);
    for row in lag..samples.ncols() {
        let (earlier, mut later) = samples.multi_slice_mut((s![.., row - lag], s![.., row]));
        later.scaled_add(-feedback, &earlier);
    }
}

/// As [`wander`], with finer detail and a few sharp bumps.
fn roughness(columns: usize, length: f32, random: &mut Random) -> Vec<f32> {
    let (mut values, detail) =
        (wander(columns, length, random), wander(columns, (length / 4.0).max(5.0), random));
    let fraction = random.random_range(0.0..0.35);
    values.iter_mut().zip(detail).for_each(|(value, detail)| *value += fraction * detail);
    for _ in 0..random.random_range(-2..3) {
        let (middle, half_width) =
            (random.random_range(0.0..columns as f32), log_between(2.0..12.0, random));
        let height = random.random_range(-3.0..3.0);
        for (column, value) in values.iter_mut().enumerate() {
            *value += height * (-((column as f32 - middle) / half_width).powi(2)).exp();
        }
    }
    values
}

/// What the instrument and its operator add: coarse traces, hiss, bad traces, gain and clipping.
pub(super) fn record(samples: &mut Array2<f32>, random: &mut Random) {
    let (columns, rows) = samples.dim();
    if random.random_bool(0.15) {
        let step = random.random_range(2..=3);
        let coarse = samples.slice(s![step / 2..;step, ..]).insert_axis(Axis(0));
        let covered = Bounds::new(0.0, 0.0, rows as f32, columns as f32 / step as f32);
        *samples =
            echolith_features::resample(coarse, &covered, [rows, columns]).remove_axis(Axis(0));
    }
    if random.random_bool(0.5) {
        samples.scaled_add(
            log_between(0.05..1.0, random),
            &noise([columns, rows], [1.0, 1.5], random),
        );
    }
    if random.random_bool(0.5) {
        let nepers_per_row = random.random_range(-0.01..0.04);
        echolith_signal::apply_gain(samples.view_mut(), |row| (-nepers_per_row * row as f32).exp());
    }
    let peak = samples.fold(0f32, |peak, value| peak.max(value.abs()));
    if random.random_bool(0.12) {
        for _ in 0..random.random_range(1..4) {
            let level = if random.random() { 0.0 } else { peak * log_between(0.02..0.4, random) };
            let first = random.random_range(0..columns);
            let end = (first + random.random_range(-6..6).max(1) as usize).min(columns);
            samples
                .slice_mut(s![first..end, ..])
                .mapv_inplace(|_| level * random.sample::<f32, _>(StandardNormal));
        }
    }
    if random.random_bool(0.25) {
        let limit = peak * random.random_range(0.25..0.9);
        samples.mapv_inplace(|value| value.clamp(-limit, limit));
    }
    if random.random_bool(0.3) {
        echolith_signal::remove_background(samples.view_mut());
    }
}
