//! How much memory a model takes, and getting it without aborting.

use echolith_scene::{Grid, MediumMap, Plan};
use memmap2::MmapMut;
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

use crate::error::{Error, Result};
use crate::layout::Layout;

/// Zeros straight from the system, in large pages where it has them: a sweep crosses small pages
/// faster than the processor can look them up.
pub(crate) struct Pages(MmapMut);

impl Pages {
    pub fn zeroed(len: usize) -> Result<Self> {
        let bytes = len.max(1).saturating_mul(4);
        let pages = MmapMut::map_anon(bytes).map_err(|_| Error::OutOfMemory(bytes))?;
        // Only a hint.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self(pages))
    }

    pub fn as_slice(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn as_mut_slice(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    pub fn as_mut_ptr(&mut self) -> *mut f32 {
        self.0.as_mut_ptr().cast()
    }
}

pub(crate) fn zeros(len: usize) -> Result<Vec<f32>> {
    bytemuck::allocation::try_zeroed_vec(len)
        .map_err(|()| Error::OutOfMemory(len.saturating_mul(4)))
}

/// About how many bytes a model takes with one trace running at a time.
///
/// Rows of cells that are all different, as in fractal soil, take coefficients of their own. That
/// is counted if the `grid` is already built.
pub(crate) fn memory_bytes(plan: &Plan, grid: Option<&Grid>) -> u64 {
    let layout = Layout::new(plan, 16);
    let [electric, all] =
        [layout.electric(), layout.components()].map(|components| components.len() as f64);
    // Ten cells on each face, with two states for each derivative across it.
    let absorbed: f64 = layout
        .cells
        .iter()
        .filter(|&&cells| cells > 1)
        .map(|&cells| (26.0 / cells as f64).min(1.0))
        .sum();
    let absorbed = absorbed * grid.map_or(1, |grid| grid.stretching.terms.len().max(1)) as f64;
    let per_cell =
        all + electric * plan.max_poles as f64 + absorbed * if layout.is_2d { 2.0 } else { 4.0 };
    let distinct_rows = grid.and_then(|grid| grid.maps.iter().map(MediumMap::distinct_rows).max());
    let distinct = if layout.is_flat() {
        1.0
    } else {
        distinct_rows.unwrap_or(0) as f64 / layout.rows() as f64
    };
    let per_cell = per_cell + distinct.min(1.0) * electric * (2 + plan.max_poles) as f64;
    let stored = (layout.rows() as f64) * (layout.blocks * layout.width) as f64;
    let recorded = (plan.traces + 1) as f64 * plan.channels as f64 * plan.iterations as f64;
    // A trace that is drawn again has a grid and coefficients of its own.
    let copies = 1 + u64::from(grid.is_some_and(Grid::is_redrawn));
    plan.build_bytes
        .saturating_mul(copies)
        .saturating_add((4.0 * (per_cell * stored + 2.0 * recorded)) as u64)
}

pub(crate) fn check_bytes(plan: &Plan, needed: u64, location: &str) -> Result<()> {
    let available = available_bytes();
    if needed <= available {
        return Ok(());
    }
    let dimensions = if plan.thin_axis.is_some() { 2.0 } else { 3.0 };
    let finest_m = plan.cell_m.into_iter().fold(f64::MAX, f64::min);
    let cell_m = (1e4 * finest_m * (1.2 * needed as f64 / available as f64).powf(1.0 / dimensions))
        .ceil()
        / 1e4;
    Err(Error::TooLarge { location: location.into(), cells: plan.cells, needed, available, cell_m })
}

pub(crate) fn available_bytes() -> u64 {
    if !sysinfo::IS_SUPPORTED_SYSTEM {
        return u64::MAX;
    }
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let in_container = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(in_container).min(left_in_slurm_job().unwrap_or(u64::MAX))
}

/// A node may have far more free than `--mem` allows, and Slurm ends a job that takes more.
fn left_in_slurm_job() -> Option<u64> {
    let number = |name| std::env::var(name).ok()?.parse::<u64>().ok().filter(|&number| number > 0);
    let for_cpus = || number("SLURM_MEM_PER_CPU")?.checked_mul(number("SLURM_CPUS_ON_NODE")?);
    let allowed = number("SLURM_MEM_PER_NODE").or_else(for_cpus)?.checked_mul(1 << 20)?;
    let (own, mut system) = (sysinfo::get_current_pid().ok()?, System::new());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    Some(allowed.saturating_sub(system.process(own)?.memory()))
}
