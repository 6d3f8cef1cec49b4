//! Finds and ranks anything that stands on a railway track, from one camera.
//!
//! What stands on the ground is nearer than its surroundings. So a vision transformer estimates
//! depth, Segment Anything outlines what stands out of it, and the outlines are lifted into space
//! and ranked. There is no list of classes.
//!
//! ```no_run
//! use echolith_vision::{Finder, Masks, Options, Picture, Store};
//!
//! let finder = Finder::new(&Store::cache()?, Masks::Sam)?;
//! let findings = finder.find(&Picture::open("ahead.jpg")?, &Options::default())?;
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
//! | Follow objects over frames | [`Follower`] |
//! | Estimate depth alone, or check it | [`DepthModel`], [`DepthError`] |
//! | Adapt depth to your video | [`Clip`], [`Tuning`] |
//! | Measure recall and false alarms | [`LabelledSet`], [`Finder::evaluate`] |
//! | Make scenes with exact depth, and train on them | [`render`], [`Training`] |
//!
//! Sizes and places in arrays are rows and then columns.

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
pub use depth::{DepthAnything, DepthError, DepthModel, Head, Training};
pub use dinov2::Dinov2;
pub use error::{Error, Result};
pub use evaluate::{Evaluation, LabelledSet, PixelScores};
pub use find::{Cues, Finder, Findings, Follower, Maps, Masks, Object, Options};
pub use mask::{Bounds, Mask};
pub use picture::{Picture, resized};
pub use sam::{Embedding, Proposal, Sam};
pub use store::{Pretrained, Store};
pub use tune::{Clip, Tuned, Tuning};
