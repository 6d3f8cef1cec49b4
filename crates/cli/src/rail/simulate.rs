use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use echolith::Shard;
use echolith::rail::{SURVEY_FILE, SimulateOptions, Simulator, Track};
use echolith::slurm::Job;

use crate::force::Force;
use crate::{engine, progress, slurm, terminal};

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
    #[command(flatten)]
    force: Force,
    /// Run only every Nth segment, from segment I; `merge` joins them
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The solver
    #[arg(long, value_enum, default_value_t = engine::Choice::Cpu, conflicts_with = "gprmax_inputs")]
    engine: engine::Choice,
    /// Run nothing, and write gprMax inputs; a later run uses the outputs beside them
    #[arg(long)]
    gprmax_inputs: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "gprmax_inputs")]
    json: bool,
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<()> {
        let tracks = self.read()?;
        self.force.folder(&self.output)?;
        let engine = engine::open(self.engine == engine::Choice::Gpu)?;
        let (whole, mut reports, mut earlier) = (progress::bar(), Vec::new(), 0);
        for (index, (path, (track, folder))) in self.tracks.iter().zip(&tracks).enumerate() {
            let (simulator, progress) = (Simulator::new(track)?, whole.part(index, tracks.len()));
            let shard = self.shard.map(|shard| shard.after(earlier));
            earlier += simulator.segments();
            let options = SimulateOptions { shard, engine: engine.clone(), progress };
            if self.gprmax_inputs {
                let count = simulator.write_gprmax_inputs(self.force.file(folder), &options)?;
                terminal::print(format_args!(
                    "{count} inputs in {}",
                    folder.join("gprmax").display()
                ))?;
                continue;
            }
            let report = simulator
                .run(self.force.file(folder), &options)
                .with_context(|| path.display().to_string())?;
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

    pub fn describe(self, job: &mut Job) -> anyhow::Result<slurm::IsFinished> {
        slurm::check_unsharded(self.shard)?;
        terminal::require(
            !self.gprmax_inputs,
            "--gprmax-inputs simulates nothing; run it without `slurm`",
        )?;
        let (mut missing, mut folders, mut earlier) = (Vec::new(), Vec::new(), 0);
        for (track, folder) in self.read()? {
            let simulator = Simulator::new(&track)?;
            let (left, _) = simulator.prepare(self.force.file(&folder), Shard::default())?;
            missing.extend(left.iter().map(|index| earlier + index));
            earlier += simulator.segments();
            // The track too, since a label changes the merge and no segment.
            job.fingerprint += &(simulator.fingerprint() + &serde_json::to_string(&track)?);
            folders.push(folder);
        }
        let surveys = folders.iter().map(|folder| folder.join(SURVEY_FILE)).collect();
        job.force = self.force.force;
        job.merge = Some(slurm::merge(job, &folders, None, surveys));
        job.folder = self.output.join("slurm");
        job.needs_gpu = self.engine == engine::Choice::Gpu;
        Ok(Box::new(move |_, shard| !missing.iter().any(|&segment| shard.contains(segment))))
    }

    /// Each track with its folder. A mistake in the last should not wait for the others to run.
    fn read(&self) -> anyhow::Result<Vec<(Track, PathBuf)>> {
        let mut folders = std::collections::HashSet::new();
        let read = |path: &PathBuf| {
            let (track, folder) = (Track::open(path)?, self.folder_of(path));
            ensure!(
                folders.insert(folder.clone()),
                "{}: another track has the same name",
                path.display()
            );
            Ok((track, folder))
        };
        self.tracks.iter().map(read).collect()
    }

    fn folder_of(&self, track: &Path) -> PathBuf {
        match self.tracks.len() {
            1 => self.output.clone(),
            _ => self.output.join(track.file_stem().unwrap_or_default()),
        }
    }
}
