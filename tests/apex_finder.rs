//! `locate` with the apex network, on real recordings and on gprMax's simulated roots.

mod common;

use common::{data, json};
use echolith::hyperbola::Target;
use echolith::{LocateOptions, Search, Velocity, locate, open};

fn targets(file: &str, velocity: Option<Velocity>) -> Vec<Target> {
    let options = LocateOptions {
        search: Search::Apex,
        velocity,
        travel_time_only: true,
        ..Default::default()
    };
    locate(&open(data(file)).unwrap(), &options).unwrap().findings.targets
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_slab_has_its_fourteen_bars_and_nothing_else() {
    let name = "dzt/rebar-slab/FILE____488.DZT";
    let bars = &json("field/expected.json")["files"][name]["hyperbola_apexes"]["trace"];
    let found = targets(&format!("field/{name}"), None);
    assert_eq!(found.len(), 14);
    for (target, bar) in found.iter().zip(bars.as_array().unwrap()) {
        assert!((target.trace as f64 - bar.as_f64().unwrap()).abs() <= 3.0, "{target:?}");
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_four_utilities_are_each_found_once() {
    let found = targets("field/rd3/utility/utility_example.rd3", None);
    let at = |x_m: f64| found.iter().filter(move |target| (target.x_m.unwrap() - x_m).abs() < 0.3);
    for (x_m, expected_ns) in [(2.28, &[17.0][..]), (4.97, &[13.0, 21.0]), (5.9, &[22.0])] {
        let mut times_ns: Vec<f64> = at(x_m).map(|target| target.time_ns).collect();
        times_ns.sort_by(f64::total_cmp);
        let is_near = |(found, expected): (&f64, &f64)| (found - expected).abs() < 2.0;
        assert_eq!(times_ns.len(), expected_ns.len(), "{times_ns:?}");
        assert!(times_ns.iter().zip(expected_ns).all(is_near), "{times_ns:?}");
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn each_simulated_root_is_one_target() {
    let mut errors_m = vec![];
    for (name, scan) in json("gprmax/truth.json")["scans"].as_object().unwrap() {
        let Some(roots) = scan["roots"].as_array().filter(|roots| !roots.is_empty()) else {
            continue;
        };
        let file = format!("gprmax/{}", scan["output"].as_str().unwrap());
        let found = targets(&file, Velocity::from_permittivity(3.0).ok());
        assert_eq!(found.len(), roots.len(), "{name}");
        errors_m.extend(found.iter().zip(roots).map(|(target, root)| {
            let [x_m, top_m] = ["x_m", "top_depth_m"].map(|key| root[key].as_f64().unwrap());
            (target.x_m.unwrap() - x_m).hypot(target.top_depth_m.unwrap() - top_m)
        }));
    }
    errors_m.sort_by(f64::total_cmp);
    println!("errors: {errors_m:.3?}");
    assert!(errors_m.len() == 42 && errors_m[21] < 0.01 && errors_m[41] < 0.03);
}
