//! Measures `locate` on random 3D scenes under random shielded antennas, and prints its errors.
//!
//!     cargo run --release --example antenna_trial [--dev]
//!
//! It takes about 20 minutes on two cores. Finished scans are kept in `out/antenna_trial`, and a
//! second run reads them. `--dev` takes the scenes on which the method was fitted.

#[expect(dead_code, reason = "its experiments are those of bare sources")]
#[path = "../common/mod.rs"]
mod common;
mod scenes;

use std::path::Path;

use echolith::apex::AntennaModel;
use echolith::hyperbola::Target;
use echolith::{LocateOptions, Velocity};

use crate::common::{Result, median};
use crate::scenes::{Kind, Trial};

/// One scene's counts, and the errors of its middle object.
struct Outcome {
    kind: Kind,
    has_separation: bool,
    buried: usize,
    found: usize,
    false_targets: usize,
    /// In metres, as a share and in standard deviations.
    cover: Option<[f64; 3]>,
    diameter: Option<[f64; 3]>,
}

fn main() -> Result<()> {
    let seeds =
        if std::env::args().any(|argument| argument == "--dev") { 0..140 } else { 1000..1120 };
    let folder = Path::new("out/antenna_trial");
    std::fs::create_dir_all(folder)?;
    let (mut given, mut blind, mut calibrated) = (Vec::new(), Vec::new(), Vec::new());
    for seed in seeds {
        let trial = Trial::new(seed);
        let survey = trial.record(folder)?;
        let has_separation = survey.channel(0)?.antenna.separation_m.is_some();
        let outcome = |options: LocateOptions| -> Result<Outcome> {
            Ok(Outcome::new(
                &trial,
                has_separation,
                &echolith::locate(&survey, &options)?.findings.targets,
            ))
        };
        let velocity = Some(Velocity::from_permittivity(trial.permittivity)?);
        given.push(outcome(LocateOptions { velocity, ..Default::default() })?);
        blind.push(outcome(LocateOptions::default())?);
        if !has_separation {
            let ([air, plate], distance_m) = trial.shots(folder)?;
            let antenna = Some(AntennaModel::calibrate(&air, &plate, distance_m)?);
            calibrated.push(outcome(LocateOptions { velocity, antenna, ..Default::default() })?);
        }
    }
    println!(
        "| Scenes | Given | Objects | Found | False | Cover, median | Within 2 sd | Sized | Diameter, median | Within 2 sd | Worst, in sd |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|---|");
    for (name, outcomes) in [("Permittivity", &given), ("Nothing", &blind)] {
        for kind in [Kind::Bar, Kind::Row, Kind::Root, Kind::Water, Kind::Void] {
            print(&format!("{kind:?}"), name, outcomes.iter().filter(|one| one.kind == kind));
        }
        print("Separation in the file", name, outcomes.iter().filter(|one| one.has_separation));
        print("Separation unknown", name, outcomes.iter().filter(|one| !one.has_separation));
        print("All", name, outcomes.iter());
    }
    print("Separation unknown", "Permittivity, air and plate", calibrated.iter());
    Ok(())
}

impl Outcome {
    fn new(trial: &Trial, has_separation: bool, targets: &[Target]) -> Self {
        let found_at = |x_m: f64| {
            let is_near = |target: &&Target| {
                target.x_m.is_some_and(|own_m| (own_m - x_m).abs() < 0.4 * trial.wavelength_m())
            };
            targets.iter().filter(is_near).min_by(|a, b| a.time_ns.total_cmp(&b.time_ns))
        };
        let found = trial.buried.iter().filter_map(|one| found_at(one.x_m)).count();
        let middle = &trial.buried[trial.buried.len() / 2];
        let errors = |truth_m: f64, measured: fn(&Target) -> Option<(f64, f64)>| {
            let (value_m, sd_m) = measured(found_at(middle.x_m)?)?;
            Some([1.0, truth_m, sd_m].map(|unit| (value_m - truth_m).abs() / unit))
        };
        Self {
            kind: trial.kind,
            has_separation,
            buried: trial.buried.len(),
            found,
            false_targets: targets.len() - found,
            cover: errors(middle.centre_depth_m - middle.diameter_m / 2.0, |target| {
                target.top_depth_m.zip(target.top_depth_sd_m)
            }),
            diameter: errors(middle.diameter_m, |target| {
                target.diameter_m.zip(target.diameter_sd_m)
            }),
        }
    }
}

fn print<'a>(scenes: &str, given: &str, outcomes: impl Iterator<Item = &'a Outcome> + Clone) {
    let sum = |count: fn(&Outcome) -> usize| outcomes.clone().map(count).sum::<usize>();
    let covers = Vec::from_iter(outcomes.clone().filter_map(|one| one.cover));
    let diameters = Vec::from_iter(outcomes.clone().filter_map(|one| one.diameter));
    let middle =
        |errors: &[[f64; 3]], index: usize| median(errors.iter().map(|error| error[index]));
    let within = |errors: &[[f64; 3]]| errors.iter().filter(|error| error[2] <= 2.0).count();
    let sizes = match diameters.len() {
        0 => "0 | | ".into(),
        sized => {
            format!("{sized} | {:.1} % | {}", 100.0 * middle(&diameters, 1), within(&diameters))
        }
    };
    println!(
        "| {scenes} | {given} | {} | {} | {} | {:.1} mm, {:.1} % | {} of {} | {sizes} | {:.1} |",
        sum(|one| one.buried),
        sum(|one| one.found),
        sum(|one| one.false_targets),
        1000.0 * middle(&covers, 0),
        100.0 * middle(&covers, 1),
        within(&covers),
        sum(|_| 1),
        covers.iter().chain(&diameters).fold(0.0, |worst, error| error[2].max(worst)),
    );
}
