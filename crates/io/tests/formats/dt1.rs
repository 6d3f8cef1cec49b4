use ndarray::array;

use crate::*;

pub const HD: &str = "1234\nA title\n2017-04-10\nNUMBER OF TRACES = 3\nNUMBER OF PTS/TRC = 2\nTOTAL TIME WINDOW = 1.6\n\
    STARTING POSITION = 7\nSTEP SIZE USED = 0.5\nPOSITION UNITS = m\nNOMINAL FREQUENCY = 100\nANTENNA SEPARATION = 1\n";

/// Three traces of two samples at 2, 2.5 and 3; the first has a fiducial.
pub fn file(sample_bytes: u8) -> Vec<u8> {
    let trace = |index: i16| {
        let mut trace = vec![0; 128];
        for (offset, value) in [
            (4, 2.0 + 0.5 * f32::from(index)),
            (8, 2.0),
            (20, sample_bytes.into()),
            (96, f32::from(index == 0)),
        ] {
            put(&mut trace, offset, &value.to_le_bytes());
        }
        put(&mut trace, 100, b"F1");
        for value in [index, -300] {
            trace.extend(if sample_bytes == 4 {
                (f32::from(value) / 8.0).to_le_bytes().to_vec()
            } else {
                value.to_le_bytes().to_vec()
            });
        }
        trace
    };
    (0..3).flat_map(trace).collect()
}

fn with_header(header: &str) -> Radargram {
    first(&[("a.DT1", &file(2)), ("a.HD", header.as_bytes())])
}

#[test]
fn bytes_per_sample_are_obeyed() {
    assert_eq!(with_header(HD).samples().row(2), array![2.0, -300.0]);
    assert_eq!(
        first(&[("a.DT1", &file(4)), ("a.HD", HD.as_bytes())]).samples().row(2),
        array![0.25, -37.5]
    );
}

#[test]
fn trace_positions_win_over_the_headers_start() {
    let line = with_header(HD);
    assert_eq!(
        (line.line.positions_m.as_slice(), line.time().interval_ns()),
        (&[2.0, 2.5, 3.0][..], 0.8)
    );
    assert_eq!(marks(&line), [(0, "F1")]);
}

#[test]
fn a_header_reads_alike_however_it_was_saved() {
    let shuffled =
        HD.lines().skip(3).collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join("\n\n");
    let variants = [
        shuffled,
        HD.replace('\n', "\r\r\n"),
        HD.replace('\n', "\r"),
        HD.to_lowercase(),
        format!("\u{feff}{HD}\0\0"),
        HD.replace('.', ","),
        HD.replace(" = ", "\t=\t"),
        HD.replace("= m\n", "= Metres\n"),
    ];
    for variant in variants {
        assert_eq!(with_header(&variant), with_header(HD), "{variant:?}");
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{HD}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(first(&[("a.hd", &utf16), ("A.dt1", &file(2))]), with_header(HD));
}

#[test]
fn feet_become_metres_and_unknown_units_are_refused() {
    for unit in ["ft", "FEET"] {
        let line = with_header(&HD.replace("= m\n", &format!("= {unit}\n")));
        assert_eq!((line.line.spacing_m, line.antenna.separation_m), (Some(0.1524), Some(0.3048)));
    }
    assert_says(
        &refusal(&[("a.DT1", &file(2)), ("a.HD", HD.replace("= m\n", "= rods\n").as_bytes())]),
        &["a.HD", "rods"],
    );
}

#[test]
fn ambiguous_headers_are_refused() {
    let refuse = |header: String| refusal(&[("a.DT1", &file(2)), ("a.HD", header.as_bytes())]);
    assert_says(&refuse(HD.replace("1.6", "1,200")), &["TOTAL TIME WINDOW", "1,200"]);
    assert_says(&refuse(format!("{HD}TOTAL TIME WINDOW = 3")), &["TOTAL TIME WINDOW", "twice"]);
    assert_says(&refuse(HD.replace("TRC = 2", "TRC = 4")), &["a.DT1", "2 samples", "gives 4"]);
}

#[test]
fn gps_of_a_reversed_line_is_turned_round() {
    let gga = nmea("GPGGA,120000,4630.0,N,00915.0,E,1,06,1.6,10.0,M,48.0,M,,");
    let gps = format!("Trace #1 at position 0\n{gga}\nFiducial at trace #2 at position 0.5\nPeg\n");
    let read = |header: &str| {
        first(&[("a.DT1", &file(2)), ("a.HD", header.as_bytes()), ("a.GPS", gps.as_bytes())])
    };
    assert_eq!(read(HD).line.fixes[0].trace, 0);
    let reversed = read(&format!("{HD}PROFILE REVERSED\n"));
    assert_eq!((reversed.line.fixes[0].trace, marks(&reversed)), (2, vec![(0, "F1"), (1, "Peg")]));
}

#[test]
fn gp2_rows_give_fixes() {
    let gga = nmea("GPGGA,120000,4630.0,N,00915.0,E,1,06,1.6,10.0,M,48.0,M,,");
    let gp2 = format!(
        ";Date=2025-Apr-04 02:08:52\ntraces,odo_tick,pos(m),time_elapsed(s),GPS\n2,5,0.5,1.0,\"{gga}\"\n2,6,0.5,1.1,\"{gga}\"\n"
    );
    let survey = open(&[("a.DT1", &file(2)), ("a.HD", HD.as_bytes()), ("a.gp2", gp2.as_bytes())]);
    let fixes: Vec<_> =
        survey.channels()[0].line.fixes.iter().map(|fix| (fix.trace, fix.latitude_deg)).collect();
    assert_eq!((fixes, warnings(&survey).as_str()), (vec![(1, 46.5)], ""));
}
