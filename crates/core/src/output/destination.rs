//! Where an output goes, and what it may replace there.

use std::path::{Path, PathBuf};

/// The path of an output file or folder, and whether files of others may be replaced there.
///
/// Whatever saves takes a plain path, or this:
///
/// ```
/// use echolith_core::output::{self, Destination};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("notes.txt");
/// std::fs::write(&path, "mine")?;
/// assert!(output::write(&path, &[], |out| out.write_all(b"new")).is_err());
/// output::write(Destination::new(&path).force(true), &[], |out| out.write_all(b"new"))?;
/// assert_eq!(std::fs::read(&path)?, b"new");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Destination {
    pub(super) path: PathBuf,
    pub(super) is_forced: bool,
    pub(super) naming: Naming,
    /// The input that it is named after.
    pub(super) origin: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// The caller spelt the name out.
    Outright,
    /// Echolith chose the name, or the file is of a kind that is always guarded.
    Guarded,
    /// The job knows by other means that what is there is its own.
    Known,
}

impl Destination {
    /// A path that the caller names.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), is_forced: false, naming: Naming::Outright, origin: None }
    }

    /// Whether to replace files that Echolith did not write, that were changed since, or that are
    /// write-protected. An input is never replaced.
    #[must_use]
    pub fn force(self, is_forced: bool) -> Self {
        Self { is_forced, ..self }
    }

    /// The file or folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What [`Self::force`] has set.
    pub fn is_forced(&self) -> bool {
        self.is_forced
    }

    /// A file or folder within this folder.
    #[must_use]
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        self.at(self.path.join(name))
    }

    /// Another file of the same job, such as a sidecar.
    #[must_use]
    pub fn at(&self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..self.clone() }.guarded()
    }

    /// The folder that holds this file.
    #[must_use]
    pub fn folder(&self) -> Self {
        self.at(self.path.parent().unwrap_or(&self.path))
    }

    /// For outputs that take their name from `input`. They then do not replace those of another
    /// file of that name.
    #[must_use]
    pub fn named_after(self, input: Option<impl Into<PathBuf>>) -> Self {
        Self { origin: input.map(Into::into), ..self }
    }

    /// For a log or labels, which are guarded even though they are tables.
    #[must_use]
    pub fn guarded(self) -> Self {
        Self { naming: Naming::Guarded, ..self }
    }

    /// For a job's own working file, such as a checkpoint that it has recognised by its content.
    /// What is there is replaced unless it is write-protected.
    #[must_use]
    pub fn known(self) -> Self {
        Self { naming: Naming::Known, ..self }
    }
}

impl<P: AsRef<Path>> From<P> for Destination {
    fn from(path: P) -> Self {
        Self::new(path.as_ref())
    }
}

impl From<&Destination> for Destination {
    fn from(destination: &Destination) -> Self {
        destination.clone()
    }
}
