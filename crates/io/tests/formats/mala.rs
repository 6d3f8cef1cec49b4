use ndarray::array;

use crate::*;

pub const RAD: &str = "SAMPLES:2\r\nFREQUENCY:2000\r\nDISTANCE FLAG:1\r\nTIME INTERVAL: 0.1\r\nDISTANCE INTERVAL: 0.05\r\n\
    ANTENNAS:GX160 HDR (v.1)=2\r\nANTENNA SEPARATION: 0.33\r\nSTART POSITION:10\r\nSITE:a:b\r\n";
pub const SAMPLES: &[u8] = &[1, 0, 0xff, 0xff, 0, 1, 0, 0];

#[test]
fn rd3_and_rd7_differ_in_width_and_unknown_keys_are_kept() {
    let survey = open(&[("a.rd3", SAMPLES), ("a.rad", RAD.as_bytes())]);
    let line = &survey.channels()[0];
    assert_eq!(line.samples(), array![[1.0, -1.0], [256.0, 0.0]]);
    assert_eq!((line.antenna.frequency_mhz, line.line.position_m(1.0)), (Some(160.0), Some(10.05)));
    assert_eq!(survey.header["SITE"], "a:b");
    assert_eq!(
        first(&[("a.rd7", SAMPLES), ("a.rad", RAD.as_bytes())]).samples(),
        array![[-65535.0, 256.0]]
    );
}

#[test]
fn nuls_are_ignored_and_a_missing_key_is_named() {
    let with_nuls = RAD.replace(':', ":\0").replace("\r\n", "\0\r\n");
    assert_eq!(
        first(&[("a.rd3", SAMPLES), ("a.rad", with_nuls.as_bytes())]),
        first(&[("a.rd3", SAMPLES), ("a.rad", RAD.as_bytes())])
    );
    assert_says(
        &refusal(&[("a.rd3", SAMPLES), ("a.rad", b"SAMPLES:2")]),
        &["a.rad", "FREQUENCY is missing"],
    );
}

#[test]
fn the_sampling_rate_wins_over_the_time_window() {
    let survey = open(&[
        ("a.rd3", SAMPLES),
        ("a.rad", format!("{RAD}TIMEWINDOW:2\nLAST TRACE:5").as_bytes()),
    ]);
    assert_eq!(survey.channels()[0].time().interval_ns(), 0.5);
    assert_says(&warnings(&survey), &["TIMEWINDOW", "counts 5 traces"]);
}

#[test]
fn a_time_triggered_line_has_no_spacing() {
    let line =
        first(&[("a.rd3", SAMPLES), ("a.rad", RAD.replace("FLAG:1", "FLAG:0").as_bytes())]).line;
    assert_eq!((line.spacing_m, line.trace_interval_s), (None, Some(0.1)));
}

#[test]
fn cor_rows_read_with_any_separator_and_bad_ones_are_skipped() {
    let cor = "1\t2019-07-26\t16:58:43\t75.5\tS\t35.25\tW\t2663.650\tM\t0.8\n2\tgarbled\n";
    for variant in [
        cor.into(),
        cor.replace('\t', ","),
        cor.replace('\t', ", "),
        cor.replace('\t', ";").replace('.', ","),
        cor.to_lowercase(),
    ] {
        let survey =
            open(&[("a.rd3", SAMPLES), ("a.rad", RAD.as_bytes()), ("a.cor", variant.as_bytes())]);
        let expected = echolith_core::Fix {
            trace: 0,
            latitude_deg: -75.5,
            longitude_deg: -35.25,
            altitude_m: Some(2663.65),
        };
        assert_eq!(survey.channels()[0].line.fixes, [expected], "{variant:?}");
        assert_says(&warnings(&survey), &["a.cor", "1 unreadable"]);
    }
}

#[test]
fn impulse_radar_takes_the_true_spacing_and_its_marks() {
    let header = "DATA VERSION: 16\nSAMPLES: 2\nFREQUENCY: 3200\nTRIG SOURCE: wheel\nUSER DISTANCE INTERVAL: 0.02\nDISTANCE INTERVAL: 0.018\nANTENNA: 1.2 GHz\n";
    let line = first(&[
        ("a_0.iprb", SAMPLES),
        ("a_0.iprh", header.as_bytes()),
        ("a_0.mrk", b"Trace\tType\n2\tkerb\n"),
    ]);
    assert_eq!(
        (line.traces(), line.line.spacing_m, line.antenna.frequency_mhz),
        (2, Some(0.018), Some(1200.0))
    );
    assert_eq!(marks(&line), [(1, "kerb")]);
    assert_eq!(
        first(&[("a_0.iprb", SAMPLES), ("a_0.iprh", header.replace("wheel", "time").as_bytes())])
            .line
            .spacing_m,
        None
    );
}
