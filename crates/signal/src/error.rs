use std::path::PathBuf;

/// Why a filter, step or recipe was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting makes no sense, alone or for this data.
    #[error("{0}")]
    Setting(String),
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
    /// A recipe file could not be read.
    #[error("{}: {cause}", path.display())]
    Recipe {
        /// The file.
        path: PathBuf,
        /// The place and the fault.
        cause: String,
    },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Refuses with `message` unless `holds`.
pub(crate) fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting(message.into())) }
}
