use std::path::PathBuf;

use echolith::output;
use echolith::vision::input::Source;
use echolith::vision::{Clip, Dinov2, Head, Tuning};

use super::{Frames, Lens, Models};
use crate::force::Force;
use crate::{progress, terminal};

/// Adapt the depth head to a video from a moving camera, without labels
#[derive(clap::Args)]
#[command(
    after_help = "Repeat the command to resume it.\n\nExample:\n  echolith anomaly tune ride.mp4 --fov 30 -o tuned/\n  echolith anomaly ahead.jpg --depth tuned/depth.head"
)]
pub struct Tune {
    /// A video, a folder of its frames, or an OSDaR23 sequence
    #[arg(value_name = "VIDEO")]
    input: PathBuf,
    /// A folder for the head, the camera's path and the checkpoint
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    /// The steps of training, of one frame each
    #[arg(long, value_name = "N", default_value_t = Tuning::default().steps)]
    steps: usize,
    /// The head's greatest learning rate
    #[arg(long, value_name = "RATE", default_value_t = Tuning::default().learning_rate)]
    learning_rate: f64,
    /// The seed of the order of frames
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print JSON in place of the text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    lens: Lens,
    #[command(flatten)]
    frames: Frames,
    #[command(flatten)]
    models: Models,
}

impl Tune {
    pub fn run(self) -> anyhow::Result<()> {
        let Self { steps, learning_rate, seed, .. } = self;
        let tuning = Tuning { steps, learning_rate, seed, progress: progress::bar() };
        tuning.check()?;
        let source = Source::open(&self.input, self.frames.sensor.as_deref())?;
        let camera = self.lens.camera().or(source.camera());
        anyhow::ensure!(
            camera.focal_px.or(camera.field_deg).is_some(),
            "fine-tuning needs --focal or --fov"
        );
        let start = self.models.depth.as_ref().map_or_else(|| Ok(Head::shipped()), Head::open)?;
        let (folder, head) = (self.force.folder(&self.output)?, self.output.join("depth.head"));
        output::check_not_input(&head, self.models.depth.as_slice())?;

        let backbone = Dinov2::small(&self.models.store()?)?;
        let pictures = source.frames(self.frames.every.into()).map(|frame| Ok(frame?.picture));
        let clip = Clip::new(pictures, &camera, &backbone, &progress::bar())?;
        let tuned = tuning.run(&clip, &start, folder)?;
        terminal::wrote([&head, &self.output.join("poses.txt")]);
        let (before, after, count) = (tuned.error_before, tuned.error_after, tuned.frames_left_out);
        if after >= before {
            terminal::note(
                "warning: the error did not fall; check that the camera moves, and its focal length",
            );
        }
        match self.json {
            true => terminal::print_json(
                &serde_json::json!({"error_before": before, "error_after": after, "frames_left_out": count}),
            ),
            false => terminal::print(format_args!(
                "reprojection error on the {count} frames left out: {before:.4} before, {after:.4} after"
            )),
        }
    }
}
