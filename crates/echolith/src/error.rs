use echolith_core::{Cancelled, FileError, SettingError, output};

/// Why anything in Echolith failed. The error of each library converts into it with `?`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A line does not suit the job.
    #[error("{name}: {cause}")]
    Line {
        /// Its file, or `the survey`.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// A setting makes no sense, alone or for this data.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A number or sample is unusable.
    #[error(transparent)]
    Data(#[from] echolith_core::Error),
    /// An output was not written.
    #[error(transparent)]
    Output(#[from] output::Error),
    /// The caller stopped the job.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// A radar file was not read or written.
    #[cfg(feature = "io")]
    #[error(transparent)]
    Io(#[from] echolith_io::Error),
    /// A filter or a recipe was refused.
    #[cfg(feature = "signal")]
    #[error(transparent)]
    Signal(#[from] echolith_signal::Error),
    /// A search or a fit gave no answer.
    #[cfg(feature = "hyperbola")]
    #[error(transparent)]
    Hyperbola(#[from] echolith_hyperbola::Error),
    /// A picture was not drawn.
    #[cfg(feature = "plot")]
    #[error(transparent)]
    Plot(#[from] echolith_plot::Error),
    /// A scene was not read, built or written.
    #[cfg(feature = "scene")]
    #[error(transparent)]
    Scene(#[from] echolith_scene::Error),
    /// The solver could not run.
    #[cfg(feature = "fdtd")]
    #[error(transparent)]
    Fdtd(#[from] echolith_fdtd::Error),
    /// The detector was not loaded, run or trained.
    #[cfg(feature = "detect")]
    #[error(transparent)]
    Detect(#[from] echolith_detect::Error),
    /// A track was not simulated or searched.
    #[cfg(feature = "rail")]
    #[error(transparent)]
    Rail(#[from] echolith_rail::Error),
    /// A log or a radar could not be used.
    #[cfg(feature = "uwb")]
    #[error(transparent)]
    Uwb(#[from] echolith_uwb::Error),
    /// A camera's pictures were not searched.
    #[cfg(feature = "vision")]
    #[error(transparent)]
    Vision(#[from] echolith_vision::Error),
    /// A job was not submitted.
    #[cfg(feature = "slurm")]
    #[error(transparent)]
    Slurm(#[from] crate::slurm::Error),
}

#[cfg(feature = "uwb")]
impl From<echolith_uwb::classify::Error> for Error {
    fn from(cause: echolith_uwb::classify::Error) -> Self {
        Self::Uwb(cause.into())
    }
}

/// A result with Echolith's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Whether the caller stopped the job through its [`Progress`](crate::Progress).
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::Cancelled(_) => true,
            Self::Line { cause, .. } => cause.is_cancelled(),
            Self::Data(cause) => cause.is_cancelled(),
            #[cfg(feature = "io")]
            Self::Io(cause) => cause.is_cancelled(),
            #[cfg(feature = "signal")]
            Self::Signal(cause) => cause.is_cancelled(),
            #[cfg(feature = "hyperbola")]
            Self::Hyperbola(cause) => cause.is_cancelled(),
            #[cfg(feature = "scene")]
            Self::Scene(cause) => cause.is_cancelled(),
            #[cfg(feature = "fdtd")]
            Self::Fdtd(cause) => cause.is_cancelled(),
            #[cfg(feature = "detect")]
            Self::Detect(cause) => cause.is_cancelled(),
            #[cfg(feature = "rail")]
            Self::Rail(cause) => cause.is_cancelled(),
            #[cfg(feature = "uwb")]
            Self::Uwb(cause) => cause.is_cancelled(),
            #[cfg(feature = "vision")]
            Self::Vision(cause) => cause.is_cancelled(),
            _ => false,
        }
    }
}
