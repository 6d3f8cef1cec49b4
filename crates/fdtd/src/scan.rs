//! All the traces of a B-scan.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use echolith_core::{Progress, Shard};
use echolith_scene::Recordings;
use rayon::prelude::*;

use crate::error::Error;
use crate::ledger::Ledger;
use crate::snapshot::Snapshot;
use crate::solver::Solver;

/// Settings of [`Solver::scan`].
#[derive(Debug, Clone, Default)]
pub struct ScanOptions {
    /// Runs only these traces.
    pub shard: Option<Shard>,
    /// A file that keeps each trace as it is finished. Traces of the same model that it already
    /// holds are not run again. Remove it once the result is safe.
    pub journal: Option<PathBuf>,
    /// Follows the run, in units of work.
    pub progress: Progress,
}

/// A finished B-scan.
#[derive(Debug, Clone)]
pub struct Scan {
    /// Every trace that was asked for.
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
        let ledger = Ledger::open(self.grid, options, "cpu", self.trace_bytes())?;
        let left = ledger.left();

        let threads = rayon::current_num_threads();
        let at_once = threads
            .min(left.len())
            .min((ledger.spare_bytes / 2 / self.trace_bytes() as u64) as usize + 1)
            .max(1);
        let (done, total) =
            (AtomicU64::new(0), left.iter().map(|&trace| self.updates_in(trace)).sum::<u64>());
        let report = |updates: u64| {
            options
                .progress
                .report((done.fetch_add(updates, Ordering::Relaxed) + updates).min(total), total)
        };
        let ledger = Mutex::new(ledger);
        let run = |trace: usize| {
            let finished = self.run(trace, threads / at_once, &report)?;
            keep(trace, finished.snapshots)?;
            let mut ledger = ledger.lock().unwrap_or_else(PoisonError::into_inner);
            Ok::<(), E>(ledger.enter(trace, &finished.samples)?)
        };
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut claimed = std::iter::from_fn(|| left.get(next.fetch_add(1, Ordering::Relaxed)));
            claimed
                .try_for_each(|&trace| run(trace))
                .inspect_err(|_| next.store(left.len(), Ordering::Relaxed))
        };
        (0..at_once).into_par_iter().try_for_each(work)?;
        Ok(ledger.into_inner().unwrap_or_else(PoisonError::into_inner).close())
    }
}
