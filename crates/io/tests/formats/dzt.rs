use approx::assert_abs_diff_eq;
use ndarray::array;

use crate::*;

/// Four samples over 8 ns, 50 scans per metre.
pub fn header(bits: u16, channels: u16, antenna: &[u8]) -> Vec<u8> {
    let mut header = vec![0; 1024];
    for (offset, value) in [(0, 0xff), (2, 1024), (4, 4), (6, bits), (52, channels)] {
        put(&mut header, offset, &u16::to_le_bytes(value));
    }
    for (offset, value) in [(10, 25.0), (14, 50.0), (22, -0.8), (26, 8.0), (54, 9.0), (62, 123.0)] {
        put(&mut header, offset, &f32::to_le_bytes(value));
    }
    put(&mut header, 98, antenna);
    header
}

pub fn file(antenna: &[u8]) -> Vec<u8> {
    let scans = [[0u16, 0, 32768, 65535], [1, 0x6400, 0, 32769], [2, 0, 32768, 32768]];
    [
        header(16, 1, antenna),
        scans.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect(),
    ]
    .concat()
}

#[test]
fn sixteen_bit_samples_are_unsigned_and_marks_follow_the_counter() {
    let line = first(&[("a.DZT", &file(b"400MHz"))]);
    assert_eq!(line.samples().row(1), array![-32768.0, -32768.0, -32768.0, 1.0]);
    assert_eq!(marks(&line), [(1, "")]);
    assert_eq!(line.bookkeeping_samples, 2);

    let mut processed = file(b"");
    put(&mut processed, 1024, &[7, 7]);
    assert_eq!(marks(&first(&[("a.DZT", &processed)])), []);
}

#[test]
fn eight_bit_samples_and_their_marks() {
    let bytes = [header(8, 0, b""), vec![255, 0xf0, 128, 0, 255, 0xe8, 129, 255]].concat();
    let line = first(&[("a.DZT", &bytes)]);
    assert_eq!(line.samples().column(3), array![-128.0, 127.0]);
    assert_eq!(marks(&line), [(1, "")]);
}

#[test]
fn thirty_two_bit_samples_are_signed_and_follow_a_long_header() {
    let mut bytes = header(32, 1, b"");
    put(&mut bytes, 2, &128u16.to_le_bytes());
    bytes.resize(131_072, 0x55);
    bytes.extend([0i32, 0, -70_000, 70_000].iter().flat_map(|value| value.to_le_bytes()));
    assert_eq!(
        first(&[("a.DZT", &bytes)]).samples(),
        array![[-70_000.0, -70_000.0, -70_000.0, 70_000.0]]
    );
}

#[test]
fn channels_interleave_and_keep_their_own_headers() {
    let mut second = header(8, 2, b"");
    put(&mut second, 26, &4f32.to_le_bytes());
    let scans = (0..16).map(|value| 128 + value).collect();
    let survey = open(&[("a.DZT", &[header(8, 2, b"300/800D"), second, scans].concat())]);
    assert_eq!(
        survey.stack().unwrap().slice(ndarray::s![.., .., 3]),
        array![[3.0, 11.0], [7.0, 15.0]]
    );
    let described: Vec<_> = survey
        .channels()
        .iter()
        .map(|channel| (channel.antenna.frequency_mhz, channel.time().interval_ns()))
        .collect();
    assert_eq!(described, [(Some(300.0), 2.0), (Some(800.0), 1.0)]);
    assert_eq!(survey.channels()[1].antenna.name, None);
}

#[test]
fn antenna_text_gives_a_frequency_or_none_and_is_kept() {
    let cases: [(&[u8], _); 12] = [
        (b"2.6GHZ", Some(2600.0)),
        (b"1.5/1.6GHz", Some(1500.0)),
        (b"250 MHz shield", Some(250.0)),
        (b"5106", Some(200.0)),
        (b"3101A", Some(900.0)),
        (b"50400S\n#1234", Some(400.0)),
        (b"SS MINI #338", Some(1600.0)),
        (b"350HS", Some(350.0)),
        (b"none", None),
        (b"51039", None),
        (b"12345\n678", None),
        (b"\xff\xfeX", None),
    ];
    for (text, mhz) in cases {
        let antenna = first(&[("a.DZT", &file(text))]).antenna;
        assert_eq!(
            (antenna.frequency_mhz, antenna.name.unwrap()),
            (mhz, String::from_utf8_lossy(text).into_owned())
        );
    }
}

#[test]
fn axes_come_from_range_and_scans_per_metre_alone() {
    let line = first(&[("a.dzt", &file(b""))]);
    assert_eq!([0.0, 2.0].map(|trace| line.line.position_m(trace)), [Some(0.0), Some(0.04)]);
    assert_eq!((line.time().start_ns(), line.time().interval_ns()), (0.0, 2.0));
    assert_eq!((line.antenna.separation_m, line.time_zero_ns), (None, None));

    let mut by_time = file(b"");
    put(&mut by_time, 14, &[0; 4]);
    let line = first(&[("a.dzt", &by_time)]).line;
    assert_eq!(
        (line.spacing_m, line.position_m(1.0), line.trace_interval_s),
        (None, None, Some(0.04))
    );
}

