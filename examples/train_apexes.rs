//! Rebuilds the shipped apex network from planted echoes, the solver's scenes and the real `train`
//! folders. It goes on if it was stopped.
//!
//!     cargo run --release --example train_apexes -- DATA out/apexes
//!
//! `out/apexes/apexes.model` is then `crates/locate/models/apexes.model`.

#[path = "common/lessons.rs"]
mod lessons;
#[path = "common/pictures.rs"]
mod pictures;

use std::path::PathBuf;

use clap::Parser;
use echolith_locate::Ground;
use echolith_locate::train::{Source, Training};

/// Each real label set, its fraction of the tiles, how complete its labels are, and who learns from it.
const PICTURES: [(&str, f64, f32, &[Ground]); 6] = [
    ("p-gpr", 0.13, 1.0, &[Ground::Any]),
    ("mojahid-utilities", 0.06, 0.7, BOTH),
    ("mojahid-cavities", 0.04, 0.7, BOTH),
    ("mojahid-intact", 0.02, 1.0, BOTH),
    ("concretenet-gssi", 0.03, 1.0, &[Ground::Any]),
    ("concretenet-gp8000", 0.02, 1.0, &[Ground::Any]),
];
const BOTH: &[Ground] = &[Ground::Any, Ground::Soil];
const SCENES_FRACTION: f64 = 0.1;
const STREETS_FRACTION: f64 = 0.16;

#[derive(Parser)]
struct Arguments {
    /// The folder of test data
    data: PathBuf,
    /// A folder for the scenes, the checkpoint and the network
    out: PathBuf,
    #[arg(long, default_value_t = 80_000)]
    steps: usize,
    /// Leave out the label sets whose name holds this, to see how the network does on a new source
    #[arg(long)]
    without: Option<String>,
}

fn main() -> lessons::Result<()> {
    let Arguments { data, out, steps, without } = Arguments::parse();
    let is_used = |name: &str| without.as_ref().is_none_or(|part| !name.contains(part));
    let backgrounds = lessons::backgrounds(&data, is_used)?;
    let mut training = Training { steps, backgrounds, ..Training::default() };
    for (name, fraction, completeness, grounds) in
        PICTURES.into_iter().filter(|(name, ..)| is_used(name))
    {
        let examples = lessons::examples(&lessons::train_folder(&data, name))?;
        training.sources.push(Source { examples, fraction, completeness, grounds });
    }
    let simulated =
        [(lessons::scenes(&out)?, SCENES_FRACTION), (lessons::streets(&out)?, STREETS_FRACTION)];
    for (folder, fraction) in simulated {
        let examples = lessons::examples(&folder)?;
        training.sources.push(Source { examples, fraction, completeness: 1.0, grounds: BOTH });
    }

    let report = |step: usize, loss: f32, _: &_| println!("step {step}: loss {loss:.3}");
    let start = Some(training.run(out.join("checkpoint"), report)?);
    // Objects close under bars are rare in all the data, so it has learnt to take them for multiples.
    let finishing = Training {
        start,
        steps: steps / 10,
        learning_rate: 6e-4,
        seed: 1,
        covered: 0.25,
        ..training
    };
    Ok(finishing.run(out.join("finishing"), report)?.save(out.join("apexes.model"))?)
}
