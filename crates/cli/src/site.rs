//! The commands that put several lines together: `positions` and `slices`.

use std::path::PathBuf;

use echolith::field::{Slicer, Tracks};
use echolith::io::lines_in;

use crate::force::Force;
use crate::input::{Overrides, Speed, one_channel};
use crate::steps::Steps;
use crate::{progress, terminal};

/// Give the place of every trace, from GPS or a coordinate file
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith positions site/ -o out/\n  echolith positions LINE.DT1 --coordinates line.csv --epsg 2056"
)]
pub struct Positions {
    /// Radar files, or folders of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A folder for the CSV, GeoJSON and map [default: print the CSV]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    overrides: Overrides,
}

impl Positions {
    pub fn run(self) -> anyhow::Result<()> {
        let folder = self.force.optional_folder(self.output)?;
        let (open, mut tracks) = (self.overrides.options(), Tracks::default());
        for file in lines_in(&self.files)? {
            let survey = open.stream(file)?;
            terminal::warn(&survey.warnings);
            tracks.push(&survey)?;
        }
        let Some(folder) = folder else {
            return terminal::print(tracks.csv().trim_end());
        };
        tracks.geojson().iter().for_each(|geojson| terminal::warn(&geojson.warnings));
        terminal::wrote(&tracks.save(folder)?);
        Ok(())
    }
}

/// Join parallel lines into a volume, and draw slices by time, or by depth if the speed is given
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith slices grid/ --line-spacing 0.25 -o out/\n  echolith slices grid/ --line-spacing 0.25 --velocity 0.1 --migrate --thickness 0.2 -o out/"
)]
pub struct Slices {
    /// The lines in their order, or a folder of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A folder for the pictures and the VTK volume
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// From each line to the next [default: from the lines' coordinates]
    #[arg(long, value_name = "M", visible_alias = "spacing")]
    line_spacing: Option<f64>,
    /// Every second line was walked back
    #[arg(long, requires = "line_spacing")]
    zigzag: bool,
    #[command(flatten)]
    speed: Speed,
    /// Migrate each line at that speed
    #[arg(long, requires = "speed")]
    migrate: bool,
    /// Of a slice: in ns, or in m for slices by depth [default: a period or more]
    #[arg(long, value_name = "NS|M")]
    thickness: Option<f64>,
    /// The channel to use, counted from 0
    #[arg(long, value_name = "N")]
    channel: Option<usize>,
    #[command(flatten)]
    steps: Steps,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    overrides: Overrides,
}

impl Slices {
    pub fn run(self) -> anyhow::Result<()> {
        let (velocity, folder) = (self.speed.velocity()?, self.force.folder(self.output)?);
        let processing = self.steps.processing(self.overrides.clone())?;
        let (files, mut surveys) = (lines_in(&self.files)?, Vec::new());
        terminal::require(
            files.len() > 1,
            "a volume needs two lines or more; for one, use `plot`",
        )?;
        for file in files {
            let survey = self.overrides.clone().open(&file, self.channel)?;
            one_channel(&survey, self.channel);
            surveys.push(survey);
        }
        let slicer = Slicer {
            line_spacing_m: self.line_spacing,
            is_zigzag: self.zigzag,
            recipe: Some(processing.recipe).filter(|recipe| !recipe.steps.is_empty()),
            velocity,
            migrates: self.migrate,
            progress: progress::bar(),
        };
        let volume = slicer.volume(&surveys)?;
        terminal::warn(&volume.warnings);
        terminal::wrote(&volume.save(folder, &volume.slices(self.thickness)?)?);
        Ok(())
    }
}
