//! Snapshots, views and exports on the grid.

use super::lattice::{Lattice, round};
use crate::error::Result;
use crate::located::Origin;
use crate::{GeometryExport, GeometryView, GridSnapshot, GridView, Located, Scene, Snapshot, Time};

impl Scene {
    pub(super) fn views(&self, lattice: &Lattice) -> Result<Vec<GridView>> {
        let view = |view: &Located<GeometryView>| {
            let (block, origin) = (&view.block, &view.origin);
            let [lower, upper] = lattice.volume([block.lower_m, block.upper_m], "view", origin)?;
            let (name, step) = (file_name(&view.name, origin)?, lattice.stride(block, origin)?);
            Ok(GridView { name, lower, upper, step, per_edge: view.per_edge })
        };
        self.geometry_views.iter().map(view).collect()
    }

    pub(super) fn exports(&self, lattice: &Lattice) -> Result<Vec<GridView>> {
        let export = |export: &Located<GeometryExport>| {
            let origin = &export.origin;
            let [lower, upper] =
                lattice.volume([export.lower_m, export.upper_m], "export", origin)?;
            Ok(GridView {
                name: file_name(&export.name, origin)?,
                lower,
                upper,
                step: [1; 3],
                per_edge: true,
            })
        };
        self.geometry_exports.iter().map(export).collect()
    }
}

pub(super) fn snapshot(snapshot: &Located<Snapshot>, lattice: &Lattice) -> Result<GridSnapshot> {
    let (block, origin) = (&snapshot.block, &snapshot.origin);
    let [lower, upper] = lattice.volume([block.lower_m, block.upper_m], "snapshot", origin)?;
    let iteration = match snapshot.time {
        Time::Seconds(time_s) => round(time_s / lattice.dt_s),
        Time::Iterations(count) => count as f64,
    };
    origin.require(
        (0.0..lattice.iterations as f64).contains(&iteration),
        format_args!(
            "the snapshot is at iteration {iteration:?}, outside the time window of 0 to {}",
            lattice.iterations - 1
        ),
    )?;
    let (name, step) = (file_name(&snapshot.name, origin)?, lattice.stride(block, origin)?);
    Ok(GridSnapshot { name, lower, upper, step, iteration: iteration as usize })
}

/// Passes a name that stays inside the output folder on every system.
pub(crate) fn file_name(name: &str, origin: &Origin) -> Result<String> {
    let is_plain = |c: char| !c.is_control() && !r#"/\:*?"<>|"#.contains(c);
    origin.require(
        name.split('/').all(|part| part.chars().all(is_plain) && !part.trim_matches('.').is_empty()),
        format_args!(
            r#"{name:?} cannot name a file: stay inside the output's folder, and leave out any of \ : * ? " < > |"#
        ),
    )?;
    Ok(name.into())
}
