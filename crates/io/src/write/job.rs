//! The files of one survey, which appear together or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use echolith_core::output::{self, Staged};
use echolith_core::{Progress, Stream, Survey, Warning, input::extension};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::listing::Listing;

pub(super) fn write(
    survey: &Survey<Stream>,
    path: &Path,
    progress: &Progress,
    listing: Option<Listing>,
) -> Result<Vec<Warning>> {
    output::check_not_input(path, &survey.sources)?;
    let mut job = Job {
        survey,
        path,
        progress,
        older: Input::on_disk(listing),
        staged: Vec::new(),
        sidecars: Vec::new(),
        warnings: Vec::new(),
    };
    super::writer(path)?(&mut job)?;
    // After the samples, so that a job killed over those leaves nothing.
    for (path, text) in &job.sidecars {
        job.staged
            .push(output::stage(path, &survey.sources, |out| out.write_all(text.as_bytes()))?);
    }
    job.staged.into_iter().try_for_each(Staged::commit)?;
    Ok(job.warnings)
}

/// One survey on its way into the files of one format.
pub(crate) struct Job<'a> {
    pub survey: &'a Survey<Stream<'a>>,
    pub path: &'a Path,
    pub progress: &'a Progress,
    older: Input<'static>,
    staged: Vec<Staged>,
    sidecars: Vec<(PathBuf, String)>,
    warnings: Vec<Warning>,
}

/// What went wrong while a file was being filled.
pub(crate) enum Failure {
    Read(echolith_core::Error),
    Write(io::Error),
}

impl From<echolith_core::Error> for Failure {
    fn from(cause: echolith_core::Error) -> Self {
        Self::Read(cause)
    }
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::Write(cause)
    }
}

impl<'a> Job<'a> {
    pub(super) fn warn(&mut self, message: impl std::fmt::Display) {
        self.warnings.push(Warning(format!("{}: {message}", self.path.display())));
    }

    /// Warns of each named thing that the line has and the format cannot hold.
    pub(super) fn leave_out(&mut self, things: &[(&str, bool)]) {
        let lost: Vec<&str> = things.iter().filter(|thing| thing.1).map(|thing| thing.0).collect();
        if !lost.is_empty() {
            self.warn(format!(
                "this format has no place for the line's {}; .h5 keeps everything",
                lost.join(", ")
            ));
        }
    }

    pub(super) fn only_channel(&self) -> Result<&'a Stream<'a>> {
        match self.survey.channels() {
            [only] => Ok(only),
            all => Err(Error::file(
                self.path,
                format!(
                    "this format holds one channel, and the survey has {}; pick one with --channel",
                    all.len()
                ),
            )),
        }
    }

    /// The traces and samples that every channel has.
    pub(super) fn common_dim(&self) -> Result<(usize, usize)> {
        let dim = |channel: &Stream| (channel.traces(), channel.head.samples_per_trace());
        let first = dim(&self.survey.channels()[0]);
        let is_common = self.survey.channels().iter().all(|channel| dim(channel) == first);
        is_common
            .then_some(first)
            .ok_or_else(|| Error::file(self.path, echolith_core::Error::UnequalChannels))
    }

    /// Fills the file of samples.
    pub fn fill(&mut self, fill: impl FnOnce(&mut dyn Write) -> Result<(), Failure>) -> Result<()> {
        let mut unread = None;
        let staged = output::stage(self.path, &self.survey.sources, |out| {
            fill(out).map_err(|failure| match failure {
                Failure::Write(cause) => cause,
                Failure::Read(cause) => io::Error::other(unread.insert(cause).to_string()),
            })
        });
        self.staged
            .push(unread.map_or(staged.map_err(Error::from), |cause| Err(Error::Data(cause)))?);
        Ok(())
    }

    /// Refuses to write beside a recording with another of these `endings`, which share sidecars.
    pub(super) fn check_alone(&self, endings: &[&str]) -> Result<()> {
        let mut others = endings.iter().filter(|&&ending| ending != extension(self.path));
        let Some(other) = others.find_map(|ending| self.older.companion(self.path, ending)) else {
            return Ok(());
        };
        let cause = format!(
            "its header or sidecars would replace those of {}; choose another name",
            other.display()
        );
        Err(Error::file(self.path, cause))
    }

    /// Writes a header or sidecar. With no `lines`, it only warns if an older one is there.
    pub(super) fn beside(&mut self, ending: &str, lines: &[String]) -> Result<()> {
        let older = self.older.companion(self.path, ending);
        if lines.is_empty() {
            if let Some(older) = older {
                self.warn(format!(
                    "{} is from another line, and will be read with this one",
                    older.display()
                ));
            }
            return Ok(());
        }
        let is_upper = self.path.extension().is_some_and(|own| own.to_ascii_uppercase() == own);
        let named = || {
            self.path.with_extension(if is_upper { ending.to_uppercase() } else { ending.into() })
        };
        let path: PathBuf =
            older.filter(|older| older.file_stem() == self.path.file_stem()).unwrap_or_else(named);
        output::check_writable(&path, &self.survey.sources)?;
        self.sidecars.push((path, lines.join("\r\n") + "\r\n"));
        Ok(())
    }
}
