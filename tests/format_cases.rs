//! The small files beside the test data, each of which once opened wrongly or not at all.

#[expect(dead_code, reason = "these cases have no JSON")]
mod common;

use std::path::PathBuf;

use echolith::field::Tracks;
use echolith::io::{OpenOptions, lines_in};
use echolith::{Radargram, Survey, open};

fn case(name: &str) -> PathBuf {
    common::data("../cases").join(name)
}

fn line(name: &str) -> Radargram {
    open(case(name)).unwrap().channels()[0].clone()
}

fn is_near(value: Option<f64>, expected: f64) -> bool {
    value.is_some_and(|value| (value / expected - 1.0).abs() < 0.01)
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn each_layout_gives_its_channels_traces_samples_and_spacing() {
    for (name, shape, spacing_m) in [
        ("conquest-dt1/a.DT1", [1, 40, 96], 0.05),
        ("mala-array/a.rd3", [4, 40, 96], 0.05),
        ("seg2-named-rad/a.RAD", [1, 40, 96], 0.05),
        ("../../data/sites/usradar/Multi-01_LINE00A.RAD", [3, 233, 256], 0.025),
        ("segy-edited-coordinates-ignored/edited.sgy", [1, 121, 256], 0.05),
        ("segy-prism2-floats/local.sgy", [1, 121, 256], 0.05),
        ("segy-prism2-floats/utm.sgy", [1, 121, 256], 0.05),
        ("segy-prism2-floats/gps.sgy", [1, 121, 256], 0.05),
        ("segy-rev2-extra-trace-header/extra-dividing.sgy", [1, 79, 256], 0.02),
        ("segy-rev2-float64/f64.sgy", [1, 121, 256], 0.02),
        ("segy-trace-length-from-trace-header/var.sgy", [1, 121, 256], 0.02),
        ("segy-two-channels/two.sgy", [2, 121, 256], 0.02),
        ("segy-variable-extended-headers/minus1.sgy", [1, 121, 256], 0.02),
        ("segy-zond-coordinates/a.sgy", [1, 40, 96], 0.05),
    ] {
        let survey = open(case("formats").join(name)).unwrap();
        let first = &survey.channels()[0];
        assert_eq!(
            [survey.channels().len(), first.traces(), first.samples_per_trace()],
            shape,
            "{name}"
        );
        assert!(is_near(first.line.spacing_m, spacing_m) && survey.warnings.is_empty(), "{name}");
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn a_project_of_one_line_opens_as_that_line() {
    let project = case("formats/gpz/a.gpz");
    assert_eq!(
        lines_in(std::slice::from_ref(&project)).unwrap(),
        [project.join("Grid/Line 1/Line 1.DT1")]
    );
    assert!(line("formats/gpz/a.gpz").line.spacing_m.is_some());
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn headers_mean_what_their_makers_mean() {
    let free = line("formats/dt1-free-run/free.DT1").line;
    assert_eq!((free.position_m(1.0), free.trace_interval_s), (None, Some(0.2)));
    assert_eq!(line("formats/dt1-topography-dropped/topo.DT1").line.elevations_m[0], 400.0);
    assert_eq!(line("formats/radan-marks/a.DZT").line.marks, []);
    let labels = line("formats/dzx-marks/in.DZT").line.marks.into_iter().map(|mark| mark.label);
    assert_eq!(Vec::from_iter(labels), ["Mark1", "Pipe"]);
    for (name, mhz) in [
        ("350", 350.0),
        ("50200HS", 200.0),
        ("800", 800.0),
        ("xt", 2700.0),
        ("../antenna-names/horn", 1000.0),
    ] {
        assert_eq!(
            line(&format!("formats/dzt-antenna-codes/{name}.DZT")).antenna.frequency_mhz,
            Some(mhz)
        );
    }

    let profiles = lines_in(&[case("formats/impulseradar-channels-as-lines/grid")]).unwrap();
    assert_eq!(
        Vec::from_iter(profiles.iter().map(|file| open(file).unwrap().channels().len())),
        [2; 3]
    );
    for name in ["site_001_A01.iprb", "site_001_0.iprb"] {
        assert!(
            line(&format!("formats/impulseradar-cor-name/{name}")).line.place(0.0).is_some(),
            "{name}"
        );
    }
    for name in ["dms", "nine"] {
        let fix = line(&format!("positions/mala-cor-variants/{name}.rd3")).line.fixes[0];
        assert_eq!((fix.latitude_deg, fix.longitude_deg, fix.altitude_m), (52.0, 5.0, Some(100.0)));
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn an_edited_step_moves_the_traces() {
    let folder = tempfile::tempdir().unwrap();
    let [data, header] = ["a.dt1", "a.hd"].map(|name| folder.path().join(name));
    echolith::save(&Survey::from(line("formats/hd-step-ignored/line.h5")), &data).unwrap();
    let text = std::fs::read_to_string(&header).unwrap();
    std::fs::write(&header, text.replace("USED     = 0.0", "USED     = 0.04\r\nWAS = 0.0"))
        .unwrap();
    let positions_m = open(data).unwrap().channels()[0].line.positions_m.clone();
    assert!(is_near(Some(positions_m[10] - positions_m[0]), 0.4), "{positions_m:?}");
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn a_site_keeps_one_frame_across_a_zone_s_border() {
    let mut tracks = Tracks::default();
    for name in ["a", "b"] {
        tracks
            .push(
                &OpenOptions::default()
                    .stream(case(&format!("positions/utm-zone-border/{name}.DT1")))
                    .unwrap(),
            )
            .unwrap();
    }
    let eastings_m = Vec::from_iter(
        tracks.csv().lines().filter_map(|row| row.split(',').nth(3)?.parse::<f64>().ok()),
    );
    assert!(
        eastings_m.len() > 10
            && eastings_m.iter().all(|metres| (metres - eastings_m[0]).abs() < 5.0)
    );
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn the_manual_s_round_trip_with_h5py_works() {
    let manual = include_str!("../docs/formats.md");
    let [write, read] = [1, 2]
        .map(|index| manual.split("```python").nth(index).unwrap().split("```").next().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let python = |code: &str| {
        let mut command = std::process::Command::new(std::env::var_os("ECHOLITH_PYTHON").unwrap());
        assert!(command.args(["-c", code]).current_dir(folder.path()).status().unwrap().success());
    };
    python(write);
    let survey = open(folder.path().join("mine.h5")).unwrap();
    let line = &survey.channels()[0];
    assert_eq!(
        (line.samples().dim(), line.time().interval_ns(), line.line.spacing_m),
        ((200, 512), 0.1, Some(0.02))
    );
    echolith::save(&survey, folder.path().join("out.h5")).unwrap();
    python(&format!(
        "{read}\nassert (samples == h5py.File('mine.h5')['samples'][:].astype('f4')).all() and interval_ns == 0.1"
    ));
}
