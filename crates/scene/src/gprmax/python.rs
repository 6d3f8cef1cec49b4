//! Runs a model's code in Python, and takes the commands that it prints.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::lines::Line;
use crate::error::{Error, Result};
use crate::located::Origin;

const MODULES: [(&str, &str); 4] = [
    ("echolith_run.py", include_str!("python/echolith_run.py")),
    ("echolith_commands.py", include_str!("python/echolith_commands.py")),
    ("echolith_antennas.py", include_str!("python/echolith_antennas.py")),
    ("echolith_objects.py", include_str!("python/echolith_objects.py")),
];

/// What each block printed in one trace.
pub(super) type Printed = Vec<String>;

#[derive(Serialize)]
pub(super) struct Job<'a> {
    model: String,
    blocks: Vec<Block<'a>>,
    traces: usize,
    is_script: bool,
}

#[derive(Serialize)]
struct Block<'a> {
    file: String,
    /// The lines of its file before its code.
    skipped: usize,
    code: &'a str,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    Printed(Printed),
    Failed { file: String, line: usize, cause: String },
}

impl<'a> Job<'a> {
    pub fn new(model: &Path, blocks: &[&'a Line], traces: usize, is_script: bool) -> Self {
        let block = |line: &&'a Line| {
            let (file, number) =
                line.origin.0.as_ref().map_or((model, 0), |(path, number)| (path, *number));
            Block {
                file: file.display().to_string(),
                skipped: if is_script { 0 } else { number },
                code: &line.rest,
            }
        };
        Self {
            model: model.display().to_string(),
            blocks: blocks.iter().map(block).collect(),
            traces,
            is_script,
        }
    }

    /// One process runs all the traces.
    pub fn run(&self, python: &Path) -> Result<impl Iterator<Item = Result<Printed>> + use<>> {
        let folder = tempfile::tempdir().map_err(failed)?;
        MODULES
            .iter()
            .try_for_each(|(name, text)| fs::write(folder.path().join(name), text))
            .map_err(failed)?;
        let [job, records] = ["job.json", "records.json"].map(|name| folder.path().join(name));
        fs::write(&job, serde_json::to_vec(self).expect("a job is plain data")).map_err(failed)?;
        let mut command = Command::new(python);
        command.arg(folder.path().join(MODULES[0].0)).args([&job, &records]);
        let ended =
            command.env("PYTHONUTF8", "1").stdin(Stdio::null()).output().map_err(|cause| {
                Error::Engine(format!(
                    "cannot start {} to run the model's code: {cause}",
                    python.display()
                ))
            })?;
        if !ended.status.success() {
            let said = String::from_utf8_lossy(&ended.stderr);
            let last = said.lines().next_back().unwrap_or_default();
            return Err(Error::Engine(format!(
                "{}: {} failed ({}): {last}",
                self.model,
                python.display(),
                ended.status
            )));
        }
        let records = serde_json::Deserializer::from_reader(BufReader::new(
            File::open(records).map_err(failed)?,
        ));
        Ok(records.into_iter().map(move |record| {
            // The folder must outlive the reading.
            let _ = &folder;
            match record.map_err(|cause| failed(cause.into()))? {
                Record::Printed(printed) => Ok(printed),
                Record::Failed { file, line, cause } => {
                    Err(Origin(Some((Path::new(&file).into(), line))).invalid(cause))
                }
            }
        }))
    }
}

fn failed(cause: io::Error) -> Error {
    Error::Engine(format!("cannot run Python in a temporary folder: {cause}"))
}
