//! What is written comes back through the readers.

use echolith_core::output::Destination;
use echolith_core::{
    Attribute, DepthScale, ErrorKind, Fix, Mark, Migration, Setting, Source, TimeAxis,
};
use echolith_io::OpenOptions;
use ndarray::Array2;

use crate::*;

fn line(sample: impl Fn(usize) -> f32) -> Radargram {
    let samples = Array2::from_shape_fn((600, 7), |(trace, k)| sample(7 * trace + k));
    let mut line = Radargram::new(samples, 1.0).unwrap();
    line.set_time(TimeAxis::new(-0.3, 0.011_793_27).unwrap());
    line.time_zero_ns = Some(0.25);
    line.depth = Some(DepthScale { velocity_m_per_ns: 0.1, datum_m: Some(19.5) });
    line.line.space_evenly(12.5, 0.025, 600);
    line.antenna.frequency_mhz = Some(450.0);
    (line.antenna.separation_m, line.antenna.height_m) = (Some(0.18), Some(0.3));
    line
}

fn whole(index: usize) -> f32 {
    [-32768.0, 32767.0].get(index).copied().unwrap_or((index * 7919 % 60_001) as f32 - 30_000.0)
}

/// The line as it is read back, whole and as a stream, and the writer's warnings.
fn through(line: &Radargram, name: &str) -> (Radargram, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut survey = Survey::from(line.clone());
    survey.warnings = echolith_io::save(&survey, &path).unwrap();
    let read = echolith_io::open(&path).unwrap();
    assert_eq!(warnings(&read), "", "{name}");
    let stream = OpenOptions::default().stream(&path).unwrap().channels()[0].clone();
    assert_eq!(
        stream.read(301..303).unwrap(),
        read.channels()[0].samples().slice(ndarray::s![301..303, ..])
    );
    assert_eq!(stream.load().unwrap(), read.channels()[0]);
    (read.channels()[0].clone(), warnings(&survey))
}

#[test]
fn samples_and_axes_come_back_from_every_format() {
    let by_distance = line(whole);
    let mut by_time = by_distance.clone();
    by_time.line = echolith_core::Line { trace_interval_s: Some(0.02), ..Default::default() };
    (by_time.antenna, by_time.bookkeeping_samples) = (Default::default(), 2);
    echolith_core::blank_header_words(by_time.samples_mut(), 2);
    for line in [by_distance, by_time] {
        for name in ["a.h5", "a.sgy", "a.DT1", "a.dt1", "a.rd3", "a.rd7", "a.DZT"] {
            let (mut read, warnings) = through(&line, name);
            assert!(!warnings.contains("rescaled") && !warnings.contains("no place"), "{warnings}");
            assert_eq!(read.line.positions_m.len(), line.line.positions_m.len(), "{name}");
            assert!(
                read.line
                    .positions_m
                    .iter()
                    .zip(&line.line.positions_m)
                    .all(|(a, b)| (a - b).abs() < 1e-6)
            );
            (read.line.positions_m, read.antenna.name) = (line.line.positions_m.clone(), None);
            assert_eq!(read, line, "{name}");
        }
    }
}

#[test]
fn floats_are_kept_where_they_can_be_and_rescaled_aloud_where_not() {
    let line = line(|index| 1e-3 * (index as f32).sin());
    let peak = line.samples().fold(0f32, |peak, value| peak.max(value.abs()));
    for name in ["a.sgy", "a.dt1"] {
        assert_eq!(through(&line, name).0.samples(), line.samples());
    }
    for (name, limit) in [("a.rd3", 32767.0), ("a.dzt", 2f32.powi(31))] {
        let (read, warnings) = through(&line, name);
        assert_says(&warnings, &[name, "rescaled"]);
        let error = &read.samples() / limit - &line.samples() / peak;
        assert!(error.iter().all(|error| error.abs() <= 0.5 / limit + 2e-7), "{name}");
    }
}

