//! Railway track: from a description to detected objects, with no labelling.
//!
//! ```
//! use echolith_rail::{SLEEPER, TrackDetector};
//!
//! # let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data/track.h5");
//! let survey = echolith_io::OpenOptions::default().stream(file)?;
//! let findings = TrackDetector::shipped().detect(&survey)?;
//! let buried: Vec<_> = findings.detections.iter().filter(|one| one.label.class != SLEEPER).collect();
//! assert_eq!(buried[0].label.class, "metal_container");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Describe a track | [`Track`], from a file, from code or at random |
//! | Fit the antenna to recordings | [`TwinSearch`] |
//! | Simulate and label it | [`Simulator`] |
//! | Pre-process a survey | [`Volume`] and [`Reduction`], or [`recipe`] |
//! | Learn | [`Dataset`], then [`training`] |
//! | Search a survey | [`open_survey`], [`TrackDetector`] and [`Score`] |

mod antenna;
mod detect;
mod error;
mod ground;
mod labels;
mod learn;
mod noise;
mod simulate;
mod track;
mod twin;
mod volume;

pub use antenna::{Antenna, CHANNELS, Element, Polarisation, TRANSMITTERS};
pub use detect::{ClassScore, Detection, Findings, Score, TrackDetector, open_survey};
pub use error::Error;
pub use labels::{LABEL_FILE, Label, SLEEPER, read_labels, write_labels};
pub use learn::{Dataset, add_noise, echo_level_db, training};
pub use simulate::{SURVEY_FILE, SimulateOptions, Simulated, Simulator, Solve, solve_on_cpu};
pub use simulate::{merge, segmented_folders, solve_on};
pub use track::{
    Ballast, Cell, Direction, Material, Object, Rails, Resolution, Shape, Sleepers, Subballast,
    Subgrade, Substance, Track,
};
pub use twin::{Likeness, Response, Twin, TwinSearch};
pub use volume::{COLUMNS_PER_M, ROWS, Reduction, Volume, recipe};
