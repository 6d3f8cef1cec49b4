//! The classifiers beside scikit-learn's, and the promises of the search.

use echolith_classify::{Classifier, Family, Samples, Settings, search, stratified_folds};
use echolith_core::Progress;
use ndarray::Array2;
use serde_json::{Value, from_value};

/// As in `generate.py`.
fn rows(count: usize, width: usize, classes: usize, mut state: u64) -> Samples {
    let features = Array2::from_shape_fn((count, width), |(row, column)| {
        state = state * 48_271 % 2_147_483_647;
        let shift = if column < 6 { row % classes * (column + 1) % 3 } else { 0 };
        ((state % 1024) as f32 - 512.0) / 256.0 + shift as f32 * 0.75
    });
    Samples::new(features, (0..count).map(|row| row % classes).collect()).unwrap()
}

#[test]
fn mean_accuracies_are_scikit_learns() {
    let stored: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    let fits: Vec<Settings> = from_value(stored["fits"].clone()).unwrap();
    let cases: Vec<(usize, usize, usize, Vec<f64>)> = from_value(stored["cases"].clone()).unwrap();
    for (count, width, classes, accuracies) in cases {
        let (train, test) = (rows(count, width, classes, 1), rows(600, width, classes, 2));
        for (at, (settings, theirs)) in fits.iter().zip(accuracies).enumerate() {
            let family = stored["fits"][at]["family"].as_str().unwrap();
            let seeds = stored["seeds"][family].as_u64().unwrap();
            let scores = (0..seeds).map(|seed| settings.fit(&train, seed).unwrap().accuracy(&test));
            let ours = scores.sum::<f64>() / seeds as f64;
            let allowed = match family {
                "knn" => 1e-4,
                "logistic_regression" | "linear_svc" => 0.01,
                "perceptron" | "decision_tree" => 0.05,
                _ => 0.03,
            };
            assert!((ours - theirs).abs() <= allowed, "{settings:?}: {ours} against {theirs}");
        }
    }
}

#[test]
fn the_grids_are_whole() {
    assert_eq!(Family::ALL.map(|family| family.grid().len()), [21, 5, 30, 7, 6, 30, 30, 20]);
}

#[test]
fn shared_fits_score_as_separate_ones_on_any_number_of_threads() {
    let samples = rows(40, 5, 3, 1);
    let (held, known): (Vec<_>, Vec<_>) =
        (0..40).partition(|&row| stratified_folds(samples.labels(), 5)[row] == 2);
    let (held, known) = (samples.select(&held).unwrap(), samples.select(&known).unwrap());
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for family in Family::ALL {
        let run = || search(&family.grid(), &samples, 7, &Progress::default()).unwrap();
        let found = run();
        assert_eq!(found, one_thread.install(run));
        for trial in found.trials() {
            assert_eq!(trial.folds[2], trial.settings.fit(&known, 7).unwrap().accuracy(&held));
            assert!(trial.worst_fold() <= found.best().worst_fold());
        }
    }
}

#[test]
fn awkward_rows_are_fitted_or_refused() {
    let constant = Samples::new(Array2::zeros((6, 2)), vec![9, 9, 9, 9, 9, 4]).unwrap();
    let one_class = Samples::new(Array2::eye(6), vec![5; 6]).unwrap();
    for family in Family::ALL {
        for samples in [&constant, &one_class] {
            let found = search(&family.grid(), samples, 0, &Progress::default()).unwrap();
            let guess = found
                .best()
                .settings
                .fit(samples, 0)
                .unwrap()
                .predict(samples.rows().next().unwrap());
            assert!(samples.labels().contains(&guess), "{family:?}");
        }
    }
    assert!(Samples::new(Array2::from_elem((1, 1), f32::NAN), vec![0]).is_err());
    assert!(Settings::Knn { neighbours: 0 }.fit(&constant, 0).is_err());
    assert!(Settings::LinearSvc { c: f64::NAN }.fit(&constant, 0).is_err());
    let cancel = Progress::new(|_, _| std::ops::ControlFlow::Break(()));
    assert!(search(&Family::Knn.grid(), &constant, 0, &cancel).is_err());
}
