use serde::{Deserialize, Serialize};

use crate::grid::stepped;
use crate::plan::lattice::Index;
use crate::{Grid, GridReceiver, GridSource, SourceKind};

/// The channels of a transmission line.
pub(super) const TOTALS: [&str; 2] = ["Vtotal", "Itotal"];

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
            SourceKind::TransmissionLine { .. } => 3,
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
        stepped(source.index, &source.track, self.source_step, trace)
    }

    pub fn receiver_index(&self, receiver: &GridReceiver, trace: usize) -> Index {
        receiver.index_at([self.source_step, self.receiver_step], trace)
    }

    /// The sources that are no transmission lines, and those that are.
    pub fn split_sources(&self) -> (&[GridSource], &[GridSource]) {
        self.sources.split_at(self.sources.iter().take_while(|one| !one.kind.is_line()).count())
    }

    /// The receivers that the model names, and the ends of its transmission lines.
    pub fn split_receivers(&self) -> (&[GridReceiver], &[GridReceiver]) {
        self.receivers.split_at(self.receivers.iter().take_while(|one| !one.is_terminal).count())
    }

    /// Where each channel lies in a file.
    pub fn datasets(&self) -> impl Iterator<Item = String> {
        let (receivers, terminals) = self.split_receivers();
        let fields = (1..).zip(receivers).flat_map(|(number, receiver)| {
            receiver.components.iter().map(move |component| format!("rxs/rx{number}/{component}"))
        });
        fields.chain(
            (1..=terminals.len())
                .flat_map(|number| TOTALS.map(|name| format!("tls/tl{number}/{name}"))),
        )
    }
}
