//! What a user has changed of the targets that the search finds.

use echolith_core::Radargram;
use echolith_hyperbola::{Apex, Findings};
use serde::{Deserialize, Serialize};

use crate::{Pick, Picks, Result};

/// For the wavelength of a line that has no velocity.
const TYPICAL_M_PER_NS: f64 = 0.1;
/// Two places are one target's within this many periods, and this many wavelengths or traces.
const SAME_PERIODS: f64 = 0.75;
const SAME_WAVELENGTHS: f64 = 0.4;
const SAME_TRACES: f64 = 2.0;

/// Changes to a line's targets. They are places, so they hold at any threshold and velocity.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Corrections {
    /// Targets that were added, moved or labelled. They are reported whatever their score.
    pub kept: Vec<Pick>,
    /// Where the search finds what is no target.
    pub removed: Vec<Pick>,
    /// The search adds nothing to those kept.
    pub is_complete: bool,
}

/// One change. Each place is a fractional trace and a time in ns, on the line's own axes.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Correction {
    /// Adds the hyperbola nearest this place.
    Add([f64; 2]),
    /// Removes the target at this place.
    Remove([f64; 2]),
    /// Takes the target at the first place, with its label, to the hyperbola nearest the second.
    Move([f64; 2], [f64; 2]),
    /// Names the target at this place. An empty name takes its label off.
    Label([f64; 2], String),
}

impl From<Picks> for Corrections {
    fn from(picks: Picks) -> Self {
        Self { kept: picks.rows, removed: Vec::new(), is_complete: true }
    }
}

impl Corrections {
    /// Whether the search's targets stand as they are.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Those kept, in their order, and then the rest of what was `found`.
    pub(crate) fn picks(&self, line: &Radargram, found: &Findings) -> Result<Picks> {
        let mut others = Vec::from_iter(found.targets.iter().map(|target| Some(target.into())));
        let changed = Picks { rows: [&self.kept[..], &self.removed].concat(), source: None };
        for Apex { trace, time_ns, .. } in changed.apexes(line)? {
            if let Some(index) = target_at(line, found, [trace, time_ns]) {
                others[index] = None;
            }
        }
        let others = others.into_iter().flatten().filter(|_| !self.is_complete);
        Ok(Picks { rows: self.kept.iter().cloned().chain(others).collect(), source: None })
    }
}

/// The index of the target that lies at a place, if one does.
pub(crate) fn target_at(
    line: &Radargram,
    findings: &Findings,
    [trace, time_ns]: [f64; 2],
) -> Option<usize> {
    let period_ns = 1000.0 / findings.dominant_mhz?;
    let wavelength_m = period_ns * findings.velocity_m_per_ns.unwrap_or(TYPICAL_M_PER_NS);
    let step_m = line.line.position_m(trace + 0.5).zip(line.line.position_m(trace - 0.5));
    let traces = step_m
        .map(|(after_m, before_m)| SAME_WAVELENGTHS * wavelength_m / (after_m - before_m).abs())
        .filter(|traces| traces.is_finite())
        .map_or(SAME_TRACES, |traces| traces.max(SAME_TRACES));
    let distances = findings.targets.iter().map(|target| {
        ((target.trace as f64 - trace) / traces)
            .hypot((target.time_ns - time_ns) / (SAME_PERIODS * period_ns))
    });
    let nearest = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
    (nearest.1 <= 1.0).then_some(nearest.0)
}
