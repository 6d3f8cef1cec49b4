//! Railway track.

mod antenna;
mod error;
mod ground;
mod labels;
mod noise;
mod simulate;
mod track;

pub use antenna::{Antenna, CHANNELS, Element, Polarisation, TRANSMITTERS};
pub use error::Error;
pub use labels::{LABEL_FILE, Label, SLEEPER, read_labels, write_labels};
pub use simulate::{SURVEY_FILE, SimulateOptions, Simulated, Simulator, Solve, solve_on_cpu};
pub use simulate::{merge, segmented_folders, solve_on};
pub use track::{
    Ballast, Cell, Direction, Material, Object, Rails, Resolution, Shape, Sleepers, Subballast,
    Subgrade, Substance, Track,
};
