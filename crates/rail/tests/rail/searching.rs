//! Pre-processing, detection and scoring on the sample track.

use std::path::PathBuf;

use echolith_core::{Radargram, Survey, TimeAxis};
use echolith_detect::{LabelSet, Model, Processor};
use echolith_io::OpenOptions;
use echolith_rail::{Dataset, Detection, Label, Metrics, ROWS, SLEEPER, TrackDetector, Volume};
use echolith_rail::{LABEL_FILE, SURVEY_FILE, add_noise, open_survey, recipe, save_labels};
use echolith_signal::{Recipe, resample_at};
use ndarray::{Array2, Axis, concatenate, s};

use crate::sample;

fn changed(change: impl Fn(usize, &mut Radargram)) -> Survey {
    let mut survey = sample();
    survey
        .channels_mut()
        .iter_mut()
        .enumerate()
        .for_each(|(index, channel)| change(index, channel));
    survey
}

fn processed(steps: &[&str]) -> Survey {
    changed(|_, channel| Recipe::from_steps(steps).unwrap().apply(channel).unwrap())
}

fn search(survey: &Survey) -> Vec<Detection> {
    TrackDetector::shipped().detect(&survey.streamed()).unwrap().detections
}

/// What examples/tracks/short.toml says is there.
#[track_caller]
fn assert_all_found(found: &[Detection]) {
    let sleepers = [0.3f64, 0.95, 1.6, 2.25, 2.9].map(|x_m| (SLEEPER, x_m));
    let mut expected = [&sleepers[..], &[("metal_container", 1.9)]].concat();
    expected.sort_by(|a, b| a.1.total_cmp(&b.1));
    let is_right = |(one, (class, x_m)): (&Detection, (&str, f64))| {
        one.label.class == class && (one.label.x_m() - x_m).abs() < 0.06
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_right),
        "{found:#?}"
    );
}

#[test]
fn one_pass_gives_the_echoes_of_the_recipe() {
    let (raw, mut plain) = (sample(), sample());
    recipe().apply_to_survey(&mut plain).unwrap();
    let streams = raw.streamed();
    let volume = Volume::new(&streams).unwrap();
    let echoes = volume.echoes(0..volume.columns()).unwrap();
    for (fast, plain) in echoes.outer_iter().zip(plain.channels()) {
        assert_eq!(plain.time(), TimeAxis::new(0.0, 0.2).unwrap());
        let rows: Vec<f64> =
            (0..ROWS * 3 / 4).map(|row| row as f64 * volume.time().interval_ns() / 0.2).collect();
        let traces: Vec<f64> =
            (0..volume.columns()).map(|column| column as f64 / 64.0 / 0.08).collect();
        let plain = resample_at(
            resample_at(plain.samples(), Axis(1), &rows, 1.0).view(),
            Axis(0),
            &traces,
            1.0,
        );
        let fast = fast.slice(s![..rows.len(), ..]).reversed_axes();
        let correlation = (&fast * &plain).sum() / (fast.pow2().sum() * plain.pow2().sum()).sqrt();
        assert!(correlation > 0.995, "{correlation}");
    }
    let part = volume.echoes(70..100).unwrap();
    assert!(
        (&part - &echoes.slice(s![.., .., 70..100]))
            .iter()
            .all(|difference| difference.abs() < 1e-3)
    );
}

