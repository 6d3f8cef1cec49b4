//! Depths and diameters under shielded antennas: gprMax's models of two products, and real lines.

mod common;

use common::{data, json};
use echolith::apex::AntennaModel;
use echolith::hyperbola::{Findings, Material};
use echolith::signal::Recipe;
use echolith::statistics::median;
use echolith::{LocateOptions, Survey, Velocity, locate, open};

fn findings(survey: &Survey) -> Findings {
    locate(survey, &LocateOptions::default()).unwrap().findings
}

fn processed(name: &str, recipe: &Recipe) -> Survey {
    let mut survey = open(data(name)).unwrap();
    recipe.apply(&mut survey.channels_mut()[0]).unwrap();
    survey
}

/// The error of each cover and of each diameter on the twelve lines: in metres, as a share and in
/// standard deviations.
fn errors(prepare: impl Fn(&mut Survey, f64) -> LocateOptions) -> [Vec<[f64; 3]>; 2] {
    let [mut covers, mut diameters] = [Vec::new(), Vec::new()];
    for (name, truth) in json("antennas/truth.json").as_object().unwrap() {
        let mut survey = open(data("antennas").join(name)).unwrap();
        let options = prepare(&mut survey, truth["permittivity"].as_f64().unwrap());
        let targets = locate(&survey, &options).unwrap().findings.targets;
        assert_eq!(targets.len(), truth["x_m"].as_array().unwrap().len(), "{name}");
        let error = |key: &str, (value_m, sd_m): (f64, f64)| {
            let truth_m = truth[key].as_f64().unwrap();
            [1.0, truth_m, sd_m].map(|unit| (value_m - truth_m).abs() / unit)
        };
        let other = if truth["object_permittivity"].is_null() {
            Material::Dielectric
        } else {
            Material::Metal
        };
        for target in targets {
            assert_ne!(target.material, Some(other), "{name}");
            assert_eq!(target.diameter_m.is_some(), truth["kind"] == "root", "{name}");
            covers
                .push(error("top_depth_m", target.top_depth_m.zip(target.top_depth_sd_m).unwrap()));
            diameters.extend(
                target.diameter_m.zip(target.diameter_sd_m).map(|size| error("diameter_m", size)),
            );
        }
    }
    [covers, diameters]
}

#[track_caller]
fn assert_within([covers, diameters]: [Vec<[f64; 3]>; 2], cover_m: f64) {
    let middle = |errors: &[[f64; 3]], index: usize| {
        median(errors.iter().map(|error| error[index])).unwrap()
    };
    let (cover, diameter) = (middle(&covers, 0), middle(&diameters, 1));
    println!("median errors: cover {cover:.4} m, diameter {diameter:.3}");
    assert!(covers.len() == 28 && cover <= cover_m);
    for errors in [covers, diameters] {
        assert!(
            10 * errors.iter().filter(|error| error[2] > 2.0).count() <= errors.len(),
            "{errors:?}"
        );
        assert!(errors.iter().all(|error| error[2] < 4.0), "{errors:?}");
    }
}

