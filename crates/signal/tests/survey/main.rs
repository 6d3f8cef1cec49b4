//! Migration, geometry, measurements and streaming, against closed forms.

mod editing;
mod geometry;
mod measuring;
mod migration;
mod streaming;

use echolith_core::Radargram;
use echolith_signal::Recipe;
use ndarray::Array2;

/// A Ricker pulse of 500 MHz that peaks at 0.
fn pulse(late_ns: f64) -> f32 {
    let x = (std::f64::consts::FRAC_PI_2 * late_ns).powi(2);
    if x > 30.0 { 0.0 } else { ((1.0 - 2.0 * x) * (-x).exp()) as f32 }
}

/// Traces 2 cm apart and samples 0.1 ns apart, from `sample(x_m, time_ns)`.
fn line(dim: (usize, usize), sample: impl Fn(f64, f64) -> f32) -> Radargram {
    let samples =
        Array2::from_shape_fn(dim, |(trace, k)| sample(0.02 * trace as f64, 0.1 * k as f64));
    let mut line = Radargram::new(samples, 0.1).unwrap();
    line.line.spacing_m = Some(0.02);
    line
}

#[track_caller]
fn after(line: &Radargram, steps: &str) -> Radargram {
    let mut line = line.clone();
    Recipe::from_steps(steps.split(' ')).unwrap().apply(&mut line).unwrap();
    line
}

#[track_caller]
fn assert_refused(line: &Radargram, step: &str, cause: &str) {
    let refusal = Recipe::from_steps(step.split(' '))
        .and_then(|recipe| recipe.apply(&mut line.clone()))
        .unwrap_err();
    assert!(refusal.to_string().contains(cause), "{step}: {refusal}");
}

/// Repeatable noise from -1 to 1.
fn noise(seed: f64) -> f32 {
    (2.0 * ((seed * 12.9898).sin() * 43_758.545).rem_euclid(1.0) - 1.0) as f32
}
