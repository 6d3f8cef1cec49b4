//! The solver on a graphics card.
//!
//! The fields stay on the card. A step is one pass over H and one over E, each in place, and only
//! the receivers' values come back, once for many steps.

mod antennas;
mod batch;
mod card;
mod field;
mod kernels;
mod part;
mod slab;

use std::cell::Cell;
use std::time::{Duration, Instant};

use echolith_scene::Grid;

use self::batch::Batch;
pub use self::card::Gpu;
use self::field::Field;
use self::kernels::{Kernels, MAX_THREADS};
use self::part::Geometry;
use self::slab::{LANES, QUAD_BYTES, Slab};
use crate::cone::Cone;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::ledger::Ledger;
use crate::probes;
use crate::scan::{Scan, ScanOptions};
use crate::snapshot::{Exposure, Snapshot};
use crate::solver::{Trace, results_bytes};

/// Traces are batched up to this many cells, which keep a large card busy far longer than it
/// takes to start a kernel.
const BATCH_CELLS: usize = 1 << 23;
/// What the samples and snapshots of a batch may take.
const BATCH_RESULT_BYTES: usize = 1 << 28;
const MAX_BATCH: usize = 1024;

/// A grid made ready to run on a card. Its traces differ from a [`Solver`](crate::Solver)'s by
/// rounding, and do not depend on how they are batched or split.
pub struct GpuSolver<'a> {
    gpu: &'a Gpu,
    grid: &'a Grid,
    layout: Layout,
    fields: [Field; 2],
    slabs: Vec<Slab>,
}

impl<'a> GpuSolver<'a> {
    /// Works out the update coefficients, and how to split the grid.
    pub fn new(gpu: &'a Gpu, grid: &'a Grid) -> Result<Self> {
        let layout = Layout::new(&grid.plan, LANES);
        let fields = Field::both(grid, &layout);
        let too_large = |what: &str| {
            let megabytes = gpu.buffer_bytes as f64 / 1e6;
            gpu.error(format_args!("its buffers of {megabytes:.0} MB cannot hold {what}"))
        };
        let slabs = Slab::split(&layout, &fields, gpu.buffer_bytes)
            .ok_or_else(|| too_large("one plane of cells; lay the model's longest side along x"))?;
        let solver = Self { gpu, grid, layout, fields, slabs };
        if size_of_val(&solver.fields[1].media[..]) > gpu.buffer_bytes {
            return Err(too_large("so many materials"));
        }
        if solver.antenna_bytes() > gpu.buffer_bytes.min(MAX_THREADS) {
            return Err(too_large("so many sources and receivers"));
        }
        Ok(solver)
    }

    /// Runs every trace, several at once if they are small.
    ///
    /// `keep` is handed each trace's snapshots as it finishes, so that they do not pile up.
    pub fn scan<E: From<Error>>(
        &self,
        options: &ScanOptions,
        keep: impl Fn(usize, Vec<Snapshot>) -> Result<(), E>,
    ) -> Result<Scan, E> {
        let at_once = self.traces_at_once();
        let working_bytes = results_bytes(self.grid).saturating_mul(at_once);
        let mut ledger = Ledger::open(self.grid, options, "gpu", working_bytes)?;
        let left = ledger.left();
        let (done, total) = (Cell::new(0), (left.len() * self.grid.plan.iterations) as u64);
        let kernels = &mut *self.gpu.take_turn(self.memory_bytes());
        let shared = (!self.grid.is_redrawn()).then(|| Geometry::upload(self)).transpose()?;
        for traces in left.chunks(at_once) {
            let report = |steps: usize| {
                done.set(done.get() + (steps * traces.len()) as u64);
                Ok(options.progress.report(done.get(), total)?)
            };
            let finished = match self.grid.redrawn(traces[0]).map_err(Error::redrawing)? {
                Some(own) => {
                    let solver = GpuSolver::new(self.gpu, &own)?;
                    solver.run(kernels, &Geometry::upload(&solver)?, &[0], &report)?
                }
                None => {
                    self.run(kernels, shared.as_deref().unwrap_or_default(), traces, &report)?
                }
            };
            for (&trace, finished) in traces.iter().zip(finished) {
                let Trace { samples, snapshots } =
                    finished.map_err(|error| error.in_trace(trace))?;
                keep(trace, snapshots)?;
                ledger.enter(trace, &samples)?;
            }
        }
        Ok(ledger.close())
    }

