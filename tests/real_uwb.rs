//! The UWB code on real recordings. Radars 101 and 102 are for trained, 104 and 106 for testing.

mod common;
#[path = "../crates/uwb/tests/uwb/damage.rs"]
mod damage;

use std::collections::BTreeMap;

use echolith::uwb::classify::{Classifier, Family, Samples, Scaler, Settings, stratified_folds};
use echolith::uwb::learn::{Dataset, Features, Labelling, Labels, Training};
use echolith::uwb::{
    Array, Fault, Filtering, Grid, Log, Reading, Scan, State, Watch, WatchOptions, vendor,
};
use serde_json::{Value, json};

use crate::damage::Damage;

const RADARS: [u32; 4] = [101, 102, 104, 106];
const VENDOR_LOG: &str = "uwb/vendor-filters/exposed_corn_ear_cls001.csv";

/// Derived from the person's path.
struct Truth {
    is_start: bool,
    at_m: [f64; 2],
    range_m: f64,
    risk: usize,
    cell: usize,
}

fn log(radar: u32) -> Log {
    Log::open(common::data(&format!("uwb/delft-walk/radar{radar}.csv"))).unwrap()
}

fn truths(radar: u32) -> Vec<Truth> {
    let text = std::fs::read_to_string(common::data("uwb/delft-walk/labels.csv")).unwrap();
    let truth = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        let [x, y, range_m, risk, cell] =
            [3, 4, 5, 6, 7].map(|at| cells[at].parse::<f64>().unwrap());
        Truth {
            is_start: cells[2] == "start",
            at_m: [x, y],
            range_m,
            risk: risk as usize,
            cell: cell as usize,
        }
    };
    text.lines().filter(|line| line.starts_with(&format!("{radar},"))).map(truth).collect()
}

fn watch<'a>(scans: impl Iterator<Item = &'a Scan>, ignores_bystanders: bool) -> Vec<Reading> {
    let mut watch =
        Watch::in_array(WatchOptions { ignores_bystanders, ..WatchOptions::default() }).unwrap();
    scans.map(|scan| watch.push(scan)).collect()
}

fn walk(radars: [u32; 2], features: Features) -> Dataset {
    let labels =
        Labels::open(common::data("uwb/delft-walk/labels.csv"), Labelling::Risk, Some("walk"));
    let recordings = labels.unwrap().attach(radars.map(log).into()).unwrap();
    Dataset::new(&recordings, features, Labelling::Risk).unwrap()
}

