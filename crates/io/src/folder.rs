use std::path::{Path, PathBuf};

use echolith_core::input::entries;
use echolith_core::input::extension;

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
