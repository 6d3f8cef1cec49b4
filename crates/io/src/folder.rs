//! Which files are recordings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use echolith_core::input::{entries, extension};
use echolith_core::output::folder_of;

use crate::error::{Error, Result};
use crate::listing::folded;

const EXTENSIONS: [&str; 12] =
    ["dzt", "dt1", "rd3", "rd7", "iprb", "dt", "sgy", "segy", "seg", "h5", "hdf5", "out"];

/// The radar files in a folder, known by their extension, with `line2` before `line10`. Hidden
/// files and subfolders are left out. It is an error if there are none.
pub fn recordings_in(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let folder = folder.as_ref();
    let mut paths = entries(folder)?;
    let has_folders = paths.iter().any(|path| path.is_dir());
    paths.retain(|path| is_recording(path) && !path.is_dir());
    if paths.is_empty() {
        let hint = if has_folders { ", and its subfolders are not searched" } else { "" };
        let what = format!("this folder holds no radar file{hint}");
        return Err(Error::Unsupported { path: folder.into(), what });
    }
    Ok(paths)
}

/// One file for each line among `paths`, in their order, with a folder standing for
/// [its recordings](recordings_in).
///
/// A header or sidecar that is named with its recording, as `site/*` names them, is left out. So is
/// the RD3 that MALÅ instruments write beside a finer RD7. Other recordings that differ only in
/// their extension are refused, since they would count one line twice.
pub fn lines_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let expanded =
        |path: &PathBuf| if path.is_dir() { recordings_in(path) } else { Ok(vec![path.clone()]) };
    let mut files = paths.iter().map(expanded).collect::<Result<Vec<_>>>()?.concat();
    let line = |path: &Path| (folder_of(path).to_owned(), path.file_stem().map(folded));
    let mut chosen: HashMap<_, PathBuf> = HashMap::new();
    for file in files.iter().filter(|file| is_recording(file)) {
        let other = chosen.entry(line(file)).or_insert_with(|| file.clone());
        match [extension(other), extension(file)].each_ref().map(String::as_str) {
            ["rd3", "rd7"] => other.clone_from(file),
            ["rd7", "rd3"] => {}
            [first, second] if first == second => {}
            _ => {
                let cause = format!(
                    "this seems to be the same line as {}; name only one of them",
                    other.display()
                );
                return Err(Error::file(file, cause));
            }
        }
    }
    files
        .retain(|file| chosen.get(&line(file)).is_none_or(|own| extension(own) == extension(file)));
    Ok(files)
}

fn is_recording(path: &Path) -> bool {
    EXTENSIONS.contains(&&*extension(path))
}
