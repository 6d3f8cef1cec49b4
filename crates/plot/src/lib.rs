#![doc = include_str!("../README.md")]

mod boxes;
mod canvas;
mod chart;
mod colormap;
mod colour_bar;
mod depth;
mod error;
mod figure;
mod map;
mod page;
mod range_time;
mod shading;
mod vector;

pub use boxes::{Boxes, Tagged};
pub use chart::{Chart, Series};
pub use colormap::Colormap;
pub use depth::DepthAxis;
pub use error::{Error, Result};
pub use figure::{Curve, Figure, Style};
pub use map::{Map, MapContent};
pub use page::{Format, Page};
pub use range_time::RangeTime;
pub use shading::colour_range;
