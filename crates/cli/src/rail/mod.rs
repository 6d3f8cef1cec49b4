mod simulate;

/// Railway track: simulate it, learn from that, and find sleepers and buried objects
#[derive(clap::Subcommand)]
pub enum Rail {
    Tracks(simulate::Tracks),
    Simulate(simulate::Simulate),
}

impl Rail {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Tracks(command) => command.run(),
            Self::Simulate(command) => command.run(),
        }
    }
}
