//! The command as scripts use it: fields, files and exit codes.

mod anomaly;
mod basics;
mod clusters;
mod folder;
mod railway;
#[cfg(target_os = "linux")]
mod robustness;
mod simulate;
mod surveys;
mod terminal;
mod uwb;

use folder::Folder;
