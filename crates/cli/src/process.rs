use std::path::PathBuf;

use echolith::signal::Step;

use crate::batch::Writing;
use crate::input::Overrides;
use crate::steps::Steps;
use crate::terminal;

/// Run filters, gains and migrations on a file or a folder, and write the result with its history
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["steps", "recipe", "list_steps", "reference"]).multiple(true),
    after_help = "Examples:\n  echolith process LINE.DZT -o clean.h5 --step dewow --step background --step agc:window_ns=10\n  echolith process site/ -o clean/ --recipe default"
)]
pub struct Process {
    /// The radar file, or a folder
    #[arg(required_unless_present = "list_steps")]
    input: Option<PathBuf>,
    /// Where to write: .h5, any other format of `convert`, or a folder
    #[arg(short, long, required_unless_present = "list_steps")]
    output: Option<PathBuf>,
    #[command(flatten)]
    what: Steps,
    #[command(flatten)]
    writing: Writing,
    /// List the steps, their settings and their defaults
    #[arg(long)]
    list_steps: bool,
    #[command(flatten)]
    overrides: Overrides,
}

impl Process {
    pub fn run(self) -> anyhow::Result<()> {
        let (Some(input), Some(output), false) = (self.input, self.output, self.list_steps) else {
            let entry = |([name, _, summary], defaults): (&[&str; 3], &&[[&str; 2]])| {
                let setting = |[key, default]: &[&str; 2]| format!("\n    {key:<16}{default}");
                format!("{name:<20}{summary}{}\n", String::from_iter(defaults.iter().map(setting)))
            };
            let list = String::from_iter(Step::CATALOGUE.iter().zip(Step::DEFAULTS).map(entry));
            return terminal::print(format_args!(
                "{list}\nEach setting stands with its default. permittivity may replace velocity, and permittivities velocities."
            ));
        };
        self.writing.run(self.what.processing(self.overrides)?, &input, &output)
    }
}
