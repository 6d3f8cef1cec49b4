//! Obstacles seen by a camera: all of `echolith-vision`, and the whole job from files to results.

mod album;
mod events;
mod inspection;
mod overlay;

pub use album::Album;
pub use echolith_vision::*;
pub use events::{Event, Events};
pub use inspection::{FrameReport, Inspected, Inspection};
pub use overlay::overlay_png;
