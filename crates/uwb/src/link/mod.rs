//! The radar's UDP interface: a client, a live watch, and a server that stands in for a radar.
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
mod deliver;
mod live;
mod recording;
mod replay;
mod session;
mod wire;

use std::time::{Duration, SystemTime};

pub use client::Radar;
pub use deliver::Sink;
pub use live::{Update, watch};
pub use replay::Replay;
pub use session::Session;
pub use wire::scan_datagrams;

pub use crate::fault::Fault;
use crate::scan::Scan;

/// The port that a radar listens on.
pub const PORT: u16 = 21210;
/// News older than this is stale: a brisk walker covers 0.5 m in it. Shorter delays happen on any
/// busy host.
const FRESH: Duration = Duration::from_millis(250);

/// What comes from a running radar.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// A whole raw scan.
    Scan(Scan),
    /// Something that breaks the run of scans.
    Fault(Fault),
}

fn unix_time_s() -> Option<f64> {
    SystemTime::UNIX_EPOCH.elapsed().ok().map(|time| time.as_secs_f64())
}
