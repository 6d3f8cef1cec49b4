//! What a folder holds.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use echolith_core::input::{entries, extension};

use crate::error::{Error, Result};

const EXTENSIONS: [&str; 12] =
    ["dzt", "dt1", "rd3", "rd7", "iprb", "dt", "sgy", "segy", "seg", "h5", "hdf5", "out"];

/// The radar files in a folder, known by their extension, with `line2` before `line10`. Hidden
/// files and subfolders are left out. It is an error if there are none.
pub fn recordings_in(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let folder = folder.as_ref();
    let mut paths = entries(folder)?;
    paths.retain(|path| EXTENSIONS.contains(&&*extension(path)) && !path.is_dir());
    if paths.is_empty() {
        return Err(Error::Unsupported {
            path: folder.into(),
            what: "this folder holds no radar file".into(),
        });
    }
    Ok(paths)
}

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
        Self::of_names(folder.as_ref(), entries.map(|entry| entry.file_name()))
    }

    pub(crate) fn of_names(folder: &Path, names: impl Iterator<Item = OsString>) -> Self {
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

fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}
