//! The solver against a plain version, a closed form, and itself.

#[cfg(feature = "gpu")]
mod gpu;
mod moving;
mod plain;

use std::f64::consts::PI;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use echolith_core::Progress;
use echolith_fdtd::{Engine, Error, ScanOptions, Solver, SolverOptions, Vectors};
use echolith_scene::{BuildOptions, EPSILON_0, Grid, LIGHT_M_PER_S, Scene, gprmax};
use ndarray::{Array2, ArrayView2, s};

fn scene(model: &str) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.in");
    std::fs::write(&path, model.lines().map(str::trim).collect::<Vec<_>>().join("\n")).unwrap();
    gprmax::open(path).unwrap()
}

fn grid(model: &str, traces: usize) -> Grid {
    scene(model).build(&BuildOptions { traces, allow_underresolved: true }).unwrap()
}

fn run(grid: &Grid, options: SolverOptions, threads: usize) -> Array2<f32> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| Solver::new(grid, options).unwrap().trace(0).unwrap().samples)
}

fn relative_error(ours: ArrayView2<f32>, theirs: ArrayView2<f64>) -> f64 {
    ((&ours.mapv(f64::from) - &theirs).pow2().sum() / theirs.pow2().sum()).sqrt()
}

const MATERIALS: &str = "#material: 4 0.01 1 0 wet
    #add_dispersion_debye: 2 3 0.3e-9 1.5 0.05e-9 wet
    #material: 6 0.002 1 0 damp
    #add_dispersion_debye: 1 2 0.1e-9 damp
    #material: 2 0 3 40 iron
    #waveform: ricker 1 2.5e9 pulse
    #waveform: gaussian 300 3e9 strong
    ";

/// Every kind of medium and source, on a grid that fills no vector evenly.
fn crowded_3d() -> String {
    format!(
        "{MATERIALS}#domain: 0.115 0.084 0.222
        #dx_dy_dz: 0.005 0.004 0.006
        #time_window: 170
        #pml_cells: 4 0 9 5 3 6
        #box: 0 0 0 0.115 0.04 0.1 wet
        #box: 0 0.04 0 0.06 0.084 0.12 damp
        #sphere: 0.07 0.05 0.14 0.02 iron
        #box: 0.03 0.02 0.15 0.04 0.03 0.17 pec
        #hertzian_dipole: y 0.05 0.02 0.09 pulse
        #magnetic_dipole: x 0.07 0.052 0.138 strong
        #voltage_source: z 0.04 0.06 0.108 50 strong 0.1e-9 1e-9
        #voltage_source: x 0.045 0.028 0.072 0 strong 0 0.6e-9
        #rx: 0.08 0.06 0.096
        #rx: 0.025 0.008 0.21"
    )
}

/// The same in a plane, with the coordinates `(along, up, thin)` put in any order.
fn crowded_2d(order: [usize; 3]) -> String {
    let point = |values: [f64; 3]| order.map(|axis| values[axis].to_string()).join(" ");
    let axis =
        |wanted: usize| ["x", "y", "z"][order.iter().position(|&axis| axis == wanted).unwrap()];
    format!(
        "{MATERIALS}#domain: {}\n#dx_dy_dz: {}\n#time_window: 260
        #box: 0 0 0 {} wet\n#box: {} {} iron
        #hertzian_dipole: {} {} pulse\n#magnetic_dipole: {} {} pulse\n#rx: {}",
        point([0.705, 0.172, 0.003]),
        point([0.005, 0.004, 0.003]),
        point([0.33, 0.08, 0.003]),
        point([0.35, 0.04, 0.0]),
        point([0.4, 0.1, 0.003]),
        axis(2),
        point([0.3, 0.072, 0.0]),
        axis(0),
        point([0.36, 0.12, 0.0]),
        point([0.42, 0.1, 0.0]),
    )
}

fn crowded() -> impl Iterator<Item = String> {
    let planes = [[0, 1, 2], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1], [2, 1, 0]].map(crowded_2d);
    planes.into_iter().chain([crowded_3d()])
}

/// Each three channels are a vector.
fn assert_close(ours: ArrayView2<f32>, expected: ArrayView2<f64>, case: &str) {
    for first in (0..ours.nrows()).step_by(3) {
        let vector = s![first..first + 3, ..];
        let error = relative_error(ours.slice(vector), expected.slice(vector));
        assert!(error < 1e-4, "channels from {first}: {error}\n{case}");
    }
}

#[test]
fn every_vector_width_matches_the_plain_version() {
    for model in crowded() {
        let grid = grid(&model, 1);
        let expected = plain::run(&grid);
        for vectors in [Vectors::Widest, Vectors::Avx2, Vectors::Baseline] {
            let ours = run(&grid, SolverOptions { vectors, ..SolverOptions::default() }, 2);
            assert_close(ours.view(), expected.view(), &format!("{vectors:?}\n{model}"));
        }
    }
}

#[test]
fn neither_threads_nor_leaving_out_cells_changes_a_bit() {
    // Wide enough for several strips, and short enough that most cells are left out.
    let wide = "#domain: 0.6 0.75 0.4\n#dx_dy_dz: 0.005 0.005 0.005\n#time_window: 110\n#waveform: impulse 1 1e9 kick
        #hertzian_dipole: x 0.2 0.3 0.2 kick\n#magnetic_dipole: z 0.25 0.2 0.2 kick\n#rx: 0.35 0.4 0.2\n#rx: 0.3 0.45 0.1 loop Ix Iy Iz";
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/models");
    let others = std::fs::read_dir(folder)
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    for model in [wide.into(), crowded_3d(), crowded_2d([0, 1, 2])].into_iter().chain(others) {
        let grid = grid(&model, 1);
        let expected =
            run(&grid, SolverOptions { update_every_cell: true, ..SolverOptions::default() }, 1);
        assert!(expected.iter().any(|&value| value != 0.0));
        for threads in [1, 2, 5] {
            assert!(
                run(&grid, SolverOptions::default(), threads) == expected,
                "{threads} threads\n{model}"
            );
        }
    }
}

