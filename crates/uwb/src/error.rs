use std::net::SocketAddr;
use std::path::Path;

use echolith_core::{ErrorKind, FileError, SettingError, input};

/// Why a file, a setting or a radar could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// A setting makes no sense, alone or for this data.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// The exchange with a radar failed.
    #[error("{address}: {cause}")]
    Link {
        /// The radar, or the replay server.
        address: SocketAddr,
        /// What went wrong.
        cause: String,
    },
    /// An output was not written.
    #[error(transparent)]
    Output(#[from] echolith_core::output::Error),
    /// A filter refused.
    #[error(transparent)]
    Signal(#[from] echolith_signal::Error),
    /// Training was refused or stopped.
    #[error(transparent)]
    Classify(#[from] echolith_classify::Error),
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
            Self::Signal(cause) => cause.kind(),
            Self::Classify(cause) => cause.kind(),
            Self::Link { .. } => ErrorKind::System,
        }
    }

    /// Whether the caller stopped the job through its [`Progress`](echolith_core::Progress).
    pub fn is_cancelled(&self) -> bool {
        self.kind() == ErrorKind::Cancelled
    }
}

/// Reads a text file of up to 1 GiB, and puts its name to any fault that `parse` finds.
pub(crate) fn parse_file<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T> {
    Ok(parse(&input::read_text(path, 1 << 30)?).map_err(|cause| FileError::new(path, cause))?)
}
