//! Railway track: all of `echolith-rail`, and the pictures and files of its results.

mod files;
mod pictures;

pub use echolith_rail::*;
pub use files::Export;
pub use pictures::{strip_png, twin_png};
