//! Several traces under way on the card together.

use std::ops::Range;

use super::GpuSolver;
use super::antennas::{Receivers, Sources};
use super::card::Download;
use super::kernels::Kernels;
use super::part::{Geometry, Part};
use crate::cone::Cone;
use crate::error::Result;
use crate::probes::Probe;
use crate::snapshot::Exposure;

/// The cell updates in one submission. A slow discrete card takes a tenth of a second over them,
/// and a desktop resets a card that is busy for two seconds. Any other adapter gets an eighth.
const UPDATES: usize = 1 << 28;
const MAX_STEPS: usize = 256;

pub(super) struct Batch<'a> {
    solver: &'a GpuSolver<'a>,
    cones: Vec<Cone>,
    parts: Vec<(Part<'a>, Option<Sources<'a>>)>,
    receivers: Vec<Receivers<'a>>,
    steps_at_once: usize,
}

/// Steps that the card has been given, and the receivers' values in them.
struct Submission {
    steps: Range<usize>,
    index: wgpu::SubmissionIndex,
    records: Vec<Download>,
}

impl<'a> Batch<'a> {
    /// `cones` and `probes` are those of each of the `traces`.
    pub fn new(
        solver: &'a GpuSolver<'a>,
        kernels: &mut Kernels,
        geometry: &'a [Geometry],
        traces: &[usize],
        cones: Vec<Cone>,
        probes: &'a [Vec<Probe>],
    ) -> Result<Self> {
        let gpu = solver.gpu;
        let updates = if gpu.is_discrete() { UPDATES } else { UPDATES / 8 };
        let steps_at_once = (updates / (solver.cells() * traces.len()))
            .min(gpu.buffer_bytes / (solver.antenna_bytes() * traces.len()))
            .clamp(1, MAX_STEPS);
        let parts = Part::all(solver, kernels, geometry, &cones);
        gpu.check()?;
        let receivers = parts
            .iter()
            .filter_map(|part| Receivers::new(gpu, kernels, part, probes, steps_at_once))
            .collect();
        let sources = |(index, part)| {
            let slab = index % solver.slabs.len();
            let magnetic = [&parts[slab], &parts[usize::saturating_sub(slab, 1)]];
            Sources::new(solver, kernels, part, magnetic, traces, steps_at_once)
        };
        let sources: Vec<_> = parts.iter().enumerate().map(sources).collect();
        let parts = parts.into_iter().zip(sources).collect();
        gpu.check()?;
        Ok(Self { solver, cones, parts, receivers, steps_at_once })
    }

    /// Runs `steps`, and passes `report` how many have been done since it was last called.
    pub fn advance(&self, steps: Range<usize>, report: &dyn Fn(usize) -> Result<()>) -> Result<()> {
        let gpu = self.solver.gpu;
        let collect = |Submission { steps, index, records }| {
            gpu.wait(Some(index))?;
            for (receivers, download) in self.receivers.iter().zip(&records) {
                receivers.keep(steps.clone(), &gpu.receive(download)?);
            }
            report(steps.len())
        };
        // The next submission is queued before the last is waited for, so the card never idles.
        let mut running = None;
        for first in steps.clone().step_by(self.steps_at_once) {
            let next = self.submit(first..steps.end.min(first + self.steps_at_once));
            running.replace(next).map_or(Ok(()), collect)?;
        }
        running.map_or(Ok(()), collect)
    }

    /// Fills in a snapshot of one member from the fields as they stand.
    pub fn expose(&self, member: usize, exposure: &Exposure) -> Result<()> {
        self.parts.iter().try_for_each(|(part, _)| part.expose(self.solver, member, exposure))
    }

    fn submit(&self, steps: Range<usize>) -> Submission {
        let gpu = self.solver.gpu;
        for sources in self.parts.iter().flat_map(|(_, sources)| sources) {
            sources.load(gpu, steps.clone());
        }
        let mut commands = gpu.device.create_command_encoder(&Default::default());
        let mut pass = commands.begin_compute_pass(&Default::default());
        for (within, step) in steps.clone().enumerate() {
            self.receivers.iter().for_each(|receivers| receivers.record(&mut pass, within));
            for (part, sources) in &self.parts {
                part.update(&mut pass, &self.cones, step);
                sources.iter().for_each(|sources| sources.inject(&mut pass, step, within));
            }
        }
        drop(pass);
        let download = |receivers: &Receivers| receivers.download(gpu, &mut commands, steps.len());
        let records = self.receivers.iter().map(download).collect();
        Submission { steps, index: gpu.queue.submit([commands.finish()]), records }
    }
}
