use echolith_core::{Cancelled, ErrorKind, FileError, SettingError, output};

/// Why a network was not loaded or trained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A model or a checkpoint cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// A setting makes no sense, alone or for this data.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A model or a checkpoint was not written.
    #[error(transparent)]
    Output(#[from] output::Error),
    /// The loss is no longer a number.
    #[error("training diverged at step {0}; lower the learning rate")]
    Diverged(usize),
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
            Self::Diverged(_) => ErrorKind::Data,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }

    /// Whether the caller stopped the job through its [`Progress`](echolith_core::Progress).
    pub fn is_cancelled(&self) -> bool {
        self.kind() == ErrorKind::Cancelled
    }
}
