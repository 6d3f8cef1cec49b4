#![doc = include_str!("../README.md")]

#[cfg(feature = "detect")]
pub mod detect;
#[cfg(feature = "rail")]
pub mod rail;
#[cfg(feature = "uwb")]
pub mod uwb;
#[cfg(feature = "vision")]
pub mod vision;

pub use echolith_error::{Error, Result};
