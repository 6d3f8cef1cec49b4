//! Pictures of radargrams and models on real axes. The font is built in, so they look alike everywhere.
//!
//! ```
//! use echolith_core::{Radargram, ndarray::Array2};
//!
//! let radargram = Radargram::new(Array2::from_shape_fn((50, 80), |(_, k)| (k as f32).sin()), 0.1)?;
//! let png = echolith_plot::Figure::new(&radargram).png()?;
//! assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod boxes;
mod canvas;
mod chart;
mod figure;
mod map;
mod range_time;
mod shading;

pub use boxes::{Boxes, Tagged};
pub use canvas::Error;
pub use chart::{Chart, Series};
pub use figure::{Curve, DepthAxis, Figure};
pub use map::{Map, MapContent};
pub use range_time::RangeTime;
