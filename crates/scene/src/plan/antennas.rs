//! Sources and receivers on the grid, at every trace.

use std::collections::HashSet;

use echolith_core::{Warning, WarningKind};

use super::lattice::{Index, Lattice};
use crate::error::Result;
use crate::located::Origin;
use crate::{
    Axis, Component, EPSILON_0, GridReceiver, GridSource, Located, MU_0, Receiver, Scene, Signal,
    Source, SourceKind,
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
            let is_thin = !self.lattice.is_wide(a);
            if index[a] > last[a] || (is_thin && index[a] < last[a]) {
                return Err(origin.invalid(match is_thin {
                    true => format!(
                        "in this 2D model the {what} must be at {axis} = {}",
                        last[a] as f64 * self.lattice.cell_m[a]
                    ),
                    false => {
                        format!("the {what} points outside the domain from its highest {axis} face")
                    }
                }));
            }
            let end = start + step * (self.traces as i64 - 1);
            if !(if is_thin { start } else { 0 }..=last[a] as i64).contains(&end) {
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

    /// The last node on each axis; a thin axis has fields on one alone.
    fn last_node(&self) -> Index {
        [0, 1, 2].map(|axis| self.lattice.cells[axis] - usize::from(!self.lattice.is_wide(axis)))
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
            && !matches!(samples.interpolation.as_str(), "linear" | "slinear" | "1")
        {
            return Err(waveform
                .origin
                .unsupported(format!("{} interpolation", samples.interpolation)));
        }
        let is_magnetic = kind == SourceKind::MagneticDipole;
        if let Some(thin) = lattice.thin_axis {
            let is_across = is_magnetic != lattice.is_te;
            let rule = if is_across { "across" } else { "along" };
            origin.require(
                (axis == thin) != is_across,
                format_args!("in this 2D model the source must point {rule} {thin}, the thin axis"),
            )?;
        }
        if let SourceKind::Voltage { resistance_ohm } = kind {
            origin.require(
                resistance_ohm == 0.0 || (1e-9..=1e30).contains(&resistance_ohm),
                "the resistance must be 0, or from 1e-9 to 1e30 ohms",
            )?;
        }
        if let SourceKind::TransmissionLine { resistance_ohm } = kind {
            origin.require(
                resistance_ohm > 0.0 && resistance_ohm < (MU_0 / EPSILON_0).sqrt(),
                "a transmission line's resistance must be above 0 and below 376.7 ohms, or it is unstable",
            )?;
            origin.require(lattice.thin_axis.is_none(), "a transmission line needs a 3D model")?;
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
            track: vec![],
            samples: vec![],
            early_samples: vec![],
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
                is_terminal: false,
                track: vec![],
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

/// What records the voltage and the current at the end of a transmission line.
pub(super) fn terminal(line: &GridSource) -> GridReceiver {
    let [i, j, k] = line.index;
    GridReceiver {
        name: format!("TransmissionLine({i},{j},{k})"),
        is_named: false,
        is_terminal: true,
        index: line.index,
        track: vec![],
        components: [0, 6].map(|first| Component::ALL[first + line.axis.index()]).into(),
    }
}

/// Fills in what the source does in each iteration.
pub(crate) fn sample(source: &mut GridSource, lattice: &Lattice) {
    let ([start_s, stop_s], signal) = (source.active_s, &source.waveform.signal);
    // A hard source sets the field at the end of an iteration, and that time must lie in its window.
    let is_hard = source.kind == (SourceKind::Voltage { resistance_ohm: 0.0 });
    let time_s = |iteration: usize| (iteration + usize::from(is_hard)) as f64 * lattice.dt_s;
    let before = (0..lattice.iterations).take_while(|&n| time_s(n) < start_s).count();
    let during = (before..lattice.iterations).take_while(|&n| time_s(n) <= stop_s).count();
    source.active = before..before + during;
    let sampled = |offset_steps: f64| {
        let mut samples = vec![0.0; lattice.iterations];
        for n in source.active.clone() {
            samples[n] = signal.at(time_s(n) - start_s + offset_steps * lattice.dt_s, lattice.dt_s);
        }
        samples
    };
    source.samples = sampled(if is_hard { 0.0 } else { source.offset_steps() });
    if source.kind.is_line() {
        source.early_samples = sampled(0.0);
    }
    if is_hard && start_s == 0.0 {
        source.initial_voltage = signal.at(0.0, lattice.dt_s);
    }
}
