//! The files of one recording, on disk or in memory.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use echolith_core::output::folder_of;
use echolith_core::{FileError, Setting, Warning, WarningKind};

use crate::MAX_SIDECAR_BYTES;
use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::folder::lines_in;
use crate::listing::Listing;

/// Finds and opens files, and remembers which were read and what was odd about them.
pub(crate) struct Input<'a> {
    /// All count as lying in one folder.
    memory: Option<&'a [(&'a str, &'a [u8])]>,
    /// Of the folder that was last looked in.
    listing: RefCell<Option<Listing>>,
    /// The one that the recording lies in.
    archive: RefCell<Option<Archive>>,
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
}

/// One open file.
pub(crate) struct Blob<'a> {
    pub path: PathBuf,
    pub len: u64,
    pub content: Content<'a>,
}

pub(crate) enum Content<'a> {
    File(Mutex<File>),
    Bytes(Cow<'a, [u8]>),
}

impl<'a> Input<'a> {
    pub fn on_disk(listing: Option<Listing>) -> Self {
        Self {
            memory: None,
            listing: listing.into(),
            archive: None.into(),
            sources: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn in_memory(files: &'a [(&'a str, &'a [u8])]) -> Self {
        Self { memory: Some(files), ..Self::on_disk(None) }
    }

    /// Opens the archive that `path` lies in, if it does. An archive of one line stands for that line.
    pub fn enter(&mut self, path: &Path) -> Result<PathBuf> {
        let Some(outer) = Archive::around(path).filter(|_| self.memory.is_none()) else {
            return Ok(path.into());
        };
        let archive = self.archive.get_mut().insert(Archive::open(outer)?);
        if archive.below(path).is_empty() && path != outer {
            return Ok(path.into());
        }
        match &lines_in(&[path.into()])?[..] {
            [only] => Ok(only.clone()),
            all => Err(Error::file(
                path,
                format_args!(
                    "it holds {} lines, and counts as a folder; name one, such as {:?}",
                    all.len(),
                    all.first().map_or(path, PathBuf::as_path)
                ),
            )),
        }
    }

    /// The archive that files were read from.
    pub fn archive_path(&self) -> Option<PathBuf> {
        Some(self.archive.borrow().as_ref()?.path.clone())
    }

    pub fn warn(&mut self, kind: WarningKind, path: &Path, message: impl Display) {
        self.warnings.push(Warning::new(kind, message).about(path.display()));
    }

    /// A warning that `setting` resolves.
    pub fn ask(&mut self, kind: WarningKind, setting: Setting, path: &Path, message: impl Display) {
        self.warnings.push(Warning::new(kind, message).needs(setting).about(path.display()));
    }

    pub fn exists(&self, path: &Path) -> bool {
        match self.memory {
            Some(files) => files.iter().any(|(name, _)| file_name(name) == file_name(&path)),
            None => {
                path.is_file() || self.archive.borrow().as_ref().is_some_and(|zip| zip.holds(path))
            }
        }
    }

    pub fn open(&mut self, path: &Path) -> Result<Blob<'a>> {
        let blob = self.peek(path)?;
        if self.memory.is_none() {
            self.sources.push(path.into());
        }
        if blob.len == 0 {
            return Err(Error::Empty(path.into()));
        }
        Ok(blob)
    }

    /// Opens a file that does not count as a source.
    pub fn peek(&self, path: &Path) -> Result<Blob<'a>> {
        if let Some(archive) =
            self.archive.borrow_mut().as_mut().filter(|zip| path.starts_with(&zip.path))
        {
            let bytes = archive.unpack(path)?;
            return Ok(Blob {
                path: path.into(),
                len: bytes.len() as u64,
                content: Content::Bytes(bytes.into()),
            });
        }
        let open = || match self.memory {
            Some(files) => {
                let found = files.iter().find(|(name, _)| file_name(name) == file_name(&path));
                let (_, bytes) = found.ok_or(io::ErrorKind::NotFound)?;
                Ok((bytes.len() as u64, Content::Bytes(Cow::Borrowed(bytes))))
            }
            None => {
                let metadata = fs::metadata(path)?;
                if !metadata.is_file() {
                    return Err(io::Error::other("it is a folder or a device, not a file"));
                }
                Ok((metadata.len(), Content::File(Mutex::new(File::open(path)?))))
            }
        };
        let (len, content) = open().map_err(|cause| FileError::unreadable(path, cause))?;
        Ok(Blob { path: path.into(), len, content })
    }

    /// Reads a header or sidecar.
    pub fn text(&mut self, path: &Path) -> Result<String> {
        let blob = self.open(path)?;
        if blob.len > MAX_SIDECAR_BYTES {
            let limit = MAX_SIDECAR_BYTES >> 20;
            return Err(Error::file(path, format!("a text file may have at most {limit} MiB")));
        }
        let bytes = blob.read(0, blob.len as usize)?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.replace('\0', ""))
    }

    /// The names in the folder of `path`.
    pub fn neighbours(&self, path: &Path) -> Listing {
        let (folder, mut last) = (folder_of(path), self.listing.borrow_mut());
        let archive = self.archive.borrow();
        if let Some(archive) = archive.as_ref().filter(|zip| folder.starts_with(&zip.path)) {
            let files = archive.below(folder).into_iter().filter(|file| folder_of(file) == folder);
            return Listing::from_names(folder, files.map(|file| file_name(&file).into()));
        }
        last.take_if(|listing| listing.folder != folder);
        let list = || match self.memory {
            Some(files) => {
                Listing::from_names(folder, files.iter().map(|(name, _)| file_name(name).into()))
            }
            None => Listing::new(folder),
        };
        last.get_or_insert_with(list).clone()
    }

    /// The file named like `path` but for its extension, in any letter case.
    pub fn companion(&self, path: &Path, extension: &str) -> Option<PathBuf> {
        self.neighbours(path)
            .spellings(path.with_extension(extension).file_name()?)
            .map(|name| path.with_file_name(name))
            .min_by_key(|other| other.file_stem() != path.file_stem())
    }

    /// The header file that the samples in `path` cannot be read without.
    pub fn header_of(&self, path: &Path, extension: &str) -> Result<PathBuf> {
        self.companion(path, extension).ok_or_else(|| Error::MissingFile {
            path: path.into(),
            role: "header",
            missing: path.with_extension(extension),
        })
    }
}

impl Blob<'_> {
    pub fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>> {
        let end = offset.saturating_add(len as u64);
        if end > self.len {
            return Err(self.invalid(format!(
                "the file is cut short or of another format: it has {} bytes, and needs at least {end}",
                self.len
            )));
        }
        match &self.content {
            Content::Bytes(bytes) => Ok(Cow::Borrowed(&bytes[offset as usize..end as usize])),
            Content::File(file) => {
                let mut bytes = vec![0; len];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(offset))
                    .and_then(|_| file.read_exact(&mut bytes))
                    .map_err(|cause| FileError::unreadable(&self.path, cause))?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    pub fn invalid(&self, cause: impl Display) -> Error {
        Error::file(&self.path, cause)
    }
}

fn file_name(path: &impl AsRef<Path>) -> &std::ffi::OsStr {
    path.as_ref().file_name().unwrap_or_default()
}
