use std::path::PathBuf;

use echolith::detect::{Detector, Model, Processor};
use echolith::field::GeoJson;
use echolith::io::{lines_in, recordings_in};
use echolith::{Destination, LocateOptions, Report, Search, Survey};

use crate::force::Force;
use crate::input::{Overrides, Speed, other_channels};
use crate::{batch, progress, terminal};

/// Find buried objects, and give their position, depth and size
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith locate LINE.DZT -o out/\n  echolith locate line.rd3 --permittivity 9 --json\n\nWithout --permittivity or --velocity, the speed is fitted to the hyperbolas."
)]
pub struct Locate {
    /// The radar file; or several, or a folder of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    speed: Speed,
    /// How to find hyperbolas: trained, untrained or both [default: both]
    #[arg(long, value_name = "NAME")]
    finder: Option<Search>,
    /// A model file from `detect train` [default: the shipped model]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// A folder for the CSV, JSON and picture
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// The channel to search, counted from 0
    #[arg(long, value_name = "N")]
    channel: Option<usize>,
    /// The least score to report, from 0 to 1; lower finds more, and more that is false [default: 0.5]
    #[arg(long, value_name = "S")]
    min_score: Option<f64>,
    /// Leave out the waveform fit: quicker on simulated lines, but small objects get no diameter
    #[arg(long)]
    travel_time_only: bool,
    #[command(flatten)]
    overrides: Overrides,
}

impl Locate {
    pub fn run(self) -> anyhow::Result<()> {
        let velocity = self.speed.velocity()?;
        let model = self.model.map(Model::open).transpose()?;
        let options = LocateOptions {
            search: self.finder.unwrap_or_default(),
            detector: model.map(|model| Detector::new(&model, Processor::Cpu)),
            channel: self.channel.unwrap_or(0),
            velocity,
            min_score: self.min_score,
            travel_time_only: self.travel_time_only,
            progress: progress::bar(),
        };
        let output = self.force.optional_folder(self.output)?;
        let (output, channel, json) = (output.as_ref(), self.channel, self.json);
        let survey = match &self.files[..] {
            [folder] if folder.is_dir() => {
                let open = self.overrides.options().for_folder(folder);
                return batch::locate(
                    &recordings_in(folder)?,
                    &open,
                    &options,
                    channel,
                    output,
                    json,
                );
            }
            [file] => self.overrides.open_quietly(file)?,
            files => {
                let open = self.overrides.options();
                return batch::locate(&lines_in(files)?, &open, &options, channel, output, json);
            }
        };
        let (report, written) = search(&survey, &options, channel, output)?;
        terminal::warn(&report.findings.warnings);
        terminal::report(&report, self.json)?;
        terminal::wrote(&written);
        Ok(())
    }
}

/// The report on one line with all its warnings, and the files that it was saved in.
pub fn search<'a>(
    survey: &'a Survey,
    options: &LocateOptions,
    channel: Option<usize>,
    output: Option<&Destination>,
) -> echolith::Result<(Report<'a>, Vec<PathBuf>)> {
    let mut report = echolith::locate(survey, options)?;
    let map = output.and_then(|_| GeoJson::from_targets(&report, survey));
    let warnings = &mut report.findings.warnings;
    warnings.extend(other_channels(survey, channel));
    warnings.extend(map.into_iter().flat_map(|map| map.warnings));
    terminal::spell_all(warnings);
    let written = output.map(|folder| report.save(folder)).transpose()?;
    Ok((report, written.unwrap_or_default()))
}
