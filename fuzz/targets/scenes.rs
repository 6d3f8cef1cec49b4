//! gprMax inputs and the files that they name, on to a drawn grid and back to text.

use echolith::fdtd::{Error, ScanOptions, Solver, SolverOptions};
use echolith::scene::{BuildOptions, Grid, Recordings, gprmax};

use super::{Target, if_time_allows};
use crate::case::{Case, scratch, written};
use crate::listing;

const FLAT: &str = include_str!("../seeds/flat.in");
const SOLID: &str = include_str!("../seeds/solid.in");
const MAX_CELLS: usize = 40_000;

pub const TARGET: Target = Target {
    name: "gprmax_input",
    files: "a.in more.in pulse.txt voxels.list voxels_materials.json materials.txt",
    seeds: || {
        let exporting =
            FLAT.to_owned() + "#geometry_objects_write: 0.1 0.19 0 0.12 0.21 0.01 voxels\n";
        let (grid, folder) = (grid(&exporting, 1), scratch());
        grid.write_geometry_objects(&folder, &[]).unwrap();
        let [cells, database] = ["voxels.h5", "voxels_materials.json"]
            .map(|name| std::fs::read(folder.join(name)).unwrap());
        let voxels = |list: &str| {
            Case::of("a.in", format!("{FLAT}#geometry_objects_read: 0.1 0.1 0 voxels.h5 {list}\n"))
                .with("voxels.list", listing::from_hdf5(cells.clone()))
        };
        let materials = "#material: 1 0 1 0 a\n#material: 4 0 1 0 b\n#material: 5 0 1 0 c\n\
            #material: 6 0 1 0 d\n#add_dispersion_debye: 1 2 1e-10 b\n";
        vec![
            Case::of("a.in", FLAT),
            Case::of("a.in", SOLID),
            Case::of("a.in", format!("{FLAT}#include_file: more.in\n"))
                .with("more.in", "#excitation_file: pulse.txt\n#hertzian_dipole: z 0.2 0.2 0 own\n")
                .with("pulse.txt", "time own\n0 0\n1e-9 1\n2e-9 -1\n9e-9 0\n"),
            voxels("voxels_materials").with("voxels_materials.json", database),
            voxels("materials.txt").with("materials.txt", materials),
        ]
    },
    run: |case| {
        let cells = Some(case.text("voxels.list")).filter(|list| !list.is_empty());
        let cells = cells.and_then(|list| listing::to_hdf5(&list));
        let folder =
            cells.iter().fold(case.clone(), |case, file| case.with("voxels.h5", file)).write();
        let Ok(scene) = gprmax::open(folder.join("a.in")) else { return false };
        let options = BuildOptions { traces: 2, allow_underresolved: true };
        let Ok(plan) = scene.plan(&options) else { return false };
        // A larger grid is the user's wish, and the command weighs it against the free memory.
        if plan.cells.iter().product::<usize>() <= MAX_CELLS
            && plan.iterations <= 10_000
            && plan.build_bytes < 1 << 28
        {
            if_time_allows(|| {
                let _ = gprmax::save(&scene, folder.join("out.in"));
                let _ = scene
                    .build(&options)
                    .map(|grid| Solver::new(&grid, SolverOptions::default()).is_ok());
            });
        }
        true
    },
};

fn grid(text: &str, traces: usize) -> Grid {
    let scene = gprmax::open(Case::of("a.in", text).write().join("a.in")).unwrap();
    scene.build(&BuildOptions { traces, allow_underresolved: true }).unwrap()
}

/// A small B-scan over a pipe.
pub fn flat(traces: usize) -> Grid {
    grid(FLAT, traces)
}

pub fn scan(grid: &Grid, options: &ScanOptions) -> Result<Recordings, Error> {
    Ok(Solver::new(grid, SolverOptions::default())?
        .scan(options, |_, _| Ok::<_, Error>(()))?
        .recordings)
}

/// The output file of [`flat`].
pub fn output(traces: usize) -> Vec<u8> {
    let grid = flat(traces);
    let recordings = scan(&grid, &ScanOptions::default()).unwrap();
    written("a.h5", |path| gprmax::write_output(&grid, &recordings, path, &[]))
}