#[test]
fn the_sample_is_understood_however_it_was_recorded() {
    assert_all_found(&search(&sample()));
    assert_all_found(&search(&processed(&["resample:interval_ns=0.078125,spacing_m=0.02"])));
    assert_all_found(&search(&processed(&["resample:interval_ns=0.4", "crop:end_ns=32"])));
    assert_all_found(&search(&changed(|_, channel| {
        let backward = channel.samples().slice(s![..;-1, ..]).to_owned();
        channel.replace_samples(backward, channel.time()).unwrap();
        channel.line.positions_m.reverse();
    })));
    assert_all_found(&search(&processed(&["background"])));
    let mut noisy = sample();
    add_noise(&mut noisy, 15.0 - echolith_rail::echo_level_db(&sample()), 1);
    assert_all_found(&search(&noisy));
    assert_all_found(&search(&Survey::new(sample().channels()[2..9].into()).unwrap()));

    // The channels across housings start late, as in the paper's radar; each has its gain and offset.
    assert_all_found(&search(&changed(|index, channel| {
        let lead = Array2::zeros((channel.traces(), if index % 4 == 3 { 90 } else { 50 }));
        let samples =
            concatenate![Axis(1), lead, channel.samples()] * -(300.0 + 90.0 * index as f32) + 500.0;
        channel.replace_samples(samples, channel.time()).unwrap();
    })));
    let dead = changed(|index, channel| {
        channel.samples_mut().map_inplace(|value| *value *= f32::from(index != 4))
    });
    let findings = TrackDetector::shipped().detect(&dead.streamed()).unwrap();
    assert_all_found(&findings.detections);
    assert_eq!((findings.channels, findings.warnings.len()), (10, 1));
}

#[test]
fn a_survey_that_the_model_is_not_made_for_is_refused_with_the_reason() {
    for (survey, cause) in [
        (changed(|_, channel| channel.line = Default::default()), "trace_spacing_m"),
        (processed(&["stack:traces=2"]), "0.160 m apart"),
        (processed(&["crop:end_m=0.7"]), "shorter than one window"),
        (processed(&["crop:end_ns=18"]), "the traces end"),
        (changed(|_, channel| channel.samples_mut().fill(1.0)), "the same all along"),
    ] {
        let message = TrackDetector::shipped().detect(&survey.streamed()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(TrackDetector::new(&Model::shipped(), Processor::Cpu).is_err());
}

#[test]
fn another_radar_gives_sleepers_alone_and_says_why() {
    let twice_as_fast = |channel: &mut Radargram| {
        channel.antenna.frequency_mhz = None;
        channel.set_time(TimeAxis::new(0.0, 0.04).unwrap());
    };
    for (survey, cause) in [
        (Survey::new(sample().channels()[5..6].into()).unwrap(), "has 1 live channel(s)"),
        (Survey::new(sample().channels()[..2].into()).unwrap(), "has 2 live channel(s)"),
        (
            changed(|_, channel| channel.antenna.frequency_mhz = Some(900.0)),
            "antenna is of 900 MHz",
        ),
        (changed(|_, channel| twice_as_fast(channel)), "the pulse centres on"),
    ] {
        let findings = TrackDetector::shipped().detect(&survey.streamed()).unwrap();
        assert!(findings.sleepers_only && findings.warnings[0].0.contains(cause), "{findings:?}");
        assert_eq!(findings.detections.len(), 5, "{cause}");
        for (found, x_m) in findings.detections.iter().zip([0.3, 0.95, 1.6, 2.25, 2.9]) {
            assert!(
                found.label.class == SLEEPER && (found.label.x_m() - x_m).abs() < 0.06,
                "{cause} {found:?}"
            );
        }
    }
}

#[test]
fn channels_are_gathered_from_files_and_from_folders_of_parts() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), sample());
    let save = |channel: &Radargram, steps: &[&str], name: String| {
        let mut part = channel.clone();
        Recipe::from_steps(steps).unwrap().apply(&mut part).unwrap();
        echolith_io::save(&part.into(), folder.path().join(name)).unwrap();
    };
    for (number, channel) in (1..).zip(whole.channels()) {
        save(channel, &[], format!("files/ch{number}.h5"));
        save(channel, &["crop:end_trace=19"], format!("parts/ch{number}/segment9.h5"));
        save(channel, &["crop:start_trace=20"], format!("parts/ch{number}/segment10.h5"));
    }
    for trace in 0..whole.channels()[0].traces() {
        let mut one = whole.clone();
        let crop =
            Recipe::from_steps([format!("crop:start_trace={trace},end_trace={trace}")]).unwrap();
        crop.apply_to_survey(&mut one).unwrap();
        echolith_io::save(&one, folder.path().join(format!("series/model{}.h5", trace + 1)))
            .unwrap();
    }
    let named: Vec<PathBuf> =
        (1..=11).map(|number| folder.path().join(format!("files/ch{number}.h5"))).collect();
    for paths in ["files", "parts", "series"]
        .map(|name| vec![folder.path().join(name)])
        .into_iter()
        .chain([named])
    {
        let survey = open_survey(&paths, &OpenOptions::default()).unwrap();
        let loaded = survey.try_map(|stream| stream.load()).unwrap();
        assert_eq!(loaded.stack().unwrap(), whole.stack().unwrap(), "{paths:?}");
        assert!((loaded.channels()[0].line.position_m(38.0).unwrap() - 3.04).abs() < 1e-6);
    }
}

