use std::path::PathBuf;

use echolith::io::lines_in;
use echolith::{Layout, LocateOptions};

use crate::force::Force;
use crate::input::{Overrides, Speed, one_channel};
use crate::{progress, terminal};

/// Link the targets on circles round a trunk, or on parallel lines, into roots or pipes
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith roots L1.DT1 L2.DT1 L3.DT1 --circles 0.3 --line-spacing 0.15 -o out/\n  echolith roots grid/ --line-spacing 0.5 --zigzag --json"
)]
pub struct Roots {
    /// The radar files in order across the site, circles from the inside out; or a folder of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Distance from each line to the next
    #[arg(long, value_name = "M", visible_alias = "spacing")]
    line_spacing: f64,
    /// The lines are circles that start on one ray, and the first has this radius
    #[arg(long, value_name = "M")]
    circles: Option<f64>,
    /// The circles were walked clockwise, seen from above
    #[arg(long, requires = "circles")]
    clockwise: bool,
    /// Every second line was walked backwards
    #[arg(long, conflicts_with = "circles")]
    zigzag: bool,
    #[command(flatten)]
    speed: Speed,
    /// The channel to search, counted from 0
    #[arg(long, value_name = "N")]
    channel: Option<usize>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// A folder for the CSV, VTK and plan
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    overrides: Overrides,
}

impl Roots {
    pub fn run(self) -> anyhow::Result<()> {
        let layout = match self.circles {
            Some(first_radius_m) => Layout::Circles {
                first_radius_m,
                spacing_m: self.line_spacing,
                is_clockwise: self.clockwise,
            },
            None => Layout::Parallel { spacing_m: self.line_spacing, is_zigzag: self.zigzag },
        };
        let folder = self.force.optional_folder(self.output)?;
        let open = self.overrides.options();
        let files = lines_in(&self.files)?;
        terminal::require(files.len() > 1, "a map needs two lines or more; for one, use `locate`")?;
        let lines: Vec<_> = files.iter().map(|file| open.open(file)).collect::<Result<_, _>>()?;
        let options = LocateOptions {
            channel: one_channel(&lines[0], self.channel),
            velocity: self.speed.velocity()?,
            progress: progress::bar(),
            ..LocateOptions::default()
        };
        let mut report = echolith::map_roots(&lines, layout, &options)?;
        terminal::warn_and_spell(&mut report.warnings);
        let written = folder.map(|folder| report.save(folder)).transpose()?;
        terminal::report(&report, self.json)?;
        terminal::wrote(written.iter().flatten());
        Ok(())
    }
}
