//! gprMax runs the inputs that we write, and gives our traces.

use std::path::{Path, PathBuf};
use std::process::Command;

use echolith::io::OpenOptions;
use echolith::scene::{Axis, BuildOptions, Medium, PEC, Scene, Signal, Source, SourceKind, gprmax};
use echolith::{Progress, SimulateOptions, Simulation};

fn python() -> PathBuf {
    std::env::var_os("ECHOLITH_PYTHON")
        .expect("ECHOLITH_PYTHON names a Python that has gprMax")
        .into()
}

/// Runs both solvers, and compares E and H as vectors. Returns the folder with `ours.h5`.
fn assert_same_traces(scene: &Scene, traces: usize) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = ["ours.h5", "theirs.h5"].map(|name| folder.path().join(name));
    let options = BuildOptions { traces, ..BuildOptions::default() };
    Simulation::new(scene, &SimulateOptions { traces, ..SimulateOptions::default() })
        .unwrap()
        .run(&ours)
        .unwrap();
    gprmax::run(scene, &options, &python(), &theirs, &Progress::default()).unwrap();
    for field in ["E", "H"] {
        let (mut error, mut size) = (0.0, 0.0);
        for axis in ["x", "y", "z"] {
            let read = |path: &Path| {
                OpenOptions { component: Some(format!("{field}{axis}")), ..OpenOptions::default() }
                    .open(path)
                    .unwrap()
            };
            let (ours, theirs) = (read(&ours), read(&theirs));
            assert_eq!(ours.channels()[0].line, theirs.channels()[0].line);
            let [ours, theirs] =
                [ours, theirs].map(|survey| survey.stack().unwrap().mapv(f64::from));
            error += (&ours - &theirs).pow2().sum();
            size += theirs.pow2().sum();
        }
        assert!((error / size).sqrt() < 1e-3, "{field} is off by {}", (error / size).sqrt());
    }
    folder
}

fn ground() -> Scene {
    Scene::new_3d([0.2, 0.19, 0.21], 0.005, 2.5e-9)
        .material("soil", Medium::dielectric(4.0, 0.01))
        .waveform("pulse", Signal::ricker(1.2e9))
        .layer(Axis::Z, [0.0, 0.12], "soil")
        .receiver([0.125, 0.11, 0.13])
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn a_magnetic_dipole_over_magnetic_and_dispersive_objects() {
    let scene = ground()
        .material("ferrite", Medium::dielectric(2.0, 0.0).magnetic(3.0, 200.0))
        .material("wet", Medium::dielectric(3.0, 0.02).pole(4.0, 0.2e-9))
        .sphere([0.09, 0.09, 0.09], 0.022, "ferrite")
        .cuboid([0.12, 0.06, 0.06], [0.14, 0.13, 0.11], "wet")
        .source(Source::new(SourceKind::MagneticDipole, Axis::Y, [0.08, 0.09, 0.13], "pulse"));
    assert_same_traces(&scene, 1);
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn a_hard_source_that_starts_live_and_a_thin_absorber() {
    let abrupt_s: Vec<f64> = (0..300).map(|index| f64::from(index) * 1e-11).collect();
    let abrupt = abrupt_s.iter().map(|time_s| (-(time_s / 4e-10).powi(2)).exp()).collect();
    let hard = Source::new(
        SourceKind::Voltage { resistance_ohm: 0.0 },
        Axis::X,
        [0.08, 0.09, 0.13],
        "abrupt",
    );
    assert_same_traces(
        &ground()
            .waveform("abrupt", Signal::sampled(abrupt_s, abrupt))
            .absorber(6)
            .plate([0.06, 0.06, 0.08], [0.13, 0.12, 0.08], PEC)
            .source(hard),
        1,
    );
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn a_b_scan_that_gprmaxs_own_tools_open() {
    let scene = Scene::new_2d([0.4, 0.3], 0.005, 4e-9)
        .material("soil", Medium::dielectric(5.0, 0.002))
        .layer(Axis::Y, [0.0, 0.2], "soil")
        .circle([0.2, 0.12], 0.02, PEC)
        .waveform("pulse", Signal::ricker(1e9))
        .dipole(Axis::Z, [0.1, 0.2, 0.0], "pulse")
        .receiver([0.14, 0.2, 0.0])
        .steps([0.04, 0.0, 0.0]);
    let folder = assert_same_traces(&scene, 3);
    let script = "from gprMax.toolboxes.Utilities.outputfiles_merge import get_output_data as read\nprint(read('ours.h5', 1, 'Ez')[0].shape)";
    let output = Command::new(python()).args(["-c", script]).current_dir(&folder).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).trim(),
        "(341, 3)",
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
