//! One channel over a track: its sleepers and its bed.

use std::sync::LazyLock;

use echolith_core::{Radargram, Survey, WarningKind};
use echolith_rail::{
    BallastSurvey, Element, Label, Material, Metrics, Object, Pocket, SimulateOptions,
};
use echolith_rail::{Simulator, Substance, Track, TrackDetector, add_noise};
use echolith_signal::{LayerTracker, resample_at};
use ndarray::{Array2, Axis, concatenate, s};

/// With a shielded pair at 600 MHz, or a horn from 800. It is the default track, in 2D.
fn track(length_m: f64, mhz: f64) -> Track {
    let like = Track::random_pass(1, length_m, mhz).unwrap();
    Track { antenna: like.antenna, simulation: like.simulation, ..Track::new(length_m) }
}

fn simulate(track: &Track) -> (Survey, Vec<Label>) {
    let (folder, simulator) = (tempfile::tempdir().unwrap(), Simulator::new(track).unwrap());
    let survey = simulator.run(folder.path(), &SimulateOptions::default()).unwrap().survey.unwrap();
    let mut survey = echolith_io::open(survey).unwrap();
    add_noise(&mut survey, 35.0, 1);
    (survey, simulator.labels())
}

/// 16 m over reinforced sleepers, with a pocket at 5 m and wet fines under the ballast at 11 m.
static DEFECTS: LazyLock<(Survey, Vec<Label>)> = LazyLock::new(|| {
    let mut track = track(16.0, 600.0);
    (track.sleepers.strands, track.sleepers.jitter_m, track.ballast.variation_m) = (3, 0.02, 0.02);
    track.ballast.pockets.push(Pocket { x_m: 5.0, length_m: 7.0, depth_m: 0.22 });
    let mud = Material::Dielectric { permittivity: 25.0, conductivity: 0.05 };
    track.objects.push(Object::new(mud, [2.2, 3.0, 0.2], 11.0, 0.5));
    simulate(&track)
});

fn counts(survey: &Survey, truth: &[Label]) -> [usize; 3] {
    let found = TrackDetector::shipped().detect(&survey.streamed()).unwrap().detections;
    let class = &Metrics::new(&[(&found, truth)]).classes[0];
    [class.found, class.missed, class.false_alarms]
}

fn with_samples(survey: &Survey, samples: Array2<f32>, spacing_m: f64) -> Survey {
    let mut line = Radargram::new(samples, survey.channels()[0].time().interval_ns()).unwrap();
    line.line.space_evenly(0.0, spacing_m, line.traces());
    line.into()
}

#[test]
fn sleepers_are_found_however_the_pass_was_recorded() {
    let (survey, truth) = &*DEFECTS;
    assert_eq!(counts(survey, truth), [25, 0, 0]);
    let samples = survey.channels()[0].samples();
    let dense = Vec::from_iter((0..1601).map(|trace| f64::from(trace) / 4.0));
    let dense = resample_at(samples, Axis(0), &dense, 1.0) * -3e4 + 500.0;
    assert_eq!(counts(&with_samples(survey, dense, 0.01), truth), [25, 0, 0]);

    // The wheel slips by up to 6 %.
    let ahead_m = |x_m: f64| 0.15 * (0.4 * x_m).sin();
    let sources =
        Vec::from_iter((0..400).map(|k| f64::from(k) + ahead_m(0.04 * f64::from(k)) / 0.04));
    let moved = |label: &Label| {
        let back_m = ahead_m(label.x_m() - ahead_m(label.x_m()));
        Label {
            x_start_m: label.x_start_m - back_m,
            x_end_m: label.x_end_m - back_m,
            ..label.clone()
        }
    };
    let slipped = with_samples(survey, resample_at(samples, Axis(0), &sources, 1.0), 0.04);
    assert_eq!(counts(&slipped, &Vec::from_iter(truth.iter().map(moved))), [25, 0, 0]);
}