fn label(class: &str, x_start_m: f64, x_end_m: f64) -> Label {
    Label { class: class.into(), x_start_m, x_end_m, t_start_ns: 4.0, t_end_ns: 12.0 }
}

#[test]
fn scores_count_hits_misses_and_confusions() {
    let truth = [
        label("a", 0.0, 1.0),
        label("a", 5000.0, 5001.0),
        label("b", 7.0, 8.0),
        label("b", 9.0, 10.0),
    ];
    let found = [
        label("a", 0.0, 0.8),
        label("a", 5000.0, 5000.6),
        label("a", 7.0, 8.0),
        label("b", 20.0, 21.0),
    ]
    .map(|label| Detection { label, score: 0.9 });
    let score = Metrics::new(&[(&found, &truth)]);
    let a = score.class("a").unwrap();
    assert_eq!((a.found, a.missed, a.false_alarms, a.recall), (2, 0, 1, Some(1.0)));
    assert!((a.mean_iou.unwrap() - 0.7).abs() < 1e-6);
    assert_eq!(score.class("b").unwrap().mean_iou, None);
    assert_eq!(score.confusion, [[2, 0, 0], [1, 0, 1], [0, 1, 0]]);
}

#[test]
fn a_data_set_keeps_its_boxes_on_their_echoes() {
    let folder = tempfile::tempdir().unwrap();
    let [track, set] = ["track", "set"].map(|name| folder.path().join(name));
    let container = search(&sample()).into_iter().find(|one| one.label.class != SLEEPER).unwrap();
    echolith_io::save(&sample(), track.join(SURVEY_FILE)).unwrap();
    save_labels(track.join(LABEL_FILE), &[container.label]).unwrap();
    let wavy =
        |(trace, sample): (usize, usize)| (0.5 * sample as f32 + (0.3 * trace as f32).sin()).sin();
    let clutter = vec![Radargram::new(Array2::from_shape_fn((80, 200), wavy), 0.2).unwrap()];
    let (dataset, tracks) = (Dataset { variants: 8, clutter, ..Dataset::default() }, [track]);
    assert_eq!(dataset.write(&tracks, &set).unwrap(), 24);
    Dataset { variants: 9, ..dataset.clone() }.write(&tracks, &set).unwrap();
    assert_eq!(dataset.write(&tracks, &set).unwrap(), 24);
    for (name, cause) in [("images/mine.png", "not empty"), ("labels/track_9.txt", "would be lost")]
    {
        std::fs::write(set.join(name), "mine").unwrap();
        assert!(dataset.write(&tracks, &set).unwrap_err().to_string().contains(cause), "{name}");
        std::fs::remove_file(set.join(name)).unwrap();
    }

    let entries = LabelSet::open(&set).unwrap().entries;
    assert_eq!(entries.len(), 24);
    let whole: Vec<_> = entries
        .iter()
        .filter(|one| one.labels.iter().any(|one| one.bounds.x0 > 0.0 && one.bounds.x1 < 64.0))
        .collect();
    assert!(whole.len() >= 3);
    for entry in whole {
        let picture = echolith_detect::Picture::open(&entry.picture).unwrap();
        let spread = picture.pixels().index_axis_move(Axis(0), 1);
        let ((row, column), _) = spread.indexed_iter().max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
        assert!(
            entry.labels[0].bounds.contains([column as f32, row as f32]),
            "{entry:?} {column} {row}"
        );
    }
}
