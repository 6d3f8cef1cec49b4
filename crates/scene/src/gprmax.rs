//! gprMax's files: inputs, geometry objects and outputs. [`run`] hands a scene to gprMax itself.

mod commands;
mod database;
mod engine;
mod excitation;
mod header;
mod lines;
mod merge;
mod output;
mod read;
mod read_objects;
mod shard;
mod values;
mod voxels;
mod write;

pub use engine::run;
pub use merge::merge;
#[doc(hidden)]
pub use output::has_output_ending;
pub use output::write_output;
pub use read::open;
pub use shard::{ShardFile, write_shard};
pub use voxels::open_voxels;
pub use write::save;
