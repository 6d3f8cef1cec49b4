//! Files that appear whole or not at all, and never replace an input.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::temporary;

/// Why an output was not written. Whatever stood at its path is unchanged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The output would replace a file that it is made from.
    #[error("{}: this is an input; choose another name for the output", .0.display())]
    IsInput(PathBuf),
    /// The file system refused.
    #[error("{}: cannot write: {cause}", path.display())]
    Write {
        /// The output.
        path: PathBuf,
        /// The refusal.
        cause: io::Error,
    },
}

/// A finished file under a temporary name. Dropping it leaves nothing behind.
#[derive(Debug)]
#[must_use = "the file appears only on commit"]
pub struct Staged {
    temporary: TempPath,
    path: PathBuf,
}

impl Staged {
    /// Gives the file its name.
    pub fn commit(self) -> Result<(), Error> {
        let Self { temporary, path } = self;
        temporary.persist(&path).map_err(|failure| Error::Write { path, cause: failure.error })
    }
}

/// Refuses a `path` that is one of `inputs` under any spelling.
pub fn check_not_input(path: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    let Ok(existing) = fs::canonicalize(path) else {
        return Ok(());
    };
    if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == existing)) {
        return Err(Error::IsInput(path.into()));
    }
    Ok(())
}

/// Runs `fill` on a temporary file beside `path`, creating the folder if need be.
pub fn stage(
    path: &Path,
    inputs: &[PathBuf],
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Staged, Error> {
    let refused = |cause| Error::Write { path: path.into(), cause };
    let folder = folder_of(path);
    // The folder comes first: a path through a missing one cannot be compared with the inputs.
    fs::create_dir_all(folder).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => refused(io::Error::new(
            io::ErrorKind::NotADirectory,
            format!("{} is a file, and a folder is needed", folder.display()),
        )),
        _ => refused(cause),
    })?;
    check_not_input(path, inputs)?;
    let write = || {
        if path.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        temporary::filled(folder, |file| {
            let mut writer = BufWriter::new(file);
            fill(&mut writer)?;
            writer.flush()?;
            // Some file systems tell of a full disk only now, when the old file is still there.
            if path.exists() { file.sync_data() } else { Ok(()) }
        })
    };
    Ok(Staged { temporary: write().map_err(refused)?, path: path.into() })
}

/// Checks that `path` could be written, before a long job finds out at its end.
pub fn check_writable(path: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    stage(path, inputs, |_| Ok(())).map(drop)
}

/// Writes one file: [`stage`], then [`Staged::commit`].
pub fn write(
    path: &Path,
    inputs: &[PathBuf],
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    stage(path, inputs, fill)?.commit()
}

/// Removes what an earlier, longer run left of numbered outputs: the `paths`, up to the first that
/// is no file. An input is kept.
pub fn remove_older(
    paths: impl IntoIterator<Item = PathBuf>,
    inputs: &[PathBuf],
) -> Result<(), Error> {
    let older = paths.into_iter().take_while(|path| path.is_file());
    older
        .filter(|path| check_not_input(path, inputs).is_ok())
        .try_for_each(|path| fs::remove_file(&path).map_err(|cause| Error::Write { path, cause }))
}

/// The folder that holds `path`; `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("result");
        write(&path, &[], |out| out.write_all(b"old")).unwrap();
        let failed = write(&path, &[], |out| {
            out.write_all(b"half")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(matches!(failed, Err(Error::Write { .. })));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn an_input_is_refused_under_any_spelling() {
        let folder = tempfile::tempdir().unwrap();
        let input = [folder.path().join("line")];
        fs::write(&input[0], "data").unwrap();
        for spelling in ["./line", "new/../line"] {
            let refused = write(&folder.path().join(spelling), &input, |out| out.write_all(b"x"));
            assert!(matches!(refused, Err(Error::IsInput(_))), "{spelling}");
        }
        assert_eq!(fs::read(&input[0]).unwrap(), b"data");
    }
}
