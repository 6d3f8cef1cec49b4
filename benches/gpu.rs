//! The GPU engine's speed in an empty cube of 400³ cells, and in a railway track at 2 mm.
//!
//! The track has 400 million cells, and needs a card with 16 GB or more. A software driver runs
//! small stand-ins instead, which show only that the benchmark works.

use std::time::Instant;

use echolith::fdtd::{Gpu, GpuSolver};
use echolith::rail::{Simulator, Track};
use echolith::scene::{Axis, BuildOptions, Scene, Signal, Time};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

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
    let gpu = match Gpu::open() {
        Ok(gpu) => gpu,
        Err(absent) => {
            println!("nothing was measured: {absent}");
            return Ok(());
        }
    };
    println!("on {}", gpu.name());
    if gpu.is_software() {
        println!("a software driver: these figures say nothing about a card");
        measure(&gpu, "cube of 40³", || Ok(cube(40, 10)), 10)?;
        return measure(&gpu, "track at its usual cells", || track(""), 10);
    }
    measure(&gpu, "cube of 400³", || Ok(cube(400, 1000)), 1000)?;
    measure(&gpu, "track at 2 mm", || track("cell_m = 0.002"), 200)
}
