//! The stages on closed-form lines, whose pulse and clutter the network was not trained on.

use std::ops::ControlFlow;

use echolith_core::ndarray::{Array2, s};
use echolith_core::{Progress, Radargram};
use echolith_hyperbola::{Finder, Regions};
use echolith_locate::{Apex, Error, Network, Prepared, associate};

const SPACING_M: f64 = 0.02;
const ZERO_NS: f64 = 4.0;

/// A 500 MHz line in ground of 0.1 m/ns, with a dipping layer and points at `[x_m, depth_m]`.
fn line(traces: usize, points: &[[f64; 2]]) -> Radargram {
    let ricker = |t: f64| (1.0 - 4.93 * t * t) * (-2.47 * t * t).exp();
    let samples = Array2::from_shape_fn((traces, 200), |(trace, sample)| {
        let (x_m, time_ns) = (SPACING_M * trace as f64, 0.2 * sample as f64 - ZERO_NS);
        let echo = |&[at_m, depth_m]: &[f64; 2]| {
            let range_m = (x_m - at_m).hypot(depth_m);
            0.1 * (depth_m / range_m).powi(3) * ricker(time_ns - 20.0 * range_m)
        };
        let near = points.iter().filter(|point| (point[0] - x_m).abs() < 2.0);
        let layer = 0.03 * ricker(time_ns - 28.0 - 3.0 * (0.4 * x_m).sin());
        let hiss = 0.004 * ((1e3 * (trace * 200 + sample) as f64).sqrt() * 1e3).sin();
        (ricker(time_ns) - near.map(echo).sum::<f64>() + layer + hiss) as f32
    });
    let mut line = Radargram::new(samples, 0.2).unwrap();
    line.line.spacing_m = Some(SPACING_M);
    line
}

fn objects(line: &Radargram) -> Vec<Apex> {
    let prepared = Prepared::new(line).unwrap();
    let proposed = Network::shipped().propose(&prepared, &Progress::default()).unwrap();
    associate(&proposed, prepared.grid()).into_iter().filter(|apex| apex.score >= 0.5).collect()
}

#[track_caller]
fn assert_finds(line: &Radargram, points: &[[f64; 2]]) {
    let found = objects(line);
    assert_eq!(found.len(), points.len(), "{found:?}");
    for (apex, [x_m, depth_m]) in found.iter().zip(points) {
        let is_near = (apex.trace - x_m / SPACING_M).abs() < 2.5
            && (apex.time_ns - ZERO_NS - 20.0 * depth_m).abs() < 0.8;
        assert!(is_near, "{apex:?} is not at {x_m} m, {depth_m} m deep");
    }
}

const THREE: [[f64; 2]; 3] = [[1.0, 0.3], [2.5, 0.9], [4.2, 0.55]];

#[test]
fn points_are_found_once_and_a_layer_is_not() {
    let mut three = line(260, &THREE);
    assert_finds(&three, &THREE);
    three.line.spacing_m = None;
    assert_finds(&three, &THREE);
    assert_eq!(objects(&line(260, &[])), []);
}

#[test]
fn the_network_adds_what_another_finder_missed_and_repeats_nothing() {
    let (mut three, finder) = (line(260, &THREE), Finder::default());
    for spacing_m in [Some(SPACING_M), None] {
        three.line.spacing_m = spacing_m;
        let add_to = |regions| Network::shipped().add_to(&three, &finder, regions).unwrap().targets;
        let searched = finder.find(&three).unwrap().targets;
        assert_eq!(searched.len(), 3);
        assert_eq!(add_to(Regions::Search), searched);

        let added = add_to(Regions::Boxes(&|_| Ok(vec![])));
        assert_eq!(added.len(), 3);
        for (target, [x_m, depth_m]) in added.iter().zip(THREE) {
            assert!((target.trace as f64 - x_m / SPACING_M).abs() < 2.5, "{target:?}");
            assert!((target.time_ns - ZERO_NS - 20.0 * depth_m).abs() < 0.8, "{target:?}");
        }
    }
}

#[test]
fn a_long_line_loses_and_repeats_nothing_where_its_strips_meet() {
    let points: Vec<_> =
        (1..70).map(|at| [0.93 * f64::from(at), 0.4 + 0.1 * f64::from(at % 4)]).collect();
    let line = line(3300, &points);
    assert!(Prepared::new(&line).unwrap().grid().columns() > 3000);
    assert_finds(&line, &points);
}

