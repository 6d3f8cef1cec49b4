//! Scenes that change from trace to trace.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::located::{Origin, Provenance};
use crate::shift::Shift;
use crate::{Located, Material, Mixture, Object, Receiver, Scene, Source, Waveform};

/// How a later trace differs from the first. `None` is the same.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Change {
    materials: Option<Vec<Located<Material>>>,
    mixtures: Option<Vec<Located<Mixture>>>,
    waveforms: Option<Vec<Located<Waveform>>>,
    sources: Option<Vec<Located<Source>>>,
    receivers: Option<Vec<Located<Receiver>>>,
    /// The first trace's objects that give way to `objects`.
    replaced: Range<usize>,
    objects: Vec<Located<Object>>,
}

pub(crate) type Objects<'a> = Vec<Cow<'a, Located<Object>>>;

/// What is left of two lists without their common start and end.
pub(crate) fn differing<T: PartialEq>(a: &[T], b: &[T]) -> [Range<usize>; 2] {
    let is_same = |(a, b): &(&T, &T)| a == b;
    let start = a.iter().zip(b).take_while(is_same).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(is_same).count();
    [start..a.len() - end, start..b.len() - end]
}

impl Scene {
    /// Makes all that `draw` adds an antenna: its objects move with the sources from trace to trace.
    pub fn carried(self, draw: impl FnOnce(Self) -> Self) -> Self {
        let first = self.objects.len();
        draw(self).carrying_from(first, &Origin::default())
    }

    pub(crate) fn carrying_from(mut self, first: usize, origin: &Origin) -> Self {
        let mut body = self.objects.split_off(first.min(self.objects.len()));
        body.iter_mut()
            .filter(|one| one.origin.0.is_none())
            .for_each(|one| one.origin = origin.clone());
        self.objects.push(origin.holding(Object::Carried(body)));
        self
    }

    /// Makes `next` the following trace of the B-scan. Only what differs from the first is kept, and
    /// later drawn again.
    ///
    /// Its materials, objects and antennas may differ, but not its grid, its absorber or its steps.
    /// The title, snapshots and views stay the first trace's.
    pub fn followed_by(mut self, mut next: Self) -> Result<Self> {
        let frame = |scene: &Self| {
            let sizes = [scene.domain_m, scene.cell_m, scene.source_step_m, scene.receiver_step_m];
            let absorber = (scene.absorber_cells, scene.stretching.clone());
            (
                sizes,
                scene.time_window,
                scene.stability_factor,
                scene.is_te,
                absorber,
                scene.verbatim.clone(),
            )
        };
        self.provenance.of("domain").require(
            frame(&self) == frame(&next),
            format_args!(
                "trace {} has another domain, cell, time window, absorber or step than the first, so they cannot be one B-scan; run each as a model of its own",
                self.changes.len() + 2
            ),
        )?;
        fn if_other<T: PartialEq>(first: &T, next: T) -> Option<T> {
            (*first != next).then_some(next)
        }
        let [replaced, new] = differing(&self.objects, &next.objects);
        self.changes.push(Change {
            materials: if_other(&self.materials, next.materials),
            mixtures: if_other(&self.mixtures, next.mixtures),
            waveforms: if_other(&self.waveforms, next.waveforms),
            sources: if_other(&self.sources, next.sources),
            receivers: if_other(&self.receivers, next.receivers),
            objects: next.objects.drain(new).collect(),
            replaced,
        });
        Ok(self)
    }

    /// The number of traces, where a study, a script or [`Self::followed_by`] sets it.
    pub fn traces(&self) -> Option<usize> {
        self.provenance.traces.or((!self.changes.is_empty()).then_some(self.changes.len() + 1))
    }

    /// One trace, counted from 0, as a scene in which nothing moves.
    pub fn at_trace(&self, trace: usize) -> Self {
        let objects = self.objects_at(trace).into_iter().map(Cow::into_owned).collect();
        Self { objects, ..self.without_objects(trace) }
    }

    fn change(&self, trace: usize) -> Option<&Change> {
        self.changes.get(trace.checked_sub(1)?)
    }

