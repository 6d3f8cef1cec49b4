//! The `echolith` command: arguments, progress and printing. The libraries do the work.

mod anomaly;
mod batch;
mod convert;
mod detect;
mod engine;
mod info;
mod input;
mod locate;
mod measure;
mod merge;
mod plot;
mod process;
mod rail;
mod roots;
mod simulate;
mod site;
mod slurm;
mod steps;
mod terminal;
mod uwb;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Radar in, objects out: read, process and interpret ground-penetrating radar.
#[derive(Parser)]
#[command(
    name = "echolith",
    version,
    after_help = "Start with:\n  echolith locate LINE.DZT -o out/"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Locate(locate::Locate),
    Roots(roots::Roots),
    #[command(subcommand)]
    Detect(detect::Detect),
    Info(info::Info),
    Convert(convert::Convert),
    Process(process::Process),
    Plot(plot::Plot),
    Spectrum(measure::Spectrum),
    Velocity(measure::Velocity),
    Layers(measure::Layers),
    Positions(site::Positions),
    Slices(site::Slices),
    Simulate(simulate::Simulate),
    Merge(merge::Merge),
    Slurm(slurm::Slurm),
    #[command(subcommand)]
    Rail(rail::Rail),
    Uwb(uwb::Uwb),
    Anomaly(Box<anomaly::Anomaly>),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Locate(command) => command.run(),
        Command::Roots(command) => command.run(),
        Command::Detect(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Convert(command) => command.run(),
        Command::Process(command) => command.run(),
        Command::Plot(command) => command.run(),
        Command::Spectrum(command) => command.run(),
        Command::Velocity(command) => command.run(),
        Command::Layers(command) => command.run(),
        Command::Positions(command) => command.run(),
        Command::Slices(command) => command.run(),
        Command::Simulate(command) => command.run(),
        Command::Merge(command) => command.run(),
        Command::Slurm(command) => command.run(),
        Command::Rail(command) => command.run(),
        Command::Uwb(command) => command.run(),
        Command::Anomaly(command) => command.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
