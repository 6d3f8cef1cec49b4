//! The stages in a row.

use echolith_core::Radargram;
use echolith_hyperbola::{Finder, Findings, Result};

use crate::{Network, Prepared, associate};

impl Network {
    /// Prepares the line, proposes and associates its apexes, and has `finder` measure them.
    pub fn find(&self, line: &Radargram, finder: &Finder) -> Result<Findings> {
        finder.check(line)?;
        // A line that cannot be prepared still has its time zero and its warnings.
        let Some(prepared) = Prepared::new(line) else { return finder.measure(line, &[], 1.0) };
        let apexes = associate(&self.propose(&prepared, &finder.progress)?, prepared.grid());
        finder.measure(line, &apexes, prepared.grid().assumed_spacing_m())
    }
}
