use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use echolith::rail::{BallastSurvey, BedReport, TrackBed, open_survey};

use crate::force::Force;
use crate::input::Overrides;
use crate::{progress, terminal};

/// Measure the ballast and sub-ballast by chainage, with fouling, wet spots and pockets
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith rail ballast TRACK.DZT -o out/\n  echolith rail ballast TRACK.DZT --channel 2 --permittivity 3.5,8 --section 5 --json"
)]
pub struct Ballast {
    /// A file with all channels, a file for each, or their folder
    #[arg(required = true, value_name = "SURVEY")]
    survey: Vec<PathBuf>,
    /// A folder for the table, the GeoJSON and the strip chart
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// The relative permittivity of the ballast, and of the sub-ballast [default: 3.2,6.5]
    #[arg(long, value_name = "E[,E]", value_delimiter = ',')]
    permittivity: Vec<f64>,
    /// The length of a section
    #[arg(long, value_name = "M", default_value_t = BallastSurvey::default().section_m)]
    section: f64,
    /// The depth down to which fouling is judged
    #[arg(long, value_name = "M", default_value_t = BallastSurvey::default().fouling_depth_m)]
    fouling_depth: f64,
    /// The channel to use, counted from 0 [default: the middle one]
    #[arg(long, value_name = "N")]
    channel: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    bed: TrackBed,
    seconds: f64,
    km_per_h: f64,
}

impl Ballast {
    pub fn run(self) -> anyhow::Result<()> {
        let (start, folder) = (Instant::now(), self.force.optional_folder(self.output)?);
        let mut job = BallastSurvey {
            section_m: self.section,
            fouling_depth_m: self.fouling_depth,
            channel: self.channel,
            progress: progress::bar(),
            ..BallastSurvey::default()
        };
        ensure!(
            self.permittivity.len() <= 2,
            "--permittivity takes the ballast's and the sub-ballast's, and no more"
        );
        job.permittivities[..self.permittivity.len()].copy_from_slice(&self.permittivity);
        let survey = open_survey(&self.survey, &self.overrides.options())?;
        terminal::warn(&survey.warnings);
        let mut bed = job.run(&survey).with_context(|| self.survey[0].display().to_string())?;
        let seconds = start.elapsed().as_secs_f64();
        let map = BedReport(&bed).geojson(&survey.sources).filter(|_| folder.is_some());
        bed.warnings.extend(map.into_iter().flat_map(|map| map.warnings));
        terminal::warn_and_spell(&mut bed.warnings);
        let written =
            folder.map(|folder| BedReport(&bed).save(folder, &survey.sources)).transpose()?;
        match self.json {
            true => terminal::print_json(&Report {
                km_per_h: 3.6 * bed.length_m / seconds,
                bed,
                seconds,
            })?,
            false => terminal::print(BedReport(&bed))?,
        }
        terminal::wrote(written.iter().flatten());
        Ok(())
    }
}
