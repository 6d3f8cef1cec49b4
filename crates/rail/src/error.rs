use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a track was not simulated, or a survey not searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value of a track cannot be used. [`Track::read`](crate::Track::read) gives its line.
    #[error("{key} {cause}")]
    Setting {
        /// Its place, such as `ballast.depth_m` or `object.2.size_m`. Objects count from 1.
        key: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A file or folder cannot be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// Why.
        cause: String,
    },
    /// A recording does not suit the job.
    #[error("{0}")]
    Unsuited(String),
    /// The samples are unusable.
    #[error(transparent)]
    Core(#[from] echolith_core::Error),
    /// A recording cannot be read or written.
    #[error(transparent)]
    Io(#[from] echolith_io::Error),
    /// A processing step failed.
    #[error(transparent)]
    Signal(#[from] echolith_signal::Error),
    /// A scene cannot be drawn or written.
    #[error(transparent)]
    Scene(#[from] echolith_scene::Error),
    /// The solver failed.
    #[error(transparent)]
    Solver(#[from] echolith_fdtd::Error),
    /// The network cannot be loaded or trained.
    #[error(transparent)]
    Detect(#[from] echolith_detect::Error),
    /// Segments that do not make up one track.
    #[error(transparent)]
    Parts(#[from] echolith_core::Faults),
    /// An output was not written.
    #[error(transparent)]
    Output(#[from] echolith_core::output::Error),
    /// The job was stopped.
    #[error(transparent)]
    Cancelled(#[from] echolith_core::Cancelled),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn setting(key: &str, cause: impl Display) -> Self {
        Self::Setting { key: key.into(), cause: cause.to_string() }
    }
}
