//! Railway track: all of `echolith-rail`, and the pictures and files of its results.

mod files;
mod pictures;

pub use echolith_rail::*;
pub use files::{Export, ExportError};
pub use pictures::{draw_strip, draw_twin};
