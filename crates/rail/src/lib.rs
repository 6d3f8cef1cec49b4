#![doc = include_str!("../README.md")]
//!
//! | To | Use |
//! |---|---|
//! | Describe a track | [`Track`], from a file, from code or at random |
//! | Fit the antenna to recordings | [`TwinSearch`] |
//! | Simulate and label it | [`Simulator`] |
//! | Pre-process a survey | [`Volume`] and [`Reduction`], or [`recipe`] |
//! | Learn | [`Dataset`], then [`training`] |
//! | Search a survey | [`open_survey`], [`TrackDetector`] and [`Metrics`] |
//! | Measure the bed | [`BallastSurvey`] |

mod antenna;
mod bed;
mod detect;
mod error;
mod ground;
mod labels;
mod learn;
mod noise;
mod pass;
mod simulate;
mod track;
mod twin;
mod volume;

pub use antenna::{Antenna, CHANNELS, Element, Polarisation, TRANSMITTERS};
pub use bed::{BallastSurvey, Section, TrackBed};
pub use detect::{
    ClassMetrics, Detection, Findings, Metrics, Searched, TrackDetector, open_survey,
};
pub use error::{Error, Result};
pub use labels::{LABEL_FILE, Label, SLEEPER, open_labels, save_labels};
pub use learn::{Dataset, add_noise, echo_level_db, training};
pub use pass::Pass;
pub use simulate::{SURVEY_FILE, SimulateOptions, Simulated, Simulator, merge, segmented_folders};
pub use track::{
    Ballast, Cell, Direction, Material, Object, Pocket, Rails, Resolution, Shape, Sleepers,
    Subballast, Subgrade, Substance, Track,
};
pub use twin::{Likeness, Response, Twin, TwinSearch};
pub use volume::{COLUMNS_PER_M, ROWS, Reduction, Volume, recipe};
