//! A log that is written while the radar runs.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use echolith_core::output::Destination;
use echolith_core::{Warning, WarningKind, output};

use super::write::Writer;
use super::{Dialect, Row};
use crate::error::{Error, Result};
use crate::scan::{Config, Scan};

/// Puts each scan on the disk as it comes, since none can be taken again.
///
/// Until [`Self::finish`] the log is `NAME.1.partial`, or the next such name that is free. That is
/// what a kill or a full disk leaves, and [`Log::open`](super::Log::open) opens it.
#[derive(Debug)]
pub struct Recorder {
    path: PathBuf,
    keeps_older: bool,
    config: Config,
    writer: Writer,
    /// From the first scan on.
    partial: Option<(PathBuf, BufWriter<File>)>,
    scans: usize,
}

impl Recorder {
    /// For a radar with these settings. Nothing is written before the first scan.
    pub fn new(to: impl Into<Destination>, config: Config) -> Result<Self> {
        let to = to.into();
        let (path, keeps_older) = (to.path(), !to.is_forced());
        // An older log is no obstacle, since it is kept under another name.
        output::check_writable(Destination::new(path).known().force(true), &[])?;
        let writer = Writer::new(Dialect::default());
        Ok(Self { path: path.into(), keeps_older, config, writer, partial: None, scans: 0 })
    }

    /// The number of scans written.
    pub fn scans(&self) -> usize {
        self.scans
    }

    /// Adds a scan. After an error the recorder is to be dropped, which leaves the scans so far.
    pub fn push(&mut self, scan: Scan) -> Result<()> {
        self.append(scan).map_err(|cause| self.failure(cause))?;
        self.scans += 1;
        Ok(())
    }

    /// Gives the log its name, if it has a scan. An older `NAME.csv` becomes `NAME.1.csv`, or the
    /// next such name that is free, with a warning, unless the destination was forced.
    pub fn finish(self) -> Result<Vec<Warning>> {
        let Some((partial, out)) = &self.partial else { return Ok(Vec::new()) };
        let finish = || {
            out.get_ref().sync_data()?;
            let mut warnings = Vec::new();
            if self.keeps_older && self.path.exists() {
                let ending = self.path.extension().unwrap_or_default();
                let kept = first_free(|number| {
                    self.path.with_extension(number).with_added_extension(ending)
                });
                fs::rename(&self.path, &kept)?;
                let [old, new] = [&self.path, &kept].map(|path| path.display());
                warnings.push(Warning::new(
                    WarningKind::Renamed,
                    format!("the older {old} is now {new}"),
                ));
            }
            fs::rename(partial, &self.path).map(|()| warnings)
        };
        finish().map_err(|cause| self.failure(cause))
    }

    fn append(&mut self, scan: Scan) -> io::Result<()> {
        let (_, out) = match &mut self.partial {
            Some(partial) => partial,
            none => {
                let partial = none.insert(create_partial(&self.path)?);
                let config = Row::Config { host_time_s: None, config: self.config };
                self.writer.row(&config, &mut partial.1)?;
                partial
            }
        };
        self.writer.row(&Row::Scan(scan), out)?;
        out.flush()
    }

    fn failure(&self, cause: io::Error) -> Error {
        let kept = self.partial.as_ref().map_or(String::new(), |(partial, _)| {
            format!("; the first {} scans are in {}", self.scans, partial.display())
        });
        let cause = io::Error::new(cause.kind(), format!("{cause}{kept}"));
        output::Error::Write { path: self.path.clone(), cause }.into()
    }
}

fn create_partial(path: &Path) -> io::Result<(PathBuf, BufWriter<File>)> {
    let partial = first_free(|number| path.with_added_extension(number + ".partial"));
    File::create_new(&partial).map(|file| (partial, BufWriter::new(file)))
}

fn first_free(name: impl Fn(String) -> PathBuf) -> PathBuf {
    (1u64..).map(|number| name(number.to_string())).find(|name| !name.exists()).unwrap_or_default()
}
