#![doc = include_str!("../README.md")]
//!
//! It runs 2D and 3D [`Grid`](echolith_scene::Grid)s with an absorbing boundary, conductive,
//! magnetic and dispersive media, and any number of materials and receivers. With the feature `gpu`,
//! [`Engine::gpu`] runs the same grids on a graphics card.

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
mod medium;
mod memory;
mod orientation;
mod probes;
mod scan;
mod schedule;
mod snapshot;
mod solver;
mod sources;
mod sweep;

pub use engine::Engine;
pub use error::{Error, Result};
#[cfg(feature = "gpu")]
pub use gpu::{Gpu, GpuSolver};
pub use scan::{Scan, ScanOptions};
pub use snapshot::Snapshot;
pub use solver::{Solver, SolverOptions, Trace, Vectors};
