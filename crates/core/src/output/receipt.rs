//! How a later run knows which files Echolith wrote.
//!
//! Each guarded output has a receipt in the hidden folder `.echolith` beside it: a file named by
//! a hash of the output's name and content. An edit therefore makes the output somebody else's.
//! The receipt is empty, or holds the way to the input that the output is named after.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::folder_of;

const FOLDER: &str = ".echolith";
const LOCK: &str = "lock";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Receipt(PathBuf);

/// Passes an output's bytes on, and works out its receipt.
pub(super) struct Hashing<W> {
    out: W,
    hash: Xxh3,
    receipts: PathBuf,
}

impl<W: Write> Hashing<W> {
    pub fn new(path: &Path, out: W) -> Self {
        let mut hash = Xxh3::new();
        // Some file systems take any letter case for the same name.
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        hash.update(format!("{name}/").as_bytes());
        Self { out, hash, receipts: folder_of(path).join(FOLDER) }
    }

    pub fn receipt(&self) -> Receipt {
        Receipt(self.receipts.join(format!("{:032x}", self.hash.digest128())))
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.out.write(bytes)?;
        self.hash.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Receipt {
    /// That of the file at `path` as it is now, if it has one.
    pub fn find(path: &Path) -> Option<Self> {
        let mut hashing = Hashing::new(path, io::sink());
        if !hashing.receipts.is_dir() {
            return None;
        }
        let mut file = BufReader::with_capacity(1 << 18, File::open(path).ok()?);
        io::copy(&mut file, &mut hashing).ok()?;
        Some(hashing.receipt()).filter(|receipt| receipt.0.is_file())
    }

    /// The input that the output is named after, if that still exists.
    pub fn origin(&self) -> Option<PathBuf> {
        let way = fs::read_to_string(&self.0).ok().filter(|way| !way.is_empty())?;
        self.outputs().join(way).canonicalize().ok()
    }

    /// The way to `origin` is kept relative, so that a project can be moved or copied whole.
    pub fn issue(&self, origin: Option<&Path>) -> io::Result<()> {
        let way = || {
            pathdiff::diff_paths(origin?.canonicalize().ok()?, self.outputs().canonicalize().ok()?)
        };
        fs::write(&self.0, way().unwrap_or_default().to_string_lossy().as_bytes())
    }

    pub fn withdraw(&self) {
        // One that stays vouches only for content that Echolith did write.
        let _ = fs::remove_file(&self.0);
    }

    fn outputs(&self) -> &Path {
        folder_of(folder_of(&self.0))
    }
}

/// Keeps other runs from changing the outputs in `folder` until it is dropped.
pub(super) fn lock(folder: &Path) -> io::Result<File> {
    let receipts = folder.join(FOLDER);
    if fs::create_dir(&receipts).is_ok() {
        // Whoever may write outputs into a shared folder must be able to leave receipts there.
        let _ =
            fs::metadata(folder).and_then(|own| fs::set_permissions(&receipts, own.permissions()));
    }
    let path = receipts.join(LOCK);
    let file = File::options().append(true).create(true).open(&path);
    let file = file.or_else(|refusal| File::open(&path).map_err(|_| refusal))?;
    // Some network file systems have no locks. Each file is whole even so.
    let _ = file.lock();
    Ok(file)
}

/// Waits for a run that is changing the outputs in `folder`, and writes nothing.
pub(super) fn lock_shared(folder: &Path) -> Option<File> {
    File::open(folder.join(FOLDER).join(LOCK)).ok().filter(|file| file.lock_shared().is_ok())
}
