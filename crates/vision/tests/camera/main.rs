//! The ignored tests download the pretrained files, and some read the public data.

mod inputs;
mod networks;
mod ranking;
mod real;
mod rides;
mod store;
mod tuning;

use std::path::PathBuf;
use std::sync::LazyLock;

use echolith_vision::{Finder, Masks, Store};

/// One for all tests, so that each file is downloaded once.
static FINDER: LazyLock<Finder> =
    LazyLock::new(|| Finder::new(&Store::cache().unwrap(), Masks::Sam).unwrap());

fn reference(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/camera/reference").join(name)
}

fn data(relative: &str) -> PathBuf {
    let folder =
        std::env::var_os("ECHOLITH_DATA").expect("ECHOLITH_DATA names the folder of test data");
    PathBuf::from(folder).join("track-images").join(relative)
}
