//! gprMax runs the inputs that we write, and gives our traces.

use std::path::{Path, PathBuf};
use std::process::Command;

use echolith::io::OpenOptions;
use echolith::ndarray::{Array1, s};
use echolith::scene::{
    Axis, BuildOptions, Component, CoverKind, FractalBox, Medium, PEC, Scene, Signal, Source,
    SourceKind, Time, gprmax,
};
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
    let recorded = scene.build(&options).unwrap().receivers.remove(0).components;
    for field in ["E", "H"] {
        let (mut error, mut size) = (0.0, 0.0);
        for axis in ["x", "y", "z"] {
            let is_recorded = |name: &Component| name.to_string() == format!("{field}{axis}");
            if !recorded.iter().any(is_recorded) {
                continue;
            }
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
        assert!(size > 0.0 || field == "H");
        println!("{field} is off by {:.1e}: {}", (error / size).sqrt(), scene.title);
        assert!(error <= 1e-6 * size);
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

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn lines_poles_absorbers_planes_and_moving_antennas() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/fdtd/tests/models");
    let models: Vec<_> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert!(models.len() > 10);
    for model in models {
        let scene = gprmax::open(model).unwrap();
        assert_same_traces(&scene, if scene.source_step_m == [0.0; 3] { 1 } else { 3 });
    }
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn the_voltage_and_current_of_a_line() {
    let kind = SourceKind::TransmissionLine { resistance_ohm: 73.0 };
    let scene = ground().source(Source::new(kind, Axis::Y, [0.08, 0.09, 0.13], "pulse"));
    let folder = assert_same_traces(&scene, 1);
    for name in ["Vinc", "Iinc", "Vtotal", "Itotal"] {
        let [ours, theirs] = ["ours.h5", "theirs.h5"].map(|file| {
            let file = hdf5_pure::File::open(folder.path().join(file)).unwrap();
            Array1::from(file.dataset(&format!("tls/tl1/{name}")).unwrap().read_f64().unwrap())
        });
        // gprMax stores a sample more than it has steps.
        let theirs = theirs.slice(s![..-1]);
        assert!((&ours - &theirs).pow2().sum() < 1e-6 * theirs.pow2().sum(), "{name}");
    }
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn puddles_and_grass() {
    let grass =
        CoverKind::Grass { dimension: 1.5, limits_m: [0.13, 0.15], blades: 30, seed: Some(1) };
    for cover in [CoverKind::Water { level_m: 0.12 }, grass] {
        let top = FractalBox::new("top", [[0.0, 0.0, 0.06], [0.2, 0.19, 0.12]], "soil", 1, 1);
        let mut scene = ground()
            .cuboid([0.0, 0.0, 0.1], [0.2, 0.19, 0.12], "free_space")
            .fractal(top.rough_top(Axis::Z, [0.1, 0.125], 1.5, 2).covered(Axis::Z, cover))
            .waveform("slow", Signal::ricker(6e8))
            .dipole(Axis::Y, [0.08, 0.09, 0.135], "slow");
        scene.time_window = Time::Seconds(5e-9);
        scene.waveforms.retain(|waveform| waveform.name == "slow");
        // The random numbers differ, so gprMax gets what was drawn.
        assert_same_traces(&scene.voxelised().unwrap(), 1);
    }
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn an_antenna_of_gprmaxs_library_gives_what_its_own_script_does() {
    let script = "import gprMax as g
from gprMax.toolboxes.GPRAntennaModels.GSSI import antenna_like_GSSI_1500 as antenna
scene = g.Scene()
for part in [g.Domain(p1=(0.24, 0.16, 0.13)), g.Discretisation(p1=(0.002,) * 3), g.TimeWindow(time=1.5e-9)]:
    scene.add(part)
for part in antenna(0.124, 0.08, 0.04, resolution=0.002):
    scene.add(part)
g.run(scenes=[scene], n=1, outputfile='theirs')";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.py");
    std::fs::write(&path, script).unwrap();
    assert!(
        Command::new(python()).arg(&path).current_dir(&folder).output().unwrap().status.success()
    );
    let theirs = echolith::open(folder.path().join("theirs.h5")).unwrap();
    let theirs = theirs.channels()[0].samples();

    let air = Scene::new_3d([0.24, 0.16, 0.13], 0.002, 1.5e-9);
    let added = gprmax::add_antenna(air, "GSSI_1500", [0.12, 0.08, 0.04], &python()).unwrap();
    let options = gprmax::ReadOptions { python: Some(python()), traces: None };
    let read = gprmax::open_with(&path, &options).unwrap();
    for (scene, traces) in [(read, 1), (added.steps([0.004, 0.0, 0.0]), 2)] {
        let options = SimulateOptions { traces, ..SimulateOptions::default() };
        let ours = Simulation::new(&scene, &options).unwrap().survey().unwrap();
        let wrong = &ours.channels()[0].samples().row(traces - 1) - &theirs.row(0);
        assert!(wrong.pow2().sum() < 1e-6 * theirs.pow2().sum());
    }
}
