//! Radar files in and out.
//!
//! [`open`] reads GSSI DZT, Sensors & Software DT1, MALÅ RD3 and RD7, ImpulseRadar IPRB, IDS DT,
//! SEG-Y, gprMax outputs and Echolith's own survey files, with the header, mark and GPS files that
//! lie beside them. [`from_bytes`] does the same without a file system. [`save`] writes a survey
//! file (`.h5`), SEG-Y, DT1, RD3, RD7, DZT, CSV or a NumPy array. [`OpenOptions::stream`] and
//! [`save_stream`] do both for lines larger than memory, and [`Coordinates`] puts a line on the map.
//!
//! ```
//! let samples: Vec<u8> = [1i16, 2, 3, 4, 5, 6].iter().flat_map(|s| s.to_le_bytes()).collect();
//! let header = b"SAMPLES:3\nFREQUENCY:4000\nANTENNAS:500 MHz shielded\n";
//! let survey = echolith_io::from_bytes(&[("line.rd3", &samples), ("line.rad", header)])?;
//!
//! let radargram = &survey.channels()[0];
//! assert_eq!(radargram.traces(), 2);
//! assert_eq!(radargram.time().interval_ns(), 0.25);
//! assert_eq!(radargram.antenna.frequency_mhz, Some(500.0));
//! # Ok::<(), echolith_io::Error>(())
//! ```

mod antenna;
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
mod mala;
mod open;
mod records;
mod segy;
mod sidecar;
mod survey_file;
mod text;
mod write;

pub use coordinates::Coordinates;
pub use error::Error;
pub use folder::recordings_in;
pub use info::{ChannelInfo, Info};
pub use open::{OpenOptions, from_bytes, open};
pub use write::{check_output_name, save, save_stream};

/// The most samples that are read into memory from one file: 8 GiB.
pub const MAX_SAMPLES: u64 = echolith_core::MAX_SAMPLES_IN_MEMORY;
/// The most traces that one file may hold, even as a stream.
pub const MAX_TRACES: u64 = 1 << 27;
/// The most samples that one trace may hold.
pub const MAX_SAMPLES_PER_TRACE: usize = 1 << 20;
/// The largest header, mark or GPS file that is read.
pub const MAX_SIDECAR_BYTES: u64 = 256 << 20;
