//! gprMax's files: inputs, geometry objects and outputs.

mod commands;
mod excitation;
mod lines;
mod read;
mod read_objects;
mod values;
mod voxels;

pub use read::read;