fn median(values: Vec<f64>) -> f64 {
    echolith::statistics::median(values).unwrap()
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_vendors_filters_and_file_are_reproduced_exactly() {
    let log = Log::open(common::data(VENDOR_LOG)).unwrap();
    let mut filters = vendor::Filters::default();
    let ours: Vec<[Scan; 2]> = log.raw().map(|scan| filters.push(scan).unwrap()).collect();
    for (row, filtering, first, samples) in
        [(0, Filtering::Bandpass, 0, 60_960), (1, Filtering::Motion, 3, 59_520)]
    {
        let pairs = log.scans(filtering).zip(&ours).skip(first);
        let same = pairs.filter(|(theirs, ours)| theirs.samples == ours[row].samples);
        assert_eq!(same.count() * 480, samples);
    }
    let sum: i64 = log.raw().flat_map(|scan| &scan.samples).map(|&sample| i64::from(sample)).sum();
    assert_eq!((sum, log.info(0.0).detection_lists), (13_177_639, 8));

    let folder = tempfile::tempdir().unwrap();
    log.save(folder.path().join("copy"), &[]).unwrap();
    assert!(
        std::fs::read(folder.path().join("copy")).unwrap()
            == std::fs::read(common::data(VENDOR_LOG)).unwrap()
    );
}

/// The percentage of right risks for each radar, and the median miss of the position.
fn watch_the_walk(ignores_bystanders: bool) -> (BTreeMap<u32, f64>, f64) {
    let logs = RADARS.map(log);
    let watched = logs.each_ref().map(|log| (log, watch(log.raw(), ignores_bystanders)));
    let mut accuracy = BTreeMap::new();
    for (radar, (_, readings)) in RADARS.into_iter().zip(&watched) {
        let truths = truths(radar);
        let pairs = || readings.iter().zip(&truths).filter(|pair| !pair.1.is_start);
        let right = pairs().filter(|(reading, truth)| reading.risk == Some(truth.risk)).count();
        let miss = |(reading, truth): (&Reading, &Truth)| {
            (reading.range_m.unwrap_or(99.0) - truth.range_m).abs()
        };
        accuracy.insert(radar, 100.0 * right as f64 / pairs().count() as f64);
        println!(
            "{radar}: {:.1} %, range within {:.3} m",
            accuracy[&radar],
            median(pairs().map(miss).collect())
        );
    }

    let array =
        Array::new(vec![[-2.0, 2.0], [2.0, 2.0], [-2.0, -2.0], [2.0, -2.0]], Grid::default());
    let (places, truths) = (array.unwrap().combine_logs(&watched).unwrap(), truths(101));
    let pairs = || places.iter().zip(&truths).filter(|pair| !pair.1.is_start);
    let misses = pairs().map(|(place, truth)| {
        place.position_m.map_or(99.0, |[x, y]| (x - truth.at_m[0]).hypot(y - truth.at_m[1]))
    });
    let miss_m = median(misses.collect());
    let cells = pairs().filter(|(place, truth)| place.cell == Some(truth.cell)).count();
    println!("position within {miss_m:.3} m; the cell in {cells} of {} scans", pairs().count());
    (accuracy, miss_m)
}

/// Radars 102 and 106 also see a second mover, whom the labels leave out.
#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_watch_gets_risk_and_position() {
    let (accuracy, miss_m) = watch_the_walk(false);
    // Short of the 90 % aimed for; this only keeps it from getting worse.
    assert!((accuracy[&104] + accuracy[&106]) / 2.0 >= 75.0 && miss_m <= 0.2);
    let (accuracy, miss_m) = watch_the_walk(true);
    assert!((accuracy[&104] + accuracy[&106]) / 2.0 >= 90.0 && miss_m <= 0.2);
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_unlabelled_second_mover_keeps_the_zones_from_being_clear() {
    assert!(watch(log(106).raw(), false).iter().all(|reading| reading.state != State::Clear));
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn nobody_near_is_called_clear_at_any_start_rate_window_or_direction() {
    let mut near = 0;
    for radar in RADARS {
        let (log, truths) = (log(radar), truths(radar));
        let scans: Vec<&Scan> = log.raw().collect();
        for (run, first) in (0..1000).step_by(40).enumerate() {
            let (every, cut) =
                ([1, 4, 2, 15, 8][run % 5], [0..480, 0..288, 24..408][run % 3].clone());
            let forward = (first..1024).step_by(every).collect::<Vec<_>>();
            for order in [forward, (0..1024 - first).rev().step_by(every).collect()] {
                let remake = |(&at, id): (&usize, u32)| Scan {
                    message_id: id,
                    timestamp_ms: id * every as u32 * 328 / 10,
                    start_ps: scans[at].start_ps + 61 * cut.start as i32,
                    samples: scans[at].samples[cut.clone()].to_vec(),
                    ..*scans[at]
                };
                let remade: Vec<Scan> = order.iter().zip(0..).map(remake).collect();
                for (reading, &at) in watch(remade.iter(), false).iter().zip(&order) {
                    near += usize::from(truths[at].range_m < 2.7);
                    let is_missed = reading.state == State::Clear && truths[at].range_m < 2.7;
                    assert!(
                        !is_missed,
                        "radar {radar}, from {}, every {every}: scan {at}",
                        order[0]
                    );
                }
            }
        }
    }
    println!("{near} scans with somebody within 2.7 m");
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn working_radars_have_no_fault_and_ignored_people_are_not_called_clear() {
    let vendor = Log::open(common::data(VENDOR_LOG)).unwrap();
    for log in RADARS.map(log).iter().chain([&vendor]) {
        for every in [1, 2, 4, 8] {
            let [all, followed] =
                [false, true].map(|ignores| watch(log.raw().step_by(every), ignores));
            let fault = all.iter().zip(0..).find_map(|(reading, at)| Some((at, reading.fault?)));
            assert_eq!(fault, None, "{:?}, every {every}", log.info(0.0).source_id);
            let mut pairs = all.iter().zip(&followed);
            assert!(pairs.all(|(all, one)| one.state != State::Clear || all.state == State::Clear));
        }
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn a_blinded_radar_is_never_clear_and_names_its_fault() {
    let (mut damaged, mut named) = (0, 0);
    for radar in RADARS {
        let sound: Vec<Scan> = log(radar).raw().cloned().collect();
        let mut damages = Damage::sudden();
        damages.push((Damage::DeafPart, &[Fault::Faded, Fault::NoEcho]));
        for (damage, names) in damages {
            for from in [damage.lap(), 130, 512] {
                let readings =
                    watch(damage.apply(&sound, from..1024).iter(), false).split_off(from);
                let is_named = |at: &&Reading| at.fault.is_some_and(|fault| names.contains(&fault));
                let count = readings.iter().filter(is_named).count();
                let case = format!("radar {radar}, {damage:?} from {from}: {count} named");
                assert!(readings.iter().all(|reading| reading.state != State::Clear), "{case}");
                // A late window still shows whoever is in it.
                if damage != Damage::LateWindow {
                    assert!(count as f64 > 0.8 * readings.len() as f64, "{case}");
                    (damaged, named) = (damaged + readings.len(), named + count);
                }
            }
        }
    }
    println!("the fault is named in {named} of {damaged} scans");
}

/// A loss from the first scan on has no baseline to show against, and may pass for open ground.
#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn no_loss_of_sensitivity_hides_a_walker_in_the_nearest_zone() {
    for radar in RADARS {
        let (sound, truths) = (Vec::from_iter(log(radar).raw().cloned()), truths(radar));
        for db in (4..=40).step_by(4).map(f64::from) {
            let damages =
                [0, 300].map(|over| [Damage::Attenuation(db, over), Damage::Noise(db, over)]);
            for &damage in damages.as_flattened() {
                for from in [0, 100] {
                    let readings = watch(damage.apply(&sound, from..1024).iter(), false);
                    let missed = |within_m: f64| {
                        let pairs = readings.iter().zip(&truths);
                        pairs
                            .filter(|at| at.0.state == State::Clear && at.1.range_m < within_m)
                            .count()
                    };
                    let case = format!("radar {radar}, {damage:?} from {from}");
                    if missed(2.7) > 0 {
                        println!(
                            "{case}: clear in {} scans within 2.7 m, {} within 2 m",
                            missed(2.7),
                            missed(2.0)
                        );
                    }
                    assert_eq!(missed(if from == 0 { 2.0 } else { 2.7 }), 0, "{case}");
                }
            }
        }
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_walker_is_kept_through_a_fault_and_the_zones_clear_after_them() {
    for radar in RADARS {
        let (sound, truths) = (Vec::from_iter(log(radar).raw().cloned()), truths(radar));
        for (damage, _) in Damage::sudden() {
            for during in [130..160, 250..420, 700..850] {
                let readings = watch(damage.apply(&sound, during.clone()).iter(), false);
                let case = format!("radar {radar}, {damage:?} in {during:?}");
                let mut pairs = readings.iter().zip(&truths);
                assert!(
                    pairs.all(|at| at.0.state != State::Clear || at.1.range_m >= 2.7),
                    "{case}"
                );
                // Only radar 101 ends with its zones empty.
                let must_clear = radar == 101 && damage != Damage::LateWindow;
                assert!(!must_clear || readings[1023].state == State::Clear, "{case}");
            }
        }
    }
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn our_features_carry_over_to_other_radars() {
    let best = [Features::Edge, Features::Track].map(|features| {
        let [known, unseen] = [[101, 102], [104, 106]].map(|radars| walk(radars, features));
        assert_eq!(unseen.samples.labels().len(), 1408);
        let trained = Training::default().run(&known, Some(&unseen)).unwrap();
        println!("{trained}");
        trained.best().test.unwrap()
    });
    assert!(best[0] >= 0.85 && best[1] >= 0.9, "{best:?}");
}

/// `real_uwb.json` holds scikit-learn's mean test accuracies on the baseline's split and settings.
/// With `ECHOLITH_REFIT` set, the job that `benches/peers/uwb.py` makes them from is written there.
#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn classifiers_score_as_scikit_learns_do() {
    let split = &common::json("uwb/sklearn-baseline.json")["split"];
    let numbers = |key: &str| serde_json::from_value::<Vec<usize>>(split[key].clone()).unwrap();
    // The baseline counts the rows of all phases: 1024 for each radar, of which 57 to 760 walk.
    let rows: Vec<usize> =
        numbers("train_rows").iter().map(|row| row / 1024 * 704 + row % 1024 - 57).collect();
    let train = walk([101, 102], Features::Motion).samples.select(&rows).unwrap();
    assert_eq!(stratified_folds(train.labels(), 5), numbers("train_row_fold"));
    let scaler = Scaler::fit(&train);
    let test = scaler.apply(&walk([104, 106], Features::Motion).samples).unwrap();
    let train = scaler.apply(&train).unwrap();

    let mut stored: Value = serde_json::from_str(include_str!("real_uwb.json")).unwrap();
    if let Some(path) = std::env::var_os("ECHOLITH_REFIT") {
        let rows =
            |samples: &Samples| json!([samples.rows().collect::<Vec<_>>(), samples.labels()]);
        (stored["train"], stored["test"]) = (rows(&train), rows(&test));
        std::fs::write(path, stored.to_string()).unwrap();
    }
    let fits: Vec<Settings> = serde_json::from_value(stored["fits"].clone()).unwrap();
    for (at, settings) in fits.into_iter().enumerate() {
        let family: Family = stored["fits"][at]["family"].as_str().unwrap().parse().unwrap();
        let seeds = stored["seeds"][family.name()].as_u64().unwrap();
        let accuracies = (0..seeds).map(|seed| settings.fit(&train, seed).unwrap().accuracy(&test));
        let ours = 100.0 * accuracies.sum::<f64>() / seeds as f64;
        let theirs = 100.0 * stored["accuracy"][at].as_f64().unwrap();
        println!("{:<21}{settings:<26}{ours:.1} % against {theirs:.1} %", family.name());
        let allowed =
            if matches!(family, Family::Perceptron | Family::DecisionTree) { 5.0 } else { 3.0 };
        assert!((ours - theirs).abs() <= allowed);
    }
}
