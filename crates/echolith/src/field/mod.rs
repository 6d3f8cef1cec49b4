//! The daily work on whole surveys.
//!
//! | To | Use |
//! |---|---|
//! | Process or convert a file of any size | [`Processing`] |
//! | Do that, or anything else, to a folder | [`Processing::run_folder`], [`for_each_file`] |
//! | Put lines and targets on the map | [`Tracks`], [`GeoJson`] |
//! | Measure the velocity | [`VelocityReport`] |
//! | Measure layers | [`LayerReport`] |
//! | Slice a grid of lines | [`Slicer`], [`Volume`] |
//! | See what to filter | [`spectrum_png`], [`fk_png`] |

mod batch;
mod layers;
mod mapping;
mod processing;
mod spectra;
mod velocity;
mod volume;

use echolith_core::Survey;

pub use batch::{FileOutcome, for_each_file};
pub use layers::LayerReport;
pub use mapping::{GeoJson, Tracks};
pub use processing::{Processing, Written};
pub use spectra::{fk_png, spectrum_csv, spectrum_png};
pub use velocity::VelocityReport;
pub use volume::{Slice, Slicer, Vertical, Volume};

/// The survey's file name, for titles and for what is made from it.
fn name_of<C>(survey: &Survey<C>) -> String {
    let name = survey.sources.first().and_then(|path| path.file_name());
    name.map_or("survey".into(), |name| name.display().to_string())
}
