//! What `detect train` and `rail train` share.

use std::path::{Path, PathBuf};

use echolith::detect::{LabelSet, Milestone, Part, Source, Training, curves_png};
use echolith::output;

use crate::detect::Hardware;
use crate::force::Force;
use crate::{progress, terminal};

#[derive(clap::Args)]
pub struct Common {
    /// A folder for best.model, the curves and the checkpoint
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    /// Seeds the weights and the batches
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Print the validation figures and the curves as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: Hardware,
}

/// Without a set to validate on, the set's own part is used for that, or else some of it is held out.
pub fn source(set: &Path, validation: Option<&PathBuf>, weight: f32) -> anyhow::Result<Source> {
    let source = match validation {
        Some(other) => Source {
            training: LabelSet::open_part_or_all(set, Part::Train)?,
            validation: LabelSet::open_part_or_all(other, Part::Val)?,
            weight,
        },
        None => Source { weight, ..Source::open(set)? },
    };
    terminal::warn(&source.training.warnings);
    if source.validation.warnings != source.training.warnings {
        terminal::warn(&source.validation.warnings);
    }
    Ok(source)
}

impl Common {
    /// Trains, and tells how it goes. None of `inputs` is replaced.
    pub fn run(
        &self,
        mut training: Training,
        sources: &[Source],
        inputs: &[PathBuf],
    ) -> anyhow::Result<()> {
        let (folder, path) =
            (self.force.folder(&self.output)?, self.output.join(Training::MODEL_FILE));
        let picture = folder.join("curves.png");
        // Beside a checkpoint, it is known to be that run's.
        if !self.output.join(Training::CHECKPOINT_FILE).exists() {
            output::check_writable(&picture, inputs)?;
        }
        output::check_not_input(&path, inputs)?;
        training.settings.seed = self.seed;
        training.processor = self.hardware.processor()?;
        training.progress = progress::bar();
        let tell = |history: &[Milestone]| {
            if let [.., Milestone { step, losses, precision, recall, ap50, .. }] = history {
                let (loss, steps) = (losses.iter().sum::<f64>(), training.settings.steps);
                terminal::note(format_args!(
                    "step {step} of {steps}: loss {loss:.3}, precision {precision:.3}, recall {recall:.3}, AP50 {ap50:.3}"
                ));
            }
        };
        let trained = training.run(sources, folder, tell)?;
        let curves = curves_png(&trained.history)?;
        output::write(picture.known(), &[], |out| out.write_all(&curves))?;
        terminal::warn(&trained.warnings);
        if trained.resumed_steps > 0 {
            terminal::note(format_args!("went on from step {}", trained.resumed_steps));
        }
        terminal::note(format_args!("wrote {}, from step {}", path.display(), trained.best_step));
        if self.json {
            return terminal::print_json(&trained);
        }
        sources.iter().zip(&trained.validation).try_for_each(|(source, metrics)| {
            let folder = source.validation.folder.display();
            terminal::print(format_args!("Validation on {folder}\n{metrics}\n"))
        })
    }
}
