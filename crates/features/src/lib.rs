//! Radar pictures for learning: many channels to three, cuts, windows, similarity, and
//! augmentation with boxes that follow.
//!
//! A picture is `f32`, indexed `[channel, row, column]`, with zero for no echo. Pixel `(0, 0)`
//! covers the square from 0 to 1.
//!
//! ```
//! use echolith_features::{Bounds, Direction, Label, Labelled};
//! use ndarray::Array3;
//!
//! let bounds = Bounds::new(10.0, 5.0, 30.0, 15.0);
//! let mut picture = Labelled::new(Array3::zeros((1, 50, 100)), vec![Label { class: 0, bounds }]);
//! picture.mirror(Direction::Across);
//! let wider = picture.stretched([1.1, 1.0]);
//! assert_eq!(wider.size(), [110, 50]);
//! assert_eq!(wider.labels[0].bounds, Bounds::new(77.0, 5.0, 99.0, 15.0));
//! ```

mod augmentation;
mod bounds;
mod channels;
mod labelled;
mod resample;
mod scans;
mod ssim;
mod windows;

pub use augmentation::Augmentation;
pub use bounds::{Bounds, Label};
pub use channels::{Deviation, channel_mean, channel_std, reduce_channels, z_scores};
pub use labelled::{Direction, Labelled};
pub use resample::{resample, resize, size_of};
pub use scans::{b_scan, c_scan, d_scan, three_slices};
pub use ssim::{ssim, ssim_map};
pub use windows::windows;
