use std::path::PathBuf;

use echolith::field::Processing;
use echolith::plot::Figure;

use crate::force::Force;
use crate::input::{Overrides, check_png, one_channel};
use crate::steps::Steps;
use crate::terminal;

/// Draw a radargram on real axes
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echolith plot LINE.DZT -o line.png --step dewow --step background --step agc"
)]
pub struct Plot {
    /// The radar file
    file: PathBuf,
    /// The PNG file to write
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    steps: Steps,
    /// The channel to draw, counted from 0
    #[arg(long, value_name = "N")]
    channel: Option<usize>,
    /// Width of the picture
    #[arg(long, value_name = "PIXELS", default_value_t = 1200)]
    width: u32,
    /// Height of the picture
    #[arg(long, value_name = "PIXELS", default_value_t = 600)]
    height: u32,
    #[command(flatten)]
    overrides: Overrides,
}

impl Plot {
    pub fn run(self) -> anyhow::Result<()> {
        check_png(&self.output)?;
        let output = self.force.checked_file(&self.output)?;
        let processing =
            Processing { channel: self.channel, ..self.steps.processing(self.overrides)? };
        let survey = processing.overview(&self.file)?;
        terminal::warn(&survey.warnings);
        one_channel(&survey, self.channel);
        let radargram = &survey.channels()[0];
        let title = self.file.file_name().unwrap_or_default().display().to_string();
        let png =
            Figure { title, size: (self.width, self.height), ..Figure::new(radargram) }.png()?;
        Ok(echolith::output::write(output, &survey.sources, |out| out.write_all(&png))?)
    }
}
