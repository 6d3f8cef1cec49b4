//! Pictures and videos in, a report on each frame out.

use std::fmt;
use std::path::PathBuf;

use echolith_core::output::{self, Destination};
use echolith_core::{Progress, Warning};
use echolith_vision::input::{Frame, Source};
use echolith_vision::{FindOptions, Finder, Findings, Follower, Object};
use serde::Serialize;

use super::Album;
use crate::{Error, Result};

/// A search of every frame of some pictures, folders, videos or OSDaR23 sequences.
#[derive(Debug, Clone)]
pub struct Inspection {
    /// A sequence's own calibration stands in for what the camera here lacks.
    pub options: FindOptions,
    /// The camera of an OSDaR23 sequence.
    pub sensor: Option<String>,
    /// One frame in this many is taken.
    pub every: usize,
    /// Separate pictures are frames in order, so objects are followed through them as in a video.
    pub is_sequence: bool,
    /// A folder for `anomalies.json`, and for the files of an [`Album`].
    pub output: Option<Destination>,
    /// Counts the pictures. A video's length is not known beforehand.
    pub progress: Progress,
}

impl Default for Inspection {
    fn default() -> Self {
        let (options, progress) = Default::default();
        Self { options, sensor: None, every: 1, is_sequence: false, output: None, progress }
    }
}

/// What was found in one frame. It prints as a table.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FrameReport {
    /// Its file.
    pub image: String,
    /// Its number in a video, from 0.
    pub frame: Option<usize>,
    /// Whether any object raises the alarm.
    #[serde(skip)]
    pub is_alarm: bool,
    /// Each [`Object`] as JSON, with the file of its `mask` in place of its pixels, which would
    /// fill the memory over a long video.
    pub objects: Vec<serde_json::Value>,
    /// What limits their meaning.
    #[serde(flatten, serialize_with = "Warning::serialize_all")]
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    rows: Vec<String>,
}

/// What an [`Inspection`] gave.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Inspected {
    /// In the order of the inputs.
    pub frames: Vec<FrameReport>,
    /// How many inputs or frames could not be read or saved.
    pub failures: usize,
    /// The file that lists the frames as JSON.
    pub list: Option<PathBuf>,
}

impl Inspection {
    /// Searches the `inputs`, and shows `observe` each report or failure as it comes. An input that
    /// fails stops no other.
    ///
    /// `load` is called at the first sound frame, so that a wrong name costs no download.
    pub fn run<E: From<Error>>(
        &self,
        inputs: &[PathBuf],
        mut load: impl FnMut() -> Result<Finder, E>,
        mut observe: impl FnMut(Result<&FrameReport>) -> Result<(), E>,
    ) -> Result<Inspected, E> {
        let sources =
            Vec::from_iter(inputs.iter().map(|path| Source::open(path, self.sensor.as_deref())));
        let pictures = Vec::from_iter(sources.iter().flatten().flat_map(Source::files));
        let files = [&pictures, inputs].concat();
        let list = self.output.as_ref().map(|folder| folder.join("anomalies.json"));
        list.iter()
            .try_for_each(|list| output::check_writable(list, &files))
            .map_err(Error::from)?;
        let mut album = self.output.as_ref().map(|folder| Album::new(folder, files.clone()));

        let (mut done, mut loaded, mut follower) =
            (Inspected::default(), None, Follower::default());
        let mut tell = |outcome: Result<&FrameReport>| {
            done.failures += usize::from(outcome.is_err());
            done.frames.extend(outcome.as_ref().map(|&report| report.clone()));
            observe(outcome).map(|()| done.frames.len() as u64)
        };
        let mut count = 0;
        for source in sources {
            let source = match source {
                Ok(source) => source,
                Err(error) => {
                    tell(Err(error.into()))?;
                    continue;
                }
            };
            let is_sequence = !matches!(source, Source::Pictures(_));
            if is_sequence {
                follower = Follower::default();
            }
            let options = FindOptions {
                camera: self.options.camera.or(source.camera()),
                ..self.options.clone()
            };
            for frame in source.frames(self.every) {
                let frame = match frame {
                    Ok(frame) => frame,
                    Err(error) => {
                        tell(Err(error.into()))?;
                        continue;
                    }
                };
                let finder = match &mut loaded {
                    Some(finder) => finder,
                    none => none.insert(load()?),
                };
                if frame.number.is_none() {
                    self.progress.report(count, pictures.len() as u64).map_err(Error::from)?;
                }
                let mut findings = finder.find(&frame.picture, &options).map_err(Error::from)?;
                if is_sequence || self.is_sequence {
                    follower.follow(&mut findings.objects);
                }
                let masks =
                    album.as_mut().map_or(Ok(Vec::new()), |album| album.add(&frame, &findings));
                count = tell(Ok(&FrameReport::new(
                    &frame,
                    &findings,
                    masks.as_deref().unwrap_or_default(),
                )))?;
                masks.err().map(|error| tell(Err(error))).transpose()?;
            }
        }
        if let Some(list) = list.filter(|_| !done.frames.is_empty()) {
            let fill =
                |out: &mut dyn std::io::Write| Ok(serde_json::to_writer_pretty(out, &done.frames)?);
            output::write(&list, &files, fill).map_err(Error::from)?;
            done.list = Some(list.path().into());
        }
        Ok(done)
    }
}

impl FrameReport {
    fn new(frame: &Frame, findings: &Findings, masks: &[PathBuf]) -> Self {
        let saved = |(index, object): (usize, &Object)| {
            let mut saved = serde_json::json!(object);
            saved["mask"] = masks.get(index).map(|path| path.display().to_string()).into();
            saved
        };
        Self {
            image: frame.path.display().to_string(),
            frame: frame.number,
            is_alarm: findings.objects.iter().any(|object| object.alarm),
            objects: findings.objects.iter().enumerate().map(saved).collect(),
            warnings: findings.warnings.clone(),
            rows: findings.objects.iter().map(row).collect(),
        }
    }

    /// The file, with the frame's number in a video.
    pub fn name(&self) -> String {
        let number = self.frame.map(|number| format!(", frame {number}"));
        format!("{}{}", self.image, number.unwrap_or_default())
    }
}

fn row(Object { score, bounds: b, distance_m, alarm, in_corridor, id, .. }: &Object) -> String {
    let distance = distance_m.map_or("-".into(), |metres| format!("{metres:.1} m"));
    let state = match (alarm, in_corridor) {
        (true, _) => "ALARM",
        (false, true) => "in the way",
        (false, false) => "aside",
    };
    let id = id.map(|id| format!(", object {id}")).unwrap_or_default();
    format!("{score:5.2} {:6} {:6} {:6} {:6} {distance:>9}  {state}{id}", b.x0, b.y0, b.x1, b.y1)
}

impl fmt::Display for FrameReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), if self.is_alarm { "ALARM" } else { "no alarm" })?;
        if !self.rows.is_empty() {
            write!(f, "\n  score     x0     y0     x1     y1  distance")?;
        }
        self.rows.iter().try_for_each(|row| write!(f, "\n  {row}"))
    }
}
