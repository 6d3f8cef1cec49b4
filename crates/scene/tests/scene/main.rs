//! Scenes as their users meet them: from text or code to grids and files.

mod antennas;
mod bad_input;
mod beside_gprmax;
mod covers;
mod files;
mod geometry;
mod python;
mod reference;
mod round_trip;

use std::path::{Path, PathBuf};

use echolith_scene::{BuildOptions, Error, Grid, Medium, Mesh, Scene, gprmax};

/// Five lines: a cube of 40 cells with a pulse and a material.
const HEADER: &str = "#domain: 0.4 0.4 0.4\n#dx_dy_dz: 0.01 0.01 0.01\n#time_window: 2e-9\n\
                      #waveform: ricker 1 5e8 pulse\n#material: 4 0.01 1 0 soil\n";

fn read_in(folder: &Path, text: &str) -> Result<Scene, Error> {
    let path = folder.join("model.in");
    std::fs::write(&path, text).unwrap();
    gprmax::open(path)
}

fn read(text: &str) -> Result<Scene, Error> {
    read_in(tempfile::tempdir().unwrap().path(), text)
}

/// [`HEADER`], then `lines` from line 6.
fn model(lines: &str) -> Scene {
    read(&format!("{HEADER}{lines}")).unwrap()
}

fn traces(traces: usize) -> BuildOptions {
    BuildOptions { traces, ..BuildOptions::default() }
}

fn build(scene: &Scene) -> Grid {
    scene.build(&traces(1)).unwrap()
}

fn from_environment(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!("{name} is not set")).into()
}

fn medium(grid: &Grid, component: usize, node: [usize; 3]) -> &Medium {
    &grid.media[grid.maps[component].at(node) as usize]
}

fn indices(shape: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    ndarray::indices(shape).into_iter().map(Into::into)
}

/// What a field component feels of its medium.
fn felt(medium: &Medium, component: usize) -> Vec<f64> {
    let poles = medium.poles.iter().flat_map(|pole| [pole.delta_permittivity, pole.relaxation_s]);
    match component {
        3.. => vec![medium.permeability, medium.magnetic_loss],
        _ if medium.is_pec => vec![],
        _ => [medium.permittivity, medium.conductivity].into_iter().chain(poles).collect(),
    }
}

/// Compares every field component off the domain's faces.
fn assert_media<'a>(grid: &Grid, expected: impl Fn(usize, [usize; 3]) -> &'a Medium) {
    let inner = indices(grid.plan.cells).filter(|node| !node.contains(&0));
    let differing: Vec<_> = inner
        .flat_map(|node| (0..6).map(move |component| (component, node)))
        .map(|(c, node)| (c, node, felt(medium(grid, c, node), c), felt(expected(c, node), c)))
        .filter(|(.., a, b)| {
            !approx::relative_eq!(a[..], b[..], epsilon = 0.0, max_relative = 1e-9)
        })
        .collect();
    assert!(
        differing.is_empty(),
        "{} differ: {:?}",
        differing.len(),
        &differing[..differing.len().min(8)]
    );
}

/// Its volume is 4/3 of the cube of `reach_m`.
fn octahedron(centre_m: [f64; 3], reach_m: f64) -> Mesh {
    let face = |signs: [usize; 3]| {
        [0, 1, 2].map(|axis| {
            let mut corner = centre_m;
            corner[axis] += [-reach_m, reach_m][signs[axis]];
            corner
        })
    };
    Mesh { triangles_m: indices([2; 3]).map(face).collect() }
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(3);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
