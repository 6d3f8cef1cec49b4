//! From the hyperbolas in a radargram to the objects that made them.
//!
//! | To | Use |
//! |---|---|
//! | Find and measure every target on a line | [`Finder`] |
//! | Size them from their whole echo | [`WaveformFit`] |
//! | Link targets across lines into roots or pipes | [`roots`] |
//! | Trace the curve inside a box: Otsu, C3, edges, points | [`chain`] |
//! | Fit a cylinder to points on a curve | [`Tpfc`] |
//! | Predict a cylinder's curve | [`Cylinder::travel_time_ns`] |
//!
//! ```
//! use echolith_core::Velocity;
//! use echolith_hyperbola::{Pick, Tpfc};
//!
//! // Three points from a pipe of radius 0.1 m whose centre lies 0.6 m below x = 2 m.
//! let picks = [1.55, 2.0, 2.8].map(|x_m: f64| Pick::new(x_m, 2.0 * ((x_m - 2.0).hypot(0.6) - 0.1) / 0.1));
//! let fit = Tpfc { velocity: Some(Velocity::new(0.1)?), ..Tpfc::default() }.fit(&picks)?;
//! assert!((fit.cylinder.top_depth_m - 0.5).abs() < 1e-6);
//! assert!((fit.cylinder.radius_m - 0.1).abs() < 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod chain;
mod cylinder;
mod error;
mod finder;
pub mod roots;
mod target;
mod tpfc;
mod waveform;

pub use cylinder::{Cylinder, Geometry};
pub use error::Error;
pub use finder::{Finder, Findings, Proposal, Proposer, Regions};
pub use target::{Material, Method, Target};
pub use tpfc::{Fit, Pick, Tpfc, Uncertainty};
pub use waveform::{Comparison, Source, WaveformFit};
