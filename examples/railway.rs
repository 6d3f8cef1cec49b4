//! The railway paper from end to end, on simulated data: antenna twin, tracks, training and search.
//!
//!     cargo run --release --example railway -- [FOLDER] [--full [PART…]]
//!
//! By default it takes a few minutes. `--full` measures the figures of docs/railway.md and
//! docs/ballast.md, and trains a model anew; its parts are shipped, passes, model, twin, resolution,
//! planes and channels. A run that was stopped goes on from what is in the folder. Real clutter comes
//! from the test data in `ECHOLITH_DATA`.

#[path = "railway/passes.rs"]
mod passes;
#[path = "railway/resolution.rs"]
mod resolution;
#[path = "railway/study.rs"]
mod study;
#[path = "railway/twin.rs"]
mod twin;

use std::path::{Path, PathBuf};

use echolith::features::Deviation;
use echolith::rail::{Cell, Export, Reduction, Track, TrackDetector};
use study::{Noise, Study};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PARTS: [&str; 7] = ["shipped", "passes", "model", "twin", "resolution", "planes", "channels"];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut halves = arguments.split(|argument| argument == "--full");
    let folder =
        halves.next().and_then(<[String]>::first).map_or("target/railway".into(), PathBuf::from);
    let Some(parts) = halves.next() else { return quick(&folder) };
    if let Some(unknown) = parts.iter().find(|part| !PARTS.contains(&part.as_str())) {
        return Err(format!("there is no part {unknown}; the parts are {PARTS:?}").into());
    }
    let wanted = PARTS
        .into_iter()
        .filter(|part| parts.is_empty() || parts.iter().any(|named| named == part));
    wanted.into_iter().try_for_each(|part| full(&folder, part))
}

fn track(name: &str) -> Result<Track> {
    Ok(Track::open(format!("{}/examples/tracks/{name}.toml", env!("CARGO_MANIFEST_DIR")))?)
}

/// Most of the training tracks take a step of 10 cm, at half the cost.
fn random_track(seed: u64) -> Track {
    let mut track = Track::random(seed, 4.0);
    if (24..500).contains(&seed) {
        track.simulation.cell_m = Some(Cell::Sides([0.05, 0.05, 0.025]));
        track.simulation.space_m[0] = 1.1;
    }
    track
}

/// Four tracks teach little, so the shipped model searches the same survey for comparison.
fn quick(folder: &Path) -> Result<()> {
    let (study, antenna) = (Study(folder.join("quick")), twin::recover(folder, 0, None)?);
    let with_twin = |seed| Track { antenna: antenna.clone(), ..Track::random(seed, 4.0) };
    let training = study.simulate("train", (0..4).map(with_twin))?;
    let own = study.train("quick", [&training, &[]], Reduction::default(), 100, 600)?;
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/track.h5");
    let (survey, truth) =
        (echolith::open(file)?, echolith::rail::Simulator::new(&track("short")?)?.labels());
    for (name, detector) in [("quick", own), ("shipped", TrackDetector::shipped())] {
        let (survey, detections) =
            (&survey.streamed(), &detector.detect(&survey.streamed())?.detections);
        println!(
            "\nThe {name} model on {file}\n{}",
            echolith::rail::Metrics::new(&[(detections, &truth)])
        );
        let export = Export {
            survey,
            detections,
            truth: Some(&truth),
            with_volume: true,
            progress: Default::default(),
        };
        println!("wrote {:?}", export.save(folder.join(format!("found_by_{name}")), &[])?);
    }
    Ok(())
}

fn full(folder: &Path, part: &str) -> Result<()> {
    println!("\n== {part} (simulated data)");
    let study = Study(folder.into());
    let random = |name, seeds: std::ops::Range<u64>| study.simulate(name, seeds.map(random_track));
    let test = |detector: &TrackDetector, unseen| -> Result<()> {
        // Each repeat of a track gets another draw of noise.
        let reference = [&study.simulate("reference", [track("reference")?])?[..]; 10].concat();
        for (name, tracks) in [
            ("reference track, ten times", reference),
            ("unseen tracks", random("unseen", unseen)?),
        ] {
            for noise in [Noise::UnderEchoes(25.0), Noise::UnderRecording(25.0)] {
                println!("\nThe {name}, {noise}\n{}", study::score(detector, &tracks, noise)?);
            }
        }
        Ok(())
    };
    let validation = || Result::Ok([random("train", 70..76)?, random("val", 500..506)?].concat());
    match part {
        // On the finer cells the hidden antennas are true bowties, which the twin cannot be.
        "twin" => {
            [None, Some(Cell::Sides([0.02, 0.025, 0.02]))].into_iter().try_for_each(|cell_m| {
                println!(
                    "hidden on {}",
                    cell_m.map_or("the twin's cells".into(), |cell| format!("{cell:?}"))
                );
                (0..3).try_for_each(|hidden| twin::recover(folder, hidden, cell_m).map(drop))
            })
        }
        "shipped" => test(&TrackDetector::shipped(), 2000..2020),
        "passes" => passes::measure(&study),
        "resolution" => resolution::compare(track("short")?),
        "planes" => Deviation::ALL.into_iter().try_for_each(|deviation| {
            let (name, reduction) =
                (format!("{deviation:?}").to_lowercase(), Reduction::AllChannels(deviation));
            let validation = random("train", 36..52)?;
            let detector =
                study.train(&name, [&random("train", 0..36)?, &validation], reduction, 30, 1000)?;
            let tracks = [validation, random("train", 52..76)?].concat();
            println!(
                "\nOn whole tracks that it was not trained on\n{}",
                study::score(&detector, &tracks, Noise::UnderEchoes(25.0))?
            );
            Ok(())
        }),
        "model" => {
            let training = [random("train", 0..70)?, random("train", 76..220)?].concat();
            // The tracks that `channels` tests on validate here, and others test.
            let validation = [validation()?, random("unseen", 1000..1016)?].concat();
            let sets = [&training[..], &validation];
            test(&study.train("model", sets, Reduction::default(), 60, 14_000)?, 2000..2020)
        }
        _ => [("all_channels", Reduction::default()), ("middle_channel", Reduction::MiddleChannel)]
            .into_iter()
            .try_for_each(|(name, reduction)| {
                let sets = [random("train", 0..70)?, validation()?];
                test(&study.train(name, [&sets[0], &sets[1]], reduction, 60, 8000)?, 1000..1016)
            }),
    }
}
