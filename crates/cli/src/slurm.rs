use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;
use echolith::Shard;
use echolith::slurm::{Job, Merge};

use crate::detect::Detect;
use crate::force::Force;
use crate::rail::Rail;
use crate::{Cli, Command, terminal};

/// Submit a simulation to Slurm as a job array with a merge; run it again to do what is missing
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith slurm --tasks 8 simulate model.in -n 400 -o bscan.h5\n  echolith slurm --tasks 8 --sbatch=--time=4:00:00 rail simulate track.toml -o out --engine gpu\n  echolith slurm --tasks 50 detect scenes -n 20000 -o scenes\n\nWith --engine gpu, each task asks for one GPU."
)]
pub struct Slurm {
    /// The number of shards, each one task of the array
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    tasks: u32,
    /// An option for sbatch, such as --sbatch=--partition=long; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// An option for the merge alone, which overrides --sbatch; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    merge_sbatch: Vec<String>,
    /// Write the scripts and print the calls of sbatch, but submit nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    force: Force,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// `simulate`, `rail simulate` or `detect scenes`, with its arguments as for one machine
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// What tells the shards that are finished.
pub type IsFinished = Box<dyn Fn(&Job, Shard) -> bool>;

impl Slurm {
    pub fn run(self) -> anyhow::Result<()> {
        let mut command = [vec![std::env::current_exe()?.into()], self.command].concat();
        if self.force.force {
            add_force(&mut command);
        }
        let parsed = Cli::parse_from(&command).command;
        let mut job = Job {
            working_folder: std::env::current_dir()?,
            tasks: self.tasks as usize,
            command,
            options: self.sbatch,
            ..Job::default()
        };
        let is_finished = match parsed {
            Command::Simulate(command) => command.describe(&mut job)?,
            Command::Rail(Rail::Simulate(command)) => command.describe(&mut job)?,
            Command::Detect(Detect::Scenes(command)) => command.describe(&mut job)?,
            _ => {
                return Err(terminal::usage(
                    "only `simulate`, `rail simulate` and `detect scenes` run in shards",
                ));
            }
        };
        job.merge.iter_mut().for_each(|merge| merge.options.clone_from(&self.merge_sbatch));
        let submission = job.submit(|shard| is_finished(&job, shard), self.dry_run)?;
        if self.json {
            terminal::print_json(&submission)
        } else if self.dry_run && !submission.commands.is_empty() {
            terminal::print(submission.commands.join("\n"))
        } else {
            terminal::print(submission)
        }
    }
}

/// It goes before any `--`, after which it would be a file's name.
pub fn add_force(command: &mut Vec<OsString>) {
    let end = command.iter().position(|word| word == "--").unwrap_or(command.len());
    command.insert(end, "--force".into());
}

/// The array gives each task its shard.
pub fn check_unsharded(shard: Option<Shard>) -> anyhow::Result<()> {
    terminal::require(shard.is_none(), "leave out --shard: each task gets its own from --tasks")?;
    Ok(())
}

/// This program's `merge`, which writes `results`.
pub fn merge(job: &Job, parts: &[PathBuf], output: Option<&Path>, results: Vec<PathBuf>) -> Merge {
    // In full, so that no name can pass for an option.
    let full = |path: &Path| job.working_folder.join(path).into();
    let mut command = vec![job.command[0].clone(), "merge".into()];
    command.extend(parts.iter().map(|part| full(part)));
    command.extend(output.into_iter().flat_map(|output| ["--output".into(), full(output)]));
    command.extend(job.force.then(|| "--force".into()));
    Merge { command, results, options: Vec::new() }
}
