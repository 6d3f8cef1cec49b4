//! The traces of a scan as they come in, from whichever solver.

use std::path::Path;

use echolith_scene::{Grid, Recordings};
use ndarray::{Array2, Array3, Axis};

use crate::error::{Error, Result};
use crate::journal::Journal;
use crate::memory::{available_bytes, zeros};
use crate::scan::{Scan, ScanOptions};

pub(crate) struct Ledger<'a> {
    recordings: Recordings,
    is_resumed: Vec<bool>,
    journal: Option<(Journal, &'a Path)>,
    /// The memory that is free besides the samples and the working bytes.
    pub spare_bytes: u64,
}

fn refused(path: &Path) -> impl Fn(std::io::Error) -> Error {
    |cause| Error::Journal { path: path.into(), cause }
}

impl<'a> Ledger<'a> {
    /// Makes room for a shard's traces, and takes those that the journal has from this `engine`.
    pub fn open(
        grid: &Grid,
        options: &'a ScanOptions,
        engine: &str,
        working_bytes: usize,
    ) -> Result<Self> {
        let (plan, shard) = (&grid.plan, options.shard.unwrap_or_default());
        let traces: Vec<usize> = (0..plan.traces).filter(|&trace| shard.contains(trace)).collect();
        let shape = (traces.len(), plan.channels, plan.iterations);
        let len = shape.0.saturating_mul(shape.1).saturating_mul(shape.2);
        // Writing the output takes a second copy.
        let needed = len.saturating_mul(8).saturating_add(working_bytes);
        let spare_bytes =
            available_bytes().checked_sub(needed as u64).ok_or(Error::OutOfMemory(needed))?;
        let mut samples =
            Array3::from_shape_vec(shape, zeros(len)?).expect("the length is the shape's product");
        let mut is_resumed = vec![false; traces.len()];
        let restore = |trace: usize, stored: &[f32]| {
            if let Ok(place) = traces.binary_search(&trace) {
                let mut samples = samples.index_axis_mut(Axis(0), place);
                samples.iter_mut().zip(stored).for_each(|(to, from)| *to = *from);
                is_resumed[place] = true;
            }
        };
        let open = |path| {
            Ok::<_, Error>((
                Journal::open(path, grid, engine, restore).map_err(refused(path))?,
                path,
            ))
        };
        let journal = options.journal.as_deref().map(open).transpose()?;
        Ok(Self { recordings: Recordings { traces, samples }, is_resumed, journal, spare_bytes })
    }

    /// The traces that the journal did not have.
    pub fn left(&self) -> Vec<usize> {
        let traces = self.recordings.traces.iter().zip(&self.is_resumed);
        traces.filter(|(_, is_resumed)| !**is_resumed).map(|(&trace, _)| trace).collect()
    }

    pub fn enter(&mut self, trace: usize, samples: &Array2<f32>) -> Result<()> {
        let place = self.recordings.traces.partition_point(|&earlier| earlier < trace);
        self.recordings.samples.index_axis_mut(Axis(0), place).assign(samples);
        self.journal.iter_mut().try_for_each(|(journal, path)| {
            journal.append(trace, samples.iter()).map_err(refused(path))
        })
    }

    pub fn close(self) -> Scan {
        let resumed = self.is_resumed.iter().filter(|&&is_resumed| is_resumed).count();
        Scan { recordings: self.recordings, resumed }
    }
}
