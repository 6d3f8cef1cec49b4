//! What each source adds to the fields in a step.

use std::sync::{Mutex, PoisonError};

use echolith_scene::{FeedLine, Grid, GridSource, SourceKind};

use crate::layout::{Layout, Site, slot};
use crate::probes;
use crate::solver::Solver;

/// A source at its place in one trace.
pub(crate) struct Injection<'a> {
    pub site: Site,
    source: &'a GridSource,
    /// The change of the stored value per unit of waveform; `None` for a hard source.
    weight: Option<f64>,
    /// Where each pole's state lies among the row's, and its gain.
    pub poles: Vec<(usize, f32)>,
    /// A transmission line, and the current that it feeds. One thread at a time steps it.
    line: Option<Mutex<FeedLine>>,
    current: Vec<(Site, f64)>,
}

/// Where a source acts in a trace; `None` on a component that is never stored.
pub(crate) fn site(
    grid: &Grid,
    layout: &Layout,
    source: &GridSource,
    trace: usize,
) -> Option<Site> {
    let component =
        source.axis.index() + if source.kind == SourceKind::MagneticDipole { 3 } else { 0 };
    layout.site(&grid.plan, component, grid.source_index(source, trace))
}

impl<'a> Injection<'a> {
    /// `None` for a source on a component that is always zero.
    pub fn new(solver: &Solver, source: &'a GridSource, trace: usize) -> Option<Self> {
        let Solver { grid, layout, coefficients, .. } = solver;
        let site = site(grid, layout, source, trace)?;
        let kind = coefficients.kind(layout.row_index(site.row));
        let place = slot(layout.is_2d, site.component);
        let plain = || ([1.0, coefficients.plain_drive[site.component % 3]], vec![]);
        let (update, gains) =
            kind.at(coefficients.values.as_slice(), layout, &site).unwrap_or_else(plain);
        let injection = Self::with(source, site, update)?;
        let electric = layout.electric().len();
        let state = |pole: usize| {
            layout.within_row(site.cell, gains.len() * electric, pole * electric + place)
        };
        let poles = gains.iter().enumerate().map(|(pole, &gain)| (state(pole), gain)).collect();
        let line = match source.kind {
            SourceKind::TransmissionLine { resistance_ohm } => {
                Some(Mutex::new(FeedLine::new(resistance_ohm)))
            }
            _ => None,
        };
        let current = probes::current(
            &grid.plan,
            layout,
            source.axis.index(),
            grid.source_index(source, trace),
        );
        Some(Self { poles, line, current, ..injection })
    }

    /// One that leaves the poles to its caller, from the `[keep, drive]` of its site.
    pub fn with(source: &'a GridSource, site: Site, update: [f32; 2]) -> Option<Self> {
        let [keep, drive] = update.map(f64::from);
        let weight = match source.kind {
            SourceKind::HertzianDipole => Some(-drive),
            // H and E advance in one pass, so this goes in before it, allowing for the decay of H.
            SourceKind::MagneticDipole => Some(-drive / (site.scale * keep)),
            SourceKind::Voltage { resistance_ohm } if resistance_ohm > 0.0 => {
                Some(-drive / resistance_ohm)
            }
            SourceKind::Voltage { .. } => None,
            // Its waveform goes into the line.
            SourceKind::TransmissionLine { .. } => Some(0.0),
        };
        let acts = drive != 0.0 || matches!(source.kind, SourceKind::TransmissionLine { .. });
        acts.then(|| Self {
            site,
            source,
            weight,
            poles: Vec::new(),
            line: None,
            current: Vec::new(),
        })
    }

    /// The stored value before the first step.
    pub fn initial(&self) -> f32 {
        -self.source.initial_voltage as f32
    }

    pub fn is_magnetic(&self) -> bool {
        self.site.component >= 3
    }

    /// Whether it sets the stored value in this step, whatever that was.
    #[cfg(feature = "gpu")]
    pub fn replaces(&self, step: usize) -> bool {
        self.weight.is_none() && self.sample(step).is_some()
    }

    /// What to add to the stored `value` in this step.
    pub fn change(&self, step: usize, value: f32) -> f32 {
        match (self.sample(step), self.weight) {
            (None, _) => 0.0,
            (Some(sample), Some(weight)) => (sample * weight) as f32,
            (Some(volts), None) => -volts as f32 - value,
        }
    }

    /// Steps its transmission line, if it has one, and gives what that adds to the stored `value`.
    pub fn fed(&self, step: usize, value: f32, read: impl Fn(&Site) -> f32) -> f32 {
        let Some((line, waveform)) = self.line.as_ref().zip(self.line_waveform(step)) else {
            return 0.0;
        };
        let amperes =
            self.current.iter().map(|(site, weight)| weight * f64::from(read(site))).sum();
        -line.lock().unwrap_or_else(PoisonError::into_inner).step(waveform, amperes) as f32 - value
    }

    /// At the start and the middle of a step; `None` unless it is a transmission line that is on.
    pub fn line_waveform(&self, step: usize) -> Option<[f64; 2]> {
        Some([*self.source.early_samples.get(step)?, self.sample(step)?])
    }

    fn sample(&self, step: usize) -> Option<f64> {
        self.source.samples.get(step).copied().filter(|_| self.source.active.contains(&step))
    }
}
