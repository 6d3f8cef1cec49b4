//! The shipped detector on real pictures, and the choice of `locate`'s finder.

#[allow(dead_code, reason = "no JSON is read here")]
mod common;

use common::data;
use echolith::detect::{
    Bounds, Detection, Detector, Evaluation, Hit, Label, LabelSet, Metrics, Outcome, Picture,
    Source,
};
use echolith::ndarray::Axis;
use echolith::{LocateOptions, Radargram, Search, locate};

fn set(name: &str) -> LabelSet {
    LabelSet::open(data("hyperbolas").join(name)).unwrap()
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_test_folders_score_as_the_model_card_says() {
    let detector = Detector::shipped();
    let score = |name: &str, hit| {
        let metrics =
            detector.evaluate(&set(name), &Evaluation { hit, ..Evaluation::default() }).unwrap();
        println!("{name}: {metrics}\n");
        metrics
    };
    assert!(score("p-gpr/test", Hit::Overlap(0.5)).ap50 >= Some(0.85));
    assert!(score("mojahid-utilities/test", Hit::Overlap(0.5)).ap50 >= Some(0.60));
    assert!(score("iwai-concrete/test", Hit::Apex).f1 >= Some(0.80));
}

/// Each picture that training held out becomes a line without a spacing, a nanosecond to a row.
fn located(set: &LabelSet, search: Search) -> Metrics {
    let outcome = |entry: &echolith::detect::labels::Entry| {
        let grey = Picture::open(&entry.picture).unwrap().pixels().mean_axis(Axis(0)).unwrap();
        let survey =
            Radargram::new((&grey - grey.mean().unwrap()).reversed_axes(), 1.0).unwrap().into();
        let options = LocateOptions { search, ..LocateOptions::default() };
        let targets = locate(&survey, &options).unwrap().findings.targets;
        let detection = |target: &echolith::hyperbola::Target| {
            let apex = [target.trace as f32 + 0.5, target.time_ns as f32 + 0.5];
            let (bounds, score) = (Bounds::around(apex, [2.0; 2]), target.score as f32);
            Detection { class: String::new(), class_index: 0, score, bounds, apex }
        };
        let labels = entry.labels.iter().map(|label| Label { class: 0, ..*label }).collect();
        Outcome { detections: targets.iter().map(detection).collect(), labels }
    };
    let outcomes: Vec<Outcome> = Source::new(set).validation.entries.iter().map(outcome).collect();
    Metrics::new(&outcomes, &["hyperbola".into()], 0.0, Hit::Apex)
}

#[test]
#[ignore = "needs ECHOLITH_DATA"]
fn the_default_finder_does_best_on_the_validation_pictures() {
    let sets = ["p-gpr/train", "mojahid-utilities/train"].map(set);
    let mean_f1 = |search| {
        let f1 = |set: &LabelSet| {
            let Metrics { found, missed, false_alarms, f1, .. } = located(set, search);
            println!(
                "{search:?}, {}: {found} found, {missed} missed, {false_alarms} false, F1 {f1:.2?}",
                set.folder.display()
            );
            f1.unwrap()
        };
        (sets.iter().map(f1).sum::<f64>() / 2.0, search)
    };
    let results = [Search::Untrained, Search::Trained, Search::Both].map(mean_f1);
    assert_eq!(
        results.iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1,
        Search::default(),
        "{results:?}"
    );
}
