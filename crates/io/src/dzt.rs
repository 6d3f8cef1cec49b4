//! GSSI DZT, with its DZG and DZX sidecars.

use std::collections::BTreeMap;
use std::sync::Arc;

use echolith_core::{Mark, Radargram, RecordedGain, Survey};

use crate::antenna::gssi_frequency_mhz;
use crate::error::{InFile, Result};
use crate::facts::Facts;
use crate::gps;
use crate::input::{Blob, Input};
use crate::records::{Encoding, Fields, Layout, Recording, if_positive};
use crate::sidecar::{self, Sidecar};

pub(crate) const HEADER_BYTES: usize = 1024;
const MAX_CHANNELS: usize = 16;

/// The format has no magic number, so a header counts as one if its fields are plausible.
pub(crate) fn layout(blob: &Blob) -> Result<Layout> {
    let bytes = blob.read(0, HEADER_BYTES)?;
    let header = Fields::little(&bytes);
    let implausible = |cause| {
        Err(blob
            .invalid(format!("not a GSSI DZT file, or a damaged one: its header gives {cause}")))
    };
    let encoding = match header.u16(6) {
        8 => Encoding::U8,
        16 => Encoding::U16,
        32 => Encoding::I32,
        bits => return implausible(format!("{bits} bits per sample, not 8, 16 or 32")),
    };
    let channels = usize::from(header.u16(52)).max(1);
    if channels > MAX_CHANNELS {
        return implausible(format!("{channels} channels, more than {MAX_CHANNELS}"));
    }
    let samples = usize::from(header.u16(4));
    if samples < 3 {
        return implausible(format!("{samples} samples per trace"));
    }
    if !(1e-2..1e7).contains(&header.f32(26)) {
        return implausible(format!("a time range of {} ns", header.f32(26)));
    }
    let blocks = match usize::from(header.u16(2)) {
        blocks @ ..HEADER_BYTES => blocks.max(channels),
        _ => channels,
    };
    Ok(Layout {
        offset: (blocks * HEADER_BYTES) as u64,
        channels,
        ..Layout::plain(samples, encoding)
    })
}

pub(crate) fn read<'a>(input: &mut Input, blob: &Arc<Blob<'a>>) -> Result<Recording<'a>> {
    let layout = layout(blob)?;
    let traces = layout.count(input, blob, None)?;
    let bytes = blob.read(0, HEADER_BYTES * layout.channels)?;
    let first = Fields::little(&bytes);
    let first_antenna = first.text(98, 14);

    let mut channels = Vec::new();
    for (index, own) in bytes.chunks_exact(HEADER_BYTES).map(Fields::little).enumerate() {
        let samples = layout.read(blob, 0..1, index)?;
        let timing = if own.f32(26) > 0.0 { own } else { first };
        let mut channel = Radargram::new(samples, timing.decimal(26) / layout.samples as f64)
            .in_file(&blob.path)?;
        channel.bookkeeping_samples = 2;
        channel.line.spacing_m = if_positive(1.0 / first.decimal(14));
        if channel.line.spacing_m.is_none() {
            channel.line.trace_interval_s = if_positive(1.0 / first.decimal(10));
        }
        channel.antenna.name = own.text(98, 14);
        // A dual-frequency antenna may be named in the first header only.
        let dual = first_antenna.as_ref().filter(|name| name.starts_with("300/800"));
        channel.antenna.frequency_mhz = channel
            .antenna
            .name
            .iter()
            .chain(dual)
            .find_map(|name| gssi_frequency_mhz(name, index));
        channel.hints.time_zero_ns = if_positive(-timing.decimal(22));
        channel.hints.permittivity = if_positive(first.decimal(54));
        channel.recorded_gain = range_gain(own, timing.decimal(26));
        let text = own.text(own.u16(44).into(), own.u16(46).into()).unwrap_or_default();
        Facts(&text).restore(&mut channel, traces, 0.0).in_file(&blob.path)?;
        if channel.bookkeeping_samples == 2 {
            channel.line.marks = marks(blob, &layout, traces, index)?;
        }
        channels.push(channel);
    }
    sidecar::attach(input, &blob.path, "DZG", &mut channels, traces, |text| Ok(gps::dzg(text)));
    sidecar::attach(input, &blob.path, "DZX", &mut channels, traces, dzx);

    let mut survey = Survey::new(channels).in_file(&blob.path)?;
    survey.header = describe(first);
    Ok(layout.recording(blob, survey, traces))
}

/// The bytes whose offset and length stand at `at`.
fn block<'a>(header: Fields<'a>, at: usize) -> Option<&'a [u8]> {
    header.bytes.get(usize::from(header.u16(at))..)?.get(..header.u16(at + 2).into())
}

