#![doc = include_str!("../README.md")]
//!
//! | To | Use |
//! |---|---|
//! | Find objects | [`Detector`], with a [`Model`] and a [`Picture`] |
//! | Train or fine-tune | [`Training`], on [`Source`]s made from [`LabelSet`]s |
//! | Score | [`Detector::evaluate`], or [`Metrics::new`] for any detections |
//! | Write a label set | [`labels::write_picture`] |
//! | Simulate a label set | `scenes::Scenes`, with the feature `scenes` |
//! | Run on a GPU | [`Processor`], with the feature `wgpu` |

mod apex;
mod detector;
mod error;
mod evaluation;
mod fusion;
pub mod labels;
mod margins;
mod metrics;
mod model;
mod network;
mod picture;
mod preprocessing;
#[cfg(feature = "scenes")]
pub mod scenes;
mod texture;
mod train;

pub use detector::{Detection, Detector, View};
pub use echolith_features::{Augmentation, Bounds, Label, Labelled};
pub use error::{Error, Result};
pub use evaluation::EvaluateOptions;
pub use labels::{LabelSet, Part};
pub use metrics::{Hit, Metrics, Outcome};
pub use model::{Description, Model};
pub use network::{Processor, Size};
pub use picture::{Picture, pictures_in};
pub use preprocessing::{Preprocessing, Scale};
pub use texture::pulse_rows;
pub use train::{BoxLoss, Milestone, Settings, Source, Start, Trained, Training};
