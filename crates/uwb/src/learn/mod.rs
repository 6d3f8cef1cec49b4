//! The paper's method: a classifier names each scan's risk or grid cell.
//!
//! A classifier of motion takes somebody who stands still for nobody. To know whether an area is
//! clear, use [`Watch`](crate::Watch).
//!
//! ```
//! use echolith_uwb::classify::Family;
//! use echolith_uwb::learn::{Dataset, Features, Labelling, Training};
//! use echolith_uwb::simulate::{Place, recordings};
//!
//! let set = |seed| {
//!     Dataset::new(&recordings(Place::Outdoor, Labelling::Risk, 800, seed), Features::Edge, Labelling::Risk)
//! };
//! let options = Training { families: vec![Family::Knn], ..Training::default() };
//! let trained = options.run(&set(1)?, Some(&set(2)?))?;
//! assert!(trained.best().test > Some(0.9));
//! # Ok::<(), echolith_uwb::Error>(())
//! ```

mod dataset;
mod features;
mod labels;
mod model;
mod train;

pub use dataset::{Dataset, Recording};
pub use features::Features;
pub use labels::{Labelling, Labels};
pub use model::Model;
pub use train::{Candidate, Trained, Training};
