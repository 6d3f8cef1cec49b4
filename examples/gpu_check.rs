//! Checks a card against the CPU solver, and prints its speed. The binary needs no other file.
//!
//!     cargo run --release --example gpu_check -- [MODEL.in ...]
//!
//! The speed is that in an empty cube of 400³ cells, and in a railway track at 2 mm, which needs
//! 16 GB. A software driver runs small stand-ins instead.

use std::path::{Path, PathBuf};
use std::time::Instant;

use echolith::fdtd::{Engine, Error, Gpu, GpuSolver, ScanOptions};
use echolith::ndarray::s;
use echolith::rail::{Simulator, Track};
use echolith::scene::{Axis, BuildOptions, Scene, Signal, Time, gprmax};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

macro_rules! models {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../crates/fdtd/tests/models/", $name, ".in")))),*]
    };
}

/// Between them, they use every kernel.
const MODELS: &[(&str, &str)] = &models!(
    "absorber_product",
    "absorber_shifted",
    "absorber_sum",
    "bowtie",
    "hard",
    "line",
    "magnetic",
    "poles",
    "stepping",
    "te_x",
    "te_z"
);
const MOST_ERROR: f32 = 1e-3;

/// The worst relative L2 difference of any receiver's E, H or current, each taken as a vector.
fn error(gpu: &Gpu, model: &Path) -> Result<f32> {
    let scene = gprmax::open(model)?;
    let traces = if scene.source_step_m == [0.0; 3] { 1 } else { 3 };
    let grid = scene.build(&BuildOptions { traces, ..BuildOptions::default() })?;
    let run = |engine: Engine| engine.scan::<Error>(&grid, &ScanOptions::default(), |_, _| Ok(()));
    let expected = run(Engine::Cpu)?.recordings.samples;
    let wrong = run(Engine::Gpu(gpu.clone()))?.recordings.samples - &expected;
    let (mut channels, mut worst) = (0.., 0f32);
    for receiver in &grid.receivers {
        let mut sums = [[0.0; 3]; 2];
        for (&component, channel) in receiver.components.iter().zip(&mut channels) {
            for (sums, samples) in sums.iter_mut().zip([&wrong, &expected]) {
                sums[component as usize / 3] +=
                    samples.slice(s![.., channel, ..]).mapv(f64::from).pow2().sum();
            }
        }
        let fields = sums[0].iter().zip(sums[1]).filter(|(wrong, _)| **wrong > 0.0);
        worst = fields.fold(worst, |worst, (wrong, size)| worst.max((wrong / size).sqrt() as f32));
    }
    Ok(worst)
}

fn check(gpu: &Gpu, others: impl Iterator<Item = PathBuf>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut models = vec![];
    for (name, text) in MODELS {
        models.push(folder.path().join(name));
        std::fs::write(folder.path().join(name), text)?;
    }
    let mut failures = 0;
    for model in models.into_iter().chain(others) {
        let error = error(gpu, &model)?;
        println!("{error:.1e} {}", model.file_name().unwrap_or_default().display());
        failures += usize::from(error >= MOST_ERROR);
    }
    if failures > 0 {
        Err(format!("{failures} model(s) differ by 0.1 % or more").into())
    } else {
        Ok(())
    }
}

fn cube(cells: usize, steps: usize) -> Scene {
    let side_m = 0.001 * cells as f64;
    Scene::new([side_m; 3], [0.001; 3], Time::Iterations(steps))
        .waveform("pulse", Signal::ricker(5e9))
        .dipole(Axis::Z, [side_m / 2.0; 3], "pulse")
        .receiver([0.6 * side_m; 3])
}

/// One transmitter's run at the first position.
fn track(cell: &str) -> Result<Scene> {
    let track = Track::from_toml(&format!("length_m = 1.0\n[simulation]\n{cell}"))?;
    Ok(Simulator::new(&track)?.scene(0, 2))
}

/// Times `steps` steps of every cell, absorber included, three times.
fn measure(
    gpu: &Gpu,
    name: &str,
    scene: impl FnOnce() -> Result<Scene>,
    steps: usize,
) -> Result<()> {
    let start = Instant::now();
    let options = BuildOptions { allow_underresolved: true, ..BuildOptions::default() };
    let grid = scene()?.build(&options)?;
    let drawn_s = start.elapsed().as_secs_f64();
    let solver = GpuSolver::new(gpu, &grid)?;
    let mut rates =
        (0..3).map(|_| Ok(solver.cells_per_second(steps)?)).collect::<Result<Vec<_>>>()?;
    rates.sort_by(f64::total_cmp);
    let [x, y, z] = grid.plan.cells;
    println!(
        "{name}: {:.1} Mcells/s (median of three runs of {steps} steps); {x} x {y} x {z} cells, {} media, {:.2} GB, drawn in {drawn_s:.1} s",
        rates[1] / 1e6,
        grid.media.len(),
        solver.memory_bytes() as f64 / 1e9,
    );
    Ok(())
}

fn main() -> Result<()> {
    let gpu = Gpu::open()?;
    println!("on {}", gpu.name());
    check(&gpu, std::env::args_os().skip(1).map(PathBuf::from))?;
    if gpu.is_software() {
        println!("a software driver: these figures say nothing about a card");
        measure(&gpu, "cube of 40³", || Ok(cube(40, 10)), 10)?;
        return measure(&gpu, "track at its usual cells", || track(""), 10);
    }
    measure(&gpu, "cube of 400³", || Ok(cube(400, 1000)), 1000)?;
    measure(&gpu, "track at 2 mm", || track("cell_m = 0.002"), 200)
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_card_matches_the_processor_on_every_model() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/fdtd/tests/models");
    assert_eq!(folder.read_dir().unwrap().count(), MODELS.len());
    check(&Gpu::open().unwrap(), std::iter::empty()).unwrap();
}
