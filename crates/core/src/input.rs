//! Files that are read whole, up to a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// `None` if the file has more than `max_bytes`. Of such a file nothing is read.
pub fn read_bytes(path: &Path, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let len = file.metadata()?.len();
    if len > max_bytes {
        return Ok(None);
    }
    bytes.try_reserve_exact(len as usize)?;
    // A pipe states no length.
    file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= max_bytes).then_some(bytes))
}

/// As [`read_bytes`], for UTF-8, or UTF-16 with its byte order mark; other encodings lose only
/// their accented letters.
pub fn read_text(path: &Path, max_bytes: u64) -> io::Result<Option<String>> {
    Ok(read_bytes(path, max_bytes)?.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}
