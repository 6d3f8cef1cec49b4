//! The layout of model files and checkpoints.
//!
//! Eight bytes name the kind, and a `u32` gives the version. Parts follow, each after its length
//! as a `u64`; the first is JSON. A 64-bit FNV-1a checksum of all that ends the file. Numbers are
//! little-endian.

use std::path::Path;

use echolith_core::{FileError, input};
use serde::{Serialize, de::DeserializeOwned};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 4 << 30;

type Result<T> = std::result::Result<T, FileError>;

/// A kind of file.
pub struct Kind {
    /// Its first bytes.
    pub magic: [u8; 8],
    /// What messages call it.
    pub name: &'static str,
}

/// FNV-1a.
pub fn checksum(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

/// The bytes of a file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    input::read(path, MAX_BYTES)
}

impl Kind {
    /// The bytes of a file of this kind.
    pub fn pack(&self, header: &impl Serialize, parts: &[&[u8]]) -> Vec<u8> {
        let header = serde_json::to_vec(header).expect("headers are plain data");
        let mut bytes = [&self.magic[..], &VERSION.to_le_bytes()].concat();
        for part in [&header.as_slice()].into_iter().chain(parts) {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend(*part);
        }
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }

    /// The header and the parts of the file at `path`.
    pub fn unpack<'a, H: DeserializeOwned, const N: usize>(
        &self,
        path: &Path,
        bytes: &'a [u8],
    ) -> Result<(H, [&'a [u8]; N])> {
        let name = self.name;
        let damaged = || FileError::new(path, format_args!("this {name} is damaged or cut short"));
        let Some(rest) = bytes.strip_prefix(&self.magic) else {
            return Err(FileError::new(path, format_args!("this is not an Echolith {name}")));
        };
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (mut rest, stored) = rest.split_last_chunk().ok_or_else(damaged)?;
        if checksum(&bytes[..bytes.len() - 8]) != u64::from_le_bytes(*stored) {
            return Err(damaged());
        }
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            let cause = format!("this {name} has version {version}, and needs a newer Echolith");
            return Err(FileError::new(path, cause));
        }
        let mut next = || {
            let (len, after) = rest.split_first_chunk()?;
            let part;
            (part, rest) = after.split_at_checked(u64::from_le_bytes(*len).try_into().ok()?)?;
            Some(part)
        };
        let header =
            next().and_then(|json| serde_json::from_slice(json).ok()).ok_or_else(damaged)?;
        let parts: Vec<&[u8]> = std::iter::from_fn(next).collect();
        Ok((header, parts.try_into().map_err(|_| damaged())?))
    }
}

/// Numbers as a part of a file.
pub fn to_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The numbers in a part of a file.
pub fn to_floats(part: &[u8]) -> Vec<f32> {
    part.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}
