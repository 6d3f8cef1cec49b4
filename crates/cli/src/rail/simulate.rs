use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use echolith::Shard;
use echolith::rail::{SimulateOptions, Simulator, Track};

use crate::terminal;

/// Simulate and label tracks; a run that was stopped goes on
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith rail simulate track.toml -o track/\n  echolith rail simulate tracks/*.toml -o simulated/"
)]
pub struct Simulate {
    /// Track files
    #[arg(required = true)]
    tracks: Vec<PathBuf>,
    /// The track's folder; with several tracks, it gets a folder named after each
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Run only every Nth segment, from segment I; a run without this joins them
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing, and write gprMax inputs; a later run uses the outputs beside them
    #[arg(long)]
    gprmax_inputs: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "gprmax_inputs")]
    json: bool,
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<()> {
        // A mistake in the last file should not wait for the others to run.
        let tracks = self.tracks.iter().map(Track::read).collect::<Result<Vec<_>, _>>()?;
        let folders: Vec<PathBuf> = self.tracks.iter().map(|path| self.folder_of(path)).collect();
        let mut reports = Vec::new();
        for (index, (track, folder)) in tracks.iter().zip(&folders).enumerate() {
            let name = self.tracks[index].display();
            ensure!(!folders[..index].contains(folder), "{name}: another track has the same name");
            let (simulator, progress) = (Simulator::new(track)?, terminal::progress());
            if self.gprmax_inputs {
                let shard = self.shard.unwrap_or_default();
                let count = simulator.write_gprmax_inputs(folder, shard, &progress)?;
                terminal::print(format_args!(
                    "{count} inputs in {}",
                    folder.join("gprmax").display()
                ))?;
                continue;
            }
            let options =
                SimulateOptions { shard: self.shard, progress, ..SimulateOptions::default() };
            let report = simulator.run(folder, &options).with_context(|| name.to_string())?;
            drop(options);
            if !self.json {
                let (new, old) = (report.simulated, report.resumed);
                let place = report.survey.as_deref().unwrap_or(folder).display();
                terminal::print(format_args!(
                    "{new} segment(s) simulated and {old} kept: {place}"
                ))?;
            }
            reports.push(report);
        }
        if self.json { terminal::print_json(&reports) } else { Ok(()) }
    }

    fn folder_of(&self, track: &Path) -> PathBuf {
        match self.tracks.len() {
            1 => self.output.clone(),
            _ => self.output.join(track.file_stem().unwrap_or_default()),
        }
    }
}
