use echolith_core::{ErrorKind, Setting, SettingError};

/// Why a search or a fit gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A curve needs three points.
    #[error("a fit needs points at three or more positions, and there are {0}")]
    TooFewPicks(usize),
    /// A setting makes no sense, alone or for this data.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// The points fit no buried object.
    #[error("the points do not lie on the hyperbola of a buried object")]
    NoFit,
    /// The box lies outside the radargram, or is smaller than 3 by 3.
    #[error("the region must lie inside the radargram and span at least 3 traces and 3 samples")]
    BadRegion,
    /// The box holds nothing curved.
    #[error("the region holds no hyperbola")]
    NoCurve,
    /// The data lacks something that the fit needs.
    #[error("{0} is unknown; set it on the radargram")]
    Unknown(&'static str),
    /// The curves of a gather come from layers, and would be mistaken for objects.
    #[error(
        "this is a CMP or WARR gather, whose curves are layers and not objects; if it is a profile after all, give {} = false",
        Setting::Gather
    )]
    Gather,
    /// The search compares waveforms, which a processing step has replaced.
    #[error(
        "the step {0} has replaced the echoes that the search needs; give it the line as recorded"
    )]
    NoWaveform(String),
    /// A number or sample is unusable.
    #[error(transparent)]
    Data(#[from] echolith_core::Error),
    /// A filter refused the data.
    #[error(transparent)]
    Signal(#[from] echolith_signal::Error),
    /// The caller stopped the search.
    #[error(transparent)]
    Cancelled(#[from] echolith_core::Cancelled),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Setting(cause) => cause.kind(),
            Self::Data(cause) => cause.kind(),
            Self::Signal(cause) => cause.kind(),
            Self::TooFewPicks(_) | Self::NoFit | Self::NoCurve => ErrorKind::Data,
            Self::BadRegion | Self::Unknown(_) => ErrorKind::Setting,
            Self::Gather => ErrorKind::Needs(Setting::Gather),
            Self::NoWaveform(_) => ErrorKind::Processed,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }

    /// Whether the caller stopped the job through its [`Progress`](echolith_core::Progress).
    pub fn is_cancelled(&self) -> bool {
        self.kind() == ErrorKind::Cancelled
    }
}