#[test]
fn a_dipole_follows_its_closed_form() {
    let model = "#domain: 0.2 0.14 0.14\n#dx_dy_dz: 0.002 0.002 0.002\n#time_window: 2.5e-9
        #waveform: gaussiandot 1 1e9 pulse\n#hertzian_dipole: z 0.05 0.07 0.07 pulse\n#rx: 0.15 0.07 0.07 side Ez";
    let grid = grid(model, 1);
    // Broadside, the field is that of the charge, its current and the current's slope.
    let (range_m, c, zeta) = (0.1, LIGHT_M_PER_S, 2.0 * PI * PI * 1e18);
    let field = |(_, step): (usize, usize)| {
        let u = step as f64 * grid.plan.dt_s - range_m / c - 1e-9;
        let charge = (-zeta * u * u).exp();
        let (current, slope) =
            (-2.0 * zeta * u * charge, 2.0 * zeta * (2.0 * zeta * u * u - 1.0) * charge);
        -0.002 / (4.0 * PI * EPSILON_0)
            * (charge / range_m.powi(3)
                + current / (c * range_m.powi(2))
                + slope / (c * c * range_m))
    };
    let error = relative_error(
        run(&grid, SolverOptions::default(), 2).view(),
        Array2::from_shape_fn((1, grid.plan.iterations), field).view(),
    );
    println!("dipole: {error}");
    assert!(error < 5e-3, "{error}");
}

#[test]
fn a_snapshot_shows_what_a_receiver_records() {
    let cases = [
        (crowded_3d(), "0.02 0.012 0.024 0.1 0.08 0.2 0.01 0.012 0.024", [6, 4, 3]),
        (crowded_2d([0, 1, 2]), "0.4 0.02 0 0.7 0.16 0.003 0.01 0.02 0.003", [2, 4, 0]),
    ];
    for (model, region, [x, y, z]) in cases {
        let grid = grid(&format!("{model}\n#snapshot: {region} 150 view"), 1);
        let trace = Solver::new(&grid, SolverOptions::default()).unwrap().trace(0).unwrap();
        let recorded = trace.samples.slice(s![..6, trace.snapshots[0].request.iteration]);
        assert!(recorded[2] != 0.0);
        for (shown, recorded) in
            trace.snapshots[0].fields.slice(s![.., x, y, z]).iter().zip(recorded)
        {
            assert!((shown - recorded).abs() <= 1e-6 * recorded.abs());
        }
    }
}

#[test]
fn an_interrupted_scan_resumes_and_another_models_traces_are_not_used() {
    let model = format!("{}\n#src_steps: 0.01 0 0\n#rx_steps: 0.01 0 0", crowded_2d([0, 1, 2]));
    let folder = tempfile::tempdir().unwrap();
    let journal = folder.path().join("scan.partial");
    let scan = |model: &str, journal, progress| {
        let finished = AtomicUsize::new(0);
        let count = |_, _| {
            finished.fetch_add(1, Ordering::Relaxed);
            Ok::<_, Error>(())
        };
        let scan = Solver::new(&grid(model, 12), SolverOptions::default())
            .unwrap()
            .scan(&ScanOptions { shard: None, journal, progress }, count);
        (scan, finished.into_inner())
    };
    let whole = scan(&model, None, Progress::default()).0.unwrap().recordings;

    let near_the_end = Progress::new(|done, total| {
        if done < total * 9 / 10 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let (stopped, before) = pool.install(|| scan(&model, Some(journal.clone()), near_the_end));
    assert!(matches!(stopped, Err(Error::Cancelled(_))) && (2..12).contains(&before));
    // As if killed in the middle of a write.
    let file = std::fs::File::options().write(true).open(&journal).unwrap();
    file.set_len(file.metadata().unwrap().len() - 5).unwrap();

    let (resumed, after) = scan(&model, Some(journal.clone()), Progress::default());
    let resumed = resumed.unwrap();
    assert_eq!((resumed.resumed, after), (before - 1, 13 - before));
    assert!(resumed.recordings == whole);
    assert_eq!(
        scan(&model.replace("4 0.01", "4.1 0.01"), Some(journal), Progress::default())
            .0
            .unwrap()
            .resumed,
        0
    );
}

#[test]
fn a_model_too_large_is_refused_with_a_cell_size_that_fits() {
    let huge = |cell_m: f64| {
        scene(&format!(
            "#time_window: 10\n#domain: 20 20 20\n#dx_dy_dz: {cell_m} {cell_m} {cell_m}"
        ))
    };
    let check = |scene: Scene| {
        Engine::Cpu.check_memory(
            &scene.plan(&BuildOptions::default()).unwrap(),
            None,
            &scene.domain_location(),
        )
    };
    let Err(Error::TooLarge { location, cell_m, .. }) = check(huge(0.004)) else {
        panic!("it fits")
    };
    assert!(location.ends_with("model.in:2"), "{location}");
    check(huge(cell_m)).unwrap();
}
