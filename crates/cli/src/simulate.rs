use std::path::{Path, PathBuf};

use anyhow::ensure;
use echolith::scene::{BuildOptions, Plan, Scene, gprmax};
use echolith::slurm::Job;
use echolith::{Shard, SimulateOptions, Simulation};

use crate::force::Force;
use crate::{engine, progress, slurm, terminal};

/// Run a gprMax model, and write its traces in gprMax's layout
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith simulate model.in -n 100 -o bscan.h5\n  echolith simulate model.in -n 100 --dry-run\n  echolith simulate antenna.in -n 54 --run-python -o bscan.h5\n   echolith simulate model.in -n 100 --engine gpu --shard 0/4 -o part0.h5"
)]
pub struct Simulate {
    /// A gprMax input file, or with --run-python a script of gprMax 4
    model: PathBuf,
    /// The number of traces; more than one gives a merged B-scan, which resumes if interrupted
    /// [default: 1, or as many as a script or a #study has]
    #[arg(short = 'n', long, value_name = "N")]
    traces: Option<usize>,
    /// Run only every Nth trace, from trace I (counted from 0); `merge` joins the files
    #[arg(long, value_name = "I/N", conflicts_with = "dry_run")]
    shard: Option<Shard>,
    /// The .h5 file to write
    // A task of `slurm` names its own after the user's.
    #[arg(short, long, required_unless_present = "dry_run", overrides_with = "output")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Give the cells, memory and time that it would take, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write the materials as VTK and PNG, beside the output
    #[arg(long, requires = "output")]
    geometry: bool,
    /// Run even if the cells are too coarse for the pulse
    #[arg(long)]
    allow_underresolved: bool,
    /// The solver
    #[arg(long, value_enum, default_value_t = Engine::Cpu)]
    engine: Engine,
    /// Run the model's Python code, which can do all that a program can
    #[arg(long)]
    run_python: bool,
    /// The Python for --run-python and --engine gprmax
    #[arg(long, value_name = "PATH", default_value = "python3")]
    python: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Engine {
    /// Echolith's own
    Cpu,
    /// Echolith's own, on a graphics card
    Gpu,
    /// An installed gprMax (pip install gprmax)
    Gprmax,
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<()> {
        self.output.as_deref().map_or(Ok(()), check_ending)?;
        let (scene, build) = self.open()?;
        if self.engine == Engine::Gprmax {
            let Some(output) = self
                .output
                .as_ref()
                .filter(|_| !self.dry_run && !self.geometry && !self.json && self.shard.is_none())
            else {
                return Err(terminal::usage(
                    "--dry-run, --geometry, --json and --shard need --engine cpu or gpu",
                ));
            };
            gprmax::run(&scene, &build, &self.python, self.force.file(output), &progress::bar())?;
            return terminal::print(format_args!(
                "gprMax ran {} trace(s) into {}",
                build.traces,
                output.display()
            ));
        }

        let options = SimulateOptions {
            traces: build.traces,
            allow_underresolved: self.allow_underresolved,
            engine: engine::open(self.engine == Engine::Gpu)?,
            shard: self.shard,
            progress: progress::bar(),
        };
        if let Some(output) = self.output.as_ref().filter(|_| !self.dry_run) {
            // Building a large model takes long too.
            self.force.checked_file(output)?;
        }
        let simulation = Simulation::new(&scene, &options)?;
        terminal::warn(&simulation.grid().plan.warnings);
        if let Some(output) = self.output.as_ref().filter(|_| self.geometry) {
            terminal::wrote(&simulation.write_geometry(self.force.file(output))?);
        }
        match self.output.filter(|_| !self.dry_run) {
            None if self.json => terminal::print_json(&simulation.estimate()?),
            None => {
                let estimate = simulation.estimate()?;
                let megabytes = estimate.memory_bytes.div_ceil(1_000_000);
                terminal::print(format_args!(
                    "{}: about {megabytes} MB of memory and {:.2} s",
                    size(estimate.plan),
                    estimate.seconds
                ))
            }
            Some(output) => {
                let outcome = simulation.run(self.force.file(&output))?;
                if outcome.resumed_traces > 0 {
                    terminal::note(format_args!(
                        "resumed with {} trace(s) already finished",
                        outcome.resumed_traces
                    ));
                }
                if self.json {
                    return terminal::print_json(&outcome);
                }
                terminal::print(format_args!(
                    "{}{} in {:.2} s, into {}",
                    self.shard.map(|shard| format!("shard {shard} of ")).unwrap_or_default(),
                    size(outcome.plan),
                    outcome.seconds,
                    output.display()
                ))
            }
        }
    }

    /// Builds the model too, so that a mistake in it shows before anything waits in a queue.
    pub fn describe(self, job: &mut Job) -> anyhow::Result<slurm::IsFinished> {
        slurm::check_unsharded(self.shard)?;
        terminal::require(self.engine != Engine::Gprmax, "shards need --engine cpu or gpu")?;
        let Some(output) = self.output.as_ref().filter(|_| !self.dry_run) else {
            return Err(terminal::usage("to submit nothing, put --dry-run before `simulate`"));
        };
        check_ending(output)?;
        let (scene, build) = self.open()?;
        let grid = scene.build(&build)?;
        terminal::warn(&grid.plan.warnings);
        echolith::output::check_writable(self.force.file(output), scene.source_files())?;

        job.folder = output.with_added_extension("slurm");
        job.writes_shard_files = true;
        job.force = self.force.force;
        // A task writes only into the job's own folder of shards, where it replaces a damaged one.
        slurm::add_force(&mut job.command);
        job.needs_gpu = self.engine == Engine::Gpu;
        job.fingerprint = grid.fingerprint();
        job.memory_bytes = (!job.needs_gpu)
            .then(|| echolith::fdtd::Engine::Cpu.memory_bytes(&grid))
            .transpose()?;
        job.merge =
            Some(slurm::merge(job, &[job.shards_folder()], Some(output), vec![output.clone()]));
        Ok(Box::new(move |job, shard| {
            gprmax::ShardFile::open(job.shard_path(shard)).is_ok_and(|file| {
                (file.shard, file.planned_traces(), &file.model)
                    == (shard, build.traces, &job.fingerprint)
            })
        }))
    }

    fn open(&self) -> anyhow::Result<(Scene, BuildOptions)> {
        let python = self.run_python.then(|| self.python.clone());
        let scene =
            gprmax::open_with(&self.model, &gprmax::ReadOptions { python, traces: self.traces })?;
        let traces = self.traces.or(scene.traces()).unwrap_or(1);
        Ok((scene, BuildOptions { traces, allow_underresolved: self.allow_underresolved }))
    }
}

pub fn check_ending(output: &Path) -> anyhow::Result<()> {
    let name = output.display();
    ensure!(
        gprmax::has_output_ending(output),
        "{name}: the traces are written as HDF5; end the name with .h5"
    );
    Ok(())
}

fn size(plan: &Plan) -> String {
    let [x, y, z] = plan.cells;
    format!("{} trace(s) of {x} x {y} x {z} cells and {} steps", plan.traces, plan.iterations)
}
