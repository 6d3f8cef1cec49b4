use crate::*;

/// 128 samples over 64 ns; an array whose second transmitter and first receiver recorded it.
pub fn file() -> Vec<u8> {
    let record = |code: &[u8], payload: &[u8]| {
        let mut record = vec![0; 260];
        put(&mut record, 0, code);
        put(&mut record, 4, payload);
        record
    };
    let numbers =
        |values: &[f64]| values.iter().map(|value| format!("{value:16.6E}")).collect::<String>();
    let antenna = |y: f64, mhz: u32| format!("{}{mhz:5}", numbers(&[0.0, y, 0.0]));
    [
        record(b"V\x03", &260u16.to_le_bytes()),
        record(b"ZZ", b"unknown"),
        record(
            b"H\x15\x04",
            &[&[0; 44], numbers(&[9.0, 1e8, 64e-9, 0.0, 9.0, 0.0, 0.025]).as_bytes()].concat(),
        ),
        record(b"AC", &[2i32, 2, 1, 1].map(i32::to_le_bytes).concat()),
        record(b"ATX", (antenna(0.5, 200) + &antenna(0.25, 600)).as_bytes()),
        record(b"ARX", antenna(0.125, 600).as_bytes()),
        record(b"R\x00", &(-5i16).to_le_bytes()),
        record(b"R\x08", &7i16.to_le_bytes()),
    ]
    .concat()
}

#[test]
fn records_give_samples_axes_antenna_and_marks() {
    let line = first(&[("a.dt", &file()), ("a.hdr_dt", b"<MARKER>\n 1 7\n")]);
    assert_eq!(line.samples().column(0).to_vec(), [-5.0, 7.0]);
    approx::assert_abs_diff_eq!(line.time().interval_ns(), 0.5, epsilon = 1e-12);
    assert_eq!(
        (line.line.spacing_m, line.antenna.frequency_mhz, line.antenna.separation_m),
        (Some(0.025), Some(600.0), Some(0.125))
    );
    assert_eq!(marks(&line), [(0, "system"), (1, "user")]);
}
