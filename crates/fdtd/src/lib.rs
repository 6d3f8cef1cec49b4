//! A finite-difference time-domain solver that gives gprMax's traces, sooner.
//!
//! It runs 2D and 3D [`Grid`](echolith_scene::Grid)s with an absorbing boundary, conductive,
//! magnetic and Debye media, and any number of materials and receivers.
//!
//! DOCTEST

mod absorber;
mod coefficients;
mod error;
mod journal;
mod kernel;
mod layout;
mod memory;
mod probes;
mod scan;
mod schedule;
mod snapshot;
mod solver;
mod sources;
mod sweep;

pub use error::Error;
pub use memory::{check_memory, memory_bytes};
pub use scan::{Scan, ScanOptions};
pub use snapshot::Snapshot;
pub use solver::{Solver, SolverOptions, Trace, Vectors};
