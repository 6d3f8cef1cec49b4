//! Writing surveys, a block of traces at a time.

mod dt1;
mod dzt;
mod mala;
mod samples;
mod segy;
mod tables;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use echolith_core::output::{self, Staged};
use echolith_core::{Progress, Stream, Survey, Warning, input::extension};
use ndarray::ArrayView1;

use crate::error::{Error, Result};
use crate::folder::Listing;
use crate::input::Input;
use crate::records::Encoding;
use crate::survey_file;

fn writer(path: &Path) -> Result<fn(&mut Job) -> Result<()>> {
    Ok(match extension(path).as_str() {
        "h5" | "hdf5" => survey_file::write,
        "npy" => tables::npy,
        "csv" => tables::csv,
        "sgy" | "segy" => segy::write,
        "dt1" => dt1::write,
        "rd3" => |job| mala::write(job, Encoding::I16),
        "rd7" => |job| mala::write(job, Encoding::I32),
        "dzt" => dzt::write,
        _ => return Err(Error::UnsupportedOutput(path.into())),
    })
}

/// Checks that [`save`] knows this extension, before time is spent on what to save.
pub fn check_output_name(path: impl AsRef<Path>) -> Result<()> {
    writer(path.as_ref()).map(drop)
}

/// Writes a survey in the format that the extension names, with the header and sidecars that the
/// format has. They appear whole or not at all, and never over a file that it was read from.
///
/// Only `.h5` keeps everything. The warnings say if samples were rescaled, and what was left out.
pub fn save(survey: &Survey, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
    save_stream(&survey.streamed(), path, &Progress::default())
}

/// As [`save`], for a line of any length.
pub fn save_stream(
    survey: &Survey<Stream>,
    path: impl AsRef<Path>,
    progress: &Progress,
) -> Result<Vec<Warning>> {
    write(survey, path.as_ref(), progress, None)
}

impl Listing {
    /// As [`save_stream`], for one of many files that go into this folder.
    pub fn save_stream(
        &self,
        survey: &Survey<Stream>,
        path: impl AsRef<Path>,
        progress: &Progress,
    ) -> Result<Vec<Warning>> {
        write(survey, path.as_ref(), progress, Some(self.clone()))
    }
}

fn write(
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
    writer(path)?(&mut job)?;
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
    fn warn(&mut self, message: impl std::fmt::Display) {
        self.warnings.push(Warning(format!("{}: {message}", self.path.display())));
    }

    /// Warns of each named thing that the line has and the format cannot hold.
    fn leave_out(&mut self, things: &[(&str, bool)]) {
        let lost: Vec<&str> = things.iter().filter(|thing| thing.1).map(|thing| thing.0).collect();
        if !lost.is_empty() {
            self.warn(format!(
                "this format has no place for the line's {}; .h5 keeps everything",
                lost.join(", ")
            ));
        }
    }

    fn only_channel(&self) -> Result<&'a Stream<'a>> {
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
    fn common_dim(&self) -> Result<(usize, usize)> {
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
    fn check_alone(&self, endings: &[&str]) -> Result<()> {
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
    fn beside(&mut self, ending: &str, lines: &[String]) -> Result<()> {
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

/// Writes what `record` appends for each trace, given its number and samples.
pub(crate) fn records(
    out: &mut dyn Write,
    channel: &Stream,
    progress: &Progress,
    mut record: impl FnMut(&mut Vec<u8>, usize, ArrayView1<f32>),
) -> Result<(), Failure> {
    let mut bytes = Vec::new();
    channel.for_each_block(progress, |first, block| {
        for (trace, samples) in (first..).zip(block.rows()) {
            record(&mut bytes, trace, samples);
            if bytes.len() >= 1 << 18 {
                out.write_all(&bytes)?;
                bytes.clear();
            }
        }
        Ok::<_, Failure>(())
    })?;
    Ok(out.write_all(&bytes)?)
}

/// Appends each sample as `encode` gives it.
pub(crate) fn encoded<const N: usize>(
    bytes: &mut Vec<u8>,
    samples: ArrayView1<f32>,
    encode: impl Fn(f32) -> [u8; N],
) {
    let (start, samples) = (bytes.len(), samples.as_standard_layout());
    bytes.resize(start + N * samples.len(), 0);
    let samples = samples.as_slice().expect("a standard layout is contiguous");
    bytes[start..]
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(samples)
        .for_each(|(word, &sample)| *word = encode(sample));
}

fn put(bytes: &mut [u8], offset: usize, value: impl AsRef<[u8]>) {
    bytes[offset..][..value.as_ref().len()].copy_from_slice(value.as_ref());
}

/// Text for one line of a header.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
