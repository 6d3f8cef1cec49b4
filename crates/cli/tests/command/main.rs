//! The command as scripts use it: fields, files and exit codes.

mod anomaly;
mod basics;
mod clusters;
mod folder;
mod railway;
mod surveys;
mod terminal;
mod uwb;

use folder::Folder;
