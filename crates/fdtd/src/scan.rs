//! All the traces of a B-scan.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use echolith_core::Progress;
use echolith_scene::Recordings;
use ndarray::{Array3, ArrayView1, Axis};
use rayon::prelude::*;

use crate::error::Error;
use crate::journal::Journal;
use crate::memory::{available_bytes, zeros};
use crate::snapshot::Snapshot;
use crate::solver::Solver;

/// Settings of [`Solver::scan`].
#[derive(Debug, Clone, Default)]
pub struct ScanOptions {
    /// A file that keeps each trace as it is finished. Traces of the same model that it already
    /// holds are not run again. Remove it once the result is safe.
    pub journal: Option<PathBuf>,
    /// Follows the run, in cell updates.
    pub progress: Progress,
}

/// A finished B-scan.
#[derive(Debug, Clone)]
pub struct Scan {
    /// Every trace.
    pub recordings: Recordings,
    /// How many of them came from the journal.
    pub resumed: usize,
}

impl Solver<'_> {
    /// Runs every trace, several at once where memory allows.
    ///
    /// `keep` is handed each trace's snapshots as it finishes, so that they do not pile up.
    pub fn scan<E: From<Error> + Send>(
        &self,
        options: &ScanOptions,
        keep: impl Fn(usize, Vec<Snapshot>) -> Result<(), E> + Sync,
    ) -> Result<Scan, E> {
        let plan = &self.grid.plan;
        let shape = (plan.traces, plan.channels, plan.iterations);
        let (len, available) =
            (shape.0.saturating_mul(shape.1).saturating_mul(shape.2), available_bytes());
        // Writing the output takes a second copy.
        let needed = len.saturating_mul(8).saturating_add(self.trace_bytes());
        if needed as u64 > available {
            return Err(Error::OutOfMemory(needed).into());
        }
        let mut samples =
            Array3::from_shape_vec(shape, zeros(len)?).expect("the length is the shape's product");
        let mut is_done = vec![false; plan.traces];
        let refused =
            |cause| Error::Journal { path: options.journal.clone().unwrap_or_default(), cause };
        let restore = |trace: usize, stored: &[f32]| {
            if let Some(is_done) = is_done.get_mut(trace) {
                samples
                    .index_axis_mut(Axis(0), trace)
                    .iter_mut()
                    .zip(ArrayView1::from(stored))
                    .for_each(|(to, from)| *to = *from);
                *is_done = true;
            }
        };
        let journal = options
            .journal
            .as_ref()
            .map(|path| Journal::open(path, self, restore))
            .transpose()
            .map_err(refused)?;
        let left: Vec<usize> = (0..plan.traces).filter(|&trace| !is_done[trace]).collect();

        let threads = rayon::current_num_threads();
        let at_once = threads
            .min(left.len())
            .min(((available - needed as u64) / 2 / self.trace_bytes() as u64) as usize + 1)
            .max(1);
        let (done, total) =
            (AtomicU64::new(0), left.iter().map(|&trace| self.updates_in(trace)).sum::<u64>());
        let report = |updates: u64| {
            options
                .progress
                .report((done.fetch_add(updates, Ordering::Relaxed) + updates).min(total), total)
        };
        let results = Mutex::new((samples, journal));
        let run = |trace: usize| {
            let finished = self.run(trace, threads / at_once, &report)?;
            keep(trace, finished.snapshots)?;
            let (samples, journal) = &mut *results.lock().unwrap_or_else(PoisonError::into_inner);
            samples.index_axis_mut(Axis(0), trace).assign(&finished.samples);
            Ok::<(), E>(
                journal
                    .iter_mut()
                    .try_for_each(|journal| journal.append(trace, finished.samples.iter()))
                    .map_err(refused)?,
            )
        };
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut claimed = std::iter::from_fn(|| left.get(next.fetch_add(1, Ordering::Relaxed)));
            claimed
                .try_for_each(|&trace| run(trace))
                .inspect_err(|_| next.store(left.len(), Ordering::Relaxed))
        };
        (0..at_once).into_par_iter().try_for_each(work)?;
        let (samples, _) = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Scan {
            recordings: Recordings { traces: (0..plan.traces).collect(), samples },
            resumed: plan.traces - left.len(),
        })
    }
}
