//! From files to command lines, with includes in place.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use echolith_core::output::folder_of;
use echolith_core::{FileError, Warning, WarningKind, input};

use crate::Voxels;
use crate::error::Result;
use crate::located::Origin;

const MAX_TEXT_BYTES: u64 = 1 << 28;
const MAX_COMMANDS: usize = 5_000_000;
const MAX_INCLUDES: usize = 10_000;
const MAX_INCLUDE_DEPTH: usize = 64;

/// The command of a line that holds a whole block of code.
pub(super) const PYTHON: &str = "python";

#[derive(Clone)]
pub(super) struct Line {
    pub origin: Origin,
    pub command: String,
    /// What follows the colon.
    pub rest: String,
}

/// The text, with every line ended by a line feed.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let text = input::read_text(path, MAX_TEXT_BYTES)?;
    if text.get(3..).is_some_and(|rest| rest.starts_with("HDF\r\n")) {
        return Err(FileError::new(path, "this is an HDF5 output, not a model's text").into());
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The files of one model.
pub(super) struct Files {
    pub read: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
    /// The includes that are open, outermost first.
    open: Vec<PathBuf>,
    includes: usize,
    /// The geometry objects by their command's values, so that no trace reads one again.
    pub voxels: HashMap<String, Voxels>,
    pub keeps_voxels: bool,
}

impl Files {
    pub fn new(path: &Path) -> Self {
        Self {
            read: vec![path.into()],
            warnings: vec![],
            open: vec![],
            includes: 0,
            voxels: HashMap::new(),
            keeps_voxels: false,
        }
    }

    /// A Python script, as one block.
    pub fn script(path: &Path) -> Result<(Self, Vec<Line>)> {
        let origin = Origin(Some((path.into(), 1)));
        Ok((Self::new(path), vec![Line { origin, command: PYTHON.into(), rest: read_text(path)? }]))
    }

    /// The lines, with the commands that each block of code has printed in its place.
    pub fn expand(&mut self, lines: &[Line], printed: &[String]) -> Result<Vec<Line>> {
        let (mut expanded, mut printed) = (Vec::new(), printed.iter());
        self.includes = 0;
        for line in lines {
            match (line.command == PYTHON).then(|| printed.next()).flatten() {
                // Anything else that it prints is a message to its author.
                Some(text) => {
                    let commands = text.lines().filter(|text| text.starts_with('#'));
                    self.take(commands.map(|text| (line.origin.clone(), text)), &mut expanded)?
                }
                None => expanded.push(line.clone()),
            }
        }
        Ok(expanded)
    }

    pub fn load(path: &Path) -> Result<(Self, Vec<Line>)> {
        let (mut files, mut lines) = (Self::new(path), Vec::new());
        files.append(path, &mut lines)?;
        Ok((files, lines))
    }

    /// Looks for a file beside the one that names it, then beside the input.
    pub fn find(&mut self, name: &str, origin: &Origin) -> Result<PathBuf> {
        let naming = origin.0.as_ref().map_or(self.read[0].as_path(), |(path, _)| path);
        let spellings = [name.to_owned(), name.replace('\\', "/")];
        let found = [naming, &self.read[0]]
            .into_iter()
            .flat_map(|file| spellings.iter().map(move |name| file.with_file_name("").join(name)))
            .find(|path| path.is_file())
            .ok_or_else(|| {
                origin
                    .invalid(format!("there is no file {name} in {}", folder_of(naming).display()))
            })?;
        if !self.read.contains(&found) {
            self.read.push(found.clone());
        }
        Ok(found)
    }

    fn append(&mut self, path: &Path, lines: &mut Vec<Line>) -> Result<()> {
        let text = read_text(path)?;
        let shared: Arc<Path> = path.into();
        self.open.push(identity(path));
        self.take(
            (1..).map(|number| Origin(Some((shared.clone(), number)))).zip(text.lines()),
            lines,
        )?;
        self.open.pop();
        Ok(())
    }

    fn take<'a>(
        &mut self,
        mut text: impl Iterator<Item = (Origin, &'a str)>,
        lines: &mut Vec<Line>,
    ) -> Result<()> {
        while let Some((origin, line)) = text.next() {
            if is_indented_command(line) {
                self.warnings.push(origin.warning(
                    WarningKind::Ignored,
                    "an indented command is a comment, as in gprMax; remove the indent to use it",
                ));
            }
            if lacks_its_hash(line) {
                self.warnings.push(origin.warning(
                    WarningKind::Ignored,
                    "a line without # is a comment, as in gprMax; put # before it to use it",
                ));
            }
            let Some(line) = line.strip_prefix('#').filter(|line| !line.starts_with('#')) else {
                continue;
            };
            let Some((command, rest)) = line.split_once(':') else {
                return Err(
                    origin.invalid("a command reads `#name: values`; start a comment with ##")
                );
            };
            match command {
                PYTHON => {
                    let mut rest = String::new();
                    loop {
                        match text
                            .next()
                            .ok_or_else(|| origin.invalid("this block has no #end_python:"))?
                            .1
                        {
                            code if code.starts_with("#end_python") => break,
                            code => rest.extend([code, "\n"]),
                        }
                    }
                    lines.push(Line { origin, command: PYTHON.into(), rest });
                }
                "end_python" => return Err(origin.invalid("no #python: comes before this")),
                "include_file" => self.include(rest.trim(), &origin, lines)?,
                _ => {
                    let limit = format_args!("a model may have {MAX_COMMANDS} commands at most");
                    origin.require(lines.len() < MAX_COMMANDS, limit)?;
                    lines.push(Line { origin, command: command.into(), rest: rest.trim().into() });
                }
            }
        }
        Ok(())
    }

    fn include(&mut self, name: &str, origin: &Origin, lines: &mut Vec<Line>) -> Result<()> {
        let path = self.find(name, origin)?;
        origin.require(
            !self.open.contains(&identity(&path)),
            format_args!("include loop: {name} is already being read"),
        )?;
        self.includes += 1;
        origin.require(
            self.includes <= MAX_INCLUDES && self.open.len() <= MAX_INCLUDE_DEPTH,
            format_args!("a model may have {MAX_INCLUDES} includes, {MAX_INCLUDE_DEPTH} deep"),
        )?;
        self.append(&path, lines)
    }
}

fn is_indented_command(line: &str) -> bool {
    let command = line.trim_start().strip_prefix('#').and_then(|line| line.split_once(':'));
    !line.starts_with('#')
        && command.is_some_and(|(name, _)| super::commands::usage(name).is_some())
}

fn lacks_its_hash(line: &str) -> bool {
    line.trim_start().split_once(':').is_some_and(|(name, values)| {
        super::commands::usage(name).is_some()
            && values.split_whitespace().any(|word| word.parse::<f64>().is_ok())
    })
}

fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}
