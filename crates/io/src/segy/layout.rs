//! Where a SEG-Y file's traces lie, in revisions 0 to 2.

use super::{HEADER_BYTES, TEXT_BYTES, TRACE_HEADER_BYTES};
use crate::ebcdic;
use crate::error::{Error, Result};
use crate::input::Blob;
use crate::records::{Encoding, Fields, Layout};

const MOST_TEXT_HEADERS: u64 = 1000;
const MOST_TRACE_HEADERS: u32 = 100;
const MOST_CHANNELS: u16 = 64;
/// The sample formats of the standard that no radar writes.
const OTHER_FORMATS: [u16; 8] = [4, 7, 9, 10, 11, 12, 15, 16];

/// The byte order in which the header makes sense; big-endian, the standard, on a tie.
pub(crate) fn layout(blob: &Blob) -> Result<Layout> {
    let bytes = blob.read(0, HEADER_BYTES)?;
    let headers = [true, false].map(|big_endian| Fields { bytes: &bytes, big_endian });
    let has_remainder = |layout: &Layout| {
        !blob.len.saturating_sub(layout.offset).is_multiple_of(layout.trace_bytes() as u64)
    };
    let layouts =
        headers.into_iter().flat_map(|header| candidates(blob, header).unwrap_or_default());
    if let Some(layout) = layouts.min_by_key(has_remainder) {
        let header = Fields { bytes: &bytes, big_endian: layout.big_endian };
        return Ok(Layout {
            channels: channels(blob, layout, header.u16(3212)).unwrap_or(1),
            ..layout
        });
    }
    Err(match headers.map(|header| header.u16(3224)).into_iter().find(|code| OTHER_FORMATS.contains(code)) {
        Some(code) => Error::Unsupported {
            path: blob.path.clone(),
            what: format!("SEG-Y's sample format {code} is not supported; export it with format 1, 2, 3, 5, 6 or 8"),
        },
        None => blob.invalid("not a SEG-Y file, or a damaged one: in neither byte order does it give a sample count and a sample format of 1, 2, 3, 5, 6 or 8"),
    })
}

pub(super) fn is_revision_2(header: Fields) -> bool {
    header.bytes[3500].max(header.bytes[3501]) == 2
}

/// With each of the two counts of samples, the one that the standard prefers first.
fn candidates(blob: &Blob, header: Fields) -> Option<Vec<Layout>> {
    let encoding = match header.u16(3224) {
        1 => Encoding::IbmFloat,
        2 => Encoding::I32,
        3 => Encoding::I16,
        5 => Encoding::F32,
        6 => Encoding::F64,
        8 => Encoding::I8,
        _ => return None,
    };
    let offset =
        HEADER_BYTES as u64 + text_headers(blob, header.i16(3504)).unwrap_or(0) * TEXT_BYTES as u64;
    let first = blob.read(offset, TRACE_HEADER_BYTES).ok()?;
    let mut counts = [header.u16(3220), Fields { bytes: &first, ..header }.u16(114)];
    if header.u16(3502) != 1 {
        counts.reverse();
    }
    let more =
        Some(header.u32(3506)).filter(|&more| is_revision_2(header) && more <= MOST_TRACE_HEADERS);
    let layout = |samples: u16| Layout {
        offset,
        header_bytes: TRACE_HEADER_BYTES * (1 + more.unwrap_or(0) as usize),
        big_endian: header.big_endian,
        ..Layout::plain(samples.into(), encoding)
    };
    Some(counts.into_iter().filter(|&samples| samples > 0).map(layout).collect())
}

/// How many more text headers follow. Before revision 1 the `stated` field was free for any use.
fn text_headers(blob: &Blob, stated: i16) -> Option<u64> {
    if stated != -1 {
        return u64::try_from(stated).ok().filter(|count| count * (TEXT_BYTES as u64) < blob.len);
    }
    let blocks = (0..MOST_TEXT_HEADERS).map_while(|index| {
        blob.read(HEADER_BYTES as u64 + index * TEXT_BYTES as u64, TEXT_BYTES).ok()
    });
    let is_last = |block: &[u8]| {
        [String::from_utf8_lossy(block).into(), ebcdic::decode(block)]
            .iter()
            .any(|text: &String| text.to_uppercase().contains("ENDTEXT"))
    };
    (1..).zip(blocks).find(|(_, block)| is_last(block)).map(|(count, _)| count)
}

/// The traces of an ensemble are channels if their numbers start again after it.
fn channels(blob: &Blob, layout: Layout, per_ensemble: u16) -> Option<usize> {
    let count =
        usize::from(Some(per_ensemble).filter(|count| (2..=MOST_CHANNELS).contains(count))?);
    let mut takes_turns = [true; 2];
    let check = |trace: usize, fields: Fields| {
        for (holds, offset) in takes_turns.iter_mut().zip([4, 12]) {
            *holds &= fields.u32(offset) as usize == trace % count + 1;
        }
    };
    layout.visit(blob, 2 * count, 0, check).ok()?;
    takes_turns.contains(&true).then_some(count)
}
