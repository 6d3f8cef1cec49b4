//! Rebuilds the shipped detector: simulates scenes, trains on them alone, then on them and on the
//! real `train` folders. It takes about 40 minutes on one core, and goes on if it was stopped.
//!
//!     cargo run --release --example train_detector -- DATA/hyperbolas out/detector
//!
//! `out/detector/mixed/best.model` is then `crates/detect/models/hyperbolas.model`.

use std::path::PathBuf;

use echolith::detect::scenes::Scenes;
use echolith::detect::{LabelSet, Preprocessing, Settings, Size, Source, Start, Training};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [data, out] = &arguments[..] else {
        return Err("give the folder of real label sets, and one for the results".into());
    };
    let source = |folder: PathBuf, weight| {
        LabelSet::open(folder).map(|set| Source { weight, ..Source::new(&set) })
    };
    let walls = source(data.join("p-gpr/train"), 0.36)?;
    let utilities = source(data.join("mojahid-utilities/train"), 0.16)?;
    Scenes { seed: 1, ..Scenes::default() }.write(out.join("scenes"), 1000)?;
    let simulated = source(out.join("scenes"), 0.48)?;

    let train = |name: &str, start, steps, learning_rate, sources: &[Source]| {
        let one_class = Some("hyperbola".into());
        let settings = Settings { steps, learning_rate, one_class, ..Settings::default() };
        let trained = Training { settings, ..Training::new(start) }.run(
            sources,
            out.join(name),
            |history| {
                history.last().inspect(|last| println!("{name}: {last:.3?}"));
            },
        )?;
        trained.validation.iter().for_each(|metrics| println!("{metrics}\n"));
        Ok::<_, echolith::detect::Error>(trained.model)
    };
    let scratch = Start::Scratch(Size::NANO, Preprocessing::default());
    let first = train("simulated", scratch, 1500, 3e-3, std::slice::from_ref(&simulated))?;
    train("mixed", Start::Model(first), 8000, 2e-3, &[simulated, walls, utilities])?;
    Ok(())
}
