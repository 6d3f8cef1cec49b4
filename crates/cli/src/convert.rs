use std::path::PathBuf;

use echolith::field::Processing;

use crate::batch::Writing;
use crate::input::Overrides;

/// Write a radar file, or a folder of them, in another format
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith convert LINE.DZT line.sgy\n  echolith convert site/ out/ --format dt1"
)]
pub struct Convert {
    /// The radar file, or a folder
    input: PathBuf,
    /// Where to write: .h5, .npy, .csv, .sgy, .dt1, .rd3, .rd7 or .dzt, or a folder
    output: PathBuf,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    overrides: Overrides,
}

impl Convert {
    pub fn run(self) -> anyhow::Result<()> {
        let processing = Processing { open: self.overrides.options(), ..Processing::default() };
        self.writing.run(processing, &self.input, &self.output)
    }
}
