use std::path::PathBuf;

use echolith::detect::{Evaluation, Hit, LabelSet};

use super::Choice;
use crate::terminal;

/// Score a model on labelled pictures
#[derive(clap::Args)]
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
        let options = Evaluation {
            hit: if self.apex { Hit::Apex } else { Hit::Overlap(self.iou) },
            merge_classes: self.merge_classes,
            progress: terminal::progress(),
        };
        let metrics = self.choice.detector()?.evaluate(&set, &options)?;
        drop(options);
        if self.json { terminal::print_json(&metrics) } else { terminal::print(&metrics) }
    }
}
