#![doc = include_str!("../README.md")]
//!
//! What stands on the ground is nearer than its surroundings. So a vision transformer estimates
//! depth, Segment Anything outlines what stands out of it, and the outlines are lifted into space
//! and ranked. There is no list of classes.
//!
//! From a photograph, with the pretrained networks, which are downloaded on first use:
//!
//! ```no_run
//! use echolith_vision::{FindOptions, Finder, Masks, Picture, Store};
//!
//! let finder = Finder::new(&Store::cache()?, Masks::Sam)?;
//! let findings = finder.find(&Picture::open("ahead.jpg")?, &FindOptions::default())?;
//! for object in findings.objects.iter().filter(|object| object.alarm) {
//!     println!("{:.2} at {:?}", object.score, object.bounds);
//! }
//! # Ok::<(), echolith_vision::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read video, folders, OSDaR23 and lidar | [`input`] |
//! | Get distances | [`Camera`] |
//! | Search a ride, and follow its objects | [`RideSearch`], [`Follower`] |
//! | Run on a GPU | [`Processor`], with the feature `gpu` |
//! | Estimate depth alone, or check it | [`DepthModel`], [`DepthMetrics`] |
//! | Adapt depth to your video | [`Clip`], [`Tuning`] |
//! | Measure recall and false alarms | [`LabelSet`], [`Finder::evaluate`] |
//! | Make scenes with exact depth, and train on them | [`render`], [`Training`] |
//!
//! A `dim`, and a place in an array, are rows and then columns.

mod camera;
mod depth;
mod dinov2;
mod error;
mod evaluate;
mod find;
pub mod input;
mod mask;
mod nn;
mod picture;
pub mod render;
mod sam;
mod store;
mod tune;

pub use camera::Camera;
pub use depth::{DepthAnything, DepthMetrics, DepthModel, Head, Trained, Training};
pub use dinov2::Dinov2;
pub use error::{Error, Result};
pub use evaluate::{EvaluateOptions, LabelSet, Metrics};
pub use find::{Cues, FindOptions, Finder, Findings, Follower, Maps, Masks, Object, RideSearch};
pub use mask::{Bounds, Mask};
#[cfg(feature = "gpu")]
pub use nn::Gpu;
pub use nn::Processor;
pub use picture::{Picture, resized};
pub use sam::{Embedding, Proposal, Sam};
pub use store::{Pretrained, Store};
pub use tune::{Clip, Tuned, Tuning};
