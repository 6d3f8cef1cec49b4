#![doc = include_str!("../README.md")]
//!
//! [`locate`] runs these stages. Each takes values and returns values.
//!
//! | Stage | Call | Gives |
//! |---|---|---|
//! | Prepare | [`Prepared::new`] | The line on a grid that suits its pulse, a [`Strip`] at a time |
//! | Propose | [`Network::propose`] | Every [`Apex`] that the network sees in its [heat map](Network::heat_map) |
//! | Measure | [`Finder::measure`] | An [`Echo`] for each, with its picks |
//! | Score | [`Scoring::apply`] | The chance that each is an object's |
//! | Associate | [`Finder::associate`] | One echo for each object |
//! | Calibrate | [`Finder::calibrate`] | The line's time zero, antenna height and velocity |
//! | Estimate | [`Finder::estimate`] | The targets, with depths and their errors |
//!
//! [`Finder::search`] can stand in for the first four, and [`Finder::snap`] puts a user's [`Picks`] in the
//! place of the fifth. A [`Review`] keeps the early stages while its user corrects the targets. With the feature `train`, which builds burn,
//! the module `train` makes a [`Network`].

mod annotate;
mod chain;
mod corrections;
mod network;
mod picks;
mod prepare;
mod propose;
mod report;
mod review;
mod score;
#[doc(hidden)]
pub mod support;
#[cfg(feature = "train")]
pub mod train;

pub use annotate::{place_of, trace_of};
pub use chain::{LocateOptions, locate};
pub use corrections::{Correction, Corrections};
pub use echolith_error::{Error, Result};
pub use echolith_hyperbola::{AntennaModel, Apex, Calibration, Echo, Echoes, Finder, KnownDepth};
pub use network::{Ground, Network};
pub use picks::{Pick, Picks};
pub use prepare::{Grid, Prepared, Strip};
pub use propose::Search;
pub use report::{Diffraction, GeoJson, Report, Units, VelocitySource};
pub use review::{Review, Revision};
pub use score::Scoring;
