use std::fmt;
use std::path::PathBuf;

use anyhow::ensure;
use echolith::vision::input::{Frame, Source};
use echolith::vision::{Album, FindOptions, Findings, Follower, Object};
use echolith::{Warning, output};
use serde::Serialize;

use super::{Frames, Method};
use crate::force::Force;
use crate::{progress, terminal};

#[derive(clap::Args)]
pub struct Run {
    /// Pictures, folders of them, videos, or OSDaR23 sequences
    #[arg(required = true, value_name = "IMAGE")]
    inputs: Vec<PathBuf>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// A folder for the JSON, the masks, and each picture beside its depth map
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// The pictures are frames in order: follow objects through them, as in a video
    #[arg(long)]
    sequence: bool,
    #[command(flatten)]
    frames: Frames,
    #[command(flatten)]
    method: Method,
}

#[derive(Serialize)]
struct Found {
    image: String,
    frame: Option<usize>,
    objects: Vec<Saved>,
    #[serde(flatten, serialize_with = "Warning::serialize_all")]
    warnings: Vec<Warning>,
}

/// An object without its pixels, which would fill the memory over a long video.
#[derive(Serialize)]
struct Saved {
    #[serde(flatten)]
    object: serde_json::Value,
    mask: Option<String>,
}

impl Run {
    pub fn run(self) -> anyhow::Result<()> {
        let options = self.method.options()?;
        let sources: Vec<_> = self
            .inputs
            .iter()
            .map(|path| Source::open(path, self.frames.sensor.as_deref()))
            .collect();
        let files: Vec<_> =
            sources.iter().flatten().flat_map(Source::files).chain(self.inputs.clone()).collect();
        let folder = self.force.optional_folder(self.output.as_ref())?;
        let list = folder.as_ref().map(|folder| folder.join("anomalies.json"));
        list.iter().try_for_each(|list| output::check_writable(list, &files))?;
        let mut album = folder.map(|folder| Album::new(folder, files.clone()));
        let (mut results, mut failures, mut follower) = (vec![], 0, Follower::default());
        let mut fail = |error: &dyn std::error::Error| {
            failures += 1;
            terminal::error(error);
        };
        // The networks load at the first sound frame, so that a wrong name costs no download.
        let (mut loaded, bar) = (None, progress::bar());
        for source in sources {
            let Ok(source) = source.map_err(|error| fail(&error)) else { continue };
            let is_sequence = !matches!(source, Source::Pictures(_));
            if is_sequence {
                follower = Follower::default();
            }
            let options =
                FindOptions { camera: options.camera.or(source.camera()), ..options.clone() };
            for frame in source.frames(self.frames.every.into()) {
                let Ok(frame) = frame.map_err(|error| fail(&error)) else { continue };
                let finder = match &mut loaded {
                    Some(finder) => finder,
                    none => none.insert(self.method.finder()?),
                };
                if frame.number.is_none() {
                    bar.report(results.len() as u64, (files.len() - self.inputs.len()) as u64)?;
                }
                let mut findings = finder.find(&frame.picture, &options)?;
                if is_sequence || self.sequence {
                    follower.follow(&mut findings.objects);
                }
                let table = Table(&frame, &findings.objects);
                findings.warnings.iter().for_each(|warning| {
                    terminal::note(format_args!("warning: {}: {warning}", table.name()))
                });
                if !self.json {
                    terminal::print(table)?;
                }
                let masks = album.as_mut().and_then(|album| {
                    album.add(&frame, &findings).map_err(|error| fail(&error)).ok()
                });
                results.push(Found::new(&frame, &findings, &masks.unwrap_or_default()));
            }
        }
        if self.json {
            terminal::print_json(&results)?;
        }
        if let Some(list) = list.filter(|_| !results.is_empty()) {
            output::write(&list, &files, |out| Ok(serde_json::to_writer_pretty(out, &results)?))?;
            terminal::wrote([&list.path().into()]);
        }
        ensure!(failures == 0, "{failures} failed, and {} searched", results.len());
        Ok(())
    }
}

impl Found {
    fn new(frame: &Frame, findings: &Findings, masks: &[PathBuf]) -> Self {
        let saved = |(index, object): (usize, &Object)| Saved {
            object: serde_json::json!(object),
            mask: masks.get(index).map(|path| path.display().to_string()),
        };
        Self {
            image: frame.path.display().to_string(),
            frame: frame.number,
            objects: findings.objects.iter().enumerate().map(saved).collect(),
            warnings: findings.warnings.clone(),
        }
    }
}

struct Table<'a>(&'a Frame, &'a [Object]);

impl Table<'_> {
    fn name(&self) -> String {
        let number = self.0.number.map(|number| format!(", frame {number}"));
        format!("{}{}", self.0.path.display(), number.unwrap_or_default())
    }
}

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.1.iter().any(|object| object.alarm) { "ALARM" } else { "no alarm" };
        write!(f, "{}: {verdict}", self.name())?;
        if !self.1.is_empty() {
            write!(f, "\n  score     x0     y0     x1     y1  distance")?;
        }
        for Object { score, bounds: b, distance_m, alarm, in_corridor, id, .. } in self.1 {
            let distance = distance_m.map_or("-".into(), |metres| format!("{metres:.1} m"));
            let state = if *alarm {
                "ALARM"
            } else if *in_corridor {
                "in the way"
            } else {
                "aside"
            };
            let id = id.map(|id| format!(", object {id}")).unwrap_or_default();
            write!(
                f,
                "\n  {score:5.2} {:6} {:6} {:6} {:6} {distance:>9}  {state}{id}",
                b.x0, b.y0, b.x1, b.y1
            )?;
        }
        Ok(())
    }
}
