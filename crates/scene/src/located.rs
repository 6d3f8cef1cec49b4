//! Remembers the line that an item came from, so that a later refusal can name it.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use echolith_core::{Warning, WarningKind};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub(crate) struct Origin(pub Option<(Arc<Path>, usize)>);

impl Origin {
    pub fn invalid(&self, cause: impl fmt::Display) -> Error {
        Error::Invalid { place: self.to_string(), cause: cause.to_string() }
    }

    pub fn unsupported(&self, what: impl fmt::Display) -> Error {
        Error::Unsupported { place: self.to_string(), what: what.to_string() }
    }

    pub fn warning(&self, kind: WarningKind, cause: impl fmt::Display) -> Warning {
        Warning::new(kind, cause).about(self)
    }

    pub fn require(&self, holds: bool, cause: impl fmt::Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.invalid(cause)) }
    }

    pub fn holding<T>(&self, value: T) -> Located<T> {
        Located { value, origin: self.clone() }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some((path, line)) => write!(f, "{}:{line}", path.display()),
            None => f.write_str("the scene"),
        }
    }
}

/// The origins of a scene's single settings, and the files read for it. Any two are equal.
#[derive(Debug, Clone, Default)]
pub(crate) struct Provenance {
    pub settings: Vec<(String, Origin)>,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
    /// Those of the files that only gprMax reads, with the names by which it looks for them.
    pub side_files: Vec<(String, PathBuf)>,
    /// The number of traces, where the file states it.
    pub traces: Option<usize>,
}

impl Provenance {
    pub fn of(&self, command: &str) -> Origin {
        let found = self.settings.iter().find(|(name, _)| name == command);
        found.map(|(_, origin)| origin.clone()).unwrap_or_default()
    }
}

impl PartialEq for Provenance {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// An item of a scene with the file and line it was read from, which `==` and serde ignore.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Located<T> {
    /// The item.
    pub value: T,
    #[serde(skip)]
    pub(crate) origin: Origin,
}

impl<T> Located<T> {
    /// `file:line`, or `the scene`.
    pub fn location(&self) -> String {
        self.origin.to_string()
    }
}

impl<T> From<T> for Located<T> {
    fn from(value: T) -> Self {
        Origin::default().holding(value)
    }
}

impl<T: PartialEq> PartialEq for Located<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Located<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
