#![doc = include_str!("../README.md")]
//!
//! [`open`] reads GSSI DZT, Sensors & Software DT1, MALÅ RD3 and RD7, ImpulseRadar IPRB, IDS DT,
//! SEG-Y, gprMax outputs and Echolith's own survey files, with the header, mark and GPS files that
//! lie beside them. [`from_bytes`] does the same without a file system. [`save`] writes a survey
//! file (`.h5`), SEG-Y, DT1, RD3, RD7, DZT, CSV or a NumPy array. [`OpenOptions::stream`] and
//! [`save_stream`] do both for lines larger than memory, and [`Coordinates`] puts a line on the map.

mod antenna;
mod archive;
mod channel_set;
mod coordinates;
mod dt1;
mod dzt;
mod ebcdic;
mod error;
mod facts;
mod folder;
mod format;
mod gprmax;
mod gps;
mod hdf5;
mod hdf5_tail;
mod ids;
mod info;
mod input;
mod listing;
mod mala;
mod matrix;
mod open;
mod records;
mod seg2;
mod segy;
mod sidecar;
mod simulated;
mod survey_file;
mod text;
mod write;
mod xml;

pub use coordinates::Coordinates;
pub use echolith_core::MAX_SAMPLES_PER_TRACE;
pub use error::{Error, Result};
pub use folder::{is_folder, lines_in, recordings_in};
pub use info::{ChannelInfo, Info};
pub use listing::Listing;
pub use open::{OpenOptions, from_bytes, open};
pub use write::{check_output_name, save, save_stream};

/// The most traces that one file may hold, even as a stream.
pub const MAX_TRACES: u64 = 1 << 27;
/// The largest header, mark or GPS file that is read.
pub const MAX_SIDECAR_BYTES: u64 = 256 << 20;
