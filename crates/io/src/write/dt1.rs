//! Sensors & Software DT1, with its HD header and GPS log.

use echolith_core::{Fix, Radargram};

use super::samples::Span;
use super::{Job, encoded, one_line, put, records};
use crate::dt1::TRACE_HEADER_BYTES;
use crate::error::Result;
use crate::facts;
use crate::records::Encoding;

pub(super) fn write(job: &mut Job) -> Result<()> {
    let (channel, progress) = (job.only_channel()?, job.progress);
    let (head, line) = (&channel.head, &channel.head.line);
    job.leave_out(&[]);
    job.check_alone(&["dt1"])?;
    let span = Span::of(job)?;
    let integers = span.fits(Encoding::I16).then(|| span.integers(Encoding::I16, job));
    if integers.is_none() {
        job.warn("the samples are no 16-bit integers, so they are stored unchanged as floats, which some programs misread");
    }
    job.beside("hd", &header(head, channel.traces()))?;
    let log = |fix: &Fix| {
        let position_m = line.position_m(fix.trace as f64).unwrap_or(0.0);
        [format!("Trace #{} at position {position_m:.6}", fix.trace + 1), gga(fix)]
    };
    job.beside("gps", &Vec::from_iter(line.fixes.iter().flat_map(log)))?;
    job.beside("gp2", &[])?;
    job.fill(|out| {
        records(out, channel, progress, |bytes, trace, samples| {
            let mut fields = [0; TRACE_HEADER_BYTES];
            let mark = line.marks.binary_search_by_key(&trace, |mark| mark.trace).ok();
            let elevation_m = line.elevation_m(trace as f64).unwrap_or(0.0);
            let numbers = [
                (0, (trace + 1) as f64),
                (4, line.position_m(trace as f64).unwrap_or(0.0)),
                (8, samples.len() as f64),
                (12, elevation_m),
                (20, if integers.is_some() { 2.0 } else { 4.0 }),
                (24, samples.len() as f64 * head.time().interval_ns()),
                (28, 1.0),
                (96, f64::from(mark.is_some())),
            ];
            numbers
                .into_iter()
                .for_each(|(offset, value)| put(&mut fields, offset, (value as f32).to_le_bytes()));
            let [east, north] = line.map_m.get(trace).copied().unwrap_or_default();
            put(&mut fields, 32, [east, north, elevation_m].map(f64::to_le_bytes).as_flattened());
            let label = mark.map_or(String::new(), |mark| one_line(&line.marks[mark].label));
            put(&mut fields, 100, &label[..label.floor_char_boundary(28)]);
            bytes.extend_from_slice(&fields);
            match integers {
                Some(integers) => integers.append(bytes, samples),
                None => encoded(bytes, samples, f32::to_le_bytes),
            }
        })
    })
}

fn header(head: &Radargram, traces: usize) -> Vec<String> {
    let (line, time) = (&head.line, head.time());
    let zero_ns = head.time_zero_ns.or(head.hints.time_zero_ns).unwrap_or(time.start_ns());
    let number = |value: Option<f64>| value.unwrap_or(0.0).to_string();
    let values = [
        ("NUMBER OF TRACES", traces.to_string()),
        ("NUMBER OF PTS/TRC", head.samples_per_trace().to_string()),
        ("TIMEZERO AT POINT", format!("{:.4}", time.sample_at(zero_ns) + 1.0)),
        ("TOTAL TIME WINDOW", number(Some(head.samples_per_trace() as f64 * time.interval_ns()))),
        ("STARTING POSITION", number(line.position_m(0.0))),
        ("FINAL POSITION", number(line.position_m(traces as f64 - 1.0))),
        ("STEP SIZE USED", number(line.spacing_m)),
        ("POSITION UNITS", "m".into()),
        ("NOMINAL FREQUENCY", number(head.antenna.frequency_mhz)),
        ("ANTENNA SEPARATION", number(head.antenna.separation_m)),
        ("PULSER VOLTAGE (V)", "0".into()),
        ("NUMBER OF STACKS", "1".into()),
        ("SURVEY MODE", if line.is_gather { "CMP/WARR" } else { "Reflection" }.into()),
    ];
    let more = [
        ("has_map", f64::from(!line.map_m.is_empty())),
        ("has_elevations", f64::from(!line.elevations_m.is_empty())),
    ];
    // Readers that go by line number expect a date, and the recording's is not kept.
    let titles = ["1234", "Written by Echolith", "1980-01-01"].map(String::from);
    let values = values.map(|(key, value)| format!("{key:<19}= {value}"));
    titles
        .into_iter()
        .chain(values)
        .chain(facts::lines(head, '=', &more))
        .chain(facts::antenna_line(head, ""))
        .collect()
}

fn gga(fix: &Fix) -> String {
    let angle = |degrees: f64, width: usize, sides: [char; 2]| {
        let ticks = (degrees.abs() * 60e8).round() as u64;
        let minutes = (ticks % 6_000_000_000) as f64 / 1e8;
        format!(
            "{:0width$}{minutes:011.8},{}",
            ticks / 6_000_000_000,
            sides[usize::from(degrees < 0.0)]
        )
    };
    let (north, east) =
        (angle(fix.latitude_deg, 2, ['N', 'S']), angle(fix.longitude_deg, 3, ['E', 'W']));
    let altitude = fix.altitude_m.map_or(String::new(), |metres| format!("{metres:.3}"));
    let body = format!("GPGGA,,{north},{east},1,,,{altitude},M,,M,,");
    format!("${body}*{:02X}", body.bytes().fold(0, |sum, byte| sum ^ byte))
}
