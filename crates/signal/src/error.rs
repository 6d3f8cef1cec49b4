use echolith_core::{FileError, SettingError};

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
    /// The data lacks something that the step needs.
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
        cause: Box<Error>,
    },
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Whether the caller stopped the job through its [`Progress`](echolith_core::Progress).
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::Data(cause) => cause.is_cancelled(),
            Self::Step { cause, .. } => cause.is_cancelled(),
            _ => false,
        }
    }
}
