//! The daily work on whole surveys.
//!
//! | To | Use |
//! |---|---|
//! | Process or convert a file of any size | [`Processing`] |
//! | Do that, or anything else, to a folder | [`Processing::run_folder`], [`for_each_file`] |
//! | Find the targets of many lines | [`Locating`] |
//! | Put lines and targets on the map | [`Tracks`], [`GeoJson`] |
//! | Measure the velocity | [`VelocityReport`] |
//! | Measure layers | [`LayerReport`] |
//! | Slice a grid of lines | [`Slicer`], [`Volume`] |
//! | See what to filter | [`spectrum_png`], [`fk_png`] |

mod batch;
mod layers;
mod locating;
mod mapping;
mod processing;
mod spectra;
mod velocity;
mod volume;

pub use batch::{FileOutcome, for_each_file};
pub use layers::LayerReport;
pub use locating::Locating;
pub use mapping::Tracks;
pub use processing::{Processing, Written};
pub use spectra::{fk_png, spectrum_csv, spectrum_png};
pub use velocity::VelocityReport;
pub use volume::{Slice, Slicer, Vertical, Volume};

pub use crate::geojson::GeoJson;
