//! A day's survey work on simulated sites: velocity, migration under a hill, layers along a
//! railway, and a grid of lines from its files to slices and pipes. It draws the gallery.
//!
//!     cargo run --release --example field_survey -- out

#[path = "scenes/survey.rs"]
mod scenes;

use std::path::Path;

use echolith::field::{LayerReport, Processing, Slicer, VelocityReport, for_each_file};
use echolith::plot::Figure;
use echolith::signal::{LayerTracker, Recipe};
use echolith::{Layout, LocateOptions, Progress, Radargram, Survey, Velocity, output};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Outcome {
    let folder = std::env::args_os().nth(1).unwrap_or("out".into());
    let folder = Path::new(&folder);
    velocity(folder)?;
    hill(folder)?;
    railway(folder)?;
    yard(folder)
}

/// Writes a simulated line as an instrument would, and opens that file.
fn as_file(line: Radargram, path: &Path) -> Outcome<Survey> {
    echolith::save(&line.into(), path)?;
    Ok(echolith::open(path)?)
}

fn write(path: &Path, png: &[u8]) -> Outcome {
    Ok(output::write(path, &[], |out| out.write_all(png))?)
}

fn velocity(folder: &Path) -> Outcome {
    let layers = [(1.2, 5.0), (1.0, 9.0), (1.1, 16.0)];
    let survey = as_file(scenes::gather(&layers, 8.0), &folder.join("cmp.DT1"))?;
    let report = VelocityReport::new(&survey, &LocateOptions::default(), None)?;
    let truth =
        layers.map(|layer| Velocity::from_permittivity(layer.1).map_or(0.0, Velocity::m_per_ns));
    println!("A gather over layers of {truth:.4?} m/ns:\n{report}\n");
    write(&folder.join("semblance.png"), &report.png()?)
}

fn hill(folder: &Path) -> Outcome {
    let velocity = Velocity::from_permittivity(scenes::SAND)?.m_per_ns();
    let mut line = scenes::hill(0.35);
    let migrate = [format!("kirchhoff:velocity={velocity}"), "topography".into()];
    for (name, title, steps) in [
        (
            "hill_recorded.png",
            "Three level wires under a hill",
            Recipe::from_steps(["crop:start_ns=5.5", "power_gain"])?,
        ),
        ("hill_migrated.png", "After kirchhoff and topography", Recipe::from_steps(migrate)?),
    ] {
        steps.apply(&mut line)?;
        write(
            &folder.join(name),
            &Figure { title: title.into(), size: (900, 400), ..Figure::new(&line) }.png()?,
        )?;
    }
    println!("The wires under the hill lie at {:?} m; see hill_migrated.png.\n", scenes::WIRES_M);
    Ok(())
}

fn railway(folder: &Path) -> Outcome {
    let track = scenes::track(1, 0.35, true);
    let survey = as_file(track.line, &folder.join("track.DZT"))?;
    let tracker = LayerTracker {
        velocities: track.velocities,
        air_launched: true,
        ..LayerTracker::default()
    };
    let report = LayerReport::new(&survey, 0, &tracker)?;
    println!(
        "Ballast and sub-ballast, {:.3?} m thick at the start:\n{report}\n",
        track.thicknesses_m[0]
    );
    report.save(folder)?;
    write(&folder.join("track.png"), &report.png()?)
}

fn yard(folder: &Path) -> Outcome {
    let (site, quiet) = (folder.join("yard"), Progress::default());
    for number in 0..9 {
        let across_m = 0.25 * f64::from(number);
        let mut line = scenes::yard_line(across_m, 76 - [0, 3, 1, 5][number as usize % 4]);
        line.line.map_m =
            line.line.positions_m.iter().map(|x| [500_000.0 + x, 5_000_000.0 + across_m]).collect();
        line.line.epsg = Some(32632);
        echolith::save(&line.into(), site.join(format!("line{number}.DT1")))?;
    }
    let processing = Processing { recipe: Recipe::standard(), ..Processing::default() };
    for outcome in processing.run_folder(&site, folder.join("yard_clean"), "sgy")? {
        outcome.result?;
    }

    let velocity = Some(Velocity::from_permittivity(scenes::SAND)?);
    let options = LocateOptions { velocity, travel_time_only: true, ..LocateOptions::default() };
    let locate = |file: &Path| -> Outcome<Survey> {
        let survey = echolith::open(file)?;
        let report = echolith::locate(&survey, &options)?;
        report.save(folder.join("yard_targets"))?;
        println!("{}: {} targets", file.display(), report.findings.targets.len());
        Ok(survey)
    };
    let outcomes = for_each_file(&echolith::io::recordings_in(&site)?, &quiet, locate);
    let surveys: Vec<Survey> =
        outcomes.into_iter().map(|outcome| outcome.result).collect::<Outcome<_>>()?;

    let layout = Layout::Parallel { spacing_m: 0.25, is_zigzag: false };
    let pipes = echolith::map_roots(&surveys, layout, &options)?;
    println!("Linked from line to line:\n{pipes}");
    pipes.save(folder.join("yard_pipes"))?;
    write(&folder.join("pipes.png"), &pipes.plan().png((900, 600))?)?;

    let volume = Slicer { velocity, migrates: true, ..Slicer::default() }.volume(&surveys)?;
    let slices = volume.slices(Some(0.13))?;
    volume.save(folder.join("yard_slices"), &slices)?;
    write(&folder.join("slices.png"), &volume.png(&slices[1..5])?)
}
