//! The solver's echoes of cylinders, added to real lines. The clutter is real and the truth exact.
//!
//! Maxwell's equations have no scale, so a cylinder is simulated once, in wavelengths and periods,
//! and then fitted to each line's frequency.

use echolith::detect::Bounds;
use echolith::fdtd::{Solver, SolverOptions};
use echolith::ndarray::{Array2, Axis as ArrayAxis, s};
use echolith::scene::{Axis, BuildOptions, Component, LIGHT_M_PER_S, Medium, PEC, Scene, Signal};
use echolith::signal::{dewow, median_trace, resample_at};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use crate::{Result, sets::Case};

const CYLINDERS: usize = 9;
const PERMITTIVITY: f64 = 9.0;
const WAVELENGTH_M: f64 = 0.2;
const CELLS_PER_WAVELENGTH: f64 = 16.0;
const TRACES_PER_WAVELENGTH: f64 = 8.0;
/// How far an echo is simulated to each side, and the antenna separation, in wavelengths.
const REACH: f64 = 4.0;
const SEPARATION: f64 = 0.5;
const WINDOW_PERIODS: f64 = 16.0;
/// A Ricker pulse peaks this many periods after it starts.
const PULSE_DELAY: f64 = std::f64::consts::SQRT_2;
/// The echo's peak over the RMS of the clutter round its apex.
const CONTRASTS: [f32; 3] = [2.0, 4.0, 8.0];

/// What a line's echoes are scaled to.
#[derive(Clone, Copy, Deserialize)]
pub struct Host {
    mhz: f64,
    time_zero_ns: f64,
}

/// The scattered field of one cylinder, `[trace, sample]` from its apex outward, with a peak of 1.
struct Echo {
    field: Array2<f32>,
    samples_per_period: f64,
    /// When the ray from its top arrives.
    apex_periods: f64,
}

pub struct Planter {
    echoes: Vec<Echo>,
    random: ChaCha8Rng,
}

impl Planter {
    /// Each host is used this often, with other echoes.
    pub const COPIES: usize = 3;

    /// Simulates metal, air-filled and water-filled cylinders in turn.
    pub fn new(seed: u64) -> Result<Self> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let cylinder = |index: usize| {
            let (top, radius) = (random.random_range(0.8..4.5), random.random_range(0.1..0.35));
            Echo::simulate(top, radius, [None, Some(1.0), Some(80.0)][index % 3])
        };
        Ok(Self { echoes: (0..CYLINDERS).map(cylinder).collect::<Result<_>>()?, random })
    }

    /// Adds an echo about every twelve wavelengths.
    pub fn plant(&mut self, mut case: Case, host: Host, number: usize) -> Result<Case> {
        let (time, period_ns) = (case.line.time(), 1000.0 / host.mhz);
        let wavelength_m = LIGHT_M_PER_S / PERMITTIVITY.sqrt() / (host.mhz * 1e6);
        let wavelength = wavelength_m / case.line.line.spacing_m.ok_or("a host needs a spacing")?;
        let period = period_ns / time.interval_ns();
        case.line.blank_bookkeeping();
        let mut clutter = &case.line.samples() - &median_trace(case.line.samples());
        dewow(clutter.view_mut(), 2 * period as usize + 1);

        let reach = (REACH * wavelength) as usize;
        let mut centre = (self.random.random_range(1.0..2.0) * reach as f64) as usize;
        while centre + reach < case.line.traces() {
            let echo = &self.echoes[self.random.random_range(0..CYLINDERS)];
            let apex_ns = host.time_zero_ns + echo.apex_periods * period_ns;
            let [above, below] =
                [-period, period].map(|shift| (time.sample_at(apex_ns) + shift) as usize);
            let around = clutter.slice(s![centre - reach..=centre + reach, above..below]);
            let rms = around.mapv(|value| value * value).mean().unwrap_or(0.0).sqrt();
            let peak = rms * CONTRASTS[self.random.random_range(0..CONTRASTS.len())];

            let step = TRACES_PER_WAVELENGTH / wavelength;
            let traces: Vec<f64> =
                (0..=2 * reach).map(|trace| trace.abs_diff(reach) as f64 * step).collect();
            let sample = |at: usize| {
                let periods = (time.at(at as f64) - host.time_zero_ns) / period_ns;
                (periods + PULSE_DELAY) * echo.samples_per_period
            };
            let samples: Vec<f64> = (0..case.line.samples_per_trace()).map(sample).collect();
            // An antenna samples the line at points, so the traces are not smoothed first.
            let field = resample_at(echo.field.view(), ArrayAxis(0), &traces, 1.0);
            let field = resample_at(field.view(), ArrayAxis(1), &samples, 1.0);
            case.line
                .samples_mut()
                .slice_mut(s![centre - reach..=centre + reach, ..])
                .scaled_add(peak, &field);

            let size = [wavelength.max(4.0) as f32, 2.0 * period_ns as f32];
            case.apexes.push(Bounds::around([centre as f32, apex_ns as f32], size));
            centre += (self.random.random_range(2.0..4.0) * reach as f64) as usize;
        }
        case.name += &format!("#{number}");
        Ok(case)
    }
}

