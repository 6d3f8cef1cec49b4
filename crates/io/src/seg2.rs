//! SEG-2, as US Radar's instruments write it.

use std::collections::BTreeMap;
use std::sync::Arc;

use echolith_core::input::extension;
use echolith_core::{Radargram, Survey};

use crate::MAX_SAMPLES_PER_TRACE;
use crate::error::{Error, InFile, Result};
use crate::input::{Blob, Input};
use crate::records::{Encoding, Fields, Layout, Recording, Window, if_positive};
use crate::text::number;

const FILE_ID: u16 = 0x3a55;
const TRACE_ID: u16 = 0x4422;
/// Of the fixed part of the file's descriptor, and of a trace's.
const FIXED_BYTES: usize = 32;
const MOST_STRING_BYTES: usize = 1 << 20;
/// The files of the channels after the one in `.RAD`.
pub(crate) const OTHER_CHANNELS: [&str; 2] = ["ra1", "ra2"];

/// Whether the file is big-endian; `None` if it does not start as SEG-2 does.
pub(crate) fn byte_order(blob: &Blob) -> Option<bool> {
    let bytes = blob.read(0, FIXED_BYTES).ok()?;
    [false, true].into_iter().find(|&big_endian| {
        let header = Fields { bytes: &bytes, big_endian };
        header.u16(0) == FILE_ID && header.u16(2) <= 1 && header.u16(4).is_multiple_of(4)
    })
}

pub(crate) fn read<'a>(input: &mut Input<'a>, blob: &Arc<Blob<'a>>) -> Result<Recording<'a>> {
    let mut recording = read_channel(blob)?;
    if extension(&blob.path) == "rad" {
        for ending in OTHER_CHANNELS {
            let Some(path) = input.companion(&blob.path, ending) else { break };
            recording = recording.with(read_channel(&Arc::new(input.open(&path)?))?, &path)?;
        }
    }
    Ok(recording)
}

fn read_channel<'a>(blob: &Arc<Blob<'a>>) -> Result<Recording<'a>> {
    let big_endian = byte_order(blob)
        .ok_or_else(|| blob.invalid("not a SEG-2 file: it starts with other bytes"))?;
    let unsupported = |what: &str| Error::Unsupported {
        path: blob.path.clone(),
        what: format!("{what}; export it as SEG-Y"),
    };
    let fields = |bytes| Fields { bytes, big_endian };
    let fixed = blob.read(0, FIXED_BYTES)?;
    let (room, traces) = (usize::from(fields(&fixed).u16(4)), usize::from(fields(&fixed).u16(6)));
    if traces == 0 || 4 * traces > room {
        return Err(blob.invalid(format!(
            "it counts {traces} traces, and has room for pointers to {}",
            room / 4
        )));
    }
    let pointers = blob.read(FIXED_BYTES as u64, 4 * traces)?;
    let starts =
        Vec::from_iter((0..traces).map(|trace| u64::from(fields(&pointers).u32(4 * trace))));
    let descriptor = blob.read(starts[0], FIXED_BYTES)?;
    let first = fields(&descriptor);
    let (header_bytes, samples) = (usize::from(first.u16(2)), first.u32(8) as usize);
    if first.u16(0) != TRACE_ID
        || header_bytes < FIXED_BYTES
        || !(1..=MAX_SAMPLES_PER_TRACE).contains(&samples)
    {
        return Err(blob.invalid("the descriptor of its first trace is damaged"));
    }
    let encoding = match first.bytes[12] {
        1 => Encoding::I16,
        2 => Encoding::I32,
        4 => Encoding::F32,
        5 => Encoding::F64,
        code => return Err(unsupported(&format!("SEG-2's sample format {code} is not supported"))),
    };

    // A trace's strings, and so its descriptor, may be longer than the last one's.
    let layout = Layout { header_bytes, big_endian, ..Layout::plain(samples, encoding) };
    let (mut layouts, mut window) = (Vec::new(), Window::new(blob));
    for (trace, &offset) in starts.iter().enumerate() {
        let own = Fields { bytes: window.read(offset, FIXED_BYTES)?, big_endian };
        if (own.u16(0), own.u32(8), own.bytes[12]) != (TRACE_ID, samples as u32, first.bytes[12]) {
            return Err(blob.invalid(format!(
                "trace {trace} is damaged, or has other samples than the first"
            )));
        }
        layouts.push(Layout { offset, header_bytes: own.u16(2).into(), ..layout });
    }
    if (traces * samples * encoding.bytes()) as u64 > blob.len {
        return Err(blob.invalid("its traces overlap or are cut short"));
    }

    let after = (FIXED_BYTES + room) as u64;
    let of_file =
        blob.read(after, (starts[0].saturating_sub(after) as usize).min(MOST_STRING_BYTES))?;
    let of_trace = blob.read(starts[0] + FIXED_BYTES as u64, header_bytes - FIXED_BYTES)?;
    let header: BTreeMap<_, _> =
        strings(fields(&of_file)).chain(strings(fields(&of_trace))).collect();
    let value = |key: &str| if_positive(number(header.get(key)?)?);
    let interval_ns = (value("SPR_SAMPLING_INTERVAL").map(|ps| ps / 1000.0))
        .or(value("SAMPLE_INTERVAL").map(|seconds| 1e9 * seconds))
        .ok_or_else(|| blob.invalid("it has no SAMPLE_INTERVAL"))?;
    let mut head =
        Radargram::new(layouts[0].read(blob, 0..1, 0)?, interval_ns).in_file(&blob.path)?;
    let unit_m = match header.get("UNITS").map(|unit| unit.to_uppercase()).as_deref() {
        Some("METERS" | "METRES") => Some(1.0),
        Some("CENTIMETERS") => Some(0.01),
        Some("FEET") => Some(0.3048),
        Some("INCHES") => Some(0.0254),
        _ => None,
    };
    if header.get("SPR_TRIGGER_MODE").is_none_or(|mode| mode.eq_ignore_ascii_case("SHAFT")) {
        head.line.spacing_m =
            value("SPR_SHAFT_INTERVAL").zip(unit_m).map(|(step, unit_m)| step * unit_m);
    }
    head.hints.permittivity = value("SPR_MEDIUM_DIELECTRIC");
    let mut heads = Survey::from(head);
    heads.header = header;
    Ok(Layout::scattered(layouts, blob, heads))
}

/// Each is its length, then a key, a space and a value.
fn strings(block: Fields) -> impl Iterator<Item = (String, String)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        block.bytes.get(start..start + 2)?;
        let len = usize::from(block.u16(start));
        let text = block.text(start + 2, len.checked_sub(2)?).unwrap_or_default();
        start += len;
        let (key, value) = text.split_once(' ').unwrap_or((&text, ""));
        Some((key.to_uppercase(), value.trim().into()))
    })
    .filter(|(key, _)| !key.is_empty())
}
