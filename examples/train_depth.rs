//! Trains the shipped depth head on rendered scenes, and on photographs of track from the test data in
//! `ECHOLITH_DATA`.
//!
//!     cargo run --release --example train_depth
//!
//! It writes out/depth/rendered.head, and keeps the scenes' features beside it for the next run.

use std::ops::ControlFlow;
use std::path::Path;

use echolith::Progress;
use echolith::vision::input::Source;
use echolith::vision::{Dinov2, Processor, Store, Trained, Training};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let progress = Progress::new(|done, total| {
        if done % 100 == 0 {
            eprintln!("{done} of {total} scenes and steps");
        }
        ControlFlow::Continue(())
    });
    let data =
        std::env::var_os("ECHOLITH_DATA").ok_or("set ECHOLITH_DATA to the folder of test data")?;
    let folder = Path::new(&data).join("track-images/rail-photos/dev/images");
    // The other half is for choosing settings.
    let photographs = Source::open(folder, None)?.files().into_iter().skip(1).step_by(2).collect();
    let training = Training { photographs, progress, ..Training::new("out/depth/scenes") };
    let Trained { head, losses, .. } =
        training.run(&Dinov2::small_on(&Store::cache()?, &Processor::Cpu)?)?;
    head.save("out/depth/rendered.head")?;
    println!(
        "the last 100 steps' mean loss is {:.3}",
        losses.iter().rev().take(100).sum::<f32>() / 100.0
    );
    Ok(())
}