#[test]
fn marks_and_places_are_kept_or_their_loss_is_told() {
    let mut line = line(whole);
    line.line.marks = vec![
        Mark { trace: 0, label: String::new() },
        Mark { trace: 9, label: "<Brücke & co>".into() },
    ];
    let fix = |trace, altitude_m| Fix {
        trace,
        latitude_deg: -6.999_999_999_999,
        longitude_deg: -9.25 - 1e-6 * trace as f64,
        altitude_m,
    };
    line.line.fixes = vec![fix(0, None), fix(599, Some(12.5))];
    for (name, lost) in [("a.dt1", ""), ("a.rd3", ""), ("a.dzt", "GPS"), ("a.sgy", "marks")] {
        let (read, warnings) = through(&line, name);
        assert!(
            warnings.contains(lost) && (lost == "marks" || read.line.marks == line.line.marks),
            "{name}"
        );
        if lost != "GPS" {
            let [ours, theirs] = [&line, &read].map(|line| line.line.place(300.0).unwrap());
            assert!(
                (0..2).all(|axis| (ours.map_m[axis] - theirs.map_m[axis]).abs() < 0.006),
                "{name}"
            );
            assert_eq!(ours.epsg, theirs.epsg);
        }
    }
    line.line.map_m =
        (0..600).map(|trace| [2_776_424.25 + f64::from(trace) / 4.0, 1_142_975.5]).collect();
    line.line.elevations_m = (0..600).map(|trace| f64::from(trace) / 8.0).collect();
    line.line.epsg = Some(2056);
    for name in ["a.h5", "a.dt1", "a.sgy"] {
        let read = through(&line, name).0.line;
        assert_eq!(
            (&read.map_m, &read.elevations_m, read.epsg),
            (&line.line.map_m, &line.line.elevations_m, Some(2056))
        );
    }
    assert_says(&through(&line, "a.rd3").1, &["coordinates", "elevations"]);
}

#[test]
fn channels_share_a_dzt_and_other_formats_ask_for_one() {
    let folder = tempfile::tempdir().unwrap();
    let survey = Survey::new(vec![line(whole), line(|index| 1e5 + index as f32)]).unwrap();
    echolith_io::save(&survey, folder.path().join("a.dzt")).unwrap();
    assert_eq!(echolith_io::open(folder.path().join("a.dzt")).unwrap().stack(), survey.stack());
    assert_says(
        &echolith_io::save(&survey, folder.path().join("a.sgy")).unwrap_err().to_string(),
        &["keep_channel"],
    );
}

