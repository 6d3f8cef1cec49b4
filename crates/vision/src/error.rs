use std::fmt::Display;
use std::path::{Path, PathBuf};

use echolith_core::{Cancelled, ErrorKind, FileError, SettingError, output};

/// Why an input or a model was refused, or a job failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// A pretrained file could not be fetched. Another try goes on from what has arrived.
    #[error("cannot download {url}: {cause}; try again, or save it as {}", path.display())]
    Download {
        /// Its address.
        url: String,
        /// Where it belongs.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// A setting makes no sense, alone or for this data.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A file could not be written.
    #[error(transparent)]
    Output(#[from] output::Error),
    /// The caller stopped the job.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::File(cause) => cause.error_kind(),
            Self::Setting(cause) => cause.kind(),
            Self::Output(cause) => cause.kind(),
            Self::Download { .. } => ErrorKind::System,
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
