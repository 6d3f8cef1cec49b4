use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::input::extension;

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

/// What a folder holds that is not hidden, in natural order.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.map_err(|cause| Error::Read { path: folder.into(), cause })?;
    paths.retain(|path| !name(path).starts_with('.'));
    paths.sort_by_cached_key(|path| (natural_order(&name(path)), path.clone()));
    Ok(paths)
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The name with every run of digits padded to one length.
fn natural_order(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let runs =
        letters.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(String::from_iter);
    runs.map(|run| {
        if run.starts_with(|c: char| c.is_ascii_digit()) { format!("{run:0>24}") } else { run }
    })
    .collect()
}
