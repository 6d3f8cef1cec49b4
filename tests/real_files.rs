//! Real recordings and gprMax's own outputs, read to independently checked values.

mod common;

use common::{data, json};
use echolith::io::OpenOptions;
use echolith::ndarray::{Array2, s};
use echolith::{Radargram, open};

fn first(relative: &str) -> Radargram {
    open(data(relative)).unwrap().channels()[0].clone()
}

/// The samples with a DZT's header words put back, since the stated values include those.
fn as_stored(line: &Radargram, name: &str, is_u16: bool) -> Array2<f32> {
    let (mut samples, count) = (line.samples().to_owned(), line.bookkeeping_samples);
    let (bytes, width) =
        (std::fs::read(data("field").join(name)).unwrap(), if is_u16 { 2 } else { 4 });
    let scans = bytes.rchunks(width * line.samples_per_trace());
    for (mut trace, scan) in samples.rows_mut().into_iter().zip(scans.take(line.traces()).rev()) {
        for (sample, word) in scan.chunks(width).take(count).enumerate() {
            assert_eq!(trace[sample], trace[count], "{name}");
            trace[sample] = match *word {
                [a, b] => f32::from(u16::from_le_bytes([a, b])) - 32768.0,
                _ => i32::from_le_bytes(word.try_into().unwrap()) as f32,
            };
        }
    }
    samples
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn every_field_file_reads_to_its_stated_values_and_survives_our_own_format() {
    let expected = json("field/expected.json");
    let files = expected["files"].as_object().unwrap();
    assert_eq!(files.len(), 51);
    let folder = tempfile::tempdir().unwrap();
    for (name, expected) in files {
        let options = OpenOptions {
            trace_spacing_m: name.ends_with(".sgy").then_some(0.25),
            ..OpenOptions::default()
        };
        let survey = options.open(data("field").join(name)).unwrap();
        let info = serde_json::to_value(echolith::io::Info::from(&survey)).unwrap();
        let check = |ours: &serde_json::Value, theirs: &serde_json::Value, key: &str| match ours
            .as_f64()
            .zip(theirs.as_f64())
        {
            Some((ours, theirs)) => assert!(
                (ours - theirs).abs() <= 1e-5 * theirs.abs(),
                "{name} {key}: {ours}, not {theirs}"
            ),
            None => assert_eq!(ours, theirs, "{name} {key}"),
        };
        for key in [
            "format",
            "channels",
            "traces",
            "samples_per_trace",
            "sample_interval_ns",
            "time_window_ns",
            "trace_spacing_m",
            "antenna_mhz",
        ] {
            check(&info[key], &expected[key], key);
        }
        let line = &survey.channels()[0];
        let last_position = line
            .line
            .position_m(line.traces() as f64 - 1.0)
            .filter(|_| expected["header"]["position_units"] != "ft");
        let described = [
            ("antenna_separation_m", info["antenna_separation_m"].clone()),
            ("antenna_text", info["antenna"].clone()),
            ("marked_traces", info["marks"].clone()),
            ("flagged_traces", info["marks"].clone()),
            ("created", info["header"]["created"].clone()),
            ("last_trace_position", last_position.into()),
        ];
        for (key, ours) in described {
            if let Some(theirs) = expected["header"]
                .get(key)
                .filter(|_| key != "last_trace_position" || last_position.is_some())
            {
                check(&ours, theirs, key);
            }
        }

        let zero = if expected["sample_type"] == "u16" { 32768.0 } else { 0.0 };
        let samples = as_stored(line, name, zero > 0.0);
        for entry in expected["raw_samples"].as_array().unwrap() {
            let [trace, sample, value] = [0, 1, 2].map(|index| entry[index].as_f64().unwrap());
            assert_eq!(
                samples[[trace as usize, sample as usize]],
                (value - zero) as f32,
                "{name} {entry}"
            );
        }
        let sum: f64 = samples.iter().map(|&value| f64::from(value) + zero).sum();
        // Only samples beyond 24 bits are rounded on their way into an f32, each by half a step at most.
        let rounding: f64 = samples
            .iter()
            .map(|&value| f64::from(value.abs()))
            .filter(|&size| size > 16_777_216.0)
            .sum::<f64>()
            / 16_777_216.0;
        assert!(
            (sum - expected["raw_sum"].as_f64().unwrap()).abs() <= rounding + 1e-6,
            "{name}: sum {sum}"
        );

        let stored = folder.path().join("stored.h5");
        echolith::save(&survey, &stored).unwrap();
        assert_eq!(open(&stored).unwrap().channels(), survey.channels(), "{name}");
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn gps_and_fiducials_land_on_the_right_traces() {
    let reversed = first("field/dt1/isola-gps/YLINEA1.DT1").line;
    assert_eq!(reversed.marks.iter().map(|mark| mark.trace).collect::<Vec<_>>(), [0, 139, 231]);
    let start = reversed.fix_at(440).unwrap();
    assert!(
        (start.latitude_deg - (46.0 + 24.951_136 / 60.0)).abs() < 1e-9
            && start.altitude_m == Some(1799.11)
    );

    assert_eq!(
        first("field/rd3/egrip/ten_col.rd3").line.fix_at(9).unwrap().longitude_deg.floor(),
        -36.0
    );
    for without_fix in ["field/dt1/flagogna/XLINE000.DT1", "field/dzt/sir4000/test_gssi.DZT"] {
        assert_eq!(first(without_fix).line.fixes, []);
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn a_gprmax_series_equals_its_merged_file() {
    let merged = first("gprmax/2d/cylinder_bscan_merged.h5");
    assert_eq!(
        (merged.line.positions_m.as_slice(), merged.antenna.separation_m),
        (&[0.14, 0.18, 0.22, 0.26][..], Some(0.04))
    );
    let by_option = OpenOptions { series: true, ..OpenOptions::default() }
        .open(data("gprmax/2d/cylinder_bscan3.h5"))
        .unwrap();
    for series in [
        first("gprmax/2d/cylinder_bscan"),
        first("gprmax/2d/cylinder_bscan.h5"),
        by_option.channels()[0].clone(),
    ] {
        assert_eq!(
            (series.samples(), &series.line, series.antenna.frequency_mhz),
            (merged.samples(), &merged.line, Some(900.0))
        );
    }
    let single = open(data("gprmax/2d/cylinder_bscan2.h5")).unwrap();
    assert_eq!(single.channels()[0].samples(), merged.samples().slice(s![1..2, ..]));
    assert!(single.warnings[0].0.contains("series of 4"));
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn every_gprmax_layout_opens_on_the_right_component() {
    let cases = [
        ("v3/cylinder_bscan_merged.out", 4, "rx1 Ez"),
        ("v3/cylinder_ascan.out", 1, "rx1 Ez"),
        ("3d/halfspace_pec.h5", 1, "rx1 Ey"),
        ("upstream/cylinder_Ascan_2D_ref.out", 1, "rx1 Ez"),
        ("upstream/antenna_wire_dipole_fs.out", 1, "tl1 Vtotal"),
    ];
    for (name, traces, component) in cases {
        let line = first(&format!("gprmax/{name}"));
        assert_eq!(
            (line.traces(), line.antenna.name.as_deref(), line.line.spacing_m),
            (traces, Some(component), None),
            "{name}"
        );
    }
    let receivers = OpenOptions { component: Some("hx".into()), ..OpenOptions::default() }
        .open(data("gprmax/3d/multi_rx.h5"))
        .unwrap();
    let names: Vec<_> =
        receivers.channels().iter().map(|channel| channel.antenna.name.clone().unwrap()).collect();
    assert_eq!(names, (1..=12).map(|number| format!("rx{number} Hx")).collect::<Vec<_>>());
}
