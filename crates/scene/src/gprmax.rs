//! gprMax's files: inputs, geometry objects and outputs. [`run`] hands a scene to gprMax itself.

mod commands;
mod database;
mod engine;
mod excitation;
mod lines;
mod output;
mod read;
mod read_objects;
mod values;
mod voxels;
mod write;

pub use engine::run;
pub use output::write_output;
pub use read::read;
pub use voxels::read_voxels;
pub use write::write;
