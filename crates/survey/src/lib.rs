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
//! | Link the targets of many lines into roots or pipes | [`Mapping`], [`map_roots`] |
//! | Measure and map the cover of bars in concrete | [`Cover`] |
//! | Write DXF, KML, GeoTIFF or a report | [`Export`], [`save_report`] |
//! | Draw a figure for a paper | [`Plotting`] |
//! | Try all that without a radar | [`SampleSite`], [`Ground`] |
//! | Slice the lines of a site | `Slicer` and `Volume`, with the feature `volume` |
//! | See what to filter | [`spectrum_png`], [`fk_png`] |

mod batch;
mod cover;
mod export;
mod layers;
mod layout;
mod located;
mod locating;
mod plotting;
mod processing;
mod roots;
mod sample;
mod site;
mod spectra;
mod tracks;
mod velocity;
#[cfg(feature = "volume")]
mod volume;

pub use batch::{FileOutcome, for_each_file};
pub use cover::{Bar, Cover, CoverReport, Summary};
pub use export::{Export, save_report};
pub use layers::LayerReport;
pub use layout::Layout;
pub use located::SitePicks;
pub use locating::Locating;
pub use plotting::{Hyperbola, Plotting};
pub use processing::{Processing, Written};
pub use roots::{Mapping, RootReport, map_roots};
pub use sample::{Body, Ground, SampleSite};
pub use site::Frame;
pub use spectra::{fk_png, spectrum_csv, spectrum_png};
pub use tracks::Tracks;
pub use velocity::VelocityReport;
#[cfg(feature = "volume")]
pub use volume::{Saved, Slice, Slicer, Slicing, Vertical, Volume};

use echolith_error::{Error, Result};
pub use echolith_locate::GeoJson;
use echolith_locate::{LocateOptions, Report};
