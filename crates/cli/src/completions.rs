use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, terminal};

/// Print a script that completes commands and options in your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    echolith completions bash > ~/.local/share/bash-completion/completions/echolith\n  \
    echolith completions fish > ~/.config/fish/completions/echolith.fish\n  \
    echolith completions zsh > ~/.zfunc/_echolith\n\n\
    Create the folder first, and for zsh put it in fpath. Then start a new shell.")]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "echolith", &mut script);
        terminal::print(String::from_utf8(script)?.trim_end())
    }
}
