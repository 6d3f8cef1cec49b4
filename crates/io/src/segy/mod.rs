//! SEG-Y as radar software writes it: either byte order, and times in picoseconds.

mod layout;
mod line;

use std::sync::Arc;

use echolith_core::{Line, Radargram, Setting, SettingError, Survey, TimeAxis, WarningKind};

pub(crate) use self::layout::layout;
use self::line::{TraceHeader, other_line, own_line, scaled};
use crate::error::{InFile, Result};
use crate::facts::Facts;
use crate::input::{Blob, Input};
use crate::records::{Fields, Layout, Recording};
use crate::{OpenOptions, ebcdic};

pub(crate) const TEXT_BYTES: usize = 3200;
pub(crate) const HEADER_BYTES: usize = 3600;
pub(crate) const TRACE_HEADER_BYTES: usize = 240;
/// Unassigned bytes of the trace header, in which Echolith keeps the position as an `f64`.
pub(crate) const EXACT_POSITION: usize = 232;
/// Wider than the traces of any ground radar; a spacing beyond it means a misused scalar.
const MAX_SPACING_M: f64 = 100.0;

pub(crate) fn read<'a>(
    input: &mut Input,
    blob: &Arc<Blob<'a>>,
    options: &OpenOptions,
) -> Result<Recording<'a>> {
    let layout = layout(blob)?;
    let count = layout.count(input, blob, None)?;
    let bytes = blob.read(0, HEADER_BYTES)?;
    let header = Fields { bytes: &bytes, big_endian: layout.big_endian };
    let text = match bytes[0] {
        0xc3 => Some(ebcdic::decode(&bytes[..TEXT_BYTES]).trim().into()),
        _ => header.text(0, TEXT_BYTES).filter(|text| text.is_ascii()),
    };
    let facts = Facts(text.as_deref().unwrap_or_default());
    let mut channels = Vec::new();
    for channel in 0..layout.channels {
        let Headers { traces, picoseconds, start_ns } =
            Headers::read(input, blob, layout, count, channel)?;
        let picoseconds = Some(header.u16(3216)).filter(|&ps| ps > 0).or(picoseconds);
        let exact_ns = Some(header.f64(3272) * 1e3)
            .filter(|ns| layout::is_revision_2(header) && (1e-4..1e3).contains(ns));
        let interval_ns = (options.sample_interval_ns)
            .or(exact_ns)
            .or(picoseconds.map(|ps| f64::from(ps) / 1000.0))
            .ok_or_else(|| {
                SettingError::needs(Setting::SampleInterval, "no header gives the sample interval")
            })
            .in_file(&blob.path)?;
        let mut radargram =
            Radargram::new(layout.read(blob, 0..1, channel)?, interval_ns).in_file(&blob.path)?;
        radargram.set_time(TimeAxis::new(start_ns, interval_ns).in_file(&blob.path)?);

        (radargram.line, radargram.antenna.separation_m) = match facts.are_present() {
            true => (own_line(&traces, &facts), None),
            false => other_line(
                &traces,
                if header.u16(3254) == 2 { 0.3048 } else { 1.0 },
                options.is_gather,
            ),
        };
        if let Some(spacing_m) =
            radargram.line.spacing_m.filter(|&spacing_m| spacing_m > MAX_SPACING_M)
        {
            if options.trace_spacing_m.is_none() {
                let setting = Setting::TraceSpacing;
                input.ask(WarningKind::DoubtfulPositions, setting, &blob.path, format!(
                    "its coordinates put traces {spacing_m:.0} m apart, which cannot be; give the spacing with {setting}"
                ));
            }
            let Line { fixes, marks, .. } = std::mem::take(&mut radargram.line);
            (radargram.line, radargram.antenna.separation_m) =
                (Line { fixes, marks, ..Line::default() }, None);
        }
        // Intervals beyond the field's range are stored as its limit.
        let rounding_ns = if picoseconds == Some(u16::MAX) { f64::MAX } else { 1e-3 };
        facts.restore(&mut radargram, count, rounding_ns).in_file(&blob.path)?;
        channels.push(radargram);
    }
    let mut survey = Survey::new(channels).in_file(&blob.path)?;
    let order = if layout.big_endian { "big" } else { "little" };
    survey.header.insert("byte_order".into(), order.into());
    survey.header.insert("format_code".into(), header.u16(3224).to_string());
    survey.header.extend(text.map(|text| ("text".into(), text)));
    Ok(layout.recording(blob, survey, count))
}

/// The trace headers of one channel.
struct Headers {
    traces: Vec<TraceHeader>,
    /// The sample interval of the first that gives one.
    picoseconds: Option<u16>,
    /// The delay of the first.
    start_ns: f64,
}

impl Headers {
    fn read(
        input: &mut Input,
        blob: &Blob,
        layout: Layout,
        count: usize,
        channel: usize,
    ) -> Result<Self> {
        let mut headers = Self { traces: Vec::new(), picoseconds: None, start_ns: 0.0 };
        let (mut first_len, mut odd, mut has_other_delay) = (0, None, false);
        layout.visit(blob, count, channel, |trace, fields| {
            // With no scalar the delay is in the interval's unit, as Radar Systems' programs have it.
            let scalar = Some(fields.i16(214)).filter(|scalar| scalar.unsigned_abs() > 1);
            let (start_ns, len) =
                (scaled(fields.i16(108).into(), scalar.unwrap_or(-1000)), fields.u16(114));
            if trace == 0 {
                (headers.start_ns, first_len) = (start_ns, len);
            }
            has_other_delay |= start_ns != headers.start_ns;
            odd = odd.or((len != 0 && first_len != 0 && len != first_len).then_some((trace, len)));
            headers.picoseconds =
                headers.picoseconds.or(Some(fields.u16(116)).filter(|&ps| ps > 0));
            headers.traces.push(TraceHeader::new(fields));
        })?;
        if let Some((trace, len)) = odd {
            return Err(blob.invalid(format!(
                "the header of trace {trace} gives {len} samples, and that of the first {first_len}; traces must be equally long"
            )));
        }
        if has_other_delay {
            input.warn(
                WarningKind::DoubtfulHeader,
                &blob.path,
                "its traces have different delays, and the first one's is used for all",
            );
        }
        Ok(headers)
    }
}
