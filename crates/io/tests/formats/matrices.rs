//! Matrices without axes, and tracks and columns without our names.

use echolith_core::Line;
use echolith_io::{Coordinates, OpenOptions};
use ndarray::{Array2, array};

use crate::*;

fn with_interval(name: &str, bytes: &[u8], transpose: bool) -> echolith_io::Result<Survey> {
    OpenOptions { sample_interval_ns: Some(0.1), transpose, ..OpenOptions::default() }
        .open_bytes(&[(name, bytes)])
}

fn expected() -> Array2<f32> {
    array![
        [5.0, -2.0, 3.0, 9.0],
        [7.0, 0.0, -8.0, 1.0],
        [2.0, 6.0, 4.0, -1.0],
        [3.0, 3.0, 0.0, 2.0],
        [1.0, 8.0, 5.0, 4.0]
    ]
}

#[test]
fn numpy_and_scipy_files_give_their_matrix() {
    // `np.save` wrote the first two, and `scipy.io.savemat` the last, compressed and beside a number and a text.
    let files: [(&str, &[u8]); 3] = [
        ("a.npy", include_bytes!("matrices/int64.npy")),
        ("a.bin", include_bytes!("matrices/fortran_big_endian.npy")),
        ("a.MAT", include_bytes!("matrices/scipy.mat")),
    ];
    for (name, bytes) in files {
        assert_eq!(
            with_interval(name, bytes, false).unwrap().channels()[0].samples(),
            expected(),
            "{name}"
        );
        assert_eq!(
            with_interval(name, bytes, true).unwrap().channels()[0].samples(),
            expected().t(),
            "{name}"
        );
        assert_says(&refusal(&[(name, bytes)]), &["no time axis", "sample_interval_ns"]);
        assert!(with_interval(name, &bytes[..bytes.len() - 9], false).is_err(), "{name}");
    }
}

#[test]
fn a_table_gives_its_matrix_however_it_was_saved() {
    let rows = |cell: fn(f32) -> String, separator: &str, side: bool| {
        let row = |(index, row): (usize, ndarray::ArrayView1<f32>)| {
            Vec::from_iter(
                side.then(|| index.to_string()).into_iter().chain(row.iter().copied().map(cell)),
            )
            .join(separator)
        };
        Vec::from_iter(expected().rows().into_iter().enumerate().map(row)).join("\r\n")
    };
    for (text, warnings) in [
        (rows(|value| format!("{value:.3e}"), "  ", false), 0),
        (format!("Line 7\n\n{}", rows(|value| format!("{value},0"), ";", false)), 0),
        (format!(",0,1,2,3\n{}", rows(|value| format!("{value:.1}"), ",", true)), 2),
    ] {
        let survey = with_interval("a.txt", text.as_bytes(), false).unwrap();
        assert_eq!(
            (survey.channels()[0].samples(), survey.warnings.len()),
            (expected().view(), warnings),
            "{text}"
        );
    }
    assert_says(
        &with_interval("a.csv", b"1,2,3\n4,5,6\n7,8,9\n1,2", false).unwrap_err().to_string(),
        &["line 4", "column 3"],
    );
}

#[test]
fn our_own_tables_and_arrays_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut line = Radargram::new(expected() / 7.0, 0.125).unwrap();
    line.set_time(echolith_core::TimeAxis::new(-1.0, 0.125).unwrap());
    for name in ["bare.csv", "spaced.csv"] {
        echolith_io::save(&line.clone().into(), folder.path().join(name)).unwrap();
        assert_eq!(
            echolith_io::open(folder.path().join(name)).unwrap().channels(),
            [line.clone()],
            "{name}"
        );
        line.line.space_evenly(2.0, 0.25, 5);
    }
    let two = Survey::new(vec![line.clone(), line.with_samples(expected()).unwrap()]).unwrap();
    echolith_io::save(&two, folder.path().join("a.npy")).unwrap();
    let read = with_interval("a.npy", &std::fs::read(folder.path().join("a.npy")).unwrap(), false)
        .unwrap();
    assert_eq!(
        Vec::from_iter(read.channels().iter().map(Radargram::samples)),
        [line.samples(), expected().view()]
    );
}

#[test]
fn a_gpx_track_is_a_path_from_end_to_end() {
    let track = r#"<trk><trkseg><trkpt lat="-33.9" lon="18.42"><ele>10</ele></trkpt><trkpt lat="-33.9002" lon="18.42"><ele>12</ele></trkpt></trkseg></trk>"#;
    let gpx = |tracks: &str| {
        Coordinates::parse(
            "a.gpx",
            &format!(r#"<gpx xmlns="http://www.topografix.com/GPX/1/1">{tracks}</gpx>"#),
        )
    };
    let mut line = Line::default();
    gpx(track).unwrap().attach(&mut line, 3).unwrap();
    let middle = line.place(1.0).unwrap();
    assert!(
        (middle.degrees.unwrap()[0] + 33.9001).abs() < 1e-7
            && (middle.elevation_m.unwrap() - 11.0).abs() < 1e-9
    );
    for (tracks, cause) in
        [(&track.repeat(2), "2 tracks"), (&String::new(), "no track"), (&"<a>".repeat(99), "nest")]
    {
        assert_says(&gpx(tracks).unwrap_err().to_string(), &[cause]);
    }
}

#[test]
fn the_columns_of_a_coordinate_file_can_be_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.csv");
    std::fs::write(&path, "Scan,Altitude,ALT:Altitude,a,b\n1,10,0.4,5,7\n3,12,0.4,6,7").unwrap();
    let options = OpenOptions {
        coordinates: Some(path),
        coordinate_columns: Some("trace,elevation,,north,east".into()),
        ..OpenOptions::default()
    };
    let survey = options.open_bytes(&[("a.DZT", &dzt::file(b""))]).unwrap();
    let line = &survey.channels()[0].line;
    assert_eq!((line.map_m[1], line.elevations_m[1]), ([7.0, 5.5], 11.0));
}
