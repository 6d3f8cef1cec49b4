//! A file of finished traces, from which an interrupted B-scan carries on.
//!
//! It holds a first line that names its version, then records of one length: the trace's number,
//! its samples, and a hash of both with the model's fingerprint. A record that was cut short, or
//! that comes from another model or engine, fails its hash.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use echolith_scene::Grid;

const FIRST_LINE: &[u8] = b"echolith finished traces 1\n";

pub(crate) struct Journal {
    file: File,
    fingerprint: u64,
}

/// Everything that the traces depend on.
fn fingerprint(grid: &Grid, engine: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    let snapshots = format!("{:?}", grid.snapshots);
    (env!("CARGO_PKG_VERSION"), engine, grid.fingerprint(), snapshots).hash(&mut hasher);
    hasher.finish()
}

impl Journal {
    /// Opens or creates the file, and passes `restore` each trace that it holds.
    pub fn open(
        path: &Path,
        grid: &Grid,
        engine: &str,
        mut restore: impl FnMut(usize, &[f32]),
    ) -> io::Result<Self> {
        std::fs::create_dir_all(echolith_core::output::folder_of(path))?;
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another run is using it"));
        }
        let mut start = Vec::new();
        Read::by_ref(&mut file).take(FIRST_LINE.len() as u64).read_to_end(&mut start)?;
        if !FIRST_LINE.starts_with(&start) {
            return Err(io::Error::other("it holds something else; move it away"));
        }
        file.write_all(&FIRST_LINE[start.len()..])?;

        let mut journal = Self { file, fingerprint: fingerprint(grid, engine) };
        let mut record = vec![0; 8 + 4 * grid.plan.channels * grid.plan.iterations + 8];
        let mut valid = FIRST_LINE.len() as u64;
        while journal.file.read_exact(&mut record).is_ok() {
            let (content, hash) = record.split_at(record.len() - 8);
            let Some((trace, samples)) =
                content.split_first_chunk().filter(|_| hash == journal.hash(content))
            else {
                break;
            };
            restore(
                u64::from_le_bytes(*trace) as usize,
                &samples.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect::<Vec<_>>(),
            );
            valid += record.len() as u64;
        }
        journal.file.set_len(valid)?;
        journal.file.seek(SeekFrom::Start(valid))?;
        Ok(journal)
    }

    pub fn append<'a>(
        &mut self,
        trace: usize,
        samples: impl Iterator<Item = &'a f32>,
    ) -> io::Result<()> {
        let mut record = (trace as u64).to_le_bytes().to_vec();
        record.extend(samples.flat_map(|sample| sample.to_le_bytes()));
        record.extend(self.hash(&record));
        self.file.write_all(&record)
    }

    fn hash(&self, content: &[u8]) -> [u8; 8] {
        let mut hasher = DefaultHasher::new();
        (self.fingerprint, content).hash(&mut hasher);
        hasher.finish().to_le_bytes()
    }
}
