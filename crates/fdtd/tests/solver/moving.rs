//! Scans in which more moves than a dipole, against each trace built whole.

use echolith_scene::{Axis, Bowtie, FractalBox, Medium, PEC, Peplinski, Signal};

use super::*;

fn assert_each_trace_is_its_own_scenes(scene: &Scene, traces: usize) {
    let grid = scene.build(&BuildOptions { traces, ..BuildOptions::default() }).unwrap();
    assert!(grid.is_redrawn());
    let scan = Engine::Cpu.scan::<Error>(&grid, &ScanOptions::default(), |_, _| Ok(()));
    let samples = scan.unwrap().recordings.samples;
    assert!(samples.slice(s![0, .., ..]) != samples.slice(s![traces - 1, .., ..]));
    for (trace, ours) in samples.outer_iter().enumerate() {
        let whole = scene.at_trace(trace).build(&BuildOptions::default()).unwrap();
        assert!(ours == run(&whole, SolverOptions::default(), 1), "trace {trace}");
    }
}

#[test]
fn a_bowtie_over_rough_soil() {
    let soil = Peplinski {
        sand_fraction: 0.5,
        clay_fraction: 0.3,
        bulk_density_g_per_cm3: 1.8,
        particle_density_g_per_cm3: 2.66,
        water_fraction: [0.01, 0.08],
    };
    let ground = FractalBox::new("ground", [[0.0; 3], [0.3, 0.15, 0.07]], "loam", 8, 1);
    let scene = Scene::new_3d([0.3, 0.15, 0.16], 0.005, 2e-9)
        .absorber(4)
        .soil("loam", soil)
        .fractal(ground.rough_top(Axis::Z, [0.06, 0.08], 1.5, 2))
        .bowtie(&Bowtie::new(1200.0), [0.1, 0.075, 0.08])
        .unwrap()
        .steps([0.035, 0.0, 0.0]);
    assert_each_trace_is_its_own_scenes(&scene, 4);
}

#[test]
fn an_object_and_a_material_that_change() {
    let trace = |along_m: f64, permittivity: f64| {
        Scene::new_2d([0.4, 0.3], 0.005, 3e-9)
            .material("soil", Medium::dielectric(permittivity, 0.002))
            .layer(Axis::Y, [0.0, 0.2], "soil")
            .circle([along_m, 0.14], 0.02, PEC)
            .circle([0.2, 0.15], 0.012, "free_space")
            .waveform("pulse", Signal::ricker(1e9))
            .dipole(Axis::Z, [0.18, 0.2, 0.0], "pulse")
            .receiver([0.22, 0.2, 0.0])
    };
    let later = [trace(0.19, 4.0), trace(0.3, 5.0)];
    let scene = later.into_iter().try_fold(trace(0.1, 4.0), Scene::followed_by).unwrap();
    assert_eq!(scene.at_trace(2), trace(0.3, 5.0));
    assert_each_trace_is_its_own_scenes(&scene, scene.traces().unwrap());
}
