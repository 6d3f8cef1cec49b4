//! Where the lines of a site lie, and reading values between them.

mod placement;
mod plan;
mod runs;

pub(crate) use self::placement::{Named, Placement, along_parallel, positions_m};
pub use self::plan::Frame;
pub(crate) use self::plan::Plan;
pub(crate) use self::runs::{Family, Run};
