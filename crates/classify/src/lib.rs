#![doc = include_str!("../README.md")]
//!
//! Nothing here knows about radar. Objectives and defaults are those that scikit-learn documents,
//! so scores can be compared. Results depend on the seed, and not on the number of threads.
//!
//! | To | Use |
//! |---|---|
//! | Hold labelled rows | [`Samples`] |
//! | Split them | [`stratified_split`], [`stratified_folds`] |
//! | Give features zero mean and unit variance | [`Scaler`] |
//! | Train one classifier | [`Settings::fit`] |
//! | Pick the settings with the best worst fold | [`search`] over [`Family::grid`] |
//! | Predict | [`Classifier`] |

mod classifier;
mod error;
mod linear;
mod neighbours;
mod samples;
mod scaler;
mod search;
mod settings;
mod split;
mod tree;

pub use classifier::{Classifier, Fitted};
pub use error::{Error, Result};
pub use samples::{MAX_CLASSES, Samples};
pub use scaler::Scaler;
pub use search::{FOLDS, Search, Trial, search};
pub use settings::{Criterion, Family, MaxFeatures, Settings, Solver};
pub use split::{stratified_folds, stratified_split};
