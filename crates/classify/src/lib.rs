//! Eight classifiers behind one trait, and the search that picks their settings.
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
//!
//! ```
//! use echolith_classify::{Classifier, Family, Samples, search};
//! use echolith_core::{Progress, ndarray::Array2};
//!
//! let rows = Array2::from_shape_fn((40, 1), |(row, _)| row as f32);
//! let samples = Samples::new(rows, (0..40).map(|row| row / 20).collect())?;
//!
//! let found = search(&Family::RandomForest.grid(), &samples, 0, &Progress::default())?;
//! let forest = found.best().settings.fit(&samples, 0)?;
//! assert_eq!([forest.predict(&[3.0]), forest.predict(&[33.0])], [0, 1]);
//! # Ok::<(), echolith_classify::Error>(())
//! ```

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
pub use error::Error;
pub use samples::{MAX_CLASSES, Samples};
pub use scaler::Scaler;
pub use search::{FOLDS, Search, Trial, search};
pub use settings::{Criterion, Family, MaxFeatures, Settings, Solver};
pub use split::{stratified_folds, stratified_split};
