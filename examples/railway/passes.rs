//! One channel at each frequency: sleepers, the thickness of the bed, and its fouling.

use std::path::Path;

use echolith::Survey;
use echolith::rail::{self, BallastSurvey, LABEL_FILE, Material, Metrics, SURVEY_FILE, Section};
use echolith::rail::{Track, TrackDetector};
use echolith::statistics::{interpolate, mean, median};

use crate::Result;
use crate::study::Study;

/// No setting was chosen on these.
const SEEDS: u64 = 50_000;
const PASSES: u64 = 14;
const SNR_DB: f64 = 30.0;
const LEVELS: [f64; 5] = [0.0, 0.2, 0.4, 0.6, 0.8];
const FINES: [(&str, f64, f64); 2] = [("dry", 4.5, 0.005), ("wet", 16.0, 0.06)];

pub fn measure(study: &Study) -> Result<()> {
    for mhz in [200, 400, 600, 1000] {
        let clean = |seed| {
            let mut track = Track::random_pass(SEEDS + mhz + seed, 10.0, mhz as f64)?;
            track.ballast.fouling = 0.0;
            Ok(track)
        };
        let tracks: Vec<Track> = (0..PASSES).map(clean).collect::<Result<_>>()?;
        let folders = study.simulate(&format!("passes_{mhz}"), tracks.clone())?;
        for (name, is_reinforced) in [("reinforced", true), ("wooden", false)] {
            let own = tracks
                .iter()
                .zip(&folders)
                .filter(|(track, _)| (track.sleepers.strands > 0) == is_reinforced);
            let own = Vec::from_iter(own.map(|(track, folder)| (track, folder.as_path())));
            println!("\n{mhz} MHz, {} passes over {name} sleepers", own.len());
            sleepers(&own)?;
            if mhz > 200 {
                thickness(&own)?;
            }
        }
    }
    [400, 1000].into_iter().try_for_each(|mhz| fouling(study, mhz))
}

/// With noise, and without what the simulator knows and a field file does not say.
fn recording(folder: &Path) -> Result<Survey> {
    let mut survey = echolith::open(folder.join(SURVEY_FILE))?;
    rail::add_noise(&mut survey, SNR_DB, 0);
    for channel in survey.channels_mut() {
        (channel.time_zero_ns, channel.antenna.height_m) = (None, None);
    }
    Ok(survey)
}

fn sleepers(passes: &[(&Track, &Path)]) -> Result<()> {
    let search = |(_, folder): &(&Track, &Path)| {
        let found = TrackDetector::shipped().detect(&recording(folder)?.streamed())?;
        Ok((found.detections, rail::open_labels(folder.join(LABEL_FILE))?))
    };
    let results: Vec<_> = passes.iter().map(search).collect::<Result<_>>()?;
    let pairs = Vec::from_iter(results.iter().map(|(found, truth)| (&found[..], &truth[..])));
    for class in Metrics::new(&pairs).classes {
        println!(
            "  sleepers: {} found, {} missed, {} false",
            class.found, class.missed, class.false_alarms
        );
    }
    Ok(())
}

fn thickness(passes: &[(&Track, &Path)]) -> Result<()> {
    for (name, is_known) in [("true", true), ("default", false)] {
        let (mut errors, mut sections) = ([vec![], vec![]], 0);
        for (track, folder) in passes {
            let truth: serde_json::Value =
                serde_json::from_slice(&std::fs::read(folder.join("track.json"))?)?;
            let layers = truth["layers"].as_array().ok_or("track.json has no layers")?;
            let [x_m, ballast_m, subballast_m] = ["x_m", "ballast_bottom_m", "subballast_bottom_m"]
                .map(|key| Vec::from_iter(layers.iter().filter_map(|layer| layer[key].as_f64())));
            let mut job = BallastSurvey::default();
            if is_known {
                let stone = truth["ballast_density"].as_f64().ok_or("track.json has no density")?;
                let index = 1.0 + stone * (permittivity(track.ballast.material).sqrt() - 1.0);
                job.permittivities = [index * index, permittivity(track.subballast.material)];
            }
            for section in job.run(&recording(folder)?.streamed())?.sections {
                let place = |step: u8| {
                    section.x_start_m
                        + f64::from(step) / 16.0 * (section.x_end_m - section.x_start_m)
                };
                let depth = |depths_m: &[f64]| {
                    mean((0..=16).filter_map(|step| interpolate(&x_m, depths_m, place(step))))
                };
                let [upper, lower] =
                    [&ballast_m, &subballast_m].map(|depths_m| depth(depths_m).unwrap_or(f64::NAN));
                let pairs = [
                    (section.thickness_m, upper - track.ballast.top_m),
                    (section.subballast_m, lower - upper),
                ];
                for (errors, (found, truth)) in errors.iter_mut().zip(pairs) {
                    errors.extend(found.map(|found| 100.0 * (found / truth - 1.0).abs()));
                }
                sections += 1;
            }
        }
        for (layer, errors) in ["ballast", "sub-ballast"].iter().zip(errors) {
            let (known, wrong) =
                (errors.len(), errors.iter().filter(|&&error| error > 20.0).count());
            let error = median(errors).unwrap_or(f64::NAN);
            println!(
                "  {layer}, {name} permittivity: known in {known} of {sections} sections, median error {error:.1} %, {wrong} over 20 %"
            );
        }
    }
    Ok(())
}

fn permittivity(material: Material) -> f64 {
    match material {
        Material::Dielectric { permittivity, .. } => permittivity,
        _ => f64::NAN,
    }
}

fn fouling(study: &Study, mhz: u64) -> Result<()> {
    for seed in SEEDS + 5000 + mhz..SEEDS + 5003 + mhz {
        for (name, permittivity, conductivity) in FINES {
            let index = |level: f64| {
                let mut track = Track::random_pass(seed, 5.0, mhz as f64)?;
                track.ballast.fouling = level;
                track.ballast.fines = Some(Material::Dielectric { permittivity, conductivity });
                let folder = study.simulate(&format!("fouling_{name}_{level}"), [track])?.remove(0);
                let bed = BallastSurvey::default().run(&recording(&folder)?.streamed())?;
                Ok(mean(bed.sections.iter().filter_map(|one: &Section| one.fouling_index))
                    .unwrap_or(f64::NAN))
            };
            let indices: Vec<f64> = LEVELS.into_iter().map(index).collect::<Result<_>>()?;
            let rising = indices.windows(2).filter(|pair| pair[1] > pair[0]).count();
            println!(
                "{mhz} MHz, bed {seed}, {name} fines: fouling index {indices:.3?}, {rising} of 4 steps rise"
            );
        }
    }
    Ok(())
}
