use std::fmt::Display;
use std::path::{Path, PathBuf};

use echolith_core::{ErrorKind, FileError};

/// Why a file could not be read or written. Every message begins with the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// The file has no bytes.
    #[error("{}: the file is empty", .0.display())]
    Empty(PathBuf),
    /// The file is of a kind that Echolith does not read.
    #[error(
        "{}: {what}. Echolith reads GSSI .dzt, Sensors & Software .dt1 and .gpz, MALÅ .rd3 and .rd7, \
         ImpulseRadar .iprb, IDS .dt, SEG-Y, SEG-2, gprMax .out and .h5, its own .h5, and matrices in .npy, .mat and .csv",
        path.display()
    )]
    Unsupported {
        /// The file.
        path: PathBuf,
        /// What it seems to be.
        what: String,
    },
    /// The format needs a second file, which is not there.
    #[error("{}: its {role} file {} is missing; keep the two in one folder", path.display(), missing.display())]
    MissingFile {
        /// The file that was opened.
        path: PathBuf,
        /// `header` or `data`.
        role: &'static str,
        /// The name that was looked for, in any letter case.
        missing: PathBuf,
    },
    /// The output's extension names no format that Echolith writes.
    #[error("{}: cannot write this format; name a file that ends with .h5, .npy, .csv, .sgy, .dt1, .rd3, .rd7 or .dzt", .0.display())]
    UnsupportedOutput(PathBuf),
    /// A stream could not give its samples, or the job was stopped.
    #[error(transparent)]
    Data(#[from] echolith_core::Error),
    /// The output could not be written.
    #[error(transparent)]
    Output(#[from] echolith_core::output::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::File(cause) => cause.error_kind(),
            Self::Data(cause) => cause.kind(),
            Self::Output(cause) => cause.kind(),
            Self::Empty(_) | Self::Unsupported { .. } | Self::MissingFile { .. } => ErrorKind::File,
            Self::UnsupportedOutput(_) => ErrorKind::Setting,
        }
    }

    /// Whether the caller stopped the job through its [`Progress`](echolith_core::Progress).
    pub fn is_cancelled(&self) -> bool {
        self.kind() == ErrorKind::Cancelled
    }

    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        FileError::new(path, cause).into()
    }
}

/// Puts a file's name on another library's error, which stays its source.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| FileError::caused(path, cause).into())
    }
}
