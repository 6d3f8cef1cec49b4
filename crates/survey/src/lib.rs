#![doc = include_str!("../README.md")]
//!
//! | To | Use |
//! |---|---|
//! | Process or convert a file of any size | [`Processing`] |
//! | Do that, or anything else, to a folder | [`Processing::run_folder`], [`for_each_file`] |
//! | Find the targets of many lines | [`Locating`] |
//! | Put lines and targets on the map | [`Tracks`], [`GeoJson`] |
//! | Measure the velocity | [`VelocityReport`] |
//! | Measure layers | [`LayerReport`] |
//! | Link the targets of parallel lines into roots or pipes | [`map_roots`] |
//! | Slice a grid of lines | `Slicer` and `Volume`, with the feature `volume` |
//! | See what to filter | [`spectrum_png`], [`fk_png`] |

mod batch;
mod layers;
mod locating;
mod mapping;
mod processing;
mod roots;
mod spectra;
mod velocity;
#[cfg(feature = "volume")]
mod volume;

pub use batch::{FileOutcome, for_each_file};
pub use layers::LayerReport;
pub use locating::Locating;
pub use mapping::Tracks;
pub use processing::{Processing, Written};
pub use roots::{Layout, RootReport, map_roots};
pub use spectra::{fk_png, spectrum_csv, spectrum_png};
pub use velocity::VelocityReport;
#[cfg(feature = "volume")]
pub use volume::{Slice, Slicer, Vertical, Volume};

use echolith_error::{Error, Result};
pub use echolith_locate::GeoJson;
use echolith_locate::{LocateOptions, Report, locate};
