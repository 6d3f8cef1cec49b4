mod approach;
mod delay;
mod files;
mod learn;
mod live;
mod watch;

use std::path::Path;

use echolith::uwb::Log;

use self::delay::Delay;
use crate::terminal;

/// Detect people with a PulsON ultra-wideband radar. Not a certified safety device
#[derive(clap::Args)]
#[command(
    after_help = "Start with:\n  echolith uwb simulate -o walk.csv\n  echolith uwb watch walk.csv"
)]
pub struct Uwb {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Watch(Box<watch::WatchCommand>),
    Approach(Box<approach::ApproachCommand>),
    Calibrate(delay::Calibrate),
    Info(files::Info),
    Plot(files::Plot),
    Train(learn::Train),
    Predict(learn::Predict),
    Simulate(files::Simulate),
    Replay(live::ReplayCommand),
}

impl Uwb {
    pub fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Watch(command) => command.run(),
            Command::Approach(command) => command.run(),
            Command::Calibrate(command) => command.run(),
            Command::Info(command) => command.run(),
            Command::Plot(command) => command.run(),
            Command::Train(command) => command.run(),
            Command::Predict(command) => command.run(),
            Command::Simulate(command) => command.run(),
            Command::Replay(command) => command.run(),
        }
    }
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or("give a number")
}

fn read_log(path: &Path) -> anyhow::Result<Log> {
    let log = Log::open(path)?;
    warn(path.display(), &log.warnings);
    Ok(log)
}

fn warn(source: impl std::fmt::Display, warnings: &[echolith::Warning]) {
    warnings
        .iter()
        .for_each(|warning| terminal::note(format_args!("warning: {source}: {warning}")));
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}
