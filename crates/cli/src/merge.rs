use std::path::PathBuf;

use echolith::scene::gprmax;

use crate::{simulate, terminal};

/// Join the shards of a B-scan, or name those that are missing, repeated, damaged or foreign
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echolith merge part0.h5 part1.h5 -o bscan.h5")]
pub struct Merge {
    /// The files of `simulate --shard`, in any order, or a folder of them
    #[arg(required = true)]
    parts: Vec<PathBuf>,
    /// The .h5 file to write
    #[arg(short, long)]
    output: PathBuf,
}

impl Merge {
    pub fn run(self) -> anyhow::Result<()> {
        simulate::check_ending(&self.output)?;
        let traces = gprmax::merge(&self.parts, &self.output)?;
        terminal::print(format_args!("{traces} trace(s) into {}", self.output.display()))
    }
}
