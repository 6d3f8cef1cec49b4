use std::path::PathBuf;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a scene was not read, built, run or written.
///
/// A `place` is `file:line`, a file, or `the scene` for one that was built in code.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened.
    #[error("{}: cannot read: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The refusal.
        cause: std::io::Error,
    },
    /// The scene makes no sense, or is beyond a stated limit.
    #[error("{place}: {cause}")]
    Invalid {
        /// Where.
        place: String,
        /// What is wrong.
        cause: String,
    },
    /// gprMax can run this, and Echolith's solver cannot.
    #[error("{place}: Echolith's solver cannot run {what}; run it with --engine gprmax")]
    Unsupported {
        /// Where.
        place: String,
        /// The feature.
        what: String,
    },
    /// The shortest wavelength of a pulse spans fewer than three cells.
    #[error(
        "{place}: the cells are too coarse: waveform {waveform} reaches {:.0} MHz, where a wavelength \
         in {material} spans {cells_per_wavelength:.2} cells and 3 are needed; use cells of \
         {passing_cell_m} m or less, or pass --allow-underresolved",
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
    /// gprMax is missing, or failed.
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

impl Error {
    pub(crate) fn in_file(path: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Self::Invalid { place: path.display().to_string(), cause: cause.to_string() }
    }
}
