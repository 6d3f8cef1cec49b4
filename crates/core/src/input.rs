//! Text files that users write.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Reads UTF-8, or UTF-16 with its byte order mark; other encodings lose only their accented
/// letters. `None` if the file has more than `max_bytes`.
pub fn read_text(path: &Path, max_bytes: u64) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= max_bytes).then(|| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}
