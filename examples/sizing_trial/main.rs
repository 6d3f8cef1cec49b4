//! Measures `locate` on random simulated scenes, and prints the errors by kind of scene.
//!
//!     cargo run --release --example sizing_trial [SCENES_OF_EACH_KIND]
//!
//! The default of 20 takes about six minutes on two cores. Finished scans are kept in
//! `out/sizing_trial`, and a second run reads them.

#[path = "../common/mod.rs"]
mod common;
mod scenes;

use echolith::{LocateOptions, Survey, Velocity};

use crate::common::{Buried, Result, mean, median};
use crate::scenes::{Kind, Trial};

/// The method was developed on lower seeds.
const FIRST_SEED: u64 = 2000;

#[derive(Default)]
struct Tally {
    buried: usize,
    found: usize,
    /// Of each sized one: the centre's error, the diameter's as a share, and that in standard deviations.
    errors: Vec<[f64; 3]>,
}

fn main() -> Result<()> {
    let count: u64 = std::env::args().nth(1).map_or(Ok(20), |count| count.parse())?;
    println!(
        "| Scenes | Permittivity | Cylinders | Found | Sized | Centre (cm), median | Diameter, median | mean | Within 2 sd |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let mut totals = [Tally::default(), Tally::default()];
    for kind in Kind::ALL {
        let mut tallies = [Tally::default(), Tally::default()];
        // A 3D scan takes thirty times as long.
        let is_3d = kind == Kind::Dipole;
        for seed in FIRST_SEED..FIRST_SEED + if is_3d { count.min(12) } else { count } {
            let trial = Trial::new(kind, seed);
            let (mut survey, buried) =
                trial.experiment.run(format!("out/sizing_trial/{kind:?}_{seed}.h5").as_ref())?;
            trial.disturb(&mut survey);
            let guessed = Some(Velocity::from_permittivity(trial.guessed_permittivity)?);
            tallies[0].add(&survey, &buried, guessed)?;
            tallies[1].add(&survey, &buried, None)?;
        }
        for (tally, soil) in tallies.iter().zip(["guessed", "not given"]) {
            tally.print(&format!("{kind:?}"), soil);
        }
        for (total, tally) in totals.iter_mut().zip(tallies) {
            (total.buried, total.found) = (total.buried + tally.buried, total.found + tally.found);
            total.errors.extend(tally.errors);
        }
    }
    totals[0].print("All", "guessed");
    totals[1].print("All", "not given");
    Ok(())
}

impl Tally {
    fn add(
        &mut self,
        survey: &Survey,
        buried: &[Buried],
        velocity: Option<Velocity>,
    ) -> Result<()> {
        let targets =
            echolith::locate(survey, &LocateOptions { velocity, ..LocateOptions::default() })?
                .findings
                .targets;
        self.buried += buried.len();
        for (one, target) in buried.iter().filter_map(|one| Some((one, one.found_in(&targets)?))) {
            self.found += 1;
            if let Some(((diameter_m, sd_m), distance_m)) =
                target.diameter_m.zip(target.diameter_sd_m).zip(one.distance_m(target))
            {
                let error_m = (diameter_m - one.diameter_m).abs();
                self.errors.push([distance_m, error_m / one.diameter_m, error_m / sd_m]);
            }
        }
        Ok(())
    }

    fn print(&self, kind: &str, soil: &str) {
        let column = |index: usize| self.errors.iter().map(move |errors| errors[index]);
        if self.buried > 0 {
            println!(
                "| {kind} | {soil} | {} | {} | {} | {:.2} | {:.1} % | {:.1} % | {} |",
                self.buried,
                self.found,
                self.errors.len(),
                100.0 * median(column(0)),
                100.0 * median(column(1)),
                100.0 * mean(column(1)),
                column(2).filter(|&sds| sds <= 2.0).count(),
            );
        }
    }
}
