use std::path::PathBuf;

use anyhow::{Context, ensure};
use echolith::rail;
use echolith::scene::gprmax;

use crate::force::Force;
use crate::{simulate, terminal};

/// Join the shards of a B-scan or a track, or name those that are missing, repeated, damaged or foreign
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith merge part0.h5 part1.h5 -o bscan.h5\n  echolith merge track/\n  echolith merge from_a/ from_b/ -o track/"
)]
pub struct Merge {
    /// The files of `simulate --shard` or a folder of them; or folders of `rail simulate --shard`
    #[arg(required = true)]
    parts: Vec<PathBuf>,
    /// The B-scan's .h5 file; or the folder in which to gather one track [default: each track stays in its own]
    #[arg(short, long)]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

impl Merge {
    pub fn run(self) -> anyhow::Result<()> {
        let tracks: Vec<_> = self.parts.iter().map(rail::segmented_folders).collect();
        let Some((other, _)) = self.parts.iter().zip(&tracks).find(|(_, tracks)| tracks.is_empty())
        else {
            return self.join_tracks(&tracks.concat());
        };
        let other = other.display();
        ensure!(
            tracks.iter().all(Vec::is_empty),
            "{other}: is no track's folder, as the other parts are"
        );
        let output = self.output.with_context(|| {
            format!(
                "{other}: is no track's folder; for the shards of a B-scan, name the output with -o"
            )
        })?;
        simulate::check_ending(&output)?;
        let traces = gprmax::merge(&self.parts, self.force.checked_file(&output)?)?;
        terminal::print(format_args!("{traces} trace(s) into {}", output.display()))
    }

    fn join_tracks(&self, folders: &[PathBuf]) -> anyhow::Result<()> {
        let joined = |survey: PathBuf| terminal::print(format_args!("joined {}", survey.display()));
        if let Some(output) = &self.output {
            let name = output.display();
            ensure!(
                !gprmax::has_output_ending(output),
                "{name}: a track is joined into a folder, not a file"
            );
            return joined(rail::merge(folders, self.force.file(output))?);
        }
        // One unfinished track does not hold back the others.
        let mut failed = 0;
        for folder in folders {
            match rail::merge(std::slice::from_ref(folder), self.force.file(folder)) {
                Ok(survey) => joined(survey)?,
                Err(error) => {
                    terminal::note(format_args!(
                        "{}: {}",
                        folder.display(),
                        terminal::explain(&error)
                    ));
                    failed += 1;
                }
            }
        }
        ensure!(failed == 0, "{failed} of {} track(s) could not be joined", folders.len());
        Ok(())
    }
}
