use std::fmt::Display;
use std::path::Path;

use echolith_core::Setting::{AllowUnderresolved, GprmaxEngine, RunPython};
use echolith_core::{ErrorKind, FileError};

/// Why a scene was not read, built, run or written.
///
/// A `place` is `file:line`, or `the scene` for one that was built in code.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// The scene makes no sense, or is beyond a stated limit.
    #[error("{place}: {cause}")]
    Invalid {
        /// Where.
        place: String,
        /// What is wrong.
        cause: String,
    },
    /// gprMax can run this, and Echolith's solver cannot.
    #[error("{place}: Echolith's solver cannot run {what}; run it with {GprmaxEngine}")]
    Unsupported {
        /// Where.
        place: String,
        /// The feature.
        what: String,
    },
    /// The model holds Python, and running it was not allowed.
    #[error(
        "{place}: this is Python code, which can do all that a program can; if you trust it, allow it with {RunPython}"
    )]
    Python {
        /// Where.
        place: String,
    },
    /// The shortest wavelength of a pulse spans fewer than three cells.
    #[error(
        "{place}: the cells are too coarse: waveform {waveform} reaches {:.0} MHz, where a wavelength \
         in {material} spans {cells_per_wavelength:.2} cells and 3 are needed; use cells of \
         {passing_cell_m} m or less, or give {AllowUnderresolved}",
        frequency_hz / 1e6
    )]
    Underresolved {
        /// Where the cell size is set.
        place: String,
        /// The waveform with the widest spectrum.
        waveform: String,
        /// The slowest material.
        material: String,
        /// Where the spectrum has fallen by 40 dB.
        frequency_hz: f64,
        /// The wavelength there, in the longest side of a cell.
        cells_per_wavelength: f64,
        /// A cell size that passes.
        passing_cell_m: f64,
    },
    /// gprMax or Python is missing, or failed.
    #[error("{0}")]
    Engine(String),
    /// Shards that do not make up one B-scan.
    #[error(transparent)]
    Parts(#[from] echolith_core::Faults),
    /// An output was not written.
    #[error(transparent)]
    Output(#[from] echolith_core::output::Error),
    /// The caller stopped the job.
    #[error(transparent)]
    Cancelled(#[from] echolith_core::Cancelled),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::File(cause) => cause.error_kind(),
            Self::Output(cause) => cause.kind(),
            Self::Invalid { .. } => ErrorKind::Setting,
            Self::Unsupported { .. } => ErrorKind::Needs(GprmaxEngine),
            Self::Underresolved { .. } => ErrorKind::Needs(AllowUnderresolved),
            Self::Python { .. } => ErrorKind::Needs(RunPython),
            Self::Engine(_) => ErrorKind::System,
            Self::Parts(_) => ErrorKind::File,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }

    /// Whether the caller stopped the job through its [`Progress`](echolith_core::Progress).
    pub fn is_cancelled(&self) -> bool {
        self.kind() == ErrorKind::Cancelled
    }

    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        FileError::new(path, cause).into()
    }
}
