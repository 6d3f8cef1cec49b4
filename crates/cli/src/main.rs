//! The `echolith` command: arguments, progress and printing. The libraries do the work.

mod anomaly;
mod batch;
mod completions;
mod convert;
mod deliver;
mod detect;
mod engine;
mod flags;
mod force;
mod info;
mod input;
mod locate;
mod measure;
mod merge;
mod plot;
mod process;
mod progress;
mod rail;
mod roots;
mod simulate;
mod site;
mod slurm;
mod steps;
mod terminal;
mod training;
mod uwb;
mod view;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};

/// Radar in, objects out: read, process and interpret ground-penetrating radar.
#[derive(Parser)]
#[command(
    name = "echolith",
    version,
    after_help = "Start with:\n  echolith locate LINE.DZT -o out/\n\nEach command has examples in its --help."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Locate(locate::Locate),
    View(view::View),
    Roots(roots::Roots),
    Pipes(roots::Pipes),
    Cover(roots::Cover),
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
    Sample(site::Sample),
    Simulate(simulate::Simulate),
    Merge(merge::Merge),
    Slurm(slurm::Slurm),
    #[command(subcommand)]
    Rail(rail::Rail),
    Uwb(uwb::Uwb),
    Anomaly(Box<anomaly::Anomaly>),
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    let command = Cli::try_parse().unwrap_or_else(|error| with_tip(error).exit()).command;
    progress::start();
    let outcome = match command {
        Command::Locate(command) => command.run(),
        Command::View(command) => command.run(),
        Command::Roots(command) => command.run(),
        Command::Pipes(command) => command.run(),
        Command::Cover(command) => command.run(),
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
        Command::Sample(command) => command.run(),
        Command::Simulate(command) => command.run(),
        Command::Merge(command) => command.run(),
        Command::Slurm(command) => command.run(),
        Command::Rail(command) => command.run(),
        Command::Uwb(command) => command.run(),
        Command::Anomaly(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    progress::stop();
    match outcome.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Ok(usage)) => usage.exit(),
        Err(Err(error)) => {
            terminal::error(&*error);
            ExitCode::FAILURE
        }
    }
}

fn with_tip(mut error: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(value)) = error.get(ContextKind::InvalidValue)
        && let meant = value.replace(',', ".")
        && meant != *value
        && meant.parse::<f64>().is_ok()
    {
        let tip = format!("decimals take a point, as in {meant}");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn check_examples(command: &clap::Command, name: &str) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples: Vec<&str> =
            help.lines().map(str::trim).filter(|line| line.starts_with("echolith ")).collect();
        assert!(examples.iter().any(|line| line.starts_with(name)), "{name} has no example");
        for example in examples {
            let words = example.split(' ').take_while(|&word| word != ">");
            let parsed = Cli::try_parse_from(words);
            assert!(parsed.is_ok(), "{example}: {}", parsed.err().unwrap());
        }
        for inner in command.get_subcommands() {
            check_examples(inner, &format!("{name} {}", inner.get_name()));
        }
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        Cli::command().debug_assert();
        check_examples(&Cli::command(), "echolith");
    }
}
