//! Rebuilds the shipped detector: it trains on the solver's scenes, on planted echoes and on the
//! real `train` folders. It goes on if it was stopped.
//!
//!     cargo run --release --example train_detector -- DATA out/detector
//!
//! `out/detector/run/best.model` is then `crates/detect/models/hyperbolas.model`.

#[path = "common/lessons.rs"]
mod lessons;
#[path = "common/pictures.rs"]
mod pictures;

use std::path::{Path, PathBuf};

use echolith::detect::{LabelSet, Preprocessing, Settings, Size, Source, Start, Training, labels};

/// Each real label set, and its fraction of the tiles. Cavities are left out: their boxes mark
/// disturbed ground, and often no hyperbola.
const PICTURES: [(&str, f32); 5] = [
    ("p-gpr", 0.25),
    ("mojahid-utilities", 0.17),
    ("mojahid-intact", 0.03),
    ("concretenet-gssi", 0.05),
    ("concretenet-gp8000", 0.05),
];
const SCENES_FRACTION: f32 = 0.25;
const PLANTED_FRACTION: f32 = 0.2;
const PLANTED_PICTURES: usize = 8000;

/// Writes the echoes that the apex network learns from as a label set.
fn plant(data: &Path, folder: &Path) -> lessons::Result<()> {
    let backgrounds = lessons::backgrounds(data, |_| true)?;
    let planter = echolith_locate::train::Training { backgrounds, ..Default::default() };
    for number in 0..PLANTED_PICTURES {
        labels::write_picture(folder, &format!("planted_{number:04}"), &planter.picture(number))?;
    }
    Ok(())
}

fn main() -> lessons::Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [data, out] = &arguments[..] else {
        return Err("give the folder of test data, and one for the results".into());
    };
    let source = |folder: PathBuf, weight| {
        LabelSet::open(folder).map(|set| Source { weight, ..Source::new(&set) })
    };
    plant(data, &out.join("planted"))?;
    let mut sources = vec![
        source(lessons::scenes(out)?, SCENES_FRACTION)?,
        source(out.join("planted"), PLANTED_FRACTION)?,
    ];
    for (name, weight) in PICTURES {
        let folder = lessons::train_folder(data, name);
        let (mut set, [learnt, held_out]) =
            (source(folder.clone(), weight)?, pictures::split(&folder)?);
        (set.training.entries, set.validation.entries) = (learnt, held_out);
        sources.push(set);
    }

    let settings = Settings {
        steps: 12_000,
        learning_rate: 3e-3,
        one_class: Some("hyperbola".into()),
        ..Settings::default()
    };
    let training = Training {
        settings,
        ..Training::new(Start::Scratch(Size::NANO, Preprocessing::default()))
    };
    let trained = training.run(&sources, out.join("run"), |history| {
        history.last().inspect(|last| println!("{last:.3?}"));
    })?;
    trained.validation.iter().for_each(|metrics| println!("{metrics}\n"));
    Ok(())
}