#[test]
fn a_strip_does_not_depend_on_which_columns_are_asked_for() {
    let line = line(700, &THREE);
    let prepared = Prepared::new(&line).unwrap();
    let columns = prepared.grid().columns();
    let whole = prepared.strip(0..columns);
    for part in [0..5, 301..333, columns - 70..columns] {
        let strip = prepared.strip(part.clone());
        assert_eq!(strip.echoes(), whole.echoes().slice(s![part.clone(), ..]));
        assert_eq!(strip.filtered(), whole.filtered().slice(s![part, ..]));
    }
}

#[test]
fn polarity_and_threads_change_nothing() {
    let mut line = line(260, &THREE);
    let on = |threads, line: &Radargram| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| objects(line))
    };
    let first = on(1, &line);
    assert_eq!((first.len(), &first), (3, &on(3, &line)));
    line.samples_mut().mapv_inplace(|value| -value);
    for (negated, apex) in on(1, &line).iter().zip(&first) {
        assert!((negated.score - apex.score).abs() < 0.01, "{negated:?} was {apex:?}");
    }
    assert_finds(&line, &THREE);
}

#[test]
fn dead_traces_and_clipping_lose_no_point() {
    let mut line = line(260, &THREE);
    line.samples_mut().mapv_inplace(|value| value.clamp(-0.06, 0.06));
    for trace in [48, 120, 121, 215] {
        line.samples_mut().row_mut(trace).fill(0.0);
    }
    assert_finds(&line, &THREE);
}

#[test]
fn lines_that_hold_nothing_are_not_prepared_and_odd_ones_do_not_panic() {
    let alike = Array2::from_shape_fn((50, 100), |(_, sample)| (sample as f32).sin());
    for samples in [Array2::zeros((50, 100)), alike, line(6, &THREE).into_samples()] {
        assert!(Prepared::new(&Radargram::new(samples, 0.2).unwrap()).is_none());
    }
    for (traces, samples, spacing_m, scale) in
        [(7, 200, 1e-7, 1.0), (8, 9, 0.02, 1.0), (60, 200, 1e4, 1e30), (60, 200, 0.02, 1e-30)]
    {
        let part =
            line(traces, &THREE).samples().slice(s![.., ..samples]).mapv(|value| scale * value);
        let mut odd = Radargram::new(part, 0.2).unwrap();
        odd.line.spacing_m = Some(spacing_m);
        let prepared = Prepared::new(&odd).unwrap();
        assert!(prepared.grid().columns() <= 4 * traces);
        let heat = Network::shipped().heat_map(&prepared.strip(0..prepared.grid().columns()));
        assert!(!heat.is_empty() && heat.iter().all(|heat| (0.0..=1.0).contains(heat)));
    }
}

#[test]
fn a_close_echo_below_is_the_same_object_and_a_far_one_or_a_neighbour_is_not() {
    let line = line(260, &THREE);
    let prepared = Prepared::new(&line).unwrap();
    let apex = |trace, periods: f64, score| Apex {
        trace,
        time_ns: 10.0 + periods * prepared.grid().period_ns(),
        score,
    };
    let (top, underside) = (apex(50.0, 0.0, 0.9), apex(51.0, 2.0, 0.7));
    let (deeper, neighbour) = (apex(52.0, 4.5, 0.6), apex(62.0, 0.0, 0.6));
    let objects = associate(&[neighbour, underside, deeper, top], prepared.grid());
    assert_eq!(objects, [top, deeper, neighbour]);
}

#[test]
fn a_pipe_under_a_row_of_bars_is_found() {
    let mut points: Vec<_> = (1..13).map(|bar| [0.4 * f64::from(bar), 0.2]).collect();
    points.insert(6, [2.55, 0.8]);
    assert_finds(&line(260, &points), &points);
}

#[test]
fn a_search_can_be_cancelled() {
    let (line, stop) = (line(60, &[]), Progress::new(|_, _| ControlFlow::Break(())));
    assert!(Network::shipped().propose(&Prepared::new(&line).unwrap(), &stop).is_err());
}

#[test]
fn a_network_is_read_back_and_a_damaged_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("apexes.model");
    Network::shipped().save(&path).unwrap();
    assert_eq!(Network::open(&path).unwrap(), Network::shipped());
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 100]).unwrap();
    assert!(
        matches!(Network::open(&path), Err(Error::File(cause)) if cause.cause.contains("damaged"))
    );
}
