//! The grid of a later trace, where more changes than the places of dipoles and receivers.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Grid;
use super::draw::Earlier;
use super::fractal::Ground;
use super::raster::{Figure, Form};
use crate::error::Result;
use crate::series::differing;
use crate::{BuildOptions, Scene};

/// What is kept of the first trace's drawing.
#[derive(Debug)]
pub(crate) struct Series {
    pub scene: Scene,
    /// For each object, the planes of nodes that it reaches, and any random fields.
    drawn: Vec<(RangeInclusive<usize>, Option<Arc<Ground>>)>,
}

fn planes(figure: &Figure) -> RangeInclusive<usize> {
    figure.lower[0]..=figure.upper[0]
}

impl Series {
    pub fn new(scene: &Scene, figures: &[Figure]) -> Self {
        let ground = |figure: &Figure| match &figure.form {
            Form::Ground(ground) => Some(ground.clone()),
            _ => None,
        };
        Self {
            scene: scene.clone(),
            drawn: figures.iter().map(|one| (planes(one), ground(one))).collect(),
        }
    }
}

impl Grid {
    /// Whether the media or the waveforms change from trace to trace.
    pub fn is_redrawn(&self) -> bool {
        self.series.is_some()
    }

    /// A grid of one trace, counted from 0; `None` if this one serves for all. Only the planes
    /// along x in which something has changed are drawn again, and no random field is.
    pub fn redrawn(&self, trace: usize) -> Result<Option<Self>> {
        let Some(Series { scene: whole, drawn }) = self.series.as_deref() else { return Ok(None) };
        let (scene, first, objects) =
            (whole.without_objects(trace), whole.objects_at(0), whole.objects_at(trace));
        // The plan has checked every trace.
        let mut layout =
            scene.layout(&objects, &BuildOptions { traces: 1, allow_underresolved: true })?;
        for (object, (_, ground)) in first.iter().zip(drawn) {
            let Some(ground) = ground else { continue };
            if let Some(same) = objects.iter().position(|other| other == object) {
                layout.figures[same].form = Form::Ground(ground.clone());
            }
        }

        let [gone, new] = differing(&first, &objects);
        let loads =
            self.sources.iter().chain(&layout.sources).filter(|one| one.kind.load_ohm().is_some());
        let changed = drawn[gone]
            .iter()
            .map(|(planes, _)| planes.clone())
            .chain(layout.figures[new].iter().map(planes))
            .chain(loads.map(|one| one.index[0]..=one.index[0]));
        let mut is_stale = vec![false; self.plan.cells[0] + 1];
        changed.for_each(|planes| is_stale[planes].fill(true));
        let is_alike = layout.palette.media == self.media[..self.names.len()];
        Ok(Some(scene.draw(layout, is_alike.then_some(Earlier { grid: self, is_stale }), false)))
    }
}
