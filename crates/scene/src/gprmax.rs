//! gprMax's files: inputs, geometry objects and outputs. [`run`] hands a scene to gprMax itself.

mod commands;
mod database;
mod engine;
mod excitation;
mod header;
mod lines;
mod merge;
mod open;
mod output;
mod python;
mod read;
mod read_antennas;
mod read_media;
mod read_objects;
mod shard;
mod study;
mod values;
mod voxels;
mod write;

pub use engine::run;
pub use merge::merge;
pub use open::{ReadOptions, add_antenna, open, open_with};
pub use output::write_output;
#[doc(hidden)]
pub use output::{has_output_ending, output_bytes};
pub use shard::{ShardFile, write_shard};
pub use voxels::open_voxels;
pub use write::save;
