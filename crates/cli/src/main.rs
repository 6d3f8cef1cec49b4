//! The `echolith` command: arguments, progress and printing. The libraries do the work.

mod convert;
mod detect;
mod info;
mod input;
mod locate;
mod plot;
mod process;
mod simulate;
mod terminal;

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
    #[command(subcommand)]
    Detect(detect::Detect),
    Info(info::Info),
    Convert(convert::Convert),
    Process(process::Process),
    Plot(plot::Plot),
    Simulate(simulate::Simulate),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Locate(command) => command.run(),
        Command::Detect(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Convert(command) => command.run(),
        Command::Process(command) => command.run(),
        Command::Plot(command) => command.run(),
        Command::Simulate(command) => command.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
