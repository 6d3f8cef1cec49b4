use std::path::PathBuf;

use anyhow::{Context, ensure};
use echolith::plot::Figure;
use echolith::signal::{Recipe, Step};

use crate::input::{Overrides, one_channel};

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
    /// A step to run first, as for `process`; repeat it for more
    #[arg(long = "step", value_name = "NAME[:key=value,…]")]
    steps: Vec<Step>,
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
        let is_png =
            self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        ensure!(
            is_png,
            "{}: pictures are PNG files; end the name with .png",
            self.output.display()
        );
        let mut survey = self.overrides.open(&self.file, self.channel)?;
        one_channel(&survey, self.channel);
        let radargram = &mut survey.channels_mut()[0];
        Recipe { steps: self.steps }
            .apply(radargram)
            .with_context(|| self.file.display().to_string())?;
        let title = self.file.file_name().unwrap_or_default().display().to_string();
        let png =
            Figure { title, size: (self.width, self.height), ..Figure::new(radargram) }.png()?;
        Ok(echolith::output::write(&self.output, &survey.sources, |out| out.write_all(&png))?)
    }
}
