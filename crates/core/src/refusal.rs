//! The two refusals that every crate's error can hold.

use std::error::Error;
use std::fmt::{self, Display};
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{ErrorKind, Setting};

/// A file or folder is missing, damaged, too large, or not what it should be.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FileError {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it, and where.
    pub cause: String,
    /// Why the system could not read it, if that is the cause.
    pub kind: Option<io::ErrorKind>,
    source: Option<Arc<dyn Error + Send + Sync>>,
}

impl FileError {
    /// For a fault in what it holds.
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.into(), cause: cause.to_string(), kind: None, source: None }
    }

    /// For another error about it, which becomes its [`source`](Error::source).
    pub fn caused(path: &Path, source: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        let source = source.into();
        let bare = Self::new(path, &source);
        Self { source: Some(source.into()), ..bare }
    }

    /// For a refusal of the system.
    pub fn unreadable(path: &Path, cause: io::Error) -> Self {
        let bare = Self::new(path, format_args!("cannot read: {cause}"));
        Self { kind: Some(cause.kind()), source: Some(Arc::new(cause)), ..bare }
    }

    /// [`ErrorKind::File`], unless a setting makes up for what the file lacks.
    pub fn error_kind(&self) -> ErrorKind {
        let setting = self.source().and_then(|source| source.downcast_ref());
        let needs = |kind: &ErrorKind| matches!(kind, ErrorKind::Needs(_));
        setting.map(SettingError::kind).filter(needs).unwrap_or(ErrorKind::File)
    }
}

impl Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

impl Error for FileError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl PartialEq for FileError {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, &self.cause, self.kind) == (&other.path, &other.cause, other.kind)
    }
}

impl Eq for FileError {}

/// A setting makes no sense, alone or for this data. Its first field is the message.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(pub String, ErrorKind);

impl SettingError {
    /// For what the data lacks and `setting` supplies: "`cause`; give `setting`".
    pub fn needs(setting: Setting, cause: impl Display) -> Self {
        Self::new(ErrorKind::Needs(setting), format_args!("{cause}; give {setting}"))
    }

    /// With a message of its own.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(message.to_string(), kind)
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.1
    }
}

impl From<String> for SettingError {
    fn from(cause: String) -> Self {
        Self(cause, ErrorKind::Setting)
    }
}

impl From<&str> for SettingError {
    fn from(cause: &str) -> Self {
        cause.to_owned().into()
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
