//! The stages in a row.

use echolith_core::Radargram;
use echolith_hyperbola::{Finder, Findings, Regions, Result};

use crate::associate::besides;
use crate::propose::shifted;
use crate::{Apex, Network, Prepared, associate};

/// The least score, in steps of 0.05, at which the network gives no false target on the raw lines
/// and the empty pictures of the development set.
const SURE_SCORE: f64 = 0.7;

impl Network {
    /// Prepares the line, proposes and associates its apexes, and has `finder` measure them.
    pub fn find(&self, line: &Radargram, finder: &Finder) -> Result<Findings> {
        finder.check(line)?;
        // A line that cannot be prepared still has its time zero and its warnings.
        let Some(prepared) = Prepared::new(line) else { return finder.measure(line, &[], 1.0) };
        let apexes = associate(&self.propose(&prepared, &finder.progress)?, prepared.grid());
        finder.measure(line, &apexes, prepared.grid().assumed_spacing_m())
    }

    /// What [`Finder::find_in`] finds, and the other objects that the network is sure of. Their
    /// scores are lowered, so that only those reach 0.5.
    pub fn add_to(&self, line: &Radargram, finder: &Finder, regions: Regions) -> Result<Findings> {
        finder.check(line)?;
        let Some(prepared) = Prepared::new(line) else { return finder.find_in(line, regions) };
        let part = |index| finder.progress.part(index, 2);
        let lowered = |apex: Apex| Apex { score: shifted(apex.score, SURE_SCORE), ..apex };
        let apexes = Vec::from_iter(self.propose(&prepared, &part(0))?.into_iter().map(lowered));
        let rest = Finder { progress: part(1), ..finder.clone() };
        rest.find_with(line, regions, |found| besides(found, &apexes, prepared.grid()))
    }
}
