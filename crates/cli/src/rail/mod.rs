mod ballast;
mod detect;
mod learn;
mod simulate;
mod tracks;
mod twin;

/// Railway track: find sleepers and buried objects, measure the bed, simulate and learn
#[derive(clap::Subcommand)]
#[command(after_help = "Start with:\n  echolith rail detect survey.h5 -o out/")]
pub enum Rail {
    Detect(Box<detect::Detect>),
    Ballast(Box<ballast::Ballast>),
    Twin(Box<twin::Twin>),
    Tracks(tracks::Tracks),
    Simulate(simulate::Simulate),
    Dataset(learn::Dataset),
    Train(learn::Train),
    /// Print the pre-processing as a recipe, for `process --recipe`
    #[command(after_help = "Example:\n  echolith rail recipe > track-recipe.toml")]
    Recipe,
}

impl Rail {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Detect(command) => command.run(),
            Self::Ballast(command) => command.run(),
            Self::Twin(command) => command.run(),
            Self::Tracks(command) => command.run(),
            Self::Simulate(command) => command.run(),
            Self::Dataset(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Recipe => crate::terminal::print(echolith::rail::recipe().to_toml()?.trim_end()),
        }
    }
}
