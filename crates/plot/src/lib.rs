#![doc = include_str!("../README.md")]

mod boxes;
mod canvas;
mod chart;
mod depth;
mod error;
mod figure;
mod map;
mod range_time;
mod shading;

pub use boxes::{Boxes, Tagged};
pub use chart::{Chart, Series};
pub use depth::DepthAxis;
pub use error::{Error, Result};
pub use figure::{Curve, Figure};
pub use map::{Map, MapContent};
pub use range_time::RangeTime;
