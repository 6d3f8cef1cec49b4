use std::path::PathBuf;

use echolith_core::ErrorKind;
use echolith_core::Setting::CpuEngine;

/// Why a model could not be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model does not fit in memory.
    #[error(
        "{location}: {} x {} x {} cells and their traces need {:.1} GB of memory, and {:.1} GB is free; shrink the domain, or use cells of {cell_m:.4} m or more",
        cells[0], cells[1], cells[2], *needed as f64 / 1e9, *available as f64 / 1e9
    )]
    TooLarge {
        /// Where the domain is defined.
        location: String,
        /// Its size.
        cells: [usize; 3],
        /// Bytes needed.
        needed: u64,
        /// Bytes free.
        available: u64,
        /// The cell size that would fit.
        cell_m: f64,
    },
    /// The system refused memory that seemed to be free.
    #[error("out of memory: {0} bytes were refused; shrink the domain or use larger cells")]
    OutOfMemory(usize),
    /// A trace was asked for that the grid was not built for.
    #[error("there is no trace {trace}: the grid was built for {traces}")]
    NoSuchTrace {
        /// The trace asked for, from 0.
        trace: usize,
        /// How many there are.
        traces: usize,
    },
    /// The fields grew without bound.
    #[error("the fields of trace {0} overflowed; check the source amplitudes and the materials")]
    Diverged(usize),
    /// The grid of a later trace could not be drawn.
    #[error("{0}")]
    Redrawing(String),
    /// The file of finished traces could not be used.
    #[error("{}: cannot keep finished traces here: {cause}", path.display())]
    Journal {
        /// The file.
        path: PathBuf,
        /// The refusal.
        #[source]
        cause: std::io::Error,
    },
    /// No driver offers a card.
    #[error(
        "no GPU was found: no Vulkan, Metal or Direct3D 12 driver offers one; install the card's driver (on Linux with its Vulkan part, and libvulkan1), or use {CpuEngine}"
    )]
    NoGpu,
    /// The program was built without the feature `gpu`.
    #[error("this build has no GPU engine; build it with the feature `gpu`, or use {CpuEngine}")]
    NoGpuEngine,
    /// The card has too little memory.
    #[error(
        "the GPU {name} has less than the {:.1} GB free that the model needs; shrink the domain or use larger cells",
        *needed as f64 / 1e9
    )]
    GpuMemory {
        /// What its driver calls it.
        name: String,
        /// Bytes needed.
        needed: u64,
    },
    /// The card refused the model, or failed.
    #[error("the GPU {name}: {cause}")]
    Gpu {
        /// What its driver calls it.
        name: String,
        /// What went wrong.
        cause: String,
    },
    /// The caller stopped the run.
    #[error(transparent)]
    Cancelled(#[from] echolith_core::Cancelled),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn redrawing(cause: echolith_scene::Error) -> Self {
        Self::Redrawing(cause.to_string())
    }

    /// For a trace that ran as the only one of its own grid.
    pub(crate) fn in_trace(self, trace: usize) -> Self {
        if matches!(self, Self::Diverged(_)) { Self::Diverged(trace) } else { self }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::NoGpu | Self::NoGpuEngine => ErrorKind::Needs(CpuEngine),
            Self::TooLarge { .. }
            | Self::OutOfMemory(_)
            | Self::GpuMemory { .. }
            | Self::Gpu { .. } => ErrorKind::System,
            Self::NoSuchTrace { .. } | Self::Redrawing(_) => ErrorKind::Setting,
            Self::Diverged(_) => ErrorKind::Data,
            Self::Journal { .. } => ErrorKind::Output,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }

    /// Whether the caller stopped the job through its [`Progress`](echolith_core::Progress).
    pub fn is_cancelled(&self) -> bool {
        self.kind() == ErrorKind::Cancelled
    }
}