    /// As [`Self::at_trace`], without what may be costly to copy.
    pub(crate) fn without_objects(&self, trace: usize) -> Self {
        let change = self.change(trace);
        macro_rules! current {
            ($list:ident) => {
                change.and_then(|change| change.$list.as_ref()).unwrap_or(&self.$list).clone()
            };
        }
        let (mut sources, mut receivers) = (current!(sources), current!(receivers));
        let [forward, along] = [self.source_step_m, self.receiver_step_m]
            .map(|step_m| Shift::new(step_m, trace, self.cell_m));
        forward.points(sources.iter_mut().map(|source| &mut source.value.position_m));
        receivers.iter_mut().for_each(|receiver| along.receiver(receiver));
        Self {
            title: self.title.clone(),
            stretching: self.stretching.clone(),
            materials: current!(materials),
            mixtures: current!(mixtures),
            waveforms: current!(waveforms),
            sources,
            receivers,
            source_step_m: [0.0; 3],
            receiver_step_m: [0.0; 3],
            objects: vec![],
            snapshots: self.snapshots.clone(),
            geometry_views: self.geometry_views.clone(),
            geometry_exports: self.geometry_exports.clone(),
            verbatim: self.verbatim.clone(),
            changes: vec![],
            provenance: Provenance { traces: None, ..self.provenance.clone() },
            ..*self
        }
    }

    /// What is drawn in a trace, with the carried objects in their place.
    pub(crate) fn objects_at(&self, trace: usize) -> Objects<'_> {
        fn unpack<'a>(
            object: &'a Located<Object>,
            shift: Option<Shift>,
            carried: Shift,
            into: &mut Objects<'a>,
        ) {
            match (&object.value, shift) {
                (Object::Carried(body), _) => {
                    body.iter().for_each(|one| unpack(one, Some(carried), carried, into))
                }
                (_, Some(shift)) if !shift.is_zero() => {
                    let mut moved = object.clone();
                    shift.object(&mut moved);
                    into.push(Cow::Owned(moved));
                }
                _ => into.push(Cow::Borrowed(object)),
            }
        }
        let (replaced, new) = self
            .change(trace)
            .map_or((0..0, &[][..]), |change| (change.replaced.clone(), &change.objects));
        let (before, after) =
            (self.objects.iter().take(replaced.start), self.objects.iter().skip(replaced.end));
        let (carried, mut objects) = (Shift::new(self.source_step_m, trace, self.cell_m), vec![]);
        before.chain(new).chain(after).for_each(|one| unpack(one, None, carried, &mut objects));
        objects
    }

    /// Whether more changes than the places of sources and receivers, in even steps.
    pub(crate) fn is_beyond_a_file(&self) -> bool {
        self.has_changes() || (self.is_stepping() && self.is_carrying())
    }

    /// Whether gprMax needs a model for each trace. Its steps move only dipoles and receivers.
    pub(crate) fn is_beyond_steps(&self) -> bool {
        self.is_beyond_a_file() || self.stepping_feed().is_some()
    }

    /// The first voltage source or transmission line, if the sources step.
    pub(crate) fn stepping_feed(&self) -> Option<&Located<Source>> {
        let feed = self.sources.iter().find(|source| source.kind.resistance_ohm().is_some());
        feed.filter(|_| self.is_stepping())
    }

    fn is_stepping(&self) -> bool {
        !Shift::new(self.source_step_m, 1, self.cell_m).is_zero()
    }

    pub(crate) fn has_changes(&self) -> bool {
        self.changes.iter().any(|change| {
            change.is_more_than_places(self)
                || change.sources.is_some()
                || change.receivers.is_some()
        })
    }

    pub(crate) fn is_carrying(&self) -> bool {
        self.objects.iter().any(|object| matches!(object.value, Object::Carried(_)))
    }

    /// Whether the traces need grids of their own.
    pub(crate) fn is_redrawn(&self) -> bool {
        let is_loading = self.sources.iter().any(|source| source.kind.load_ohm().is_some());
        (self.is_stepping() && (is_loading || self.is_carrying()))
            || self.changes.iter().any(|change| {
                change.is_more_than_places(self) || (is_loading && change.sources.is_some())
            })
    }
}

impl Change {
    fn is_more_than_places(&self, first: &Scene) -> bool {
        let unplaced = |source: &Located<Source>| {
            (source.kind, source.axis, source.waveform.clone(), source.active_s)
        };
        let unplaced =
            |sources: &[Located<Source>]| sources.iter().map(unplaced).collect::<Vec<_>>();
        self.materials.is_some()
            || self.mixtures.is_some()
            || self.waveforms.is_some()
            || !(self.replaced.is_empty() && self.objects.is_empty())
            || self
                .sources
                .as_ref()
                .is_some_and(|sources| unplaced(sources) != unplaced(&first.sources))
    }
}
