//! GSSI DZT, with its marks in a DZX.

use echolith_core::{LIGHT_M_PER_NS, Mark, Radargram};

use super::samples::{Integers, Span};
use super::{Job, one_line, put};
use crate::antenna::{self, gssi_frequency_mhz};
use crate::dzt::HEADER_BYTES;
use crate::error::{Error, Result};
use crate::facts;
use crate::records::Encoding;

const MAX_CHANNELS: usize = 4;
const TEXT_OFFSET: usize = 128;
/// The system code of the SIR 3000, which readers expect of this layout, and the header's version.
const SYSTEM: u8 = 3 << 3 | 1;

pub(super) fn write(job: &mut Job) -> Result<()> {
    let ((traces, len), channels, progress) =
        (job.common_dim()?, job.survey.channels(), job.progress);
    if channels.len() > MAX_CHANNELS || !(3..=32767).contains(&len) {
        return Err(Error::file(
            job.path,
            "DZT holds at most 4 channels, of 3 to 32767 samples a trace",
        ));
    }
    let line = &channels[0].head.line;
    let is_uneven = line.spacing_m.is_some()
        && !line.even_step_m(traces, 0.25).is_some_and(|step_m| step_m > 0.0);
    job.leave_out(&[
        ("uneven or falling positions", is_uneven),
        ("GPS", !line.fixes.is_empty()),
        ("coordinates", !line.map_m.is_empty()),
        ("elevations", !line.elevations_m.is_empty()),
    ]);
    let span = Span::of(job)?;
    let encoding = if span.fits(Encoding::U16) { Encoding::U16 } else { Encoding::I32 };
    let integers = span.integers(encoding, job);
    job.beside("dzx", &dzx(&line.marks))?;
    job.beside("dzg", &[])?;
    job.fill(|out| {
        for (index, channel) in channels.iter().enumerate() {
            out.write_all(&header(&channel.head, [index, channels.len()], encoding, integers))?;
        }
        // The channels take turns, scan by scan.
        channels[0].for_each_block(progress, |first, block| {
            let others =
                channels[1..].iter().map(|channel| channel.read(first..first + block.nrows()));
            let (others, mut bytes) = (others.collect::<Result<Vec<_>, _>>()?, Vec::new());
            for trace in 0..block.nrows() {
                integers.append(&mut bytes, block.row(trace));
                others.iter().for_each(|other| integers.append(&mut bytes, other.row(trace)));
            }
            Ok(out.write_all(&bytes)?)
        })
    })
}

fn header(
    head: &Radargram,
    [index, channels]: [usize; 2],
    encoding: Encoding,
    integers: Integers,
) -> [u8; HEADER_BYTES] {
    let len = head.samples_per_trace();
    let range_ns = len as f64 * head.time().interval_ns();
    // Some readers take the sample interval from the depth and the permittivity.
    let permittivity = head.hints.permittivity.unwrap_or(1.0);
    let mut more = vec![integers.fact()];
    more.extend(head.line.positions_m.first().map(|&first_m| ("first_position_m", first_m)));
    let text = facts::lines(head, '=', &more).join("\n");
    let text = &text[..text.len().min(HEADER_BYTES - TEXT_OFFSET - 18)];

    let mut bytes = [0; HEADER_BYTES];
    let bits = 8 * encoding.bytes();
    for (offset, value) in [
        (0, 0x00ff),
        (2, HEADER_BYTES),
        (4, len),
        (6, bits),
        (44, TEXT_OFFSET),
        (46, text.len()),
        (52, channels),
    ] {
        put(&mut bytes, offset, (value as u16).to_le_bytes());
    }
    let numbers = [
        (10, head.line.trace_interval_s.map_or(0.0, f64::recip)),
        (14, head.line.spacing_m.map_or(0.0, f64::recip)),
        (
            22,
            head.time_zero_ns
                .or(head.hints.time_zero_ns)
                .map_or(0.0, |ns| head.time().start_ns() - ns),
        ),
        (26, range_ns),
        (54, permittivity),
        (62, range_ns * LIGHT_M_PER_NS / permittivity.sqrt() / 2.0),
    ];
    numbers
        .into_iter()
        .for_each(|(offset, value)| put(&mut bytes, offset, (value as f32).to_le_bytes()));
    put(&mut bytes, 98, antenna::name(&head.antenna, 14, |name| gssi_frequency_mhz(name, index)));
    put(&mut bytes, 113, [SYSTEM]);
    put(&mut bytes, TEXT_OFFSET, text);
    bytes
}

fn dzx(marks: &[Mark]) -> Vec<String> {
    if marks.is_empty() {
        return Vec::new();
    }
    let point = |mark: &Mark| {
        let label =
            one_line(&mark.label).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("<WayPt><scan>{}</scan><mark>{label}</mark></WayPt>", mark.trace)
    };
    let start = r#"<?xml version="1.0" encoding="UTF-8"?><DZX xmlns="www.geophysical.com/DZX/1.02"><File><Profile>"#;
    [start.into()]
        .into_iter()
        .chain(marks.iter().map(point))
        .chain(["</Profile></File></DZX>".into()])
        .collect()
}
