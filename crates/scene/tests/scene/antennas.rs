use approx::assert_relative_eq;
use echolith_scene::{Axis, Pulse, Signal};

use crate::*;

#[test]
fn ten_nanoseconds_of_five_millimetre_cells_take_849_iterations_in_2d() {
    for (domain_m, thin) in [([0.005, 1.0, 1.0], Axis::X), ([1.0, 1.0, 0.005], Axis::Z)] {
        let grid = build(&Scene::new_3d(domain_m, 0.005, 10e-9));
        assert_eq!((grid.plan.iterations, grid.plan.thin_axis), (849, Some(thin)));
        assert_eq!(grid.absorber[thin.index()].map(|face| face.cells), [0, 0]);
    }
}

#[test]
fn a_delayed_source_is_silent_outside_its_time() {
    let grid = build(&model(
        "#waveform: contsine 2 1e8 hum\n#hertzian_dipole: z 0.2 0.2 0.2 hum 5e-10 1e-9",
    ));
    let (source, dt_s) = (&grid.sources[0], grid.plan.dt_s);
    assert_eq!(source.active, 26..52);
    let periods = 1e8 * (30.5 * dt_s - 5e-10);
    assert_relative_eq!(
        source.samples[30],
        periods / 2.0 * (std::f64::consts::TAU * periods).sin(),
        max_relative = 1e-12
    );
    assert_eq!([source.samples[25], source.samples[52]], [0.0; 2]);
}

#[test]
fn a_resistive_source_loads_its_own_edge_alone() {
    let grid =
        build(&model("#box: 0 0 0 0.4 0.4 0.2 soil\n#voltage_source: y 0.2 0.2 0.2 50 pulse"));
    let conductivity = |node| medium(&grid, 1, node).conductivity;
    assert_relative_eq!(
        conductivity([20, 20, 20]),
        0.005 + 1.0 / (50.0 * 0.01),
        max_relative = 1e-12
    );
    assert_eq!(
        [[19, 20, 20], [21, 20, 20], [39, 20, 20], [20, 21, 20]].map(conductivity),
        [0.005; 4]
    );
}

#[test]
fn an_array_runs_along_z_first_and_includes_both_ends() {
    let grid = build(&model("#rx_array: 0.16 0.2 0.2 0.24 0.2 0.21 0.08 0 0"));
    let nodes: Vec<_> = grid.receivers.iter().map(|receiver| receiver.index).collect();
    assert_eq!(nodes, [[16, 20, 20], [16, 20, 21], [24, 20, 20], [24, 20, 21]]);
}

#[test]
fn a_formula_and_its_samples_need_the_same_cells() {
    let reach_hz = |signal| {
        let scene = Scene::new_3d([30.0; 3], 1.0, 1e-7).waveform("w", signal).dipole(
            Axis::Z,
            [15.0; 3],
            "w",
        );
        match scene.plan(&traces(1)) {
            Err(Error::Underresolved { frequency_hz, .. }) => frequency_hz,
            other => panic!("{other:?}"),
        }
    };
    for pulse in &Pulse::ALL[..9] {
        let formula = Signal::pulse(*pulse, 1e9);
        let fine = Scene::new_3d([0.3; 3], 0.005, 4e-8).waveform("w", formula.clone());
        let grid = build(&fine.dipole(Axis::Z, [0.15; 3], "w"));
        let times_s = (0..grid.plan.iterations).map(|n| n as f64 * grid.plan.dt_s).collect();
        let sampled = Signal::sampled(times_s, grid.sources[0].samples.clone());
        assert_relative_eq!(reach_hz(formula), reach_hz(sampled), max_relative = 0.01);
    }
}

#[test]
fn surprises_are_warned_of_with_their_line() {
    let warnings = |lines: &str, count| {
        let grid =
            model(&format!("#hertzian_dipole: z 0.2 0.2 0.2 pulse\n{lines}")).build(&traces(count));
        grid.unwrap().plan.warnings.iter().map(|warning| format!("{warning}\n")).collect::<String>()
    };
    assert_eq!(warnings("#rx: 0.15 0.25 0.2", 1), "");
    let cases = [
        ("#rx: 0.05 0.2 0.2", 1, ":7: the receiver is inside the absorber"),
        ("#rx: 0.2 0.28 0.2", 1, ":7: the receiver is only 2 cells from the absorber"),
        ("#rx_array: 0.2 0.2 0.2 0.2 0.2 0.35 0 0 0", 1, ":7: the receiver is inside"),
        (
            "#src_steps: 0.01 0 0",
            13,
            ":6: the source is inside the absorber (PML) along x in trace 13",
        ),
        ("#src_steps: 0.014 0 0", 2, ":7: the step of 0.014 m is rounded to 1 cells"),
        ("", 2, "every trace is the same"),
        ("  #rx: 0.2 0.2 0.2", 1, ":7: an indented command is a comment"),
        ("#num_threads: 4", 1, ":7: #num_threads is ignored"),
        ("#sphere: 0.2 0.2 0 0.05 soil", 1, ":7: the sphere reaches outside the domain along z"),
        ("#sphere: 0.2 0.2 0.1 0.002 soil", 1, "may vanish"),
        ("#sphere: 0.2 0.2 0.2 0.05 pec", 1, ":6: the source is on an edge of metal"),
    ];
    for (lines, count, expected) in cases {
        assert!(warnings(lines, count).contains(expected), "{lines}: {}", warnings(lines, count));
    }
}

#[test]
fn a_hard_source_leads_by_a_whole_step() {
    let scene =
        Scene::new_3d([0.03; 3], 0.001, 1e-11).waveform("w", Signal::pulse(Pulse::Gaussian, 5e9));
    let grid = build(&scene.voltage_source(Axis::Y, [0.015; 3], 0.0, "w"));
    // The first two samples that gprMax 4.0.2 records on this edge, times minus its length.
    let source = &grid.sources[0];
    assert_relative_eq!(source.initial_voltage, 2.675_288e-9, max_relative = 1e-6);
    assert_relative_eq!(source.samples[0], 3.905_442e-9, max_relative = 1e-6);
}
