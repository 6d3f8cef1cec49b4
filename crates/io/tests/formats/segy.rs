use echolith_io::OpenOptions;

use crate::*;

/// Two traces of one sample each, 400 ps apart, whose source moves by 250 units.
pub fn file(big_endian: bool, format: i16, sample: &[u8], scalar: i16) -> Vec<u8> {
    let ordered = |bytes: &[u8]| {
        if big_endian { bytes.to_vec() } else { bytes.iter().rev().copied().collect() }
    };
    let mut bytes = vec![0x40; 3200];
    bytes.resize(3600, 0);
    for (offset, value) in [(3216, 400), (3220, 1), (3224, format)] {
        put(&mut bytes, offset, &ordered(&value.to_be_bytes()));
    }
    for x in [1000i32, 1250] {
        let mut header = [0; 240];
        put(&mut header, 70, &ordered(&scalar.to_be_bytes()));
        put(&mut header, 72, &ordered(&x.to_be_bytes()));
        bytes.extend(header.into_iter().chain(ordered(sample)));
    }
    bytes
}

#[test]
fn every_sample_format_reads_in_both_byte_orders() {
    let cases: [(i16, &[u8], f32); 5] = [
        (1, &[0xc2, 0x76, 0xa0, 0x00], -118.625),
        (2, &(-70_000i32).to_be_bytes(), -70_000.0),
        (3, &(-300i16).to_be_bytes(), -300.0),
        (5, &1.5f32.to_be_bytes(), 1.5),
        (8, &[0xfe], -2.0),
    ];
    for ((format, sample, value), big_endian) in
        cases.into_iter().flat_map(|case| [(case, true), (case, false)])
    {
        let line = first(&[("a.sgy", &file(big_endian, format, sample, -1000))]);
        assert_eq!(
            (line.samples().column(0).to_vec(), line.time().interval_ns()),
            (vec![value; 2], 0.4)
        );
        assert_eq!(
            (line.line.positions_m, line.line.spacing_m, line.antenna.frequency_mhz),
            (vec![1.0, 1.25], Some(0.25), None)
        );
    }
}

#[test]
fn an_absurd_spacing_is_unknown_until_given() {
    let bytes = file(false, 8, &[1], 1000);
    let survey = open(&[("a.segy", &bytes)]);
    assert_eq!(survey.channels()[0].line.spacing_m, None);
    assert_says(&warnings(&survey), &["trace_spacing_m"]);

    let options = OpenOptions {
        trace_spacing_m: Some(0.25),
        sample_interval_ns: Some(0.407),
        ..OpenOptions::default()
    };
    let survey = options.open_bytes(&[("a.segy", &bytes)]).unwrap();
    let line = &survey.channels()[0];
    assert_eq!(
        (line.line.position_m(1.0), line.time().interval_ns(), survey.warnings.len()),
        (Some(0.25), 0.407, 0)
    );
}

#[test]
fn revision_two_has_extended_headers_and_an_exact_interval() {
    let mut bytes = file(true, 8, &[9], -1000);
    put(&mut bytes, 3272, &0.000_407_5f64.to_be_bytes());
    put(&mut bytes, 3500, &[2, 0, 0, 0, 0, 1]);
    bytes.splice(3600..3600, [b' '; 3200]);
    let line = first(&[("a.sgy", &bytes)]);
    assert_eq!(line.samples().column(0).to_vec(), [9.0, 9.0]);
    approx::assert_abs_diff_eq!(line.time().interval_ns(), 0.4075, epsilon = 1e-12);
}
