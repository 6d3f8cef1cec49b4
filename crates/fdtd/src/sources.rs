//! What each source adds to the fields in a step.

use echolith_scene::{GridSource, SourceKind};

use crate::layout::{Site, slot};
use crate::solver::Solver;

/// A source at its place in one trace.
pub(crate) struct Injection<'a> {
    pub site: Site,
    source: &'a GridSource,
    /// The change of the stored value per unit of waveform; `None` for a hard source.
    weight: Option<f64>,
    /// Where each pole's state lies among the row's, and its gain.
    pub poles: Vec<(usize, f32)>,
}

impl<'a> Injection<'a> {
    /// `None` for a source on a component that is always zero.
    pub fn new(solver: &Solver, source: &'a GridSource, trace: usize) -> Option<Self> {
        let Solver { grid, layout, coefficients, .. } = solver;
        let is_magnetic = matches!(source.kind, SourceKind::MagneticDipole);
        let component = source.axis.index() + if is_magnetic { 3 } else { 0 };
        let site = layout.site(&grid.plan, component, grid.source_index(source, trace))?;
        let kind = coefficients.kind(layout.row_index(site.row));
        let place = slot(layout.is_2d, site.component);
        let [keep, drive] = match site.component {
            3.. if !kind.is_magnetic => [1.0, coefficients.plain_drive[site.component - 3]],
            _ => [0, 1].map(|which| kind.value(layout, site.cell, 2 * place + which)),
        }
        .map(f64::from);
        let weight = match source.kind {
            SourceKind::HertzianDipole => Some(-drive),
            // H and E advance in one pass, so this goes in before it, allowing for the decay of H.
            SourceKind::MagneticDipole => Some(-drive / (site.scale * keep)),
            SourceKind::Voltage { resistance_ohm } if resistance_ohm > 0.0 => {
                Some(-drive / resistance_ohm)
            }
            SourceKind::Voltage { .. } => None,
        };
        let (electric, poles) =
            (layout.electric().len(), if is_magnetic { 0 } else { kind.decays.len() });
        let pole = |pole: usize| {
            let vector = pole * electric + place;
            (
                layout.within_row(site.cell, poles * electric, vector),
                kind.value(layout, site.cell, kind.first_gain(layout) + vector),
            )
        };
        (drive != 0.0).then(|| Self { site, source, weight, poles: (0..poles).map(pole).collect() })
    }

    /// The stored value before the first step.
    pub fn initial(&self) -> f32 {
        -self.source.initial_voltage as f32
    }

    pub fn is_magnetic(&self) -> bool {
        self.site.component >= 3
    }

    /// What to add to the stored `value` in this step.
    pub fn change(&self, step: usize, value: f32) -> f32 {
        match (
            self.source.samples.get(step).filter(|_| self.source.active.contains(&step)),
            self.weight,
        ) {
            (None, _) => 0.0,
            (Some(sample), Some(weight)) => (sample * weight) as f32,
            (Some(&volts), None) => -volts as f32 - value,
        }
    }
}
