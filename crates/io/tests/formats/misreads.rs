//! Files that other programs write, and that once opened wrongly without a word.

use approx::assert_abs_diff_eq;
use echolith_core::{Line, WarningKind};
use echolith_io::Coordinates;

use crate::*;

/// A big-endian SEG-Y file of six traces of four floats, 100 ps apart. `edit` sees the file's header,
/// and then each trace's.
fn segy(edit: impl Fn(Option<i32>, &mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = vec![0; 3600];
    for (offset, value) in [(3216, 100u16), (3220, 4), (3224, 5)] {
        put(&mut bytes, offset, &value.to_be_bytes());
    }
    edit(None, &mut bytes);
    for trace in 0..6 {
        let mut record = vec![0; 240];
        put(&mut record, 114, &4u16.to_be_bytes());
        record.extend([trace as f32, 1.0, 2.0, 3.0].map(f32::to_be_bytes).as_flattened());
        edit(Some(trace), &mut record);
        bytes.extend(record);
    }
    bytes
}

fn with_antennas(place_mm: impl Fn(i32) -> [i32; 4]) -> Vec<u8> {
    segy(|trace, bytes| {
        if let Some(trace) = trace {
            put(bytes, 70, &(-1000i16).to_be_bytes());
            put(bytes, 72, place_mm(trace).map(i32::to_be_bytes).as_flattened());
        }
    })
}

#[test]
fn the_layouts_of_every_revision_give_the_same_traces() {
    type Edit = fn(Option<i32>, &mut Vec<u8>);
    let edits: [Edit; 4] = [
        |trace, bytes| match trace {
            None => put(bytes, 3500, &[2, 0, 0, 1, 0, 0, 0, 0, 0, 1]),
            Some(_) => drop(bytes.splice(240..240, [0; 240])),
        },
        |trace, bytes| match trace {
            None => put(bytes, 3224, &[0, 6]),
            Some(trace) => drop(
                bytes.splice(240.., [trace.into(), 1.0, 2.0, 3.0].map(f64::to_be_bytes).concat()),
            ),
        },
        |trace, bytes| put(bytes, 3220 * usize::from(trace.is_none()), &[0, 68]),
        |trace, bytes| {
            if trace.is_none() {
                put(bytes, 3504, &[255, 255]);
                bytes.extend(
                    format!("{:3200}{:3200}", "((SEG: Location Data))", "((SEG: EndText))").bytes(),
                );
            }
        },
    ];
    let expected = first(&[("a.sgy", &segy(|_, _| {}))]);
    for (index, edit) in edits.into_iter().enumerate() {
        assert_eq!(first(&[("a.sgy", &segy(edit))]).samples(), expected.samples(), "{index}");
    }
    let refusal =
        |bytes: Vec<u8>| echolith_io::from_bytes(&[("a.sgy", &bytes)]).unwrap_err().to_string();
    assert_says(
        &refusal(segy(|trace, bytes| put(bytes, 114, &[0, if trace == Some(3) { 9 } else { 4 }]))),
        &["trace 3", "equally long"],
    );
    assert_says(
        &refusal(segy(|trace, bytes| put(bytes, 3224 * usize::from(trace.is_none()), &[0, 9]))),
        &["format 9 is not supported"],
    );
}

#[test]
fn a_delay_and_channels_that_take_turns_are_read() {
    let bytes = segy(|trace, bytes| match trace {
        None => put(bytes, 3212, &[0, 2]),
        Some(trace) => {
            put(bytes, 4, &(trace % 2 + 1).to_be_bytes());
            put(bytes, 108, &10_000i16.to_be_bytes());
        }
    });
    let survey = echolith_io::from_bytes(&[("a.sgy", &bytes)]).unwrap();
    let [_, second] = survey.channels() else { panic!("two channels") };
    assert_eq!(
        (second.samples().column(0).to_vec(), second.time().start_ns()),
        (vec![1.0, 3.0, 5.0], 10.0)
    );
}

#[test]
fn a_gather_has_the_distances_between_its_antennas_and_keeps_them() {
    let folder = tempfile::tempdir().unwrap();
    let warr = with_antennas(|trace| [0, 1000, 500 + 100 * trace, 1000]);
    for bytes in [warr, with_antennas(|trace| [9750 - 50 * trace, 0, 10_250 + 50 * trace, 0])] {
        let gather = first(&[("a.sgy", &bytes)]);
        assert!(gather.line.is_gather);
        assert_abs_diff_eq!(
            gather.line.positions_m[..],
            [0.5, 0.6, 0.7, 0.8, 0.9, 1.0],
            epsilon = 1e-9
        );

        // Without its text header, our file is any program's.
        echolith_io::save(&gather.into(), folder.path().join("b.sgy")).unwrap();
        let mut bytes = std::fs::read(folder.path().join("b.sgy")).unwrap();
        bytes[..3200].fill(0);
        let again = first(&[("b.sgy", &bytes)]).line;
        assert!(again.is_gather && (again.positions_m[5] - 1.0).abs() < 1e-9, "{again:?}");
    }
    let profile = first(&[(
        "a.sgy",
        &with_antennas(|trace| {
            [30 * trace, 1000 + 40 * trace, 200 + 30 * trace, 1000 + 40 * trace]
        }),
    )]);
    assert!(!profile.line.is_gather && profile.line.map_m[0] == [0.1, 1.0]);
    assert_abs_diff_eq!(
        [profile.line.spacing_m.unwrap(), profile.antenna.separation_m.unwrap()][..],
        [0.05, 0.2],
        epsilon = 1e-9
    );
}

#[test]
fn coordinates_in_floats_are_not_taken_for_integers() {
    let with = |units: u8, place: fn(f32) -> [f32; 2]| {
        let bytes = segy(|trace, bytes| {
            if let Some(trace) = trace {
                put(bytes, 72, place(trace as f32).map(f32::to_be_bytes).as_flattened());
                put(bytes, 88, &[0, units]);
            }
        });
        first(&[("a.sgy", &bytes)]).line
    };
    assert_abs_diff_eq!(
        with(1, |trace| [0.05 * trace, 0.0]).spacing_m.unwrap(),
        0.05,
        epsilon = 1e-6
    );
    let fix = with(2, |trace| [-830.0, 5015.0 + 0.001 * trace]).fixes[0];
    assert_eq!((fix.longitude_deg, fix.latitude_deg), (-8.5, 50.25));
}

#[test]
fn only_measured_positions_count_as_fixes() {
    for (quality, fixes) in [(0, 0), (1, 1), (4, 1), (6, 0), (7, 0), (8, 0), (9, 1)] {
        let body = format!("GPGGA,120000.00,5000.0,N,00800.0,E,{quality},09,0.8,100.00,M,40.0,M,,");
        let log =
            format!("$GSSIS,0,0\n${body}*{:02X}", body.bytes().fold(0, |sum, byte| sum ^ byte));
        assert_eq!(
            first(&[("a.DZT", &dzt::file(b"")), ("a.DZG", log.as_bytes())]).line.fixes.len(),
            fixes,
            "{quality}"
        );
    }
}

fn attached(text: &str) -> echolith_io::Result<(Line, usize)> {
    let mut line = Line::default();
    let warnings = Coordinates::parse("a.csv", text)?.attach(&mut line, 3)?;
    assert!(warnings.iter().all(|warning| warning.kind() == WarningKind::DoubtfulPositions));
    Ok((line, warnings.len()))
}

#[test]
fn south_and_west_are_negative_however_they_are_written() {
    for text in [
        "trace,lat,NS,lon,EW\n1,33.9,S,70.6,W\n3,33.90001,S,70.6,W",
        "trace;Latitude (S);Longitude (W)\n1;33,9;70,6\n3;33,90001;70,6",
        "trace,lat,NS,lon,EW\n1,-33.9,s,-70.6,west\n3,-33.90001,s,-70.6,west",
        "trace,Latitude N/S,Longitude E/W\n1,-33.9,-70.6\n3,-33.90001,-70.6",
    ] {
        let degrees = attached(text).unwrap().0.place(0.0).unwrap().degrees.unwrap();
        assert_abs_diff_eq!(degrees[..], [-33.9, -70.6], epsilon = 1e-7);
    }
}

#[test]
fn units_and_missing_values_are_not_taken_for_metres() {
    for (text, elevation_m, warnings) in [
        ("trace,x,y,Elevation_ftUS\n1,0,0,3937\n3,1,0,3937", Some(1200.0), 0),
        ("trace,x,y,z\n,m,m,cm\n1,0,0,1800\n3,1,0,1900", Some(18.5), 0),
        ("trace,x,y,z\n1,0,0,18\n2,0.5,0,-9999\n3,1,0,19", Some(18.5), 1),
        ("trace,lat,lon,alt\n1,46.41,9.7,18\n2,0,0,0\n3,46.41001,9.7,19", Some(18.5), 1),
        ("trace,E,N,Antenna height,Ortho,H rms\n1,0,0,2,418,0.1\n3,1,0,2,419,0.1", Some(418.5), 0),
        ("trace,E,N,Altitude,ALT:Altitude\n1,0,0,10,0.4\n3,1,0,10,0.4", None, 1),
    ] {
        let (line, count) = attached(text).unwrap();
        assert_eq!((line.elevation_m(1.0), count), (elevation_m, warnings), "{text}");
    }
    for (text, cause) in [
        ("1,512340,5140411\n2,512340.5,5140411", "name them"),
        ("5,512340,5140411\n9,512340.5,5140411", "no ground"),
        ("x,y,z\n0,0,18\n0.5,0,-9999\n1,0,19", "line 3"),
    ] {
        assert_says(&attached(text).unwrap_err().to_string(), &[cause]);
    }
}

/// Two traces of three integers, the second with a longer descriptor.
fn seg2() -> Vec<u8> {
    let string =
        |text: &str| [&(text.len() as u16 + 3).to_le_bytes(), text.as_bytes(), &[0]].concat();
    let mut bytes = vec![0; 40];
    put(&mut bytes, 0, &[0x55, 0x3a, 1, 0, 8, 0, 2, 0]);
    bytes.extend(
        ["SPR_SAMPLING_INTERVAL 200", "SPR_SHAFT_INTERVAL 0.1", "UNITS FEET"].map(string).concat(),
    );
    for (trace, strings) in [vec![], string("SPR_MARKER 01")].into_iter().enumerate() {
        let start = bytes.len();
        put(&mut bytes, 32 + 4 * trace, &(start as u32).to_le_bytes());
        bytes.resize(start + 32, 0);
        put(
            &mut bytes,
            start,
            &[0x22, 0x44, 32 + strings.len() as u8, 0, 6, 0, 0, 0, 3, 0, 0, 0, 1],
        );
        bytes.extend(strings);
        bytes.extend([trace as i16, -1, 2].map(i16::to_le_bytes).concat());
    }
    bytes
}

#[test]
fn seg2_is_known_by_its_first_bytes_and_no_damage_makes_it_panic() {
    let bytes = seg2();
    let survey = echolith_io::from_bytes(&[("a.RAD", &bytes), ("a.RA1", &bytes)]).unwrap();
    let [_, line] = survey.channels() else { panic!("two channels") };
    assert_eq!(line.samples(), ndarray::array![[0.0, -1.0, 2.0], [1.0, -1.0, 2.0]]);
    assert_abs_diff_eq!(
        [line.time().interval_ns(), line.line.spacing_m.unwrap()][..],
        [0.2, 0.03048],
        epsilon = 1e-12
    );

    for at in 0..bytes.len() {
        assert!(echolith_io::from_bytes(&[("a.sg2", &bytes[..at])]).is_err());
        for value in [0, 1, 2, 0x7f, 0xff] {
            let mut damaged = bytes.clone();
            damaged[at] = value;
            let traces = echolith_io::from_bytes(&[("a.sg2", &damaged)])
                .map_or(0, |survey| survey.channels()[0].traces());
            assert!(traces <= 2);
        }
    }
    let zip = echolith_io::from_bytes(&[("a.DT1", b"PK\x03\x04....")]).unwrap_err();
    assert_says(&zip.to_string(), &["zip file", "unpack"]);
}

#[test]
fn a_grid_has_its_own_unit_and_its_own_x() {
    let first_m = |text: &str, epsg| {
        let mut line = Line::default();
        Coordinates::parse("a.csv", text)?.in_system(epsg)?.attach(&mut line, 2)?;
        Ok::<_, echolith_io::Error>(line.map_m[0])
    };
    let foot_m = 1200.0 / 3937.0;
    for names in ["E,N", "E (ft),N (ft)", "E (usft),N (usft)"] {
        let found_m = first_m(&format!("{names}\n988000,211000\n988004,211000"), 2263).unwrap();
        assert_abs_diff_eq!(found_m[..], [988_000.0 * foot_m, 211_000.0 * foot_m], epsilon = 1e-6);
    }
    assert_eq!(
        first_m("E (m),N (m)\n301000,64000\n301001,64000", 2263).unwrap(),
        [301_000.0, 64_000.0]
    );
    assert_says(
        &first_m("E,N,Z\n988000,211000,30\n988004,211000,30", 2263).unwrap_err().to_string(),
        &["not in metres"],
    );
    for text in ["X,Y\n487000,637000\n487002,637000", "E,N\n637000,487000\n637000,487002"] {
        assert_eq!(first_m(text, 2180).unwrap(), [637_000.0, 487_000.0]);
    }
}
