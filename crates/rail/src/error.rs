use std::fmt::Display;
use std::path::Path;

use echolith_core::{ErrorKind, FileError, SettingError};

/// Why a track was not simulated, or a survey not searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value of a track cannot be used. [`Track::open`](crate::Track::open) gives its line.
    #[error("{key} {cause}")]
    Track {
        /// Its place, such as `ballast.depth_m` or `object.2.size_m`. Objects count from 1.
        key: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// A setting makes no sense, alone or for this data.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A recording does not suit the job.
    #[error("{0}")]
    Unsuited(String),
    /// The samples are unusable.
    #[error(transparent)]
    Data(#[from] echolith_core::Error),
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
    Fdtd(#[from] echolith_fdtd::Error),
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

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Refuses a recording, with the cause, unless something `holds`.
pub(crate) fn suits(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Unsuited(cause())) }
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::File(cause) => cause.error_kind(),
            Self::Setting(cause) => cause.kind(),
            Self::Data(cause) => cause.kind(),
            Self::Io(cause) => cause.kind(),
            Self::Signal(cause) => cause.kind(),
            Self::Scene(cause) => cause.kind(),
            Self::Fdtd(cause) => cause.kind(),
            Self::Detect(cause) => cause.kind(),
            Self::Output(cause) => cause.kind(),
            Self::Track { .. } => ErrorKind::Setting,
            Self::Unsuited(_) => ErrorKind::Data,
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

    pub(crate) fn track(key: &str, cause: impl Display) -> Self {
        Self::Track { key: key.into(), cause: cause.to_string() }
    }
}
