//! Runs a scene through an installed gprMax.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use echolith_core::output::{self, Destination, Outputs};
use echolith_core::{Cancelled, Progress};

use super::write::{plain_stem, save};
use crate::error::{Error, Result};
use crate::plan::file_name;
use crate::{BuildOptions, Scene};

const INSTALL: &str = "install it with `pip install gprmax`, or name a Python that has it";
const POLL: Duration = Duration::from_millis(50);
/// How much of gprMax's log a failure quotes.
const QUOTED_LINES: usize = 6;

/// Runs `scene` with the gprMax 4 of `python`, and puts the traces, merged, at `output`.
///
/// Scenes that only gprMax can run are welcome. Its snapshots and geometry files are put beside
/// `output`, and their paths are returned. `progress` counts traces; cancelling ends gprMax.
pub fn run(
    scene: &Scene,
    options: &BuildOptions,
    python: &Path,
    output: impl Into<Destination>,
    progress: &Progress,
) -> Result<Vec<PathBuf>> {
    let output = &output.into();
    // gprMax cannot reuse its geometry with some of the commands that only it runs.
    let can_reuse_geometry = match scene.plan(options) {
        Ok(_) => true,
        Err(Error::Unsupported { .. }) => false,
        Err(refusal) => return Err(refusal),
    };
    // A plan that stops at an unsupported line has not seen these.
    scene.snapshots.iter().try_for_each(|one| file_name(&one.name, &one.origin).map(drop))?;
    scene.geometry_views.iter().try_for_each(|one| file_name(&one.name, &one.origin).map(drop))?;
    scene
        .geometry_exports
        .iter()
        .try_for_each(|one| file_name(&one.name, &one.origin).map(drop))?;
    let inputs = scene.source_files();
    output::check_writable(output, inputs)?;

    let temporary = tempfile::tempdir().map_err(workspace_failed)?;
    let engine = Engine { python, log: temporary.path().join("log") };
    let (folder, stem) = (temporary.path().join("model"), plain_stem(output.path()));
    let mut contained = scene.clone();
    contained.verbatim.retain(|line| line.command != "output_dir");
    // Where more moves than a file can say, each trace is a model of its own.
    let mut models = vec![];
    if options.traces > 1 && scene.is_beyond_steps() {
        for trace in 0..options.traces {
            models.push(folder.join(format!("{stem}{}.in", trace + 1)));
            save(&contained.at_trace(trace), &models[trace])?;
        }
    } else {
        models.push(folder.join(format!("{stem}.in")));
        save(&if scene.is_beyond_steps() { contained.at_trace(0) } else { contained }, &models[0])?;
    }
    for view in &scene.geometry_views {
        // gprMax does not make a view's folder.
        fs::create_dir_all(output::folder_of(&folder.join(&view.name)))
            .map_err(workspace_failed)?;
    }
    let written = files_in(&folder).map_err(workspace_failed)?;

    let trace_file = |number: &str| folder.join(format!("{stem}{number}.h5"));
    // A study sets the number of traces itself.
    let finished = || {
        (1..).map(|number: usize| trace_file(&number.to_string())).take_while(|file| file.exists())
    };
    let report =
        || progress.report(finished().count().min(options.traces) as u64, options.traces as u64);
    for model in &models {
        let mut solve = engine.module("gprMax");
        solve.arg(model).arg("--hide-progress-bars");
        if options.traces > models.len() {
            solve
                .args(["-n", &options.traces.to_string()])
                .args(can_reuse_geometry.then_some("--geometry-fixed"));
        }
        solve.args(options.allow_underresolved.then_some("--allow-underresolved"));
        engine.finish(solve, report)?;
    }
    let mut traces: Vec<PathBuf> = finished().collect();
    traces.extend(traces.is_empty().then(|| trace_file("")));
    let mut extras = files_in(&folder).map_err(workspace_failed)?;
    let known: std::collections::HashSet<_> = written.iter().chain(&traces).collect();
    extras.retain(|file| !known.contains(file));

    let beside = |file: &PathBuf| output.folder().join(file.strip_prefix(&folder).unwrap_or(file));
    let mut copies: Vec<_> = extras.iter().map(|file| (file.clone(), beside(file))).collect();
    if !traces[0].exists() {
        return Err(Error::Engine("gprMax wrote no traces; add an #rx to the model".into()));
    }
    let mut result = traces[0].clone();
    if traces.len() > 1 {
        let mut merge = engine.module("gprMax.toolboxes.Utilities.outputfiles_merge");
        merge.arg(folder.join(&stem));
        match engine.finish(merge, report) {
            // gprMax 4.0.2 cannot merge transmission lines. The traces may have taken hours.
            Err(Error::Engine(failure)) => {
                copies.extend(traces.iter().map(|file| (file.clone(), beside(file))));
                copy_all(&copies, inputs)?;
                let first = beside(&traces[0]);
                return Err(Error::Engine(format!(
                    "the traces were not merged, and are kept one to a file from {} on: {failure}",
                    first.path().display()
                )));
            }
            merged => merged?,
        }
        result = trace_file("_merged");
    }
    copies.push((result, output.into()));
    copy_all(&copies, inputs)?;
    Ok(extras.iter().map(|file| beside(file).path().into()).collect())
}

fn copy_all(copies: &[(PathBuf, Destination)], inputs: &[PathBuf]) -> Result<(), output::Error> {
    let mut outputs = Outputs::new(inputs);
    for (from, to) in copies {
        outputs.fill(to, |out| io::copy(&mut File::open(from)?, out).map(drop))?;
    }
    outputs.commit().map(drop)
}

fn workspace_failed(cause: io::Error) -> Error {
    Error::Engine(format!("cannot run gprMax in a temporary folder: {cause}"))
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}

struct Engine<'a> {
    python: &'a Path,
    log: PathBuf,
}

impl Engine<'_> {
    fn module(&self, name: &str) -> Command {
        let mut command = Command::new(self.python);
        command.args(["-m", name]).env("PYTHONUTF8", "1").stdin(Stdio::null());
        command
    }

    fn finish(
        &self,
        mut command: Command,
        report: impl Fn() -> Result<(), Cancelled>,
    ) -> Result<()> {
        let log = File::create(&self.log).map_err(workspace_failed)?;
        command.stdout(log.try_clone().map_err(workspace_failed)?).stderr(log);
        let python = self.python.display();
        let mut child = command.spawn().map_err(|cause| {
            Error::Engine(format!("cannot start {python} to run gprMax: {cause}; {INSTALL}"))
        })?;
        let status = loop {
            let status = child.try_wait().map_err(workspace_failed)?;
            if let Err(cancelled) = report() {
                // Either fails only if it has ended already.
                let _ = child.kill().and_then(|()| child.wait());
                return Err(cancelled.into());
            }
            match status {
                Some(status) => break status,
                None => std::thread::sleep(POLL),
            }
        };
        if status.success() {
            return Ok(());
        }
        let log = fs::read(&self.log).map_err(workspace_failed)?;
        let log = String::from_utf8_lossy(&log);
        if log.contains("No module named gprMax") || log.contains("No module named 'gprMax") {
            return Err(Error::Engine(format!("{python} has no gprMax 4; {INSTALL}")));
        }
        // Indented lines are Python's traceback, which says nothing about the model.
        let lines: Vec<&str> =
            log.lines().filter(|line| !line.is_empty() && !line.starts_with(' ')).collect();
        let ending = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
        Err(Error::Engine(format!("gprMax failed ({status}):\n{ending}")))
    }
}
