//! Going on from a checkpoint of 0.1.0, whose defaults were another scale and another shipped model.

use std::path::Path;

use super::Start;
use super::checkpoint::is_released;
use crate::network::Anchors;
use crate::{Model, Preprocessing, Scale};

/// Those of that release's shipped model.
pub(super) const ANCHORS: Anchors = [
    [[13.0, 16.0], [18.0, 16.0], [23.0, 15.0]],
    [[40.0, 29.0], [47.0, 26.0], [57.0, 25.0]],
    [[109.0, 63.0], [143.0, 61.0], [194.0, 60.0]],
];

/// What `start` meant to the run that left `checkpoint`, if that was something else.
///
/// The weights of the old shipped model are not needed, since the checkpoint has its own.
pub(super) fn start(start: &Start, checkpoint: &Path) -> Option<Start> {
    let then = |now: &Preprocessing| match now.scale {
        Scale::Detail(rows) => Some(Preprocessing { scale: Scale::PulseRows(rows), ..now.clone() }),
        _ => None,
    };
    match start {
        _ if !is_released(checkpoint) => None,
        Start::Scratch(size, preprocessing) => Some(Start::Scratch(*size, then(preprocessing)?)),
        Start::Model(model) if *model == Model::shipped() => {
            let mut model = model.clone();
            model.description.preprocessing = then(&model.description.preprocessing)?;
            model.description.anchors = ANCHORS;
            Some(Start::Model(model))
        }
        Start::Model(_) => None,
    }
}
