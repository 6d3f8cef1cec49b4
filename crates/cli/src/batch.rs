//! What the commands do when they are given a folder.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use echolith::field::{FileOutcome, GeoJson, Processing, Written, for_each_file};
use echolith::io::OpenOptions;
use echolith::{LocateOptions, Progress, Report, Survey, Warning};
use serde_json::json;

use crate::{progress, terminal};

/// The options of the commands that write radar files.
#[derive(clap::Args)]
pub struct Writing {
    /// Keep only this channel, counted from 0
    #[arg(long, value_name = "N")]
    channel: Option<usize>,
    /// For a folder: the extension of the files to write [default: h5]
    #[arg(long, value_name = "EXT")]
    format: Option<String>,
    /// The memory for samples; longer lines are streamed, with the same result
    #[arg(long, value_name = "MB", default_value_t = 384, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
}

impl Writing {
    /// Runs on one file, or on each in a folder.
    pub fn run(self, processing: Processing, input: &Path, output: &Path) -> anyhow::Result<()> {
        let processing = Processing {
            channel: self.channel,
            memory_bytes: (self.memory as usize) << 20,
            progress: progress::bar(),
            ..processing
        };
        if !input.is_dir() {
            terminal::require(
                self.format.is_none(),
                "--format is for folders; the output's extension chooses the format of a file",
            )?;
            let warnings = processing.run(input, output)?;
            terminal::warn(&warnings);
            return Ok(());
        }
        let is_named_as_file = echolith::io::check_output_name(output).is_ok() && !output.is_dir();
        terminal::require(
            !is_named_as_file,
            format_args!(
                "{}: a folder is written into a folder; --format chooses the format",
                output.display()
            ),
        )?;
        let outcomes =
            processing.run_folder(input, output, self.format.as_deref().unwrap_or("h5"))?;
        for Written { path, warnings } in outcomes.iter().flat_map(|outcome| &outcome.result) {
            terminal::warn(warnings);
            terminal::wrote([path]);
        }
        conclude(&outcomes)
    }
}

/// Names each failure, and fails if there was one.
fn conclude<T>(outcomes: &[FileOutcome<T, impl Display>]) -> anyhow::Result<()> {
    let errors: Vec<_> =
        outcomes.iter().filter_map(|outcome| outcome.result.as_ref().err()).collect();
    errors.iter().for_each(|error| terminal::note(format_args!("error: {error:#}")));
    ensure!(errors.is_empty(), "{} of {} files failed", errors.len(), outcomes.len());
    Ok(())
}

/// Writes the targets as GeoJSON beside the report's other file `beside`, if the line has coordinates.
pub fn save_geojson(report: &Report, survey: &Survey, beside: &Path) -> anyhow::Result<()> {
    if let Some(geojson) = GeoJson::from_targets(report, survey) {
        let path = beside.with_extension("geojson");
        geojson.save(&path)?;
        terminal::warn(&geojson.warnings);
        terminal::wrote([&path]);
    }
    Ok(())
}

/// `locate` on many files. The JSON is a list, with `file` and `error` for a failure.
pub fn locate(
    files: &[PathBuf],
    open: &OpenOptions,
    options: &LocateOptions,
    output: Option<&Path>,
    as_json: bool,
) -> anyhow::Result<()> {
    let mut names = HashSet::new();
    for file in files.iter().filter(|_| output.is_some()) {
        ensure!(
            names.insert(file.file_name()),
            "{}: another file has this name, so their outputs would clash",
            file.display()
        );
    }
    let quiet = LocateOptions { progress: Progress::default(), ..options.clone() };
    let outcomes = for_each_file(files, &options.progress, |file| {
        let survey = open.open(file)?;
        let report = echolith::locate(&survey, &quiet)?;
        if let Some(folder) = output {
            save_geojson(&report, &survey, &report.save(folder)?[0])?;
        }
        let mut warnings = report.findings.warnings.clone();
        if let channels @ 2.. = survey.channels().len() {
            warnings.push(Warning(format!(
                "only channel {} of {channels} was searched",
                quiet.channel
            )));
        }
        anyhow::Ok((report.to_string(), json!(report), warnings))
    });
    let mut list = Vec::new();
    for FileOutcome { file, result } in &outcomes {
        match result {
            Ok((table, json, warnings)) => {
                let name = file.display().to_string();
                let named = |warning: &Warning| {
                    Warning(format!(
                        "{name}: {}",
                        warning.0.trim_start_matches(&format!("{name}: "))
                    ))
                };
                terminal::warn(&Vec::from_iter(warnings.iter().map(named)));
                list.push(json.clone());
                if !as_json {
                    terminal::print(format_args!("{name}\n{table}\n"))?;
                }
            }
            Err(error) => list
                .push(json!({"file": file.display().to_string(), "error": format!("{error:#}")})),
        }
    }
    if as_json {
        terminal::print_json(&list)?;
    }
    conclude(&outcomes)
}
