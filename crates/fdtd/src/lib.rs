//! A finite-difference time-domain solver that gives gprMax's traces, sooner.
//!
//! It runs 2D and 3D [`Grid`](echolith_scene::Grid)s with an absorbing boundary, conductive,
//! magnetic and Debye media, and any number of materials and receivers. With the feature `gpu`,
//! [`Engine::gpu`] runs the same grids on a graphics card.
//!
//! ```
//! use echolith_fdtd::{Solver, SolverOptions};
//! use echolith_scene::{Axis, BuildOptions, Component, Scene, Signal};
//!
//! // Two receivers 0.3 m apart in air, which light crosses in 1 ns.
//! let grid = Scene::new_2d([0.8, 0.3], 0.005, 5e-9)
//!     .waveform("pulse", Signal::ricker(1e9))
//!     .dipole(Axis::Z, [0.1, 0.15, 0.0], "pulse")
//!     .named_receiver("near", [0.4, 0.15, 0.0], &[Component::Ez])
//!     .named_receiver("far", [0.7, 0.15, 0.0], &[Component::Ez])
//!     .build(&BuildOptions::default())?;
//! let samples = Solver::new(&grid, SolverOptions::default())?.trace(0)?.samples;
//!
//! let peak_s = |channel: usize| {
//!     let size = |step: &usize| samples[[channel, *step]].abs().to_bits();
//!     (0..grid.plan.iterations).max_by_key(size).unwrap() as f64 * grid.plan.dt_s
//! };
//! assert!((peak_s(1) - peak_s(0) - 1e-9).abs() < 2e-11);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod absorber;
mod coefficients;
mod cone;
mod engine;
mod error;
#[cfg(feature = "gpu")]
mod gpu;
mod journal;
mod kernel;
mod layout;
mod ledger;
mod memory;
mod probes;
mod scan;
mod schedule;
mod snapshot;
mod solver;
mod sources;
mod sweep;

pub use engine::Engine;
pub use error::Error;
#[cfg(feature = "gpu")]
pub use gpu::{Gpu, GpuSolver};
pub use memory::{check_memory, memory_bytes};
pub use scan::{Scan, ScanOptions};
pub use snapshot::Snapshot;
pub use solver::{Solver, SolverOptions, Trace, Vectors};
