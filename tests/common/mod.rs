//! The public data that the ignored tests read.

use std::path::PathBuf;

/// A file or folder under `ECHOLITH_DATA`.
pub fn data(relative: &str) -> PathBuf {
    let folder = PathBuf::from(
        std::env::var_os("ECHOLITH_DATA").expect("ECHOLITH_DATA names the folder of test data"),
    );
    assert!(folder.is_dir(), "{} is missing", folder.display());
    folder.join(relative)
}

pub fn json(relative: &str) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(data(relative)).unwrap()).unwrap()
}
