use std::path::PathBuf;

use crate::input::Overrides;

/// Write a radar file as a survey file (.h5) or a NumPy array (.npy)
#[derive(clap::Args)]
pub struct Convert {
    /// The radar file
    input: PathBuf,
    /// Where to write; the extension chooses the format
    output: PathBuf,
    /// Keep only this channel, counted from 0
    #[arg(long, value_name = "N")]
    channel: Option<usize>,
    #[command(flatten)]
    overrides: Overrides,
}

impl Convert {
    pub fn run(self) -> anyhow::Result<()> {
        echolith::io::check_output_name(&self.output)?;
        Ok(echolith::save(&self.overrides.open(&self.input, self.channel)?, &self.output)?)
    }
}
