//! Trains the shipped depth head on rendered scenes.
//!
//!     cargo run --release --example train_depth
//!
//! It writes out/depth/rendered.head, and keeps the scenes' features beside it for the next run.

use std::ops::ControlFlow;

use echolith::Progress;
use echolith::vision::{Dinov2, Store, Trained, Training};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let progress = Progress::new(|done, total| {
        if done % 100 == 0 {
            eprintln!("{done} of {total} scenes and steps");
        }
        ControlFlow::Continue(())
    });
    let training = Training { progress, ..Training::new("out/depth/scenes") };
    let Trained { head, losses, .. } = training.run(&Dinov2::small(&Store::cache()?)?)?;
    head.save("out/depth/rendered.head")?;
    println!(
        "the last 100 steps' mean loss is {:.3}",
        losses.iter().rev().take(100).sum::<f32>() / 100.0
    );
    Ok(())
}
