use serde::{Deserialize, Serialize};

use crate::grid::stepped;
use crate::plan::lattice::Index;
use crate::{Grid, GridReceiver, GridSource, SourceKind};

/// All that an output file says besides its samples. Shards store it, so its fields must stay
/// readable.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Header {
    pub title: String,
    pub cells: [usize; 3],
    pub cell_m: [f64; 3],
    pub dt_s: f64,
    pub iterations: usize,
    /// Of the whole B-scan.
    pub traces: usize,
    /// By kind, as gprMax numbers them.
    pub sources: Vec<GridSource>,
    pub receivers: Vec<GridReceiver>,
    pub source_step: [isize; 3],
    pub receiver_step: [isize; 3],
}

impl Header {
    pub fn new(grid: &Grid) -> Self {
        let mut sources = grid.sources.clone();
        sources.sort_by_key(|source| match source.kind {
            SourceKind::Voltage { .. } => 0,
            SourceKind::HertzianDipole => 1,
            SourceKind::MagneticDipole => 2,
        });
        Self {
            title: grid.title.clone(),
            cells: grid.plan.cells,
            cell_m: grid.plan.cell_m,
            dt_s: grid.plan.dt_s,
            iterations: grid.plan.iterations,
            traces: grid.plan.traces,
            sources,
            receivers: grid.receivers.clone(),
            source_step: grid.source_step,
            receiver_step: grid.receiver_step,
        }
    }

    pub fn channels(&self) -> usize {
        self.receivers.iter().map(|receiver| receiver.components.len()).sum()
    }

    pub fn source_index(&self, source: &GridSource, trace: usize) -> Index {
        stepped(source.index, self.source_step, trace)
    }

    pub fn receiver_index(&self, receiver: &GridReceiver, trace: usize) -> Index {
        stepped(receiver.index, self.receiver_step, trace)
    }
}
