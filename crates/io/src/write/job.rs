//! The files of one survey, which appear together or not at all.

use std::io::{self, Write};
use std::path::Path;

use echolith_core::output::{self, Destination, Outputs};
use echolith_core::{
    ErrorKind, Progress, Radargram, Setting, SettingError, Stream, Survey, Warning, WarningKind,
};

use crate::error::{Error, InFile, Result};
use crate::input::Input;
use crate::listing::Listing;

pub(super) fn write(
    survey: &Survey<Stream>,
    to: Destination,
    progress: &Progress,
    listing: Option<Listing>,
) -> Result<Vec<Warning>> {
    let path = to.path();
    output::check_not_input(path, &survey.sources)?;
    let mut job = Job {
        survey,
        path,
        to: &to,
        progress,
        older: Input::on_disk(listing),
        outputs: Outputs::new(&survey.sources),
        sidecars: Vec::new(),
        warnings: Vec::new(),
    };
    super::writer(path)?(&mut job)?;
    // After the samples, so that a job killed over those leaves nothing.
    for (to, text) in &job.sidecars {
        match text {
            Some(text) => job.outputs.add(to, text)?,
            None => job.outputs.without(to)?,
        }
    }
    job.outputs.commit()?;
    Ok(job.warnings)
}

/// One survey on its way into the files of one format.
pub(crate) struct Job<'a> {
    pub survey: &'a Survey<Stream<'a>>,
    pub path: &'a Path,
    pub progress: &'a Progress,
    to: &'a Destination,
    older: Input<'static>,
    outputs: Outputs<'a>,
    /// With no text, the line has no such sidecar.
    sidecars: Vec<(Destination, Option<String>)>,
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
    /// Tells of what the format cannot hold exactly.
    pub(super) fn warn(&mut self, message: impl std::fmt::Display) {
        self.warnings
            .push(Warning::new(WarningKind::LossyFormat, message).about(self.path.display()));
    }

    /// Warns of each named thing that the line has and the format cannot hold.
    pub(super) fn leave_out(&mut self, things: &[(&str, bool)]) {
        let history = ("history of steps", self.any_channel(|head| !head.history.is_empty()));
        let lost = Vec::from_iter(
            things.iter().chain([&history]).filter(|thing| thing.1).map(|thing| thing.0),
        );
        if !lost.is_empty() {
            self.warn(format!(
                "this format has no place for the line's {}; .h5 keeps everything",
                lost.join(", ")
            ));
        }
    }

    pub(super) fn any_channel(&self, has: impl Fn(&Radargram) -> bool) -> bool {
        self.survey.channels().iter().any(|channel| has(&channel.head))
    }

    pub(super) fn only_channel(&self) -> Result<&'a Stream<'a>> {
        match self.survey.channels() {
            [only] => Ok(only),
            all => {
                let (setting, count) = (Setting::Channel, all.len());
                let message = format!(
                    "this format holds one channel, and the survey has {count}; pick one with {setting}"
                );
                Err(SettingError::new(ErrorKind::Needs(setting), message)).in_file(self.path)
            }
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
        let staged = self.outputs.fill(self.to, |out| {
            fill(out).map_err(|failure| match failure {
                Failure::Write(cause) => cause,
                Failure::Read(cause) => io::Error::other(unread.insert(cause).to_string()),
            })
        });
        unread.map_or(staged.map_err(Error::from), |cause| Err(Error::Data(cause)))
    }

    /// Refuses to write beside another recording with one of these `endings`, in any letter case,
    /// since the two would share their sidecars.
    pub(super) fn check_alone(&self, endings: &[&str]) -> Result<()> {
        let (neighbours, own) = (self.older.neighbours(self.path), self.path.canonicalize().ok());
        let other = |ending: &&str| {
            let wanted = self.path.with_extension(ending);
            let mut paths = neighbours
                .spellings(wanted.file_name()?)
                .map(|name| self.path.with_file_name(name));
            paths.find(|other| {
                other.canonicalize().ok() != own && other.file_name() != self.path.file_name()
            })
        };
        let Some(other) = endings.iter().find_map(other) else {
            return Ok(());
        };
        let cause = format!(
            "its header or sidecars would replace those of {}; choose another name",
            other.display()
        );
        Err(Error::file(self.path, cause))
    }

    /// Writes a header or sidecar. With no `lines`, an older one is removed, since it would be
    /// read with these samples.
    pub(super) fn beside(&mut self, ending: &str, lines: &[String]) -> Result<()> {
        let is_upper = self.path.extension().is_some_and(|own| own.to_ascii_uppercase() == own);
        let named =
            self.path.with_extension(if is_upper { ending.to_uppercase() } else { ending.into() });
        let neighbours = self.older.neighbours(self.path);
        let spellings = neighbours.spellings(named.file_name().unwrap_or_default());
        let mut paths = Vec::from_iter(spellings.map(|name| self.path.with_file_name(name)));
        let own = paths.iter().position(|older| older.file_stem() == self.path.file_stem());
        let own = self.to.at(own.map_or(named, |index| paths.remove(index)));
        output::check_not_input(own.path(), &self.survey.sources)?;
        self.sidecars.push((own, (!lines.is_empty()).then(|| lines.join("\r\n") + "\r\n")));
        self.sidecars.extend(paths.into_iter().map(|older| (self.to.at(older), None)));
        Ok(())
    }
}
