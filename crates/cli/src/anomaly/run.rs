use std::path::PathBuf;

use anyhow::ensure;
use echolith::vision::{FrameReport, Inspected, Inspection};

use super::{Frames, Method};
use crate::force::Force;
use crate::{progress, terminal};

#[derive(clap::Args)]
pub struct Run {
    /// Pictures, folders of them, videos, or OSDaR23 sequences
    #[arg(required = true, value_name = "IMAGE")]
    inputs: Vec<PathBuf>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// A folder for the JSON, the masks, and each picture beside its depth map
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// The pictures are frames in order: follow objects through them, as in a video
    #[arg(long)]
    sequence: bool,
    #[command(flatten)]
    frames: Frames,
    #[command(flatten)]
    method: Method,
}

impl Run {
    pub fn run(self) -> anyhow::Result<()> {
        let inspection = Inspection {
            options: self.method.options()?,
            sensor: self.frames.sensor,
            every: self.frames.every.into(),
            is_sequence: self.sequence,
            output: self.force.optional_folder(self.output)?,
            progress: progress::bar(),
        };
        let show = |outcome: echolith::Result<&FrameReport>| {
            let Ok(report) = outcome.inspect_err(|error| terminal::error(error)) else {
                return Ok(());
            };
            let named = report.warnings.iter().map(|warning| warning.clone().about(report.name()));
            terminal::warn(&Vec::from_iter(named));
            if self.json { Ok(()) } else { terminal::print(report) }
        };
        let Inspected { frames, failures, list, .. } =
            inspection.run(&self.inputs, || self.method.finder(), show)?;
        if self.json {
            terminal::print_json(&frames)?;
        }
        terminal::wrote(&list);
        ensure!(failures == 0, "{failures} failed, and {} searched", frames.len());
        Ok(())
    }
}
