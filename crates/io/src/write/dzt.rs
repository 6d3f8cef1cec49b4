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
/// The header ends with two GPS records of 9 bytes.
const MAX_TEXT_BYTES: usize = HEADER_BYTES - TEXT_OFFSET - 18;
/// What a SIR 3000 puts into the second word of a marked scan.
const MARK_FLAG: u32 = 0x6400;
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
    job.check_alone(&["dzt"])?;
    let span = Span::of(job)?;
    let encoding = if span.fits(Encoding::U16) { Encoding::U16 } else { Encoding::I32 };
    let integers = span.integers(encoding, job);
    let mut texts = Vec::from_iter(channels.iter().map(|channel| text(&channel.head, integers)));
    let mut loses_name = false;
    for (index, (channel, text)) in channels.iter().zip(&mut texts).enumerate() {
        match facts::antenna_line(&channel.head, &antenna_field(&channel.head, index)) {
            Some(name) if text.len() + name.len() < MAX_TEXT_BYTES => text.extend(["\n", &name]),
            name => loses_name |= name.is_some(),
        }
    }
    if loses_name {
        job.warn("its header has no room for the antenna's name; .h5 keeps everything".to_owned());
    }
    if texts.iter().any(|text| text.len() > MAX_TEXT_BYTES) {
        return Err(Error::file(
            job.path,
            "its header has no room for all that is known of this line; write .h5 or .sgy",
        ));
    }
    job.beside("dzx", &dzx(&line.marks))?;
    job.beside("dzg", &[])?;
    job.fill(|out| {
        for (index, channel) in channels.iter().enumerate() {
            out.write_all(&header(
                &channel.head,
                [index, channels.len()],
                encoding,
                &texts[index],
            ))?;
        }
        // The channels take turns, scan by scan.
        channels[0].for_each_block(progress, |first, block| {
            let others =
                channels[1..].iter().map(|channel| channel.read(first..first + block.nrows()));
            let (others, mut bytes) = (others.collect::<Result<Vec<_>, _>>()?, Vec::new());
            for trace in 0..block.nrows() {
                let scans = [block.row(trace)]
                    .into_iter()
                    .chain(others.iter().map(|other| other.row(trace)));
                for (scan, channel) in scans.zip(channels) {
                    let start = bytes.len();
                    integers.append(&mut bytes, scan);
                    if channel.head.bookkeeping_samples == 2 {
                        put_header_words(
                            &mut bytes[start..],
                            encoding,
                            &channel.head.line.marks,
                            first + trace,
                        );
                    }
                }
            }
            Ok(out.write_all(&bytes)?)
        })
    })
}

/// Counts the scans and flags the marks in the first two samples, as the instrument does.
fn put_header_words(scan: &mut [u8], encoding: Encoding, marks: &[Mark], trace: usize) {
    let is_marked = marks.binary_search_by_key(&trace, |mark| mark.trace).is_ok();
    let words = [trace as u32, if is_marked { MARK_FLAG } else { 0 }];
    for (sample, word) in scan.chunks_mut(encoding.bytes()).zip(words) {
        sample.copy_from_slice(&word.to_le_bytes()[..sample.len()]);
    }
}

/// What the header has no fields for.
fn text(head: &Radargram, integers: Integers) -> String {
    let mut more = vec![integers.fact()];
    more.extend(head.line.positions_m.first().map(|&first_m| ("first_position_m", first_m)));
    facts::lines(head, '=', &more).join("\n")
}

fn antenna_field(head: &Radargram, index: usize) -> String {
    antenna::name(&head.antenna, 14, |name| gssi_frequency_mhz(name, index))
}

fn header(
    head: &Radargram,
    [index, channels]: [usize; 2],
    encoding: Encoding,
    text: &str,
) -> [u8; HEADER_BYTES] {
    let len = head.samples_per_trace();
    let range_ns = len as f64 * head.time().interval_ns();
    // Some readers take the sample interval from the depth and the permittivity.
    let permittivity = head.hints.permittivity.unwrap_or(1.0);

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
    put(&mut bytes, 98, antenna_field(head, index));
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
        format!("<WayPt><scan>{}</scan><mark>User</mark><name>{label}</name></WayPt>", mark.trace)
    };
    let start = r#"<?xml version="1.0" encoding="UTF-8"?><DZX xmlns="www.geophysical.com/DZX/1.02"><File><Profile>"#;
    [start.into()]
        .into_iter()
        .chain(marks.iter().map(point))
        .chain(["</Profile></File></DZX>".into()])
        .collect()
}
