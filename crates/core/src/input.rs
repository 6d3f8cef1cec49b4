//! Files and folders that users name.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::FileError;

/// The bytes of a file of at most `max_bytes`. A larger one is refused unread.
pub fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let unreadable = |cause| FileError::unreadable(path, cause);
    if path.is_dir() {
        let cause =
            io::Error::new(io::ErrorKind::IsADirectory, "it is a folder; name a file in it");
        return Err(unreadable(cause));
    }
    let (file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
    let stated = file.metadata().map_err(unreadable)?.len();
    if stated <= max_bytes {
        bytes.try_reserve_exact(stated as usize).map_err(|cause| unreadable(cause.into()))?;
        // A pipe states no length.
        file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if stated.max(bytes.len() as u64) > max_bytes {
        let limit = format_args!("a file of this kind may have at most {} MiB", max_bytes >> 20);
        return Err(FileError::new(path, limit));
    }
    Ok(bytes)
}

/// As [`read`], for UTF-8, or UTF-16 with its byte order mark. Other encodings lose only their
/// accented letters.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    Ok(encoding_rs::UTF_8.decode(&read(path, max_bytes)?).0.into_owned())
}

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What a folder holds that is not hidden, with `line2` before `LINE10`.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let listed =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|cause| FileError::unreadable(folder, cause))?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    paths.retain(|path| !name(path).starts_with('.'));
    sort_naturally(&mut paths);
    Ok(paths)
}

/// Puts `line2` before `LINE10`.
pub fn sort_naturally(paths: &mut [PathBuf]) {
    let name = |path: &Path| path.to_string_lossy().to_lowercase();
    paths.sort_by(|a, b| alphanumeric_sort::compare_str(name(a), name(b)).then(a.cmp(b)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_sort_by_value_in_any_letter_case() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["a1_9", "a1_10", "A02", "a3", "a010", "B1"];
        for name in names.iter().rev().chain([&".hidden"]) {
            File::create(folder.path().join(name)).unwrap();
        }
        assert_eq!(entries(folder.path()).unwrap(), names.map(|name| folder.path().join(name)));
    }

    #[test]
    fn a_missing_file_and_a_large_one_can_be_told_apart() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("large");
        assert_eq!(read(&path, 1 << 20).unwrap_err().kind, Some(io::ErrorKind::NotFound));
        File::create(&path).unwrap().set_len(1 << 20).unwrap();
        assert_eq!(read(&path, 1 << 20).unwrap().len(), 1 << 20);
        File::create(&path).unwrap().set_len(1 << 40).unwrap();
        let refused = read(&path, 1 << 20).unwrap_err();
        assert!(refused.kind.is_none() && refused.cause.ends_with("at most 1 MiB"), "{refused}");
    }
}