impl Echo {
    /// Lengths are in wavelengths. Without a `permittivity` the cylinder is of metal.
    fn simulate(top: f64, radius: f64, permittivity: Option<f64>) -> Result<Self> {
        let frequency_hz = LIGHT_M_PER_S / PERMITTIVITY.sqrt() / WAVELENGTH_M;
        let metres = |point: [f64; 3]| point.map(|wavelengths| wavelengths * WAVELENGTH_M);
        let (axis, surface) = (2.0, top + 2.0 * radius + 1.25);
        let [width_m, height_m, surface_m] = metres([axis + REACH + 1.5, surface + 1.25, surface]);
        let cell_m = WAVELENGTH_M / CELLS_PER_WAVELENGTH;
        let ground = Scene::new_2d([width_m, height_m], cell_m, WINDOW_PERIODS / frequency_hz)
            .material("soil", Medium::dielectric(PERMITTIVITY, 0.005))
            .layer(Axis::Y, [0.0, surface_m], "soil")
            .waveform("pulse", Signal::ricker(frequency_hz))
            .dipole(Axis::Z, metres([axis - SEPARATION / 2.0, surface, 0.0]), "pulse")
            .named_receiver(
                "echo",
                metres([axis + SEPARATION / 2.0, surface, 0.0]),
                &[Component::Ez],
            )
            .steps(metres([1.0 / TRACES_PER_WAVELENGTH, 0.0, 0.0]));
        let [x_m, y_m, radius_m] = metres([axis, surface - top - radius, radius]);
        let buried = match permittivity {
            None => ground.clone().circle([x_m, y_m], radius_m, PEC),
            Some(permittivity) => ground
                .clone()
                .material("filling", Medium::dielectric(permittivity, 0.001 * permittivity))
                .circle([x_m, y_m], radius_m, "filling"),
        };
        let traces = (REACH * TRACES_PER_WAVELENGTH) as usize + 1;
        let mut field = scan(&buried, traces)? - scan(&ground, traces)?;
        let (samples, peak) =
            (field.ncols(), field.fold(0f32, |peak, value| peak.max(value.abs())));
        // An echo that stopped short would leave an edge in the line.
        let fade = |left: usize, all: usize| (4.0 * left as f32 / all as f32).min(1.0);
        for ((trace, sample), value) in field.indexed_iter_mut() {
            *value *= fade(traces - 1 - trace, traces) * fade(samples - 1 - sample, samples) / peak;
        }
        Ok(Self {
            field,
            samples_per_period: (samples - 1) as f64 / WINDOW_PERIODS,
            apex_periods: 2.0 * top.hypot(SEPARATION / 2.0),
        })
    }
}

fn scan(scene: &Scene, traces: usize) -> Result<Array2<f32>> {
    // Only the inside of a water-filled pipe is too slow for the cells.
    let grid = scene.build(&BuildOptions { traces, allow_underresolved: true })?;
    let solver = Solver::new(&grid, SolverOptions::default())?;
    let mut field = Array2::zeros((traces, grid.plan.iterations));
    for (index, mut trace) in field.rows_mut().into_iter().enumerate() {
        trace.assign(&solver.trace(index)?.samples.row(0));
    }
    Ok(field)
}