fn given(permittivity: f64) -> LocateOptions {
    LocateOptions { velocity: Velocity::from_permittivity(permittivity).ok(), ..Default::default() }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn covers_under_known_antennas_are_within_millimetres() {
    assert_within(errors(|_, permittivity| given(permittivity)), 0.003);
    assert_within(errors(|_, _| LocateOptions::default()), 0.005);
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_rule_serves_for_antennas_that_no_table_has() {
    let nameless = |survey: &mut Survey, _| {
        let antenna = &mut survey.channels_mut()[0].antenna;
        (antenna.name, antenna.separation_m) = (None, None);
        LocateOptions::default()
    };
    assert_within(errors(nameless), 0.005);
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn an_air_shot_and_a_plate_give_the_separation() {
    for (stem, ending, separation_m) in [("gssi", "DZT", 0.06), ("mala", "rd3", 0.076)] {
        let [air, plate] = ["air", "plate"].map(|shot| {
            let mut line =
                open(data(&format!("antennas/{stem}_{shot}.{ending}"))).unwrap().channels()[0]
                    .clone();
            line.antenna = Default::default();
            line
        });
        let found_m = AntennaModel::calibrate(&air, &plate, 0.1).unwrap().separation_m.unwrap();
        assert!((found_m / separation_m - 1.0).abs() < 0.2, "{stem}: {found_m}");
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn real_bars_lie_deeper_only_where_they_echo_later_and_get_no_diameter() {
    let bridge = (1..=13).map(|line| format!("sites/bridge/AMB_____{line:03}.DZT"));
    for name in bridge.chain(["field/dzt/rebar-slab/FILE____488.DZT".into()]) {
        let mut targets = findings(&open(data(&name)).unwrap()).targets;
        targets.sort_by(|a, b| a.time_ns.total_cmp(&b.time_ns));
        assert!(
            targets.len() >= 5 && targets.is_sorted_by_key(|target| target.top_depth_m.unwrap()),
            "{name}"
        );
        for target in &targets {
            assert_eq!(target.velocity_m_per_ns, targets[0].velocity_m_per_ns, "{name}");
            assert!(
                target.diameter_m.is_none() && target.material != Some(Material::Dielectric),
                "{name}"
            );
        }
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_recorded_gain_is_the_one_that_the_publisher_took_off() {
    let names =
        ["FILE____488", "Lab_specimen_data"].map(|name| format!("field/dzt/rebar-slab/{name}.DZT"));
    let recipe = Recipe::from_steps(["background", "power_gain"]).unwrap();
    let [gained, restored] =
        names.each_ref().map(|name| processed(name, &recipe).channels()[0].samples().to_owned());
    let energy =
        |samples: &echolith::ndarray::Array2<f32>| samples.mapv(|value| value * value).sum();
    assert!(energy(&(&gained - &restored)) < 1e-3 * energy(&restored));

    let [gained, restored] = names.map(|name| findings(&open(data(&name)).unwrap()).targets);
    assert_eq!((gained.len(), restored.len()), (14, 14));
    for (a, b) in gained.iter().zip(restored) {
        assert!((a.top_depth_m.unwrap() - b.top_depth_m.unwrap()).abs() < 0.002);
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_utilities_get_the_velocity_at_which_migration_focuses_them() {
    let found = findings(&open(data("field/rd3/utility/utility_example.rd3")).unwrap());
    let pipe = found.targets.iter().find(|target| (target.x_m.unwrap() - 5.9).abs() < 0.3).unwrap();
    assert!((0.075..=0.08).contains(&pipe.velocity_m_per_ns.unwrap()), "{pipe:?}");
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn a_dropped_trace_moves_no_depth() {
    for name in ["field/dt/botticino/g1_TA010009.DT", "field/rd3/utility/utility_example.rd3"] {
        let whole = findings(&open(data(name)).unwrap());
        let cropped =
            findings(&processed(name, &Recipe::from_steps(["crop:start_trace=1"]).unwrap()));
        assert_eq!(
            (whole.targets.len(), cropped.targets.len(), cropped.antenna_height_m),
            (2, 2, None)
        );
        for (a, b) in whole.targets.iter().zip(cropped.targets) {
            assert!((a.top_depth_m.unwrap() / b.top_depth_m.unwrap() - 1.0).abs() < 0.02, "{name}");
        }
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn a_processed_line_keeps_its_depths() {
    let targets =
        findings(&processed("gprmax/roots/depth_1000mhz_merged.h5", &Recipe::standard())).targets;
    assert_eq!(targets.len(), 5);
    for (target, top_m) in targets.iter().zip([0.09, 0.19, 0.29, 0.39, 0.49]) {
        assert!(
            (target.top_depth_m.unwrap() - top_m).abs() < 2.0 * target.top_depth_sd_m.unwrap(),
            "{target:?}"
        );
    }
}
