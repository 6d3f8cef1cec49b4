//! The choice of solver, behind one set of calls.

use std::time::Duration;

use echolith_scene::{Grid, Plan};
use ndarray::Array2;

use crate::error::{Error, Result};
#[cfg(feature = "gpu")]
use crate::gpu::{Gpu, GpuSolver};
use crate::memory;
use crate::scan::{Scan, ScanOptions};
use crate::snapshot::Snapshot;
use crate::solver::{Solver, SolverOptions};

/// What runs a grid. The engines' traces differ by rounding.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum Engine {
    /// All the processor's threads.
    #[default]
    Cpu,
    /// A graphics card.
    #[cfg(feature = "gpu")]
    Gpu(Gpu),
}

impl Engine {
    /// Opens the best graphics card, or says that there is none.
    pub fn gpu() -> Result<Self> {
        #[cfg(feature = "gpu")]
        return Gpu::open().map(Self::Gpu);
        #[cfg(not(feature = "gpu"))]
        Err(Error::NoGpuEngine)
    }

    /// Refuses a model that the free memory cannot hold, naming its `location`. Before the grid is
    /// built, the plan alone gives a lower bound. A card with memory of its own refuses a model when
    /// the run starts.
    pub fn check_memory(&self, plan: &Plan, grid: Option<&Grid>, location: &str) -> Result<()> {
        match self {
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) if gpu.is_discrete() => {
                memory::check_bytes(plan, plan.build_bytes, location)
            }
            _ => memory::check_bytes(plan, memory::memory_bytes(plan, grid), location),
        }
    }

    /// About how much memory the grid takes: the machine's, or the card's if it runs on one.
    pub fn memory_bytes(&self, grid: &Grid) -> Result<u64> {
        match self {
            Self::Cpu => Ok(memory::memory_bytes(&grid.plan, Some(grid))),
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => Ok(GpuSolver::new(gpu, grid)?.memory_bytes()),
        }
    }

    /// How long all the grid's traces will take, from timing a few steps.
    pub fn estimate_duration(&self, grid: &Grid) -> Result<Duration> {
        match self {
            Self::Cpu => Solver::new(grid, SolverOptions::default())?.estimate_duration(),
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => GpuSolver::new(gpu, grid)?.estimate_duration(),
        }
    }

    /// Runs the first trace, on at most this many of the processor's threads: for callers that run
    /// several models at once. The result is `[channel, iteration]`.
    pub fn trace(&self, grid: &Grid, threads: usize) -> Result<Array2<f32>> {
        match self {
            Self::Cpu => Ok(Solver::new(grid, SolverOptions::default())?
                .run(0, threads, &|_| Ok(()))?
                .samples),
            #[cfg(feature = "gpu")]
            Self::Gpu(_) => {
                let scan = self.scan::<Error>(grid, &ScanOptions::default(), |_, _| Ok(()))?;
                Ok(scan.recordings.samples.index_axis_move(ndarray::Axis(0), 0))
            }
        }
    }

    /// Runs every trace. `keep` is handed each trace's snapshots as it finishes.
    pub fn scan<E: From<Error> + Send>(
        &self,
        grid: &Grid,
        options: &ScanOptions,
        keep: impl Fn(usize, Vec<Snapshot>) -> Result<(), E> + Sync,
    ) -> Result<Scan, E> {
        match self {
            Self::Cpu => Solver::new(grid, SolverOptions::default())?.scan(options, keep),
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => GpuSolver::new(gpu, grid)?.scan(options, keep),
        }
    }
}
