//! MATLAB's `.mat` of versions 5 to 7.

use std::io::Read;

use flate2::read::ZlibDecoder;
use matfile::{Array, MatFile, NumericData};
use ndarray::{Array2, ShapeBuilder};

use super::Matrices;
use crate::error::{Error, Result};
use crate::input::Blob;
use crate::records::Fields;

const HEADER_BYTES: usize = 128;
/// Of the file, packed or unpacked.
const MOST_BYTES: usize = 1 << 30;
/// The types of its elements.
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
/// The classes of arrays that hold plain numbers.
const NUMERIC: std::ops::RangeInclusive<u32> = 6..=15;

pub(super) fn read(blob: &Blob) -> Result<Matrices> {
    let file = MatFile::parse(&numeric_part(blob)?[..])
        .map_err(|_| blob.invalid("its MATLAB arrays are damaged"))?;
    let is_matrix = |array: &&Array| matches!(array.size()[..], [(2..), (2..)]);
    let found = Vec::from_iter(file.arrays().iter().filter(is_matrix));
    let [array] = found[..] else {
        let names = Vec::from_iter(found.iter().take(9).map(|array| array.name())).join(", ");
        return Err(blob.invalid(format!(
            "it must hold one matrix of numbers outside any struct, and has {}: {names}",
            found.len()
        )));
    };
    macro_rules! real {
        ($($class:ident),*) => {
            match array.data() {
                $(NumericData::$class { real, imag: None } => Vec::from_iter(real.iter().map(|&value| value as f32)),)*
                NumericData::Single { real, imag: None } => real.clone(),
                _ => return Err(blob.invalid("its matrix is complex; save the real part")),
            }
        };
    }
    let values = real!(Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Double);
    let matrix = Array2::from_shape_vec((array.size()[0], array.size()[1]).f(), values)
        .map_err(|cause| blob.invalid(cause))?;
    Ok(Matrices { channels: vec![matrix], ..Matrices::default() })
}

/// The file with only its numeric arrays, unpacked here because the library sets no limit.
fn numeric_part(blob: &Blob) -> Result<Vec<u8>> {
    let too_large = || {
        blob.invalid(format!(
            "its arrays are damaged, or unpack to more than the limit of {} MiB",
            MOST_BYTES >> 20
        ))
    };
    let bytes = blob.read(
        0,
        usize::try_from(blob.len).ok().filter(|&len| len <= MOST_BYTES).ok_or_else(too_large)?,
    )?;
    let big_endian = match bytes.get(HEADER_BYTES - 4..HEADER_BYTES) {
        Some([0, 1, b'I', b'M']) => false,
        Some([1, 0, b'M', b'I']) => true,
        _ => {
            let what = "this is no MATLAB file of version 5 to 7; save it with -v7".into();
            return Err(Error::Unsupported { path: blob.path.clone(), what });
        }
    };
    let (mut kept, mut rest, mut room) =
        (bytes[..HEADER_BYTES].to_vec(), &bytes[HEADER_BYTES..], MOST_BYTES);
    while rest.len() >= 8 {
        let tag = Fields { bytes: rest, big_endian };
        let element;
        (element, rest) = rest
            .split_at_checked(8 + tag.u32(4) as usize)
            .ok_or_else(|| blob.invalid("the file is cut short"))?;
        let mut unpacked = Vec::new();
        if tag.u32(0) == COMPRESSED {
            let mut packed = ZlibDecoder::new(&element[8..]).take(room as u64 + 1);
            packed.read_to_end(&mut unpacked).map_err(|_| too_large())?;
        }
        let element =
            Fields { bytes: if unpacked.is_empty() { element } else { &unpacked }, big_endian };
        room = room.checked_sub(element.bytes.len()).ok_or_else(too_large)?;
        let is_whole =
            element.bytes.len() >= 20 && element.bytes.len() == 8 + element.u32(4) as usize;
        if is_whole && element.u32(0) == MATRIX && NUMERIC.contains(&(element.u32(16) & 0xff)) {
            kept.extend_from_slice(element.bytes);
        }
    }
    Ok(kept)
}
