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
use echolith_locate::train::{Source, Training};

/// Each real label set, its fraction of the tiles, and how complete its labels are.
const PICTURES: [(&str, f64, f32); 6] = [
    ("p-gpr", 0.14, 1.0),
    ("mojahid-utilities", 0.07, 0.7),
    ("mojahid-cavities", 0.05, 0.7),
    ("mojahid-intact", 0.03, 1.0),
    ("concretenet-gssi", 0.03, 1.0),
    ("concretenet-gp8000", 0.02, 1.0),
];
const SCENES_FRACTION: f64 = 0.12;

#[derive(Parser)]
struct Arguments {
    /// The folder of test data
    data: PathBuf,
    /// A folder for the scenes, the checkpoint and the network
    out: PathBuf,
    #[arg(long, default_value_t = 100_000)]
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
    for (name, fraction, completeness) in PICTURES.into_iter().filter(|(name, ..)| is_used(name)) {
        let examples = lessons::examples(&lessons::train_folder(&data, name))?;
        training.sources.push(Source { examples, fraction, completeness });
    }
    let examples = lessons::examples(&lessons::scenes(&out)?)?;
    training.sources.push(Source { examples, fraction: SCENES_FRACTION, completeness: 1.0 });

    let report = |step: usize, loss: f32, _: &_| println!("step {step}: loss {loss:.3}");
    Ok(training.run(out.join("checkpoint"), report)?.save(out.join("apexes.model"))?)
}
