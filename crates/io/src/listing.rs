//! Finding a name in any letter case.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The names in a folder at one moment.
///
/// Headers and sidecars are found in any letter case, which takes a listing of their folder for each
/// file. A batch makes one for all, and gives it to [`OpenOptions`](crate::OpenOptions).
#[derive(Debug, Clone, PartialEq)]
pub struct Listing {
    pub(crate) folder: PathBuf,
    /// In small letters and as spelt, sorted.
    names: Arc<[(String, OsString)]>,
}

impl Listing {
    /// Lists a folder. One that cannot be read holds nothing.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        let entries = folder.as_ref().read_dir().into_iter().flatten().flatten();
        Self::from_names(folder.as_ref(), entries.map(|entry| entry.file_name()))
    }

    pub(crate) fn from_names(folder: &Path, names: impl Iterator<Item = OsString>) -> Self {
        let mut names = Vec::from_iter(names.map(|name| (folded(&name), name)));
        names.sort();
        Self { folder: folder.into(), names: names.into() }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &OsStr> {
        self.names.iter().map(|(_, name)| &**name)
    }

    /// The names that are `wanted` but for their letter case, sorted.
    pub(crate) fn spellings(&self, wanted: &OsStr) -> impl Iterator<Item = &OsStr> {
        let wanted = folded(wanted);
        let from = &self.names[self.names.partition_point(|(other, _)| *other < wanted)..];
        from.iter().take_while(move |(other, _)| *other == wanted).map(|(_, name)| &**name)
    }
}

pub(crate) fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}
