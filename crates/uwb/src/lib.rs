#![doc = include_str!("../README.md")]
//!
//! | To | Use |
//! |---|---|
//! | Read and write MRM RET logs | [`Log`] |
//! | Get raw, I/Q or motion-filtered signals | [`signals`], and [`vendor`] for the maker's filters |
//! | Talk to a radar, or stand in for one | [`link`] |
//! | Find the nearest person, with no training | [`Watch`] |
//! | Watch the gap from a moving train | [`Approach`] |
//! | Measure the antennas' delay | [`calibrate`] |
//! | Learn why a radar cannot see | [`Fault`] |
//! | Watch live radars, and record them | [`link::Session`] |
//! | Place a person, with several radars | [`Array`] |
//! | Name risk zones and grid cells | [`Zones`], [`Grid`] |
//! | Train and use classifiers | [`learn`] |
//! | Make scans with known answers | [`simulate`] |

mod approach;
mod array;
mod cadence;
mod calibration;
mod error;
mod fault;
mod health;
mod labelling;
pub mod learn;
mod line;
pub mod link;
mod log;
mod position;
mod scan;
pub mod signals;
pub mod simulate;
pub mod vendor;
mod watch;

pub use approach::{Approach, ApproachOptions, Gap, Odometer};
pub use array::{Array, ArrayReading};
pub use calibration::calibrate;
pub use echolith_classify as classify;
pub use error::{Error, Result};
pub use fault::Fault;
pub use labelling::{Grid, Zones};
pub use line::{Line, Seen};
pub use log::{Detection, Dialect, Log, LogInfo, Recorder, Row};
pub use scan::{Config, DEFAULT_DELAY_NS, Filtering, MAX_SAMPLES, Scan, Window};
pub use watch::{Reading, State, Watch, WatchOptions};
