//! Rebuilds the shipped apex network from planted echoes, the solver's scenes and the real `train`
//! folders. It goes on if it was stopped.
//!
//!     cargo run --release --example train_apexes -- DATA out/apexes [STEPS]
//!
//! `out/apexes/apexes.model` is then `crates/locate/models/apexes.model`.

#[path = "common/pictures.rs"]
mod pictures;

use std::path::Path;

use echolith::detect::scenes::Scenes;
use echolith_locate::train::{Example, Source, Training};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const STEPS: usize = 20_000;
const SCENES: u32 = 300;

/// Each real label set, its fraction of the tiles, and how complete its labels are. All are MIT or
/// CC BY 4.0.
const PICTURES: [(&str, f64, f32); 5] = [
    ("p-gpr", 0.15, 1.0),
    ("mojahid-utilities", 0.07, 0.5),
    ("mojahid-intact", 0.04, 1.0),
    ("concretenet-gssi", 0.03, 1.0),
    ("concretenet-gp8000", 0.03, 1.0),
];
const SCENES_FRACTION: f64 = 0.1;

/// Raw lines under the MIT licence, and how many pictures each counts as. They are clutter only.
const BACKGROUNDS: [(&str, u32); 3] = [
    ("dzt/dune/FILE____032.DZT", 60),
    ("dt1/yosemite/XLINE00.DT1", 60),
    ("rd3/utility/utility_example.rd3", 60),
];

/// The pictures of a set, without those that the harness develops on.
fn examples(folder: &Path) -> Result<Vec<Example>> {
    let mut examples = vec![];
    let [learnt, _] = pictures::split(folder)?;
    for entry in &learnt {
        let (line, boxes) = pictures::as_line(entry)?;
        examples.extend(Example::new(&line, &boxes));
    }
    Ok(examples)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (data, out, steps) = match &arguments[..] {
        [data, out] => (Path::new(data), Path::new(out), STEPS),
        [data, out, steps] => (Path::new(data), Path::new(out), steps.parse()?),
        _ => return Err("give the folder of test data, and one for the results".into()),
    };
    let mut training = Training { steps, ..Training::default() };
    for (name, fraction, completeness) in PICTURES {
        let examples = examples(&data.join("hyperbolas").join(name).join("train"))?;
        training.backgrounds.extend(examples.iter().map(|one| (one.clone(), 1)));
        training.sources.push(Source { examples, fraction, completeness });
    }
    for (name, weight) in BACKGROUNDS {
        let survey = echolith::open(data.join("field").join(name))?;
        let line = Example::new(survey.channel(0)?, &[]).ok_or("a background is blank")?;
        training.backgrounds.push((line, weight));
    }
    Scenes { seed: 1, ..Scenes::default() }.write(out.join("scenes"), SCENES)?;
    let examples = examples(&out.join("scenes"))?;
    training.sources.push(Source { examples, fraction: SCENES_FRACTION, completeness: 1.0 });

    let report = |step: usize, loss: f32, _: &_| println!("step {step}: loss {loss:.3}");
    Ok(training.run(out.join("checkpoint"), report)?.save(out.join("apexes.model"))?)
}
