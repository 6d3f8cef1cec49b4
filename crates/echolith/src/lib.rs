//! Radar in, objects out.
//!
//! ```
//! # let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data/roots.h5");
//! let survey = echolith::open(file)?;
//! let report = echolith::locate(&survey, &echolith::LocateOptions::default())?;
//! assert_eq!(report.findings.targets.len(), 5);
//! println!("{report}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature | Gives |
//! |---|---|
//! | always | [`Radargram`], [`Survey`] and their parts |
//! | `io` | `io`, `open` and `save`: radar files |
//! | `signal` | `signal`: filters and recipes |
//! | `hyperbola` | `hyperbola`: finding and fitting targets |
//! | `plot` | `plot`: pictures |
//! | `locate` (default) | All of these, and `locate` with its table, files and picture |

#[cfg(feature = "locate")]
mod locate;

pub use echolith_core::{
    Antenna, Cancelled, Fix, Hints, HistoryEntry, Line, Mark, Progress, Radargram, Region, Survey,
    TimeAxis, Velocity, Warning, ndarray, output,
};
#[cfg(feature = "hyperbola")]
pub use echolith_hyperbola as hyperbola;
#[cfg(feature = "io")]
pub use echolith_io::{self as io, open, save};
#[cfg(feature = "plot")]
pub use echolith_plot as plot;
#[cfg(feature = "signal")]
pub use echolith_signal as signal;
#[cfg(feature = "locate")]
pub use locate::{LocateError, LocateOptions, Report, locate};
