//! The radar's UDP interface: a client, and a server that stands in for a radar.
//!
//! ```
//! use echolith_uwb::link::{Event, Radar, Replay};
//! use echolith_uwb::simulate::{Place, Scene};
//!
//! let log = Scene::new(Place::Outdoor, 1, 1.0).log();
//! let server = Replay::start(&log, 0, 1.0)?;
//!
//! let mut radar = Radar::connect(server.address())?;
//! radar.start(std::time::Duration::from_millis(33))?;
//! if let Event::Scan(scan) = radar.next_event()? {
//!     assert_eq!(scan.samples, log.first_raw()?.samples);
//! }
//! // Dropping `radar` tells it to stop.
//! # Ok::<(), echolith_uwb::Error>(())
//! ```

mod assemble;
mod client;
mod live;
mod replay;
mod wire;

pub use client::Radar;
pub use live::{Update, watch};
pub use replay::Replay;
pub use wire::scan_datagrams;

use crate::scan::Scan;

/// The port that a radar listens on.
pub const PORT: u16 = 21210;

/// What comes from a running radar.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// A whole raw scan.
    Scan(Scan),
    /// Something that breaks the run of scans.
    Fault(Fault),
}

/// Why the run of scans broke. Nothing is sent twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// A scan, or part of one, did not arrive.
    Lost,
    /// A datagram made no sense.
    Malformed,
    /// No scan has come for three intervals. This repeats while the silence lasts.
    Silent,
}
