//! Railway track: [`echolith_rail`], and the pictures and files of its results.

pub use echolith_rail::*;
