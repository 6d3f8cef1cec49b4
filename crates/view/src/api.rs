//! What the page can ask. `page/types.js` has the shapes of the answers.

use std::hash::{DefaultHasher, Hash, Hasher};

use echolith::Progress;
use echolith::apex::{Correction, KnownDepth};
use echolith::plot::Colormap;
use echolith::signal::Step;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::edits::{Draft, Settings};
use crate::export::Order;
use crate::failure::Result;
use crate::lock;
use crate::section::Tile;
use crate::workspace::Workspace;

#[derive(Deserialize)]
pub struct Call {
    /// The name by which it is followed and cancelled.
    job: Option<String>,
    #[serde(flatten)]
    question: Question,
}

/// A change carries the revision of the edits that its author saw.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
enum Question {
    Catalogue,
    State,
    Progress,
    Cancel { jobs: Vec<String> },
    Set { revision: u64, settings: Settings },
    Correct { revision: u64, line: usize, correction: Option<Correction> },
    Calibrate { revision: u64, line: usize, x_m: f64, depth_m: f64 },
    Undo { revision: u64 },
    Redo { revision: u64 },
    Section { line: usize, steps: Vec<Draft> },
    Tile { section: u64, tile: Tile },
    Trace { section: u64, trace: usize },
    Targets { line: usize },
    Diffraction { line: usize, apex: [f64; 2], limb: [f64; 2] },
    Plan,
    Pipes,
    Slices,
    Slice { slices: u64, index: usize },
    Export(Order),
}

pub enum Answer {
    Json(Value),
    /// In the machine's own byte order, which is also the browser's.
    Floats(Vec<f32>),
}

pub fn answer(workspace: &Workspace, Call { job, question }: Call) -> Result<Answer> {
    workspace.jobs.run(job, |progress| workspace.answer(question, progress))
}

impl Workspace {
    fn answer(&self, question: Question, progress: &Progress) -> Result<Answer> {
        Ok(Answer::Json(match question {
            Question::Catalogue => catalogue(),
            Question::State => self.state(),
            Question::Progress => json!(self.jobs.fractions()),
            Question::Cancel { jobs } => {
                jobs.into_iter().for_each(|job| self.jobs.cancel(job));
                Value::Null
            }
            Question::Set { revision, settings } => {
                settings.check()?;
                let mut store = lock(&self.store);
                let edits = crate::edits::Edits { settings, ..store.edits.clone() };
                store.change(revision, edits)?;
                drop(store);
                self.state()
            }
            Question::Correct { revision, line, correction } => {
                let place = self.correct(line, correction, revision, progress)?;
                let mut state = self.state();
                state["place"] = json!(place);
                state
            }
            Question::Calibrate { revision, line, x_m, depth_m } => {
                self.calibrate(line, KnownDepth { x_m, depth_m }, revision, progress)?;
                self.state()
            }
            Question::Undo { revision } => {
                lock(&self.store).undo(revision)?;
                self.state()
            }
            Question::Redo { revision } => {
                lock(&self.store).redo(revision)?;
                self.state()
            }
            Question::Section { line, steps } => {
                let (line, recipe) =
                    (self.line(line, self.edits().settings.channel)?, Draft::recipe(&steps)?);
                let mut section = match recipe.steps.is_empty() {
                    true => self.drawing.install(|| line.section(recipe, progress))?.describe(),
                    false => line.section(recipe, progress)?.describe(),
                };
                section["channels"] = json!(line.survey.channels().len());
                section["warnings"] = json!(self.spell_all(&line.survey.warnings));
                section
            }
            Question::Tile { section, tile } => {
                let section = self.section(section)?;
                return Ok(Answer::Floats(self.drawing.install(|| section.tile(tile))?));
            }
            Question::Trace { section, trace } => {
                let section = self.section(section)?;
                self.drawing.install(|| section.trace(trace))?
            }
            Question::Targets { line } => self.targets(line, progress)?,
            Question::Diffraction { line, apex, limb } => {
                self.with_report(line, &self.edits(), progress, |own| {
                    Ok(json!(own.diffraction(apex, limb)?))
                })?
            }
            Question::Plan => self.plan(progress)?,
            Question::Pipes => self.pipes(progress)?,
            Question::Slices => self.slices(progress)?,
            Question::Slice { slices, index } => {
                return Ok(Answer::Floats(self.slice(slices, index)?));
            }
            Question::Export(order) => {
                let (paths, warnings) = self.export(&order, progress)?;
                let within = |path: &std::path::PathBuf| {
                    path.strip_prefix(&self.output).unwrap_or(path).display().to_string()
                };
                json!({ "paths": Vec::from_iter(paths.iter().map(within)), "warnings": self.spell_all(&warnings) })
            }
        }))
    }

    fn state(&self) -> Value {
        let store = lock(&self.store);
        let line = |name: &String| {
            let corrections = store.edits.corrections_of(name);
            // The page locates a line again when this changes.
            let digest = corrections.map(|own| {
                let mut hasher = DefaultHasher::new();
                json!(own).to_string().hash(&mut hasher);
                hasher.finish().to_string()
            });
            json!({ "name": name, "corrections": digest })
        };
        json!({
            "name": self.name,
            "output": self.output.display().to_string(),
            "revision": store.revision,
            "can_undo": !store.past.is_empty(),
            "can_redo": !store.future.is_empty(),
            "settings": store.edits.settings,
            "lines": Vec::from_iter(self.names.iter().map(line)),
        })
    }
}

fn catalogue() -> Value {
    let step = |([name, _, summary], settings): (&[&str; 3], _)| json!({ "name": name, "summary": summary, "settings": settings });
    let colours = |name: &str| {
        let colormap: Colormap = name.parse().ok()?;
        let table = Vec::from_iter((0..256).map(|level| colormap.colour(f64::from(level) / 255.0)));
        Some(json!({ "name": name, "colours": table }))
    };
    json!({
        "steps": Vec::from_iter(Step::CATALOGUE.iter().zip(Step::DEFAULTS).map(step)),
        "colormaps": Vec::from_iter(Colormap::NAMES.into_iter().filter_map(colours)),
    })
}
