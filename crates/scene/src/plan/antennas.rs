//! Sources and receivers on the grid, at every trace.

use std::collections::HashSet;

use echolith_core::{Warning, WarningKind};

use super::lattice::{Index, Lattice};
use crate::error::Result;
use crate::located::Origin;
use crate::{
    Axis, Component, GridReceiver, GridSource, Located, Receiver, Scene, Signal, Source, SourceKind,
};

const MAX_RECEIVERS: usize = 1_000_000;
/// An antenna closer than this to the absorber loses some of its near field to it.
const CLEARANCE_CELLS: usize = 5;

/// The path that sources, or receivers, take over a B-scan.
pub(super) struct Route<'a> {
    lattice: &'a Lattice,
    traces: usize,
    pub step: [isize; 3],
}

impl<'a> Route<'a> {
    pub fn new(
        lattice: &'a Lattice,
        step_m: [f64; 3],
        traces: usize,
        origin: &Origin,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let step = lattice.snap(step_m);
        origin.require(
            step.iter().all(|step| step.abs() <= 1e9),
            "the step is far longer than the domain",
        )?;
        for axis in (0..3).filter(|_| traces > 1) {
            let taken_m = step[axis] * lattice.cell_m[axis];
            if (taken_m - step_m[axis]).abs() > 1e-3 * lattice.cell_m[axis] {
                warnings.push(origin.warning(
                    WarningKind::DoubtfulModel,
                    format!(
                        "the step of {} m is rounded to {} cells, or {} m",
                        step_m[axis], step[axis], taken_m as f32
                    ),
                ));
            }
        }
        Ok(Self { lattice, traces, step: step.map(|step| step as isize) })
    }

    /// Refuses a route from `index` that passes `last` or 0, and warns of one near the absorber.
    fn follow(
        &self,
        index: Index,
        last: Index,
        what: &str,
        origin: &Origin,
    ) -> Result<Option<Warning>> {
        let mut clearance: Option<(i64, Axis, usize)> = None;
        for axis in Axis::ALL {
            let a = axis.index();
            let (start, step) = (index[a] as i64, self.step[a] as i64);
            if index[a] > last[a] {
                return Err(origin.invalid(match self.lattice.thin_axis == Some(axis) {
                    true => format!("in this 2D model the {what} must be at {axis} = 0"),
                    false => {
                        format!("the {what} points outside the domain from its highest {axis} face")
                    }
                }));
            }
            let end = start + step * (self.traces as i64 - 1);
            if !(0..=last[a] as i64).contains(&end) {
                let fitting =
                    if step > 0 { last[a] as i64 - start } else { start } / step.abs() + 1;
                return Err(origin.invalid(format!(
                    "the {what} steps outside the domain along {axis}: only {fitting} of the {} traces fit",
                    self.traces
                )));
            }
            let [low, high] = self.lattice.absorber_cells[a].map(|cells| cells as i64);
            for (at, trace) in [(start, 1), (end, self.traces)] {
                for (cells, gap) in
                    [(low, at - low), (high, self.lattice.cells[a] as i64 - high - at)]
                {
                    if cells > 0
                        && gap < clearance.map_or(CLEARANCE_CELLS as i64, |(least, ..)| least)
                    {
                        clearance = Some((gap, axis, trace));
                    }
                }
            }
        }
        Ok(clearance.map(|(gap, axis, trace)| {
            let place = if gap < 0 { "inside".into() } else { format!("only {gap} cells from") };
            let when = if self.traces > 1 {
                format!(" in trace {trace} of {}", self.traces)
            } else {
                String::new()
            };
            origin.warning(WarningKind::DoubtfulModel, format!(
                "the {what} is {place} the absorber (PML) along {axis}{when}, which distorts the \
                 traces; keep it at least {CLEARANCE_CELLS} cells away"
            ))
        }))
    }

    /// The last node on each axis; a thin axis has fields on its first alone.
    fn last_node(&self) -> Index {
        self.lattice.cells.map(|cells| if cells == 1 { 0 } else { cells })
    }

