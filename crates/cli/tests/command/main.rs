//! The command as scripts use it: fields, files and exit codes.

mod anomaly;
mod basics;
mod clusters;
mod deliverables;
mod figures;
mod folder;
mod picks;
mod railway;
#[cfg(target_os = "linux")]
mod robustness;
mod simulate;
mod surveys;
mod terminal;
mod uwb;
mod walkthroughs;

use folder::Folder;
