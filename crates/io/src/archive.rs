//! A zip file, such as a GPZ project, read as a folder: `site.gpz/Grid/Line 1/Line 1.DT1`.
//!
//! Members are unpacked one at a time into memory, and never onto the disk.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use echolith_core::FileError;
use echolith_core::input::{extension, sort_naturally};
use zip::ZipArchive;

use crate::error::{Error, Result};

const MOST_MEMBERS: usize = 100_000;
const MOST_NAME_BYTES: usize = 1024;
/// Of one member, unpacked.
const MOST_BYTES: u64 = 1 << 30;

pub(crate) struct Archive {
    pub path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
    /// Each one's path under that of the archive, and its index in it.
    members: Vec<(PathBuf, usize)>,
}

impl Archive {
    /// The archive that `path` is, or lies in.
    pub fn around(path: &Path) -> Option<&Path> {
        path.ancestors()
            .find(|outer| matches!(&*extension(outer), "gpz" | "zip") && outer.is_file())
    }

    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| FileError::unreadable(path, cause))?;
        let damaged = |cause| {
            let advice = "if it is a GPZ project, export its lines from EKKO_Project as DT1";
            Error::file(path, format_args!("it cannot be read as a zip file ({cause}); {advice}"))
        };
        let zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        if zip.len() > MOST_MEMBERS {
            return Err(Error::file(
                path,
                format_args!("it holds more than the limit of {MOST_MEMBERS} files"),
            ));
        }
        let mut members = Vec::new();
        for (index, name) in zip.file_names().enumerate() {
            let name = name.map_err(damaged)?.replace('\\', "/");
            let parts = || name.split('/').filter(|part| !matches!(*part, "" | "."));
            if name.len() > MOST_NAME_BYTES
                || name.starts_with('/')
                || parts().any(|part| part == ".." || part.contains(':'))
            {
                let cause = format!(
                    "a name in it leads out of it, or has more than {MOST_NAME_BYTES} bytes"
                );
                return Err(Error::file(path, cause));
            }
            if !name.ends_with('/') && !parts().any(|part| part.starts_with('.')) {
                members
                    .push((parts().fold(path.to_owned(), |folder, part| folder.join(part)), index));
            }
        }
        Ok(Self { path: path.into(), zip, members })
    }

    /// The files in `folder` and in the folders below it, with `line2` before `line10`.
    pub fn below(&self, folder: &Path) -> Vec<PathBuf> {
        let paths = self.members.iter().map(|member| &member.0);
        let mut paths = Vec::from_iter(
            paths.filter(|path| *path != folder && path.starts_with(folder)).cloned(),
        );
        sort_naturally(&mut paths);
        paths
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.members.iter().any(|member| member.0 == path)
    }

    pub fn unpack(&mut self, path: &Path) -> Result<Vec<u8>> {
        let member = self.members.iter().find(|member| member.0 == path);
        let (_, index) = member
            .ok_or_else(|| FileError::unreadable(path, std::io::ErrorKind::NotFound.into()))?;
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::file(path, format_args!("it cannot be unpacked: {cause}"))
        };
        let packed = self.zip.by_index(*index).map_err(|cause| damaged(&cause))?;
        let (size, mut bytes) = (packed.size(), Vec::new());
        if size > MOST_BYTES {
            let limit = MOST_BYTES >> 20;
            return Err(Error::file(
                path,
                format_args!(
                    "it unpacks to more than the limit of {limit} MiB; unpack it onto a disk"
                ),
            ));
        }
        // The byte beyond its end makes the library compare the checksum.
        packed.take(size + 1).read_to_end(&mut bytes).map_err(|cause| damaged(&cause))?;
        if bytes.len() as u64 == size {
            Ok(bytes)
        } else {
            Err(damaged(&"it has not the size that it states"))
        }
    }
}
