//! Models as people bring them, and what is done with their traces.

use echolith::scene::gprmax;
use echolith::{SimulateOptions, Simulation};

use crate::Folder;

const GROUND: &str = "#domain: 0.3 0.2 0.005\n#dx_dy_dz: 0.005 0.005 0.005\n#time_window: 120
#material: 4 0.01 1 0 soil\n#box: 0 0 0 0.3 0.13 0.005 soil\n#waveform: ricker 1 2e9 pulse
#cylinder: 0.15 0.09 0 0.15 0.09 0.005 0.015 pec\n";
const PAIR: &str = "#hertzian_dipole: z 0.08 0.13 0 pulse\n#rx: 0.1 0.13 0\n";

/// It holds a stepped scan of three traces, as `steps.in` and `steps.h5`.
fn with_scan() -> Folder {
    let folder = Folder::new();
    folder.write("steps.in", format!("{GROUND}{PAIR}#src_steps: 0.02 0 0\n#rx_steps: 0.02 0 0"));
    folder.succeed("simulate steps.in -n 3 -o steps.h5");
    folder
}

#[track_caller]
fn assert_is_the_scan(folder: &Folder, name: &str) {
    let [ours, steps] = [name, "steps.h5"].map(|name| echolith::open(folder.path(name)).unwrap());
    let [ours, steps] = [&ours, &steps].map(|survey| &survey.channels()[0]);
    assert_eq!(ours.line.positions_m, steps.line.positions_m);
    assert!(
        (&ours.samples() - &steps.samples()).pow2().sum() < 1e-6 * steps.samples().pow2().sum()
    );
}

#[test]
fn a_survey_in_memory_is_that_of_the_file() {
    let folder = with_scan();
    let options = SimulateOptions { traces: 3, ..SimulateOptions::default() };
    let scene = gprmax::open(folder.path("steps.in")).unwrap();
    let survey = Simulation::new(&scene, &options).unwrap().survey().unwrap();
    assert!(survey.channels() == echolith::open(folder.path("steps.h5")).unwrap().channels());
}

#[test]
fn a_study_gives_a_trace_for_each_case_however_its_table_was_saved() {
    let folder = with_scan();
    folder.write("m.in", format!("{GROUND}{PAIR}#study: gpr cases.csv"));
    let mut table = String::from("case_id,object_id,x_m,y_m,z_m\n");
    for (case, x_m) in [0.08, 0.1, 0.12].into_iter().enumerate() {
        table +=
            &format!("{case},hertzian_dipole_1,{x_m},0.13,0\n{case},rx_1,{},0.13,0\n", x_m + 0.02);
    }
    let from_excel = format!("\u{feff}{};;;;\r\n", table.replace(',', ";").replace('\n', "\r\n"));
    let titled = format!("Line 4\n\n{}", table.replace('\n', ",\n"));
    for table in [table.to_uppercase(), titled, from_excel, table] {
        folder.write("cases.csv", table);
        folder.succeed("simulate m.in -o m.h5");
        assert_is_the_scan(&folder, "m.h5");
    }
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn python_runs_only_when_asked_and_on_either_engine() {
    let folder = with_scan();
    let code = "#python:\nfrom gprMax.input_cmd_funcs import *\nx = 0.06 + 0.02 * current_model_run
hertzian_dipole('z', x, 0.13, 0, 'pulse')\nrx(x + 0.02, 0.13, 0)\n#end_python:";
    folder.write("m.in", format!("{GROUND}{code}"));
    let refused = folder.run("simulate m.in -n 3 -o m.h5");
    assert!(
        refused.code != 0
            && refused.said.contains("m.in:8")
            && refused.said.contains("--run-python")
    );
    let python = std::env::var("ECHOLITH_PYTHON").unwrap().replace(' ', "~");
    for engine in ["cpu", "gprmax"] {
        folder.succeed(&format!(
            "simulate m.in -n 3 -o {engine}.h5 --run-python --python {python} --engine {engine}"
        ));
        assert_is_the_scan(&folder, &format!("{engine}.h5"));
    }
}

#[test]
fn a_series_may_have_a_name_that_ends_in_a_digit() {
    let folder = with_scan();
    for (number, x_m) in (1..).zip([0.08, 0.1, 0.12]) {
        let pair = format!("#hertzian_dipole: z {x_m} 0.13 0 pulse\n#rx: {} 0.13 0", x_m + 0.02);
        folder.write("m.in", format!("{GROUND}{pair}"));
        folder.succeed(&format!("simulate m.in -o scan_1500{number}.h5"));
    }
    for input in ["scan_15002.h5 --series", "scan_1500"] {
        folder.succeed(&format!("convert {input} whole.h5"));
        assert_is_the_scan(&folder, "whole.h5");
    }
    folder.ends("info scan_15001.h5", 0, "--series");
}

#[test]
fn an_array_of_receivers_is_drawn_and_exported_as_a_gather() {
    let folder = Folder::new();
    let array = "#hertzian_dipole: z 0.08 0.13 0 pulse\n#rx_array: 0.1 0.13 0 0.2 0.13 0 0.02 0 0";
    folder.write("m.in", format!("{GROUND}{array}"));
    folder.succeed("simulate m.in -o m.h5");
    folder.succeed("plot m.h5 -o plain.png");
    folder.succeed("plot m.h5 --gather true -o gather.png");
    assert!(folder.read("plain.png") == folder.read("gather.png"));
    folder.succeed("convert m.h5 m.sgy");
    let [array, gather] = ["m.h5", "m.sgy"].map(|name| echolith::open(folder.path(name)).unwrap());
    assert_eq!(gather.channels()[0].traces(), 6);
    assert!(gather.channels()[0].samples().row(5) == array.channels()[5].samples().row(0));
}

#[test]
fn an_antenna_whose_ends_round_differently_is_no_gather() {
    let folder = Folder::new();
    for number in 1..=5 {
        let x_m = 0.07 + 0.0125 * f64::from(number);
        let pair = format!("#hertzian_dipole: z {x_m} 0.13 0 pulse\n#rx: {} 0.13 0", x_m + 0.022);
        folder.write("m.in", format!("{GROUND}{pair}"));
        folder.succeed(&format!("simulate m.in -o scan{number}.h5"));
    }
    let survey = echolith::open(folder.path("scan")).unwrap();
    let line = &survey.channels()[0];
    assert_eq!((line.line.is_gather, line.antenna.separation_m), (false, Some(0.0225)));
}
