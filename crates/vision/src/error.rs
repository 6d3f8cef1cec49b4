use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use echolith_core::{Cancelled, output};
use echolith_neural::container::Refused;

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why an input or a model was refused, or a job failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder is missing, damaged, or not what it should be.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A pretrained file could not be fetched. Nothing of it was kept.
    #[error("cannot download {url}: {cause}; try again, or save it as {}", path.display())]
    Download {
        /// Its address.
        url: String,
        /// Where it belongs.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// A setting cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// A file could not be written.
    #[error(transparent)]
    Output(#[from] output::Error),
    /// The caller stopped the job.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<Refused> for Error {
    fn from(refused: Refused) -> Self {
        Self::file(&refused.path, refused.cause)
    }
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    /// Refuses a `value` that is given and lies outside `range`.
    pub(crate) fn check(name: &str, value: Option<f64>, range: RangeInclusive<f64>) -> Result<()> {
        match value.filter(|value| !range.contains(value)) {
            Some(value) => Err(Self::Invalid(format!(
                "{name} must be from {} to {}, not {value}",
                range.start(),
                range.end()
            ))),
            None => Ok(()),
        }
    }
}
