use std::path::PathBuf;

use echolith::detect::{EvaluateOptions, Hit, LabelSet};

use super::Choice;
use crate::{progress, terminal};

/// Score a model on labelled pictures
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echolith detect eval my-set/\n  echolith detect eval my-set/ --model run/best.model --json"
)]
pub struct Eval {
    /// A folder of pictures with YOLO text or Pascal VOC labels
    set: PathBuf,
    /// The least intersection over union of a hit
    #[arg(long, default_value_t = 0.5, conflicts_with = "apex")]
    iou: f32,
    /// Count a hit when the apex lies in the labelled box
    #[arg(long)]
    apex: bool,
    /// Count all classes as one
    #[arg(long)]
    merge_classes: bool,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    choice: Choice,
}

impl Eval {
    pub fn run(self) -> anyhow::Result<()> {
        let set = LabelSet::open(&self.set)?;
        terminal::warn(&set.warnings);
        let options = EvaluateOptions {
            hit: if self.apex { Hit::Apex } else { Hit::Overlap(self.iou) },
            merge_classes: self.merge_classes,
            progress: progress::bar(),
        };
        let metrics = self.choice.detector()?.evaluate(&set, &options)?;
        terminal::report(&metrics, self.json)
    }
}