#[test]
fn gps_takes_any_talker_long_sentences_and_rmc_without_altitude() {
    let rtk = nmea(
        "GNGGA,120000.00,4630.00000000000,S,00915.00000000000,W,4,12,0.6,1799.500000,M,48.000000,M,1.0000,0123",
    );
    let rmc = nmea("GPRMC,120001.00,A,4630.0000,N,00915.0000,E,0.0,87.3,110314,0.7,W,A");
    let no_fix = nmea("GPGGA,120002,4739.2552,N,12218.5815,W,0,00,,,M,,M,,");
    let log = format!("$GSSIS,0,-1\r\n{rtk}\r\n\r\n$GSSIS,1,-1\n{rmc}\n$GSSIS,2,-1\n{no_fix}\n");
    let survey = open(&[("a.DZT", &file(b"")), ("A.dzg", log.as_bytes())]);
    let fixes = &survey.channels()[0].line.fixes;
    assert_eq!((fixes.len(), warnings(&survey).as_str()), (2, ""));
    assert_abs_diff_eq!(fixes[0].latitude_deg, -46.5, epsilon = 1e-9);
    assert_abs_diff_eq!(fixes[0].longitude_deg, -9.25, epsilon = 1e-9);
    assert_eq!([fixes[0].altitude_m, fixes[1].altitude_m], [Some(1799.5), None]);
}

#[test]
fn gps_that_ran_on_during_a_pause_is_reported() {
    let log = format!(
        "$GSSIS,40,-1\n{}",
        nmea("GPGGA,120000,4630.0,N,00915.0,E,1,06,1.6,10.0,M,48.0,M,,")
    );
    assert_says(
        &warnings(&open(&[("a.DZT", &file(b"")), ("a.DZG", log.as_bytes())])),
        &["a.DZG", "trace 40", "drifted"],
    );
}

#[test]
fn broken_sidecars_warn_and_the_samples_load() {
    let deep = "<a>".repeat(100_000);
    let wrong_sum = b"$GSSIS,1,-1\n$GPGGA,120000,4630.0,N,00915.0,E,1,06,1.6,10.0,M,48.0,M,,*00";
    for sidecar in [
        ("a.DZX", &b"<DZX><File>"[..]),
        ("a.DZX", deep.as_bytes()),
        ("a.DZG", b"\xff\x01junk"),
        ("a.DZG", b""),
        ("a.DZG", wrong_sum),
    ] {
        let survey = open(&[("a.DZT", &file(b"")), sidecar]);
        assert_says(&warnings(&survey), &[sidecar.0]);
        assert_eq!((survey.channels()[0].traces(), survey.channels()[0].line.fixes.len()), (3, 0));
    }
}

#[test]
fn a_dzx_adds_marks_and_cannot_change_the_spacing() {
    let dzx = br#"<DZX xmlns="www.geophysical.com/DZX/1.02"><GlobalProperties><unitsPerScan>9</unitsPerScan></GlobalProperties>
        <File><Profile><WayPt><scan>0</scan></WayPt><WayPt><scan>2</scan><mark>User1</mark></WayPt></Profile></File></DZX>"#;
    let line = first(&[("a.DZT", &file(b"")), ("a.DZX", dzx)]);
    assert_eq!((marks(&line), line.line.spacing_m), (vec![(1, ""), (2, "User1")], Some(0.02)));
}

#[test]
fn header_words_reach_no_array_and_return_only_in_a_dzt() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("a.DZT"), file(b"400MHz")).unwrap();
    let stream = echolith_io::OpenOptions::default().stream(path("a.DZT")).unwrap();
    assert_eq!(
        stream.channels()[0].read(1..2).unwrap(),
        array![[-32768.0, -32768.0, -32768.0, 1.0]]
    );
    for name in ["b.csv", "b.DZT"] {
        echolith_io::save_stream(&stream, path(name), &Default::default()).unwrap();
    }
    let table = std::fs::read_to_string(path("b.csv")).unwrap();
    assert!(table.lines().nth(2).unwrap().ends_with(",-32768.0,-32768.0,-32768.0,1.0"), "{table}");
    assert_eq!(std::fs::read(path("b.DZT")).unwrap()[1024..], file(b"400MHz")[1024..]);
}

#[test]
fn the_range_gain_is_read_unless_later_work_may_have_changed_it_and_is_saved() {
    let curve = [&[3, 0][..], [-6f32, 10.0, 28.0].map(f32::to_le_bytes).as_flattened()].concat();
    let with = |blocks: &[(usize, &[u8])]| {
        let mut bytes = file(b"400MHz");
        for (&(field, block), at) in blocks.iter().zip([200u16, 300]) {
            put(&mut bytes, field, [at, block.len() as u16].map(u16::to_le_bytes).as_flattened());
            put(&mut bytes, at.into(), block);
        }
        first(&[("a.DZT", &bytes)])
    };
    let history = |after: &[u8]| [&[0x3b], &curve[..], after].concat();
    let expected = echolith_core::RecordedGain::new([[0.0, -6.0], [4.0, 10.0], [8.0, 28.0]]);
    let gained = with(&[(48, &history(&[0x04, 1, 0, 0, 0, 0]))]);
    assert_eq!(
        (&gained.recorded_gain, &with(&[(40, &curve)]).recorded_gain),
        (&expected, &expected)
    );
    for blocks in [
        &[(48, &history(&[0x3a, 1, 0, 0, 0, 0, 0])[..])][..],
        &[(40, &curve), (48, &[0x3a])],
        &[(40, &curve[..9])],
        &[],
    ] {
        assert_eq!(with(blocks).recorded_gain, None);
    }

    let folder = tempfile::tempdir().unwrap();
    for name in ["a.h5", "b.DZT", "c.sgy", "d.rd3", "e.DT1"] {
        let path = folder.path().join(name);
        echolith_io::save(&gained.clone().into(), &path).unwrap();
        assert_eq!(
            echolith_io::open(path).unwrap().channels()[0].recorded_gain,
            expected,
            "{name}"
        );
    }
}
