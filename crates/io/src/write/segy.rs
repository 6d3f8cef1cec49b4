//! SEG-Y revision 1: big-endian floats, with times in picoseconds where the standard has microseconds.

use super::{Job, encoded, put, records};
use crate::error::{Error, Result};
use crate::segy::{EXACT_POSITION, HEADER_BYTES, TEXT_BYTES, TRACE_HEADER_BYTES};
use crate::{ebcdic, facts};

pub(super) fn write(job: &mut Job) -> Result<()> {
    let (channel, progress) = (job.only_channel()?, job.progress);
    let (head, line, traces) = (&channel.head, &channel.head.line, channel.traces());
    let len = u16::try_from(head.samples_per_trace()).map_err(|_| {
        Error::file(job.path, "SEG-Y holds at most 65535 samples a trace; resample first")
    })?;
    let exact_ps = 1000.0 * head.time().interval_ns();
    let interval_ps = exact_ps.round().clamp(1.0, 65535.0) as u16;
    if (f64::from(interval_ps) / exact_ps - 1.0).abs() > 1e-3 {
        job.warn(format!(
            "the format holds the sample interval as {interval_ps} ps; the exact {exact_ps:.4} ps is in the text header, which other programs do not read"
        ));
    }
    let places: Option<Vec<[f64; 2]>> =
        (0..traces).map(|trace| Some(line.place(trace as f64)?.map_m)).collect();
    job.leave_out(&[
        ("marks", !line.marks.is_empty()),
        ("GPS", places.is_none() && !line.fixes.is_empty()),
    ]);
    let mut more = vec![
        ("has_map", f64::from(places.is_some())),
        ("has_elevations", f64::from(!line.elevations_m.is_empty())),
    ];
    let epsg = line
        .place(0.0)
        .and_then(|place| place.epsg)
        .filter(|_| places.is_some() && line.epsg.is_none());
    more.extend(epsg.map(|code| ("epsg", code.into())));
    more.push(("has_positions", f64::from(line.position_m(0.0).is_some())));

    let notes = [
        "GROUND-PENETRATING RADAR, WRITTEN BY ECHOLITH",
        "TIMES ARE IN PICOSECONDS, DELAYS IN NANOSECONDS AND LENGTHS IN METRES",
    ];
    let mut cards: Vec<String> = notes
        .map(String::from)
        .into_iter()
        .chain(facts::lines(head, '=', &more))
        .chain(facts::antenna_line(head, ""))
        .collect();
    cards.resize(38, String::new());
    cards.extend(["SEG Y REV1".into(), "END TEXTUAL HEADER".into()]);
    let text: String =
        (1..).zip(cards).map(|(number, card)| format!("C{number:>2} {card:<76}")).collect();
    let mut header = ebcdic::encode(&text[..TEXT_BYTES]);
    header.resize(HEADER_BYTES, 0);
    for (offset, value) in [
        (3212, 1),
        (3216, interval_ps),
        (3220, len),
        (3224, 5),
        (3254, 1),
        (3500, 0x0100),
        (3502, 1),
    ] {
        put(&mut header, offset, value.to_be_bytes());
    }

    let point = |trace: usize| match &places {
        Some(places) => places[trace],
        None => [line.position_m(trace as f64).unwrap_or(0.0), 0.0],
    };
    // A gather's antennas stand on either side of 0, unless it has a place.
    let apart_m =
        |trace: usize| line.position_m(trace as f64).filter(|_| line.is_gather && places.is_none());
    let across = Scalar::for_all((0..traces).flat_map(point), i32::MAX.into());
    let up = Scalar::for_all(line.elevations_m.iter().copied(), i32::MAX.into());
    let delay = Scalar::for_all([head.time().start_ns()], i16::MAX.into());
    job.fill(|out| {
        out.write_all(&header)?;
        records(out, channel, progress, |bytes, trace, samples| {
            let mut fields = [0; TRACE_HEADER_BYTES];
            let ([x, y], number) =
                (point(trace).map(|metres| across.scaled(metres)), (trace + 1) as i32);
            let [source, receiver] = apart_m(trace).map_or([x; 2], |_| [-x / 2, x - x / 2]);
            let offset = line
                .position_m(trace as f64)
                .filter(|_| line.is_gather)
                .map_or(0, |metres| metres.round() as i32);
            let z = up.scaled(line.elevation_m(trace as f64).unwrap_or(0.0));
            let numbers = [0, 4, 8, 20].map(|offset| (offset, number));
            for (offset, value) in [
                (36, offset),
                (40, z),
                (44, z),
                (72, source),
                (76, y),
                (80, receiver),
                (84, y),
                (180, source.midpoint(receiver)),
                (184, y),
            ]
            .into_iter()
            .chain(numbers)
            {
                put(&mut fields, offset, value.to_be_bytes());
            }
            let start = delay.scaled(head.time().start_ns()).clamp(-32767, 32767) as i16;
            for (offset, value) in [
                (28, 1),
                (68, -up.0),
                (70, -across.0),
                (88, 1),
                (108, start),
                (114, len as i16),
                (116, interval_ps as i16),
                (214, -delay.0),
            ] {
                put(&mut fields, offset, value.to_be_bytes());
            }
            put(
                &mut fields,
                EXACT_POSITION,
                line.position_m(trace as f64).unwrap_or(0.0).to_be_bytes(),
            );
            bytes.extend_from_slice(&fields);
            encoded(bytes, samples, f32::to_be_bytes);
        })
    })
}

/// What values are multiplied by to become the format's integers.
#[derive(Clone, Copy)]
struct Scalar(i16);

impl Scalar {
    fn for_all(values: impl IntoIterator<Item = f64>, limit: f64) -> Self {
        let largest = values.into_iter().fold(0.0, |largest, value| value.abs().max(largest));
        Self(
            [1000, 100, 10]
                .into_iter()
                .find(|&factor| largest * f64::from(factor) <= limit)
                .unwrap_or(1),
        )
    }

    fn scaled(self, value: f64) -> i32 {
        (value * f64::from(self.0)).round() as i32
    }
}