#[test]
fn a_header_that_is_an_input_stops_the_whole_conversion_and_an_edited_one_wins() {
    let folder = tempfile::tempdir().unwrap();
    let [rd7, rd3, rad] = ["a.rd7", "a.rd3", "a.rad"].map(|name| folder.path().join(name));
    echolith_io::save(&line(whole).into(), &rd7).unwrap();
    let refusal = echolith_io::save(&echolith_io::open(&rd7).unwrap(), &rd3).unwrap_err();
    assert_says(&refusal.to_string(), &["would replace those of", "a.rd7"]);
    let mut made_from_header = echolith_io::open(&rd7).unwrap();
    made_from_header.sources = vec![rad.clone()];
    let refusal = echolith_io::save(&made_from_header, &rd7).unwrap_err();
    assert_says(&refusal.to_string(), &["a.rad", "is an input"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 3, "with the receipts");

    let edited = std::fs::read_to_string(&rad)
        .unwrap()
        .replace("DISTANCE INTERVAL:0.025", "DISTANCE INTERVAL:0.03");
    std::fs::write(&rad, edited).unwrap();
    assert_eq!(echolith_io::open(&rd7).unwrap().channels()[0].line.spacing_m, Some(0.03));
}

#[test]
fn csv_has_a_row_per_trace_under_the_axis() {
    let folder = tempfile::tempdir().unwrap();
    let mut line = Radargram::new(ndarray::array![[1.0, -2.5], [3e30, 0.0]], 0.1).unwrap();
    line.line.spacing_m = Some(0.3);
    echolith_io::save(&line.into(), folder.path().join("a.csv")).unwrap();
    let text = std::fs::read_to_string(folder.path().join("a.csv")).unwrap();
    assert_eq!(text, "trace,position_m,0 ns,0.1 ns\n0,0,1.0,-2.5\n1,0.3,3e30,0.0\n");
}

#[test]
fn the_fullest_header_fits_every_format_and_an_unknown_state_is_refused() {
    let mut line = line(whole);
    let long = 0.123_456_789_012_345_67;
    let (state, source) = (&mut line.state, &mut line.source);
    (state.is_filtered, state.is_deconvolved, state.is_mixed) = (true, true, true);
    (state.is_background_removed, state.is_gained) = (true, true);
    (state.attribute, state.migration) = (Some(Attribute::Frequency), Some(Migration::Kirchhoff));
    state.migration_m_per_ns = Some(long);
    (source.kind, source.cell_m, source.is_other_field) = (Source::Dipole, Some(0.0025), true);
    (line.time_zero_ns, line.hints.time_zero_ns) = (Some(long), Some(long / 3.0));
    (line.hints.permittivity, line.line.recorded_from_m) = (Some(7.0), Some(0.0));
    line.depth = Some(DepthScale { velocity_m_per_ns: long, datum_m: Some(1e4 * long) });
    for name in ["a.h5", "a.sgy", "a.dt1", "a.rd3", "a.rd7", "a.dzt"] {
        let read = through(&line, name).0;
        assert_eq!(
            (read.state, read.source, read.depth),
            (line.state, line.source, line.depth),
            "{name}"
        );
        assert_eq!(
            (read.time_zero_ns, read.line.recorded_from_m),
            (Some(long), Some(0.0)),
            "{name}"
        );
    }
    let header = b"SAMPLES:1\nFREQUENCY:4000\nECHOLITH_START_NS:0\nECHOLITH_MIGRATION:REVERSE_TIME";
    assert_says(&refusal(&[("a.rd3", &[0, 0]), ("a.rad", header)]), &["a.rad", "reverse_time"]);
}

#[test]
fn a_replaced_line_takes_its_sidecars_with_it_but_not_those_of_others() {
    let (plain, mut marked) = (Survey::from(line(whole)), line(whole));
    marked.line.marks = vec![Mark { trace: 9, label: "pit".into() }];
    let fix = |trace| Fix { trace, latitude_deg: 46.5, longitude_deg: 9.25, altitude_m: None };
    marked.line.fixes = vec![fix(0), fix(599)];
    for (name, sidecar) in [("a.dt1", "a.GP2"), ("a.rd3", "A.cor"), ("a.DZT", "a.dzg")] {
        let folder = tempfile::tempdir().unwrap();
        let (path, sidecar) = (folder.path().join(name), folder.path().join(sidecar));
        echolith_io::save(&marked.clone().into(), &path).unwrap();
        echolith_io::save(&plain, &path).unwrap();
        let read = echolith_io::open(&path).unwrap().channels()[0].line.clone();
        assert!(read.marks.is_empty() && read.fixes.is_empty(), "{name}");

        std::fs::write(&sidecar, "from the field").unwrap();
        let refused = echolith_io::save(&plain, &path).unwrap_err();
        assert!(
            refused.kind() == ErrorKind::Needs(Setting::Force) && sidecar.exists(),
            "{refused}"
        );
        echolith_io::save(&plain, Destination::new(&path).force(true)).unwrap();
        assert!(!sidecar.exists(), "{name}");
    }
}

#[test]
fn the_antenna_keeps_its_name_or_its_loss_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let mut line = echolith_core::Radargram::new(ndarray::Array2::ones((3, 8)), 0.1).unwrap();
    line.antenna.name = Some("Unshielded 100".into());
    line.line.marks = vec![echolith_core::Mark { trace: 1, label: String::new() }];
    let survey = line.into();
    for name in ["a.dt1", "b.sgy", "c.rd3", "d.dzt"] {
        echolith_io::save(&survey, folder.path().join(name)).unwrap();
        let read = echolith_io::open(folder.path().join(name)).unwrap();
        assert_eq!(read.channels()[0].antenna.name.as_deref(), Some("Unshielded 100"), "{name}");
    }
    for (name, lost) in
        [("e.csv", "line's antenna, marks;"), ("f.npy", "line's sample interval, antenna, marks;")]
    {
        crate::assert_says(
            &echolith_io::save(&survey, folder.path().join(name)).unwrap()[0].0,
            &[lost],
        );
    }
}