    /// The cells that the card updates in a second, from timing `steps` steps of every cell of one
    /// batch. The sources are on, and the receivers are read.
    pub fn cells_per_second(&self, steps: usize) -> Result<f64> {
        let (grid, layout) = (self.grid, &self.layout);
        let steps = steps.clamp(1, grid.plan.iterations);
        let traces: Vec<usize> = (0..self.traces_at_once()).collect();
        let probes: Vec<_> =
            traces.iter().map(|&trace| probes::for_trace(grid, layout, trace)).collect();
        let kernels = &mut *self.gpu.take_turn(self.memory_bytes());
        let geometry = Geometry::upload(self)?;
        let cones = vec![Cone::everywhere(steps); traces.len()];
        let batch = Batch::new(self, kernels, &geometry, &traces, cones, &probes)?;
        // The first step also clears the memory.
        batch.advance(0..1, &|_| Ok(()))?;
        let start = Instant::now();
        batch.advance(0..steps, &|_| Ok(()))?;
        Ok((self.cells() * traces.len() * steps) as f64 / start.elapsed().as_secs_f64())
    }

    /// How long all the grid's traces will take here, from timing a few steps.
    pub fn estimate_duration(&self) -> Result<Duration> {
        let updates = |trace| Cone::new(self.grid, &self.layout, trace).updates(self.layout.cells);
        let timed: usize = if self.gpu.is_software() { 1 << 24 } else { 1 << 30 };
        let rate =
            self.cells_per_second((timed / (self.cells() * self.traces_at_once())).max(4))?;
        Ok(Duration::from_secs_f64(
            (0..self.grid.plan.traces).map(updates).sum::<u64>() as f64 / rate,
        ))
    }

    /// What a run takes of the card's memory.
    pub fn memory_bytes(&self) -> u64 {
        let at_once = self.traces_at_once();
        let bytes = |slab: &Slab, field: &Field| {
            let (values, states) = (slab.values_len(field), slab.states(&self.layout, field).len);
            at_once * QUAD_BYTES * (values + states) + values * LANES * field.id_bits / 8
        };
        let parts = self
            .slabs
            .iter()
            .flat_map(|slab| self.fields.iter().map(move |field| bytes(slab, field)));
        parts.sum::<usize>() as u64
    }

    fn cells(&self) -> usize {
        self.layout.cells.iter().product()
    }

    /// At least what the sources or the receivers of one trace take in any one buffer for a step.
    fn antenna_bytes(&self) -> usize {
        16 * self.grid.sources.len().max(self.grid.plan.channels).max(1)
    }

    fn traces_at_once(&self) -> usize {
        let largest = self.slabs.iter().map(|slab| slab.largest_bytes(&self.layout, &self.fields));
        let limits = [
            BATCH_CELLS / self.cells(),
            BATCH_RESULT_BYTES / results_bytes(self.grid).max(1),
            self.gpu.buffer_bytes / largest.fold(1, usize::max),
            self.gpu.buffer_bytes.min(MAX_THREADS) / self.antenna_bytes(),
            if self.grid.is_redrawn() { 1 } else { self.grid.plan.traces },
        ];
        limits.into_iter().fold(MAX_BATCH, usize::min).max(1)
    }

    /// One result for each trace, since some may overflow and others not.
    fn run(
        &self,
        kernels: &mut Kernels,
        geometry: &[Geometry],
        traces: &[usize],
        report: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Vec<Result<Trace>>> {
        let (grid, layout) = (self.grid, &self.layout);
        let probes: Vec<_> =
            traces.iter().map(|&trace| probes::for_trace(grid, layout, trace)).collect();
        let cones = traces.iter().map(|&trace| Cone::new(grid, layout, trace)).collect();
        let exposures = |_| grid.snapshots.iter().map(Exposure::new).collect::<Result<Vec<_>>>();
        let exposures = traces.iter().map(exposures).collect::<Result<Vec<_>>>()?;
        let batch = Batch::new(self, kernels, geometry, traces, cones, &probes)?;

        let mut order: Vec<usize> = (0..grid.snapshots.len()).collect();
        order.sort_by_key(|&index| grid.snapshots[index].iteration);
        let mut step = 0;
        for index in order {
            let moment = grid.snapshots[index].iteration.min(grid.plan.iterations);
            batch.advance(std::mem::replace(&mut step, moment)..moment, report)?;
            for (member, exposures) in exposures.iter().enumerate() {
                batch.expose(member, &exposures[index])?;
            }
        }
        batch.advance(step..grid.plan.iterations, report)?;
        let finished = traces.iter().zip(&probes).zip(exposures);
        Ok(finished
            .map(|((&trace, probes), exposures)| Trace::new(&grid.plan, trace, probes, exposures))
            .collect())
    }
}
