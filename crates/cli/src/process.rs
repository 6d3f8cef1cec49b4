use std::path::PathBuf;

use anyhow::Context;
use echolith::signal::{Recipe, Step};

use crate::input::Overrides;
use crate::terminal;

/// Run filters and gains, and write the result with its history
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["steps", "recipe", "list_steps"]),
    after_help = "Example:\n  echolith process LINE.DZT -o clean.h5 --step dewow --step background --step agc:window_ns=10"
)]
pub struct Process {
    /// The radar file
    #[arg(required_unless_present = "list_steps")]
    input: Option<PathBuf>,
    /// Where to write: .h5 or .npy
    #[arg(short, long, required_unless_present = "list_steps")]
    output: Option<PathBuf>,
    /// A step to run; repeat it for more, in order
    #[arg(long = "step", value_name = "NAME[:key=value,…]")]
    steps: Vec<Step>,
    /// A TOML file of steps
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// Keep only this channel, counted from 0
    #[arg(long, value_name = "N")]
    channel: Option<usize>,
    /// List the steps and their settings
    #[arg(long)]
    list_steps: bool,
    #[command(flatten)]
    overrides: Overrides,
}

impl Process {
    pub fn run(self) -> anyhow::Result<()> {
        let (Some(input), Some(output), false) = (self.input, self.output, self.list_steps) else {
            let row = |[name, settings, summary]: &[&str; 3]| {
                format!("{name:<19}{settings:<33}{summary}")
            };
            return terminal::print(Step::CATALOGUE.iter().map(row).collect::<Vec<_>>().join("\n"));
        };
        echolith::io::check_output_name(&output)?;
        let recipe = match &self.recipe {
            Some(path) => Recipe::read(path)?,
            None => Recipe { steps: self.steps },
        };
        let mut survey = self.overrides.open(&input, self.channel)?;
        survey.sources.extend(self.recipe);
        recipe.apply_to_survey(&mut survey).with_context(|| input.display().to_string())?;
        Ok(echolith::save(&survey, &output)?)
    }
}