    /// The source without its samples, which [`sample`] adds.
    pub fn source(
        &self,
        source: &Located<Source>,
        scene: &Scene,
        warnings: &mut Vec<Warning>,
    ) -> Result<GridSource> {
        let (origin, lattice) = (&source.origin, self.lattice);
        let Source { kind, axis, .. } = source.value;
        let found = scene.waveforms.iter().find(|waveform| waveform.name == source.waveform);
        let waveform =
            found.ok_or_else(|| origin.invalid(format!("unknown waveform {}", source.waveform)))?;
        if let Signal::Sampled(samples) = &waveform.signal
            && !matches!(samples.interpolation.as_str(), "linear" | "slinear")
        {
            return Err(waveform
                .origin
                .unsupported(format!("{} interpolation", samples.interpolation)));
        }
        let is_magnetic = kind == SourceKind::MagneticDipole;
        if let Some(thin) = lattice.thin_axis {
            let rule = if is_magnetic { "across" } else { "along" };
            origin.require(
                (axis == thin) != is_magnetic,
                format_args!("in this 2D model the source must point {rule} {thin}, the thin axis"),
            )?;
        }
        if let SourceKind::Voltage { resistance_ohm } = kind {
            origin.require(
                resistance_ohm == 0.0 || (1e-9..=1e30).contains(&resistance_ohm),
                "the resistance must be 0, or from 1e-9 to 1e30 ohms",
            )?;
            if self.traces > 1 && self.step != [0; 3] {
                return Err(origin.unsupported(
                    "a voltage source with #src_steps, which in gprMax moves only dipoles",
                ));
            }
        }
        if !source.port.is_empty() {
            warnings.push(origin.warning(
                WarningKind::Ignored,
                "the port values are ignored: no port spectra are written",
            ));
        }
        let [start_s, stop_s] = source.active_s.unwrap_or([0.0, lattice.window_s]);
        origin.require(
            start_s >= 0.0 && stop_s > start_s,
            "a source must start at 0 or later, and stop after that",
        )?;
        let stop_s = stop_s.min(lattice.window_s);

        let index = lattice.node(source.position_m, "source", origin)?;
        let mut last = self.last_node();
        for a in (0..3).filter(|&a| (a == axis.index()) != is_magnetic) {
            last[a] = lattice.cells[a] - 1;
        }
        warnings.extend(self.follow(index, last, "source", origin)?);
        Ok(GridSource {
            kind,
            axis,
            index,
            samples: vec![],
            initial_voltage: 0.0,
            active: 0..0,
            active_s: [start_s, stop_s],
            waveform: waveform.value.clone(),
        })
    }

    pub fn receivers(
        &self,
        scene: &Scene,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<GridReceiver>> {
        let mut placed = Vec::new();
        for receiver in &scene.receivers {
            let origin = &receiver.origin;
            let first = placed.len();
            let unnamed = |index: Index| GridReceiver {
                name: format!("Rx({},{},{})", index[0], index[1], index[2]),
                is_named: false,
                index,
                components: Component::FIELDS.into(),
            };
            match &receiver.value {
                Receiver::Point { position_m, name, components } => {
                    let mut one = unnamed(self.lattice.node(*position_m, "receiver", origin)?);
                    if let Some(name) = name {
                        (one.name, one.is_named) = (name.clone(), true);
                    }
                    if !components.is_empty() {
                        let mut seen = HashSet::new();
                        one.components =
                            components.iter().copied().filter(|&c| seen.insert(c)).collect();
                    }
                    placed.push(one);
                }
                Receiver::Array(block) => {
                    let [lower, upper] = self.lattice.corners(
                        [block.lower_m, block.upper_m],
                        "receiver array",
                        origin,
                    )?;
                    let step = self.lattice.stride(block, origin)?;
                    let along = |axis: usize| (lower[axis]..upper[axis] + 1).step_by(step[axis]);
                    let count: usize = (0..3).map(|axis| along(axis).len()).product();
                    origin.require(
                        first + count <= MAX_RECEIVERS,
                        format_args!(
                            "{count} receivers pass the limit of {MAX_RECEIVERS} in a scene"
                        ),
                    )?;
                    for (i, j) in along(0).flat_map(|i| along(1).map(move |j| (i, j))) {
                        placed.extend(along(2).map(|k| unnamed([i, j, k])));
                    }
                }
            }
            // The first and last receiver of an array are its corners.
            let follow =
                |one: &GridReceiver| self.follow(one.index, self.last_node(), "receiver", origin);
            warnings.extend(follow(&placed[first])?.or(follow(&placed[placed.len() - 1])?));
        }
        Ok(placed)
    }
}

/// Fills in what the source does in each iteration.
pub(crate) fn sample(source: &mut GridSource, lattice: &Lattice) {
    let [start_s, stop_s] = source.active_s;
    let time_s = |iteration: usize| iteration as f64 * lattice.dt_s;
    let before = (0..lattice.iterations).take_while(|&n| time_s(n) < start_s).count();
    let during = (before..lattice.iterations).take_while(|&n| time_s(n) <= stop_s).count();
    source.active = before..before + during;
    source.samples = vec![0.0; lattice.iterations];
    if source.kind == (SourceKind::Voltage { resistance_ohm: 0.0 }) && start_s == 0.0 {
        source.initial_voltage = source.waveform.signal.at(0.0, lattice.dt_s);
    }
    let offset_s = source.offset_steps() * lattice.dt_s;
    for n in source.active.clone() {
        source.samples[n] = source.waveform.signal.at(time_s(n) - start_s + offset_s, lattice.dt_s);
    }
}
