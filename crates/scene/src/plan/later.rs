//! The checks on every trace after the first, where a scene changes.

use super::lattice::Index;
use super::{BuildOptions, Layout};
use crate::error::{Error, Result};
use crate::{GridReceiver, GridSource, Object, Scene};

impl Scene {
    /// Adds to the first trace's layout where the antennas go, and what later traces need.
    pub(super) fn check_later(&self, first: &mut Layout, options: &BuildOptions) -> Result<()> {
        let (traces, whole) = (options.traces, self.provenance.of("domain"));
        for object in self.objects.iter().filter(|_| traces > 1) {
            if let Object::Carried(body) = &object.value
                && let Some(foreign) =
                    body.iter().find(|one| matches!(one.value, Object::Verbatim(_)))
            {
                return Err(foreign
                    .origin
                    .invalid("a shape that only gprMax draws cannot be carried"));
            }
        }
        let has_changes = self.has_changes();
        whole.require(
            !has_changes || traces <= self.changes.len() + 1,
            format_args!(
                "{traces} traces were asked for, but the model describes {}",
                self.changes.len() + 1
            ),
        )?;
        // What moves in a straight line fits everywhere if it does at both ends.
        let start = match (has_changes, self.is_carrying()) {
            (true, _) => 1,
            (_, true) => (traces - 1).max(1),
            _ => return Ok(()),
        };
        let (one, known) =
            (BuildOptions { traces: 1, ..options.clone() }, first.plan.warnings.len());
        for trace in start..traces {
            let (scene, objects) = (self.without_objects(trace), self.objects_at(trace));
            let later = scene.layout(&objects, &one).map_err(|error| in_trace(error, trace))?;
            let kinds = |layout: &Layout| {
                layout.sources.iter().map(|one| one.kind.is_line()).collect::<Vec<_>>()
            };
            let channels = |layout: &Layout| {
                layout.receivers.iter().map(|one| one.components.clone()).collect::<Vec<_>>()
            };
            whole.require(
                kinds(first) == kinds(&later) && channels(first) == channels(&later),
                format_args!("trace {} has other sources or receivers than the first, so they cannot be one B-scan", trace + 1),
            )?;
            let plan = &mut first.plan;
            plan.max_poles = plan.max_poles.max(later.plan.max_poles);
            plan.build_bytes = plan.build_bytes.max(later.plan.build_bytes);
            // The first trace that draws new warnings stands for the rest.
            if plan.warnings.len() == known {
                let new: Vec<_> = later
                    .plan
                    .warnings
                    .into_iter()
                    .filter(|one| !plan.warnings.contains(one))
                    .collect();
                plan.warnings.extend(
                    new.into_iter().map(|one| one.about(format_args!("trace {}", trace + 1))),
                );
            }
            if has_changes {
                let indices = later
                    .sources
                    .iter()
                    .map(|one| one.index)
                    .chain(later.receivers.iter().map(|one| one.index));
                tracks(&mut first.sources, &mut first.receivers).zip(indices).for_each(
                    |((_, start, track), index)| {
                        track.extend(track.is_empty().then_some(start).into_iter().chain([index]));
                    },
                );
            }
        }
        if has_changes && traces > 1 {
            first.source_step =
                even_step(tracks(&mut first.sources, &mut first.receivers).filter(|one| one.0));
            first.receiver_step =
                even_step(tracks(&mut first.sources, &mut first.receivers).filter(|one| !one.0));
        }
        Ok(())
    }
}

/// Whether each goes with the sources, its first node, and its nodes in all traces.
fn tracks<'a>(
    sources: &'a mut [GridSource],
    receivers: &'a mut [GridReceiver],
) -> impl Iterator<Item = (bool, Index, &'a mut Vec<Index>)> {
    let sources = sources.iter_mut().map(|one| (true, one.index, &mut one.track));
    sources.chain(receivers.iter_mut().map(|one| (one.is_terminal, one.index, &mut one.track)))
}

/// The step that all take between all traces, which then stands for their tracks; or else none.
fn even_step<'a>(tracks: impl Iterator<Item = (bool, Index, &'a mut Vec<Index>)>) -> [isize; 3] {
    let mut tracks: Vec<_> = tracks.map(|(.., track)| track).collect();
    let step =
        |[from, to]: &[Index; 2]| [0, 1, 2].map(|axis| to[axis] as isize - from[axis] as isize);
    let mut steps: Vec<_> =
        tracks.iter().flat_map(|track| track.array_windows().map(step)).collect();
    steps.dedup();
    let [step] = steps[..] else { return [0; 3] };
    tracks.iter_mut().for_each(|track| track.clear());
    step
}

fn in_trace(error: Error, trace: usize) -> Error {
    match error {
        Error::Invalid { place, cause } => {
            Error::Invalid { place, cause: format!("in trace {}, {cause}", trace + 1) }
        }
        other => other,
    }
}
