use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use echolith_core::{Cancelled, output};
use echolith_neural::container::Refused;

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a picture, label set or model was refused, or a job failed.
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
    /// A label is malformed or out of range.
    #[error("{}, line {line}: {cause}", path.display())]
    Label {
        /// Its file.
        path: PathBuf,
        /// Its line, from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A setting or an array cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// The loss became infinite.
    #[error("training diverged at step {0}; lower the learning rate")]
    Diverged(usize),
    /// The solver refused a generated scene.
    #[error("scene {number}: {cause}")]
    Scene {
        /// The scene.
        number: u32,
        /// The refusal.
        cause: String,
    },
    /// A file could not be written.
    #[error(transparent)]
    Output(#[from] output::Error),
    /// The caller stopped the job.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<Refused> for Error {
    fn from(Refused { path, cause }: Refused) -> Self {
        Self::File { path, cause }
    }
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn check<T: PartialOrd + Display>(
        name: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<()> {
        if range.contains(&value) {
            return Ok(());
        }
        let (least, most) = range.into_inner();
        Err(Self::Invalid(format!("{name} is {value}, but must be from {least} to {most}")))
    }
}