#[test]
fn a_long_pass_loses_no_sleeper_between_its_stretches() {
    // Twenty sleepers lie in 325 traces.
    let part = DEFECTS.0.channels()[0].samples().slice_move(s![..325, ..]);
    let long = with_samples(&DEFECTS.0, concatenate(Axis(0), &[part; 11]).unwrap(), 0.04);
    assert_eq!(TrackDetector::shipped().detect(&long.streamed()).unwrap().detections.len(), 220);
    let sections = BallastSurvey::default().run(&long.streamed()).unwrap().sections;
    assert!(
        sections.len() >= 71
            && sections.windows(2).all(|pair| pair[0].x_end_m == pair[1].x_start_m)
    );
}

#[test]
fn ground_without_sleepers_has_none() {
    let mut bare = track(6.0, 600.0);
    (bare.sleepers.spacing_m, bare.sleepers.first_m) = (100.0, 50.0);
    let findings = TrackDetector::shipped().detect(&simulate(&bare).0.streamed()).unwrap();
    assert!(
        findings.detections.is_empty()
            && findings.warnings[1].kind() == WarningKind::OutOfDistribution
    );
}

#[test]
fn the_bed_is_measured_with_its_pocket_and_its_wet_spot() {
    let sections = BallastSurvey::default().run(&DEFECTS.0.streamed()).unwrap().sections;
    let marked = |is: fn(&echolith_rail::Section) -> Option<bool>| {
        Vec::from_iter((0..sections.len()).filter(|&index| is(&sections[index]) == Some(true)))
    };
    assert_eq!(
        [marked(|one| one.is_pocket), marked(|one| one.is_wet)],
        [[2], [5]],
        "{sections:#?}"
    );
    for plain in [0, 6, 7].map(|index| &sections[index]) {
        assert!(
            (plain.thickness_m.unwrap() / 0.48 - 1.0).abs() < 0.1 && plain.confidence > 0.3,
            "{plain:?}"
        );
        assert!((plain.subballast_m.unwrap() / 0.25 - 1.0).abs() < 0.2, "{plain:?}");
    }
}

#[test]
fn fouling_raises_the_index_under_a_horn_wet_or_dry() {
    let index = |fouling: f64, permittivity: f64| {
        let mut track = track(2.6, 800.0);
        track.sleepers.material = Substance::Wood.into();
        track.ballast.fouling = fouling;
        track.ballast.fines =
            Some(Material::Dielectric { permittivity, conductivity: permittivity / 400.0 });
        BallastSurvey::default().run(&simulate(&track).0.streamed()).unwrap().sections[0]
            .fouling_index
            .unwrap()
    };
    let clean = index(0.0, 4.5);
    for permittivity in [4.5, 16.0] {
        let indices = [clean, index(0.4, permittivity), index(0.8, permittivity)];
        assert!(indices.is_sorted_by(|a, b| a < b), "{permittivity} {indices:?}");
    }
}

#[test]
fn layers_under_a_horn_start_at_the_surface_and_not_at_its_coupling() {
    let mut track = track(5.0, 1000.0);
    (track.sleepers.spacing_m, track.sleepers.first_m) = (100.0, 50.0);
    (track.ballast.variation_m, track.subballast.variation_m) = (0.02, 0.02);
    assert_eq!(track.antenna.element, Element::Horn);
    let mut line = simulate(&track).0.channels()[0].clone();
    (line.time_zero_ns, line.antenna.height_m) = (None, None);
    let velocities =
        [3.12, 6.5].map(|e| echolith_core::Velocity::from_permittivity(e).unwrap()).into();
    let found = LayerTracker { velocities, air_launched: true, ..LayerTracker::default() }
        .track(&line)
        .unwrap();
    for (layer, truth_m) in found.layers.iter().zip([0.48, 0.25]) {
        let known = Vec::from_iter(layer.thickness_m.iter().flatten().copied());
        let count = known.len();
        let middle = echolith_core::statistics::median(known).unwrap();
        assert!(count > 80 && (middle / truth_m - 1.0).abs() < 0.08, "{count} {middle}");
    }
}
