//! NumPy's `.npy`.

use echolith_core::MAX_SAMPLES_IN_MEMORY;
use ndarray_npy::npy::header::Header;

use super::Matrices;
use crate::error::{Error, Result};
use crate::input::Blob;
use crate::records::{Encoding, Layout};

/// NumPy's header takes 128 bytes, and has one dictionary with one tuple. The parser recurses on brackets.
const MOST_HEADER_BYTES: u64 = 1024;
const MOST_BRACKETS: usize = 2;
const MOST_CHANNELS: usize = 256;

pub(super) fn read(blob: &Blob) -> Result<Matrices> {
    let unsupported = |what: String| Error::Unsupported { path: blob.path.clone(), what };
    let start = blob.read(0, blob.len.min(MOST_HEADER_BYTES) as usize)?;
    let end = start.iter().skip(10).position(|&byte| byte == b'\n').map_or(0, |at| at + 11);
    let is_long = start.get(6) != Some(&1) && start.get(10..12) != Some(&[0, 0]);
    if is_long
        || start[..end].iter().skip(10).filter(|byte| b"([{".contains(byte)).count() > MOST_BRACKETS
    {
        return Err(unsupported("this is no NumPy array of plain numbers".into()));
    }
    let header = Header::from_reader(&mut &start[..end])
        .map_err(|cause| blob.invalid(format!("its NumPy header is damaged: {cause}")))?;
    let name = header.type_descriptor.as_string().map_or("", String::as_str);
    let encoding = match name.get(1..).unwrap_or_default() {
        "f4" => Encoding::F32,
        "f8" => Encoding::F64,
        "i1" => Encoding::I8,
        "i2" => Encoding::I16,
        "i4" => Encoding::I32,
        "i8" => Encoding::I64,
        "u1" => Encoding::U8,
        "u2" => Encoding::U16,
        _ => {
            return Err(unsupported(format!(
                "NumPy's type {name} is not supported; save the array as float32"
            )));
        }
    };
    let is_fortran = header.layout.is_fortran();
    let [channels, rows, columns] = match header.shape[..] {
        [len] => [1, 1, len],
        [rows, columns] if is_fortran => [1, columns, rows],
        [rows, columns] => [1, rows, columns],
        [channels @ ..=MOST_CHANNELS, rows, columns] if !is_fortran => [channels, rows, columns],
        _ => {
            return Err(unsupported(format!(
                "an array of shape {:?} is not supported; save traces by samples, in C order after at most {MOST_CHANNELS} channels",
                header.shape
            )));
        }
    };
    let samples = [rows, columns]
        .into_iter()
        .fold(channels as u64, |count, len| count.saturating_mul(len as u64));
    if !(1..=MAX_SAMPLES_IN_MEMORY).contains(&samples)
        || samples * encoding.bytes() as u64 > blob.len - end as u64
    {
        return Err(blob.invalid(format!(
            "its shape of {:?} is empty, too large, or more than the file holds",
            header.shape
        )));
    }
    let channel = |index: usize| {
        let offset = (end + index * rows * columns * encoding.bytes()) as u64;
        let layout = Layout {
            offset,
            big_endian: name.starts_with('>'),
            ..Layout::plain(columns, encoding)
        };
        let matrix = layout.read(blob, 0..rows, 0)?;
        Ok(if is_fortran && header.shape.len() == 2 { matrix.reversed_axes() } else { matrix })
    };
    Ok(Matrices {
        channels: (0..channels).map(channel).collect::<Result<_>>()?,
        ..Matrices::default()
    })
}
