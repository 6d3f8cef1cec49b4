//! `echolith rail`, from a track file to a searched survey.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data/track.h5");

/// Standard output on success, and standard error on a refusal.
fn run(folder: &Path, arguments: &str) -> Result<String, String> {
    let arguments = arguments.split(' ').map(|word| if word == "SAMPLE" { SAMPLE } else { word });
    let output = Command::new(env!("CARGO_BIN_EXE_echolith"))
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    match output.status.code() {
        Some(0) => Ok(out),
        Some(1) => Err(errors),
        other => panic!("{other:?}: {errors}"),
    }
}

#[test]
fn detect_gives_its_json_and_files_and_reads_its_table_back() {
    let folder = tempfile::tempdir().unwrap();
    let json =
        |arguments| serde_json::from_str::<Value>(&run(folder.path(), arguments).unwrap()).unwrap();
    let report = json("rail detect SAMPLE --json -o out --volume");
    let detections = report["detections"].as_array().unwrap();
    assert_eq!(detections.iter().filter(|one| one["class"] == "sleeper").count(), 5);
    for key in ["score", "x_start_m", "x_end_m", "t_start_ns", "t_end_ns"] {
        assert!(detections[0][key].is_f64(), "{key}");
    }
    for name in ["detections.txt", "detections.vtk", "strip_1.png", "volume_1.vti"] {
        assert!(folder.path().join("out").join(name).is_file(), "{name}");
    }
    let scored = json("rail detect SAMPLE --json --truth out/detections.txt");
    assert_eq!(scored["score"]["confusion"], serde_json::json!([[1, 0, 0], [0, 5, 0], [0, 0, 0]]));
    let refusal =
        run(folder.path(), "rail detect SAMPLE --truth out/detections.txt -o out").unwrap_err();
    assert!(refusal.contains("this is an input"), "{refusal}");
}

#[test]
fn the_recipe_runs_as_any_other() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rail.toml"), run(folder.path(), "rail recipe").unwrap()).unwrap();
    run(folder.path(), "process SAMPLE --recipe rail.toml -o clean.h5").unwrap();
    let survey = echolith::open(folder.path().join("clean.h5")).unwrap();
    assert_eq!((survey.channels().len(), survey.channels()[0].time().interval_ns()), (11, 0.2));
}

#[test]
fn a_described_track_becomes_a_model_that_detect_takes() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, grid) =
        (folder.path(), "cell_m = [0.1, 0.05, 0.05]\nstep_m = 0.1\nspace_m = [0.8, 1.4, 1.05]");
    fs::write(folder.join("coarse.toml"), format!("length_m = 1\n[simulation]\n{grid}")).unwrap();
    run(folder, "rail tracks -n 2 --length 1.2 --like coarse.toml -o tracks").unwrap();
    let refusal = run(folder, "rail tracks -n 2 -o tracks").unwrap_err();
    assert!(refusal.contains("would be lost"), "{refusal}");
    run(folder, "rail simulate tracks/track_0000.toml tracks/track_0001.toml -o simulated")
        .unwrap();
    assert!(
        run(folder, "rail dataset simulated --variants 3 -o set").unwrap().contains("6 pictures")
    );
    run(folder, "rail train set --steps 2 -o run").unwrap();
    let table = run(folder, "rail detect simulated/track_0001 --model run/best.model").unwrap();
    assert!(table.contains("in 1.2 m of 11 channels"), "{table}");

    fs::write(folder.join("wrong.toml"), "length_m = 1\n\n[sleepers]\nspacing_m = 0.1").unwrap();
    let refusal = run(folder, "rail simulate wrong.toml -o wrong").unwrap_err();
    assert!(refusal.contains("wrong.toml: line 4: sleepers.spacing_m is 0.1"), "{refusal}");
}
