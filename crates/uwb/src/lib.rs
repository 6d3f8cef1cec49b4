//! Obstacle detection with PulsON P410 and P440 ultra-wideband radars.
//!
//! **This is not a certified safety device, and it has never met a physical radar.**
//!
//! | To | Use |
//! |---|---|
//! | Read and write MRM RET logs | [`Log`] |
//! | Get raw, I/Q or motion-filtered signals | [`signals`], and [`vendor`] for the maker's filters |
//! | Talk to a radar, or stand in for one | [`link`] |
//! | Find the nearest person, with no training | [`Watch`] |
//! | Place them, with several radars | [`Array`] |
//! | Name risk zones and grid cells | [`Zones`], [`Grid`] |
//! | Train and use classifiers | [`learn`] |
//! | Make scans with known answers | [`simulate`] |
//!
//! ```
//! use echolith_uwb::simulate::{Person, Place, Scene};
//! use echolith_uwb::{State, Watch, WatchOptions};
//!
//! let mut scene = Scene::new(Place::Outdoor, 1, 4.0);
//! scene.people.push(Person::standing([0.0, 2.3]));
//!
//! let mut watch = Watch::new(WatchOptions::default())?;
//! let readings: Vec<_> = scene.log().raw().map(|scan| watch.push(scan)).collect();
//! assert_eq!(readings[0].state, State::Unknown);
//! assert!(readings.iter().all(|reading| reading.state != State::Clear));
//! assert_eq!(readings[100].risk, Some(2));
//! # Ok::<(), echolith_uwb::Error>(())
//! ```

mod array;
mod cadence;
mod error;
mod labelling;
pub mod learn;
pub mod link;
mod log;
mod position;
mod scan;
pub mod signals;
pub mod simulate;
pub mod vendor;
mod watch;

pub use array::{Array, ArrayReading};
pub use echolith_classify as classify;
pub use error::Error;
pub use labelling::{Grid, Zones};
pub use log::{Detection, Dialect, Log, LogInfo, Recorder, Row};
pub use scan::{Config, DEFAULT_DELAY_NS, Filtering, MAX_SAMPLES, Scan, Window};
pub use watch::{Reading, State, Watch, WatchOptions};
