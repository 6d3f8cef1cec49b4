//! IDS DT: records of one length, headers first. The HDR_DT sidecar adds only marks.

use std::collections::BTreeMap;
use std::sync::Arc;

use echolith_core::WarningKind::DamagedData;
use echolith_core::{LIGHT_M_PER_NS, Mark, Radargram, Survey};

use crate::error::{InFile, Result};
use crate::gps::from_one;
use crate::input::{Blob, Input};
use crate::records::{Encoding, Fields, Layout, Recording, if_positive};
use crate::sidecar::{self, Sidecar};
use crate::text::{lines, number};

const CODE_BYTES: usize = 4;
const NUMBER_WIDTH: usize = 16;
/// Position x and y, angle, and a five-character frequency.
const ANTENNA_WIDTH: usize = 3 * NUMBER_WIDTH + 5;
const MAX_HEADER_RECORDS: usize = 4096;

/// The records before the first trace.
struct Records(Vec<Vec<u8>>);

impl Records {
    /// Codes are matched by prefix, since their padding holds stale bytes.
    fn payload(&self, code: &str) -> Option<Fields<'_>> {
        let record = self.0.iter().find(|record| record.starts_with(code.as_bytes()))?;
        Some(Fields::little(&record[CODE_BYTES..]))
    }

    /// x, y and MHz of the transmitter (side 0) or the receiver (side 1).
    fn antenna(&self, side: usize) -> Option<[Option<f64>; 3]> {
        let (fields, entry) = match self.payload("ATR") {
            Some(both) => (both, side),
            None => {
                let choice = self.payload("AC").map_or(1, |choice| choice.i32(4 + 8 * side));
                (
                    self.payload(["ATX", "ARX"][side])?,
                    usize::try_from(choice).ok()?.saturating_sub(1),
                )
            }
        };
        let field = |index, width| {
            number(&fields.text(entry * ANTENNA_WIDTH + index * NUMBER_WIDTH, width)?)
        };
        Some([field(0, NUMBER_WIDTH), field(1, NUMBER_WIDTH), field(3, 5)])
    }
}

pub(crate) fn read<'a>(input: &mut Input, blob: &Arc<Blob<'a>>) -> Result<Recording<'a>> {
    let start = blob.read(0, 6)?;
    let record_bytes = usize::from(Fields::little(&start).u16(4));
    if start[0] != b'V' || record_bytes < 64 || record_bytes % 2 == 1 {
        return Err(blob.invalid("not an IDS DT file: it does not begin with a version record"));
    }
    let mut records = Records(Vec::new());
    loop {
        let record = blob.read((records.0.len() * record_bytes) as u64, record_bytes)?;
        if record[0] == b'R' {
            break;
        }
        if records.0.len() == MAX_HEADER_RECORDS {
            return Err(
                blob.invalid(format!("no trace comes in its first {MAX_HEADER_RECORDS} records"))
            );
        }
        records.0.push(record.into_owned());
    }
    let main = records.payload("H").ok_or_else(|| blob.invalid("its H record is missing"))?;
    let value = |index: usize| {
        number(&main.text(44 + index * NUMBER_WIDTH, NUMBER_WIDTH)?).and_then(if_positive)
    };
    let window_s = value(2).ok_or_else(|| blob.invalid("its H record gives no time window"))?;

    let layout = Layout {
        offset: (records.0.len() * record_bytes) as u64,
        header_bytes: CODE_BYTES,
        ..Layout::plain((record_bytes - CODE_BYTES) / 2, Encoding::I16)
    };
    let count = layout.count(input, blob, usize::try_from(main.i32(12)).ok().filter(|&n| n > 0))?;
    let (mut damaged, mut invalid, mut marks) = (None, 0, Vec::new());
    layout.visit(blob, count, 0, |trace, code| {
        damaged = damaged.or((code.bytes[0] != b'R').then_some(trace));
        invalid += usize::from(code.bytes[1] == 1 && code.u16(2) == 6);
        marks.extend(mark(trace, code.bytes[1]));
    })?;
    if let Some(trace) = damaged {
        return Err(blob
            .invalid(format!("the record of trace {trace} is damaged: it does not begin with R")));
    }
    if invalid > 0 {
        input.warn(
            DamagedData,
            &blob.path,
            format!("the instrument flagged {invalid} trace(s) as invalid"),
        );
    }

    let mut radargram =
        Radargram::new(layout.read(blob, 0..1, 0)?, window_s * 1e9 / layout.samples as f64)
            .in_file(&blob.path)?;
    radargram.line.spacing_m = value(6);
    radargram.line.marks = marks;
    radargram.hints.permittivity = value(1).map(|m_per_s| (LIGHT_M_PER_NS * 1e9 / m_per_s).powi(2));
    if let Some([x, y, mhz]) = records.antenna(0) {
        radargram.antenna.frequency_mhz = mhz.and_then(if_positive);
        radargram.antenna.separation_m = records
            .antenna(1)
            .and_then(|[other_x, other_y, _]| if_positive((x? - other_x?).hypot(y? - other_y?)));
    }
    let mut survey = Survey::from(radargram);
    sidecar::attach(input, &blob.path, "HDR_DT", survey.channels_mut(), count, hdr_dt);
    survey.header = describe(&records);
    Ok(layout.recording(blob, survey, count))
}

fn mark(trace: usize, flag: u8) -> Option<Mark> {
    let label = match flag {
        7 => "system",
        8 | 9 => "user",
        _ => return None,
    };
    Some(Mark { trace, label: label.into() })
}

fn hdr_dt(text: &str) -> Result<Sidecar, String> {
    if !lines(text).any(|line| line.starts_with('<') && line.ends_with('>')) {
        return Err("it has no <TAG> lines".into());
    }
    let pairs = lines(text).zip(lines(text).skip(1));
    let marks =
        pairs.filter(|(tag, _)| tag.eq_ignore_ascii_case("<MARKER>")).filter_map(|(_, values)| {
            let mut values = values.split_whitespace();
            mark(from_one(values.next()?)?, values.next()?.parse().ok()?)
        });
    Ok(Sidecar { marks: marks.collect(), ..Sidecar::default() })
}

fn describe(records: &Records) -> BTreeMap<String, String> {
    let text = |code: &str| {
        let fields = records.payload(code)?;
        Some((code.to_owned(), fields.text(0, fields.bytes.len())?))
    };
    ["C", "I", "S", "AA", "AM", "FX", "FC", "FZ"].into_iter().filter_map(text).collect()
}
