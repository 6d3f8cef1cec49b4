use echolith_core::{ErrorKind, FileError, SettingError};

/// Why a filter, step or recipe was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting makes no sense, alone or for this data.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A cutoff lies at or above half the sampling rate.
    #[error(
        "the cutoff of {cutoff_mhz} MHz is not below the Nyquist frequency, {nyquist_mhz:.1} MHz"
    )]
    AboveNyquist {
        /// The cutoff.
        cutoff_mhz: f64,
        /// Half the sampling rate.
        nyquist_mhz: f64,
    },
    /// The data lacks something that the step needs, and one of the step's settings supplies it.
    #[error("{what} is unknown; give {option}")]
    Unknown {
        /// What is needed.
        what: &'static str,
        /// The setting that supplies it.
        option: &'static str,
    },
    /// A number or sample is unusable.
    #[error(transparent)]
    Data(#[from] echolith_core::Error),
    /// A step could not be understood, or failed.
    #[error("step {step}: {cause}")]
    Step {
        /// The step.
        step: String,
        /// What went wrong.
        #[source]
        cause: Box<Error>,
    },
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Setting(cause) => cause.kind(),
            Self::Data(cause) => cause.kind(),
            Self::File(cause) => cause.error_kind(),
            Self::Step { cause, .. } => cause.kind(),
            Self::AboveNyquist { .. } | Self::Unknown { .. } => ErrorKind::Setting,
        }
    }

    /// Whether the caller stopped the job through its [`Progress`](echolith_core::Progress).
    pub fn is_cancelled(&self) -> bool {
        self.kind() == ErrorKind::Cancelled
    }
}
