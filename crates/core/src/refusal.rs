//! The two refusals that every crate's error can hold.

use std::fmt::Display;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// A file or folder is missing, damaged, too large, or not what it should be.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct FileError {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it, and where.
    pub cause: String,
    /// Why the system could not read it, if that is the cause.
    pub kind: Option<io::ErrorKind>,
}

impl FileError {
    /// For a fault in what it holds.
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.into(), cause: cause.to_string(), kind: None }
    }

    /// For a refusal of the system.
    pub fn unreadable(path: &Path, cause: io::Error) -> Self {
        Self { kind: Some(cause.kind()), ..Self::new(path, format_args!("cannot read: {cause}")) }
    }
}

/// A setting makes no sense, alone or for this data.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(pub String);

impl From<String> for SettingError {
    fn from(cause: String) -> Self {
        Self(cause)
    }
}

impl From<&str> for SettingError {
    fn from(cause: &str) -> Self {
        Self(cause.into())
    }
}

/// Refuses with `message` unless `holds`.
#[doc(hidden)]
pub fn require(holds: bool, message: &str) -> Result<(), SettingError> {
    if holds { Ok(()) } else { Err(message.into()) }
}

/// Refuses a `value` outside `range`.
#[doc(hidden)]
pub fn within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SettingError> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(format!("{name} is {value}, but must be from {least} to {most}").into())
}