/// A count, and that many gains in dB, evenly over the range. Older control units give it a block of
/// its own, and the SIR 3000 opens its processing history with it. A level gain changes no ratio.
fn range_gain(header: Fields, range_ns: f64) -> Option<RecordedGain> {
    const RANGE_GAIN_STEP: u8 = 0x3b;
    let (own, history) = (block(header, 40)?, block(header, 48)?);
    let (count, rest) =
        if own.is_empty() { history.strip_prefix(&[RANGE_GAIN_STEP])? } else { own }
            .split_first_chunk()?;
    let count = usize::from(u16::from_le_bytes(*count));
    let (gains, rest) = rest.split_at_checked(4 * count)?;
    let is_as_recorded = if own.is_empty() {
        are_recording_steps(rest)
    } else {
        rest.is_empty() && are_recording_steps(history)
    };
    let gains = gains.as_chunks::<4>().0;
    let point = |(index, &bytes): (usize, &[u8; 4])| {
        [range_ns * index as f64 / (count - 1) as f64, f32::from_le_bytes(bytes).into()]
    };
    (is_as_recorded && gains.iter().any(|gain| *gain != gains[0]))
        .then(|| RecordedGain::new(gains.iter().enumerate().map(point)))?
}

/// Whether a processing history holds only what a control unit does: filters, stacking and a shift.
/// Any other step may have changed the gain.
fn are_recording_steps(mut history: &[u8]) -> bool {
    loop {
        history = match history {
            [] => return true,
            [0x01..=0x04 | 0x0d | 0x4d, _, _, _, _, _, rest @ ..]
            | [0x3f | 0x40, _, _, _, _, rest @ ..] => rest,
            _ => return false,
        };
    }
}

/// Sample 1 flags a mark, but only in files whose sample 0 shows that both are still bookkeeping.
fn marks(blob: &Blob, layout: &Layout, traces: usize, channel: usize) -> Result<Vec<Mark>> {
    let width = layout.encoding.bytes();
    let all_ones = u32::MAX >> (32 - 8 * width);
    let (mut is_constant, mut counts_up, mut previous) = (true, true, None);
    let mut flagged = Vec::new();
    layout.visit(blob, traces, channel, |trace, record| {
        let [counter, flag] = [0, 1].map(|sample| {
            record.bytes[sample * width..][..width]
                .iter()
                .rfold(0, |word, &byte| word << 8 | u32::from(byte))
        });
        is_constant &= counter == all_ones;
        counts_up &= previous
            .replace(counter)
            .is_none_or(|before: u32| counter == before.wrapping_add(1) & all_ones);
        flagged.extend((flag != 0 && (is_constant || counts_up)).then_some((trace, flag)));
    })?;
    flagged
        .retain(|&(_, flag)| if is_constant { flag == 232 || flag == 232 << 8 } else { counts_up });
    // RADAN fills that word in every scan.
    if flagged.len() == traces && traces > 1 {
        flagged.clear();
    }
    Ok(flagged.into_iter().map(|(trace, _)| Mark { trace, label: String::new() }).collect())
}

/// Only the marks are taken: the rest of a DZX can be stale, and the DZT has it too.
fn dzx(text: &str) -> Result<Sidecar, String> {
    let document = crate::xml::parse(text)?;
    let marks =
        document.descendants().filter(|node| node.has_tag_name("WayPt")).filter_map(|point| {
            let child = |name| {
                Some(
                    point
                        .children()
                        .find(|node| node.has_tag_name(name))?
                        .text()
                        .unwrap_or_default()
                        .trim(),
                )
            };
            // `mark` is its kind where it has a name.
            let kind = child("mark")?;
            Some(Mark {
                trace: child("scan")?.parse().ok()?,
                label: child("name").unwrap_or(kind).into(),
            })
        });
    Ok(Sidecar { marks: marks.collect(), ..Sidecar::default() })
}

fn describe(header: Fields) -> BTreeMap<String, String> {
    let stamp = header.u32(32);
    let bits = |shift: u32, width: u32| stamp >> shift & ((1 << width) - 1);
    let created = (stamp != 0).then(|| {
        let date = format!("{}-{:02}-{:02}", 1980 + bits(25, 7), bits(21, 4), bits(16, 5));
        format!("{date}T{:02}:{:02}:{:02}", bits(11, 5), bits(5, 6), 2 * bits(0, 5))
    });
    let numbers = [
        ("scans_per_second", 10),
        ("scans_per_metre", 14),
        ("metres_per_mark", 18),
        ("position_ns", 22),
        ("range_ns", 26),
        ("relative_permittivity", 54),
    ];

    let hex = |at| {
        Some(
            block(header, at)
                .filter(|bytes| !bytes.is_empty())?
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect(),
        )
    };
    let texts = [
        ("created", created),
        ("bits_per_sample", Some(header.u16(6).to_string())),
        ("original_name", header.text(114, 12)),
        ("text", header.text(header.u16(44).into(), header.u16(46).into())),
        ("range_gain_hex", hex(40)),
        ("processing_history_hex", hex(48)),
    ];
    let numbers = numbers.map(|(key, offset)| (key, Some(header.f32(offset).to_string())));
    numbers.into_iter().chain(texts).filter_map(|(key, value)| Some((key.into(), value?))).collect()
}
