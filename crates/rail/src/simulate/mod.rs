//! From a track to its folder, a segment at a time.

mod gprmax;
mod join;
mod merge;
mod segment;
mod shots;
mod truth;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use echolith_core::output::Destination;
use echolith_core::{Progress, Shard};
use echolith_fdtd::Engine;
use ndarray::{Array2, Axis};
use rayon::prelude::*;
use serde::Serialize;

use crate::error::Result;
pub use join::SURVEY_FILE;
pub use merge::{merge, segmented_folders};
pub use shots::Simulator;
pub(crate) use shots::{build, resampled};

/// Larger grids share the threads, so that memory does not grow with their number.
const MAX_CELLS_PER_THREAD: usize = 8_000_000;

/// How [`Simulator::run`] goes about it.
#[derive(Debug, Clone, Default)]
pub struct SimulateOptions {
    /// Runs only these segments, and does not join them.
    pub shard: Option<Shard>,
    /// The solver.
    pub engine: Engine,
    /// Follows the run, in positions. A cancelled run keeps its finished segments.
    pub progress: Progress,
}

/// What a run did.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Simulated {
    /// The segments that it made.
    pub simulated: usize,
    /// The segments that were there already.
    pub resumed: usize,
    /// The joined survey, unless a shard was run.
    pub survey: Option<PathBuf>,
}

impl Simulator {
    /// Simulates the segments that `folder` lacks, then joins and labels them. The result does not
    /// depend on the length of the segments, on shards or on threads.
    pub fn run(
        &self,
        folder: impl Into<Destination>,
        options: &SimulateOptions,
    ) -> Result<Simulated> {
        let (to, fingerprint) = (&folder.into(), self.fingerprint());
        let folder = to.path();
        let (left, resumed) = self.prepare(to, options.shard.unwrap_or_default())?;
        let total = left.iter().map(|&index| self.lattice.segment(index).len() as u64).sum();
        let done = AtomicU64::new(0);
        let is_small = self.lattice.cells.iter().product::<usize>() <= MAX_CELLS_PER_THREAD;
        let threads = if is_small { 1 } else { rayon::current_num_threads() };
        let make = |&index: &usize| {
            options.progress.report(done.load(Ordering::Relaxed), total)?;
            let positions = self.lattice.segment(index);
            let slab = self.slab(positions.clone());
            let position = |position: usize| {
                let channels = match self.read_gprmax_outputs(folder, position, &fingerprint)? {
                    Some(channels) => channels,
                    None => self.channels(&slab, position, &options.engine, threads)?,
                };
                options.progress.report(done.fetch_add(1, Ordering::Relaxed) + 1, total)?;
                Ok(channels)
            };
            let traces: Vec<Array2<f32>> = match is_small {
                true => positions.into_par_iter().map(position).collect::<Result<_>>()?,
                false => positions.map(position).collect::<Result<_>>()?,
            };
            let views: Vec<_> = traces.iter().map(|channels| channels.view()).collect();
            let samples = ndarray::stack(Axis(1), &views).expect("all positions have one shape");
            self.write_segment(to, index, samples.view(), &fingerprint)
        };
        // Only as many at once as fill the threads, so that a stopped run loses little.
        let at_once = rayon::current_num_threads().div_ceil(self.lattice.positions_per_segment);
        for some in left.chunks(if is_small { at_once } else { 1 }) {
            some.par_iter().try_for_each(make)?;
        }
        let survey = options.shard.is_none().then(|| self.join(to)).transpose()?;
        Ok(Simulated { simulated: left.len(), resumed, survey })
    }

    /// The shard's segments that are still to be made, and the number of those that are done.
    fn missing(&self, folder: &Path, shard: Shard) -> Result<(Vec<usize>, usize)> {
        let (mut left, mut done, fingerprint) = (Vec::new(), 0, self.fingerprint());
        for index in (0..self.lattice.segments()).filter(|&index| shard.contains(index)) {
            match self.read_segment(folder, index, &fingerprint)? {
                Some(_) => done += 1,
                None => left.push(index),
            }
        }
        Ok((left, done))
    }
}
