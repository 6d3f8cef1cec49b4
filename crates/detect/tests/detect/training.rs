use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use echolith_core::Progress;
use echolith_detect::labels::{write_classes, write_picture};
use echolith_detect::{
    Augmentation, Detector, Error, EvaluateOptions, LabelSet, Model, Preprocessing, Processor,
    Scale, Settings, Size, Source, Start, Training,
};

use crate::{assert_refused, radargram};

/// Pictures of one hyperbola each, whose depth gives its class.
fn set(folder: &Path, count: usize) -> LabelSet {
    write_classes(folder, &["shallow", "deep"]).unwrap();
    for number in 0..count {
        let apex = [50.0 + (37 * number % 100) as f32, [55.0, 115.0][number % 2] + number as f32];
        let mut picture = radargram([200, 160], &[apex]);
        picture.labels[0].class = number % 2;
        write_picture(folder, &format!("line{number}"), &picture).unwrap();
    }
    LabelSet::open(folder).unwrap()
}

fn training(size: Size, channels: usize, steps: usize) -> Training {
    let preprocessing =
        Preprocessing { channels, scale: Scale::Height(64), ..Preprocessing::default() };
    let augmentation = Augmentation { shift: 0.1, mirror: [0.5, 0.0], ..Augmentation::NONE };
    let settings =
        Settings { steps, batch: 4, tile: [96, 64], augmentation, ..Settings::default() };
    Training { settings, ..Training::new(Start::Scratch(size, preprocessing)) }
}

fn assert_learns(training: &Training) {
    let folder = tempfile::tempdir().unwrap();
    let set = set(&folder.path().join("set"), 14);
    let trained = training.run(&[Source::new(&set)], folder.path(), |_| ()).unwrap();
    let model = Model::open(folder.path().join("best.model")).unwrap();
    assert_eq!(model, trained.model);
    let metrics =
        Detector::new(&model, Processor::Cpu).evaluate(&set, &EvaluateOptions::default()).unwrap();
    println!("{metrics}");
    assert!(metrics.ap50 > Some(0.9) && metrics.f1 > Some(0.85), "{metrics}");
    assert_eq!(
        fs::read_to_string(folder.path().join("curves.csv")).unwrap().lines().count(),
        trained.history.len() + 1
    );
}

#[test]
fn a_narrow_network_learns_two_classes_from_three_channels() {
    let mut training = training(Size { width: 6, depth: 1 }, 3, 300);
    training.settings.learning_rate = 1e-2;
    assert_learns(&training);
}

#[test]
#[ignore = "slow"]
fn yolov5s_learns_a_small_set() {
    assert_learns(&training(Size::SMALL, 1, 200));
}

#[test]
fn a_stopped_run_ends_with_the_same_weights_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let (sources, at) =
        ([Source::new(&set(&folder.path().join("set"), 4))], |name: &str| folder.path().join(name));
    let mut whole = training(Size { width: 2, depth: 1 }, 1, 32);
    whole.settings.augmentation = Augmentation::default();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let expected = one_thread.install(|| whole.run(&sources, at("whole"), |_| ())).unwrap();

    for stop in [0, 13, 27] {
        let progress = Progress::new(move |step, _| {
            if step == stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let stopped = Training { progress, ..whole.clone() }.run(&sources, at("parts"), |_| ());
        assert!(matches!(stopped, Err(Error::Cancelled(_))));
    }
    let resumed = whole.run(&sources, at("parts"), |_| ()).unwrap();
    assert_eq!((resumed.resumed_steps, &resumed.history), (27, &expected.history));
    assert!(resumed.model == expected.model);

    whole.settings.seed = 1;
    assert_refused(whole.run(&sources, at("parts"), |_| ()), &["checkpoint", "other settings"]);
    fs::write(at("parts/checkpoint"), "ECHOCKPT").unwrap();
    assert_refused(whole.run(&sources, at("parts"), |_| ()), &["checkpoint", "damaged"]);
    fs::remove_file(at("parts/checkpoint")).unwrap();
    assert_refused(whole.run(&sources, at("parts"), |_| ()), &["best.model", "would be lost"]);
    whole.settings.tile = [100, 64];
    assert_refused(whole.run(&sources, at("new"), |_| ()), &["multiple of 32"]);
}

#[test]
fn new_classes_keep_what_the_shipped_model_knows_of_boxes() {
    let folder = tempfile::tempdir().unwrap();
    let set = set(&folder.path().join("set"), 8);
    let mut training = Training::new(Start::Model(Model::shipped()));
    training.settings = Settings { steps: 1, batch: 2, learning_rate: 1e-6, ..Settings::default() };
    let model = training.run(&[Source::new(&set)], folder.path(), |_| ()).unwrap().model;
    assert_eq!(model.description().classes, ["shallow", "deep"]);
    let options = EvaluateOptions {
        merge_classes: true,
        hit: echolith_detect::Hit::Apex,
        ..EvaluateOptions::default()
    };
    let mut detector = Detector::new(&model, Processor::Cpu);
    detector.min_score = 0.15;
    assert_eq!(detector.evaluate(&set, &options).unwrap().f1, Some(1.0));
}
