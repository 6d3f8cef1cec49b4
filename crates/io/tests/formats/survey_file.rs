use echolith_core::{Fix, HistoryEntry, Mark, TimeAxis};
use ndarray::{Array2, array};

use crate::*;

/// Every field set, and two channels of different shape. The stored file has header words in the
/// first two samples, and no state.
fn survey() -> Survey {
    let mut full = Radargram::new(array![[3e30, 3e30, 3e30], [1e-30, 1e-30, 1e-30]], 0.1).unwrap();
    full.set_time(TimeAxis::new(-0.3, 0.1).unwrap());
    full.time_zero_ns = Some(0.0);
    full.bookkeeping_samples = 2;
    full.line.space_evenly(12.0, 0.1, 2);
    full.line.trace_interval_s = Some(0.02);
    full.line.is_gather = true;
    full.line.marks = vec![
        Mark { trace: 0, label: String::new() },
        Mark { trace: 1, label: "Brücke \"A\"".into() },
    ];
    let fix =
        |trace, altitude_m| Fix { trace, latitude_deg: 46.5, longitude_deg: -9.25, altitude_m };
    full.line.fixes = vec![fix(0, None), fix(5, Some(12.5))];
    full.antenna = echolith_core::Antenna {
        name: Some("MALÅ".into()),
        frequency_mhz: Some(500.0),
        separation_m: Some(0.18),
        height_m: Some(0.0),
    };
    full.hints = echolith_core::Hints { time_zero_ns: Some(1.0), permittivity: Some(9.0) };
    let parameters = serde_json::from_str(r#"{"window_ns": 2.5}"#).unwrap();
    full.history = vec![HistoryEntry { step: "dewow".into(), parameters, version: "0.1.0".into() }];
    full.state.is_filtered = true;
    let mut survey =
        Survey::new(vec![full, Radargram::new(Array2::ones((4, 1)), 2.0).unwrap()]).unwrap();
    survey.header.insert("SITE".into(), "a\nb".into());
    survey
}

pub const VERSION_1: &[u8] = include_bytes!("survey_v1.h5");

#[test]
fn a_survey_comes_back_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a line.v2.H5");
    echolith_io::save(&survey(), &path).unwrap();
    for read in [echolith_io::open(&path).unwrap(), open(&[("stored.h5", VERSION_1)])] {
        assert_eq!((read.channels(), &read.header), (survey().channels(), &survey().header));
    }
}

#[test]
fn many_channels_keep_their_order() {
    let channels: Vec<_> =
        (0..12).map(|index| Radargram::new(array![[index as f32]], 1.0).unwrap()).collect();
    let folder = tempfile::tempdir().unwrap();
    echolith_io::save(&Survey::new(channels.clone()).unwrap(), folder.path().join("a.h5")).unwrap();
    assert_eq!(echolith_io::open(folder.path().join("a.h5")).unwrap().channels(), channels);
}

#[test]
fn a_newer_version_is_refused() {
    let mut file = hdf5_pure::FileBuilder::new();
    file.set_attr("echolith_survey_version", hdf5_pure::AttrValue::U32(2));
    assert_says(&refusal(&[("a.h5", &file.finish().unwrap())]), &["a.h5", "version 2", "update"]);
}

#[test]
fn unequal_channels_leave_no_array_behind() {
    let folder = tempfile::tempdir().unwrap();
    assert_says(
        &echolith_io::save(&survey(), folder.path().join("a.npy")).unwrap_err().to_string(),
        &["a.npy", "channels differ"],
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
