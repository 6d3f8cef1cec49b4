use crate::{FileError, Setting};

/// What went wrong, however deeply one library's error lies within another's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The job can go ahead once this setting is given or changed.
    Needs(Setting),
    /// Some other setting makes no sense, alone or for this data.
    Setting,
    /// A file or folder is missing, damaged, too large or of another format.
    File,
    /// A number or sample is unusable, or the data does not suit the job.
    Data,
    /// The line has been through a step that rules the job out.
    Processed,
    /// An output cannot be written.
    Output,
    /// The machine, a device or another program failed.
    System,
    /// The caller stopped the job.
    Cancelled,
}

/// A value that cannot describe a radar recording.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number lies outside the range that makes physical sense.
    #[error("{name} is {value}, but must be {expected}")]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// The number.
        value: f64,
        /// The allowed range, in words.
        expected: &'static str,
    },
    /// There is no channel, no trace or no sample.
    #[error("there are no samples")]
    NoSamples,
    /// A sample is NaN or infinite.
    #[error("sample {sample} of trace {trace} is {value}; samples must be finite")]
    NonFinite {
        /// The trace, from 0.
        trace: usize,
        /// The sample, from 0.
        sample: usize,
        /// What is stored there.
        value: f32,
    },
    /// The channels cannot share one array.
    #[error("the channels differ in their number of traces or samples")]
    UnequalChannels,
    /// A channel was asked for that the survey lacks.
    #[error("there is no channel {index}: the survey has {channels}, counted from 0")]
    NoSuchChannel {
        /// The channel asked for.
        index: usize,
        /// How many there are.
        channels: usize,
    },
    /// A shard was asked for that cannot be.
    #[error("there is no shard {0}: write I/N, with I counted from 0 and less than N")]
    NoSuchShard(String),
    /// The source of a [`Stream`](crate::Stream) failed. The message names it.
    #[error("{0}")]
    Source(String),
    /// The file behind a [`Stream`](crate::Stream) cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The job was stopped.
    #[error(transparent)]
    Cancelled(#[from] crate::Cancelled),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::File(cause) => cause.error_kind(),
            Self::Source(_) => ErrorKind::File,
            Self::NoSuchChannel { .. } | Self::NoSuchShard(_) => ErrorKind::Setting,
            Self::OutOfRange { .. }
            | Self::NoSamples
            | Self::NonFinite { .. }
            | Self::UnequalChannels => ErrorKind::Data,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }

    /// Whether the caller stopped the job through its [`Progress`](crate::Progress).
    pub fn is_cancelled(&self) -> bool {
        self.kind() == ErrorKind::Cancelled
    }

    /// The error about a block, told of a line in which `traces` traces come before it.
    #[doc(hidden)]
    pub fn after_traces(mut self, traces: usize) -> Self {
        if let Self::NonFinite { trace, .. } = &mut self {
            *trace += traces;
        }
        self
    }
}

/// Passes a finite number above zero through, and names any other.
#[doc(hidden)]
pub fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    if value.is_finite() && value > 0.0 {
        Ok(value)
    } else {
        Err(Error::OutOfRange { name, value, expected: "a number above 0" })
    }
}
