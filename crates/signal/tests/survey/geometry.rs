use echolith_core::{Fix, Line, Mark, Utm};
use ndarray::s;

use crate::*;

/// Each trace holds its true position, of which only the marks and the GPS tell.
fn walked(positions_m: &[f64]) -> Radargram {
    let samples =
        Array2::from_shape_fn((positions_m.len(), 4), |(trace, _)| positions_m[trace] as f32);
    let mut line = Radargram::new(samples, 0.1).unwrap();
    let zone = Utm::from_epsg(32733).unwrap();
    let fix = |trace: usize| {
        let [latitude_deg, longitude_deg] =
            zone.unproject([4e5 + 0.6 * positions_m[trace], 7e6 + 0.8 * positions_m[trace]]);
        Fix {
            trace,
            latitude_deg,
            longitude_deg,
            altitude_m: Some(100.0 + 0.1 * positions_m[trace]),
        }
    };
    let mark = |metre: u8| Mark {
        trace: positions_m.partition_point(|&x| x < f64::from(metre) - 1e-9),
        label: metre.to_string(),
    };
    line.line = Line {
        fixes: (5..positions_m.len() - 3).step_by(5).map(fix).collect(),
        marks: (0..6).map(mark).collect(),
        ..Line::default()
    };
    line
}

/// 2 m slowly, a halt, and 4 m faster.
fn uneven_walk() -> Vec<f64> {
    let position_m = |trace: f64| 0.01 * trace.min(200.0) + 0.04 * (trace - 250.0).max(0.0);
    (0..=350).map(f64::from).map(position_m).collect()
}

#[test]
fn traces_are_spaced_evenly_by_gps_or_by_marks() {
    let even = after(&walked(&uneven_walk()), "equal_spacing:spacing_m=0.1");
    assert_eq!((even.traces(), even.line.spacing_m), (61, Some(0.1)));
    for trace in 0..61 {
        let x_m = 0.1 * trace as f64;
        assert!((f64::from(even.samples()[[trace, 0]]) - x_m).abs() < 0.03, "{trace}");
        assert!((even.line.place(trace as f64).unwrap().map_m[1] - 7e6 - 0.8 * x_m).abs() < 0.01);
    }
    assert_eq!(
        Vec::from_iter(even.line.marks.iter().map(|mark| mark.trace)),
        [0, 10, 20, 30, 40, 50]
    );

    let steady: Vec<f64> = (0..=300)
        .map(f64::from)
        .map(|trace| 0.01 * trace + 0.03 * (trace - 200.0).max(0.0))
        .collect();
    let even = after(&walked(&steady), "equal_spacing:spacing_m=0.02,mark_spacing_m=1");
    assert_eq!(even.traces(), 301);
    assert!((0..301).all(|trace| (even.samples()[[trace, 0]] - 0.02 * trace as f32).abs() < 0.006));
}

#[test]
fn gps_gives_positions_and_elevations_but_not_far_beyond_its_log() {
    let mut recorded = walked(&uneven_walk());
    let placed = after(&recorded, "gps").line;
    assert!(
        (placed.positions_m[300] - 4.0).abs() < 1e-3
            && (placed.elevations_m[300] - 100.4).abs() < 1e-6
    );
    recorded.line.fixes.truncate(40);
    assert_refused(&recorded, "equal_spacing", "covers only traces 0 to 213");
    recorded.line.fixes.clear();
    assert_refused(&recorded, "equal_spacing", "mark_spacing_m");
}

#[test]
fn places_and_marks_follow_their_traces() {
    let recorded =
        after(&walked(&Vec::from_iter((0..=600).map(|trace| 0.01 * f64::from(trace)))), "gps");
    for steps in [
        "reverse",
        "crop:start_m=1.5,end_m=4.2",
        "stack:traces=4",
        "reverse crop:start_trace=7 stack:traces=3",
    ] {
        let moved = after(&recorded, steps);
        for (trace, x_m) in moved.samples().column(0).mapv(f64::from).into_iter().enumerate() {
            let place = moved.line.place(trace as f64).unwrap();
            assert!((place.map_m[0] - 4e5 - 0.6 * x_m).abs() < 2e-3, "{steps} {trace}");
            assert!((place.elevation_m.unwrap() - 100.0 - 0.1 * x_m).abs() < 1e-5);
            let expected_m = if steps.contains("reverse") { 6.0 - x_m } else { x_m };
            assert!((moved.line.positions_m[trace] - expected_m).abs() < 1e-4);
        }
        assert_eq!(moved.line.marks.len(), if steps.starts_with("crop") { 3 } else { 6 });
        for mark in &moved.line.marks {
            assert!(
                (moved.samples()[[mark.trace, 0]] - mark.label.parse::<f32>().unwrap()).abs()
                    < 0.021
            );
        }
    }
}

#[test]
fn cropping_keeps_both_ends_and_their_times() {
    let recorded = line((10, 50), |x_m, ns| (x_m + ns) as f32);
    let cropped = after(&recorded, "crop:start_ns=0.3,end_ns=0.7,start_trace=2,end_trace=4");
    assert_eq!(cropped.samples(), recorded.samples().slice(s![2..5, 3..8]));
    assert_eq!(
        (cropped.time().start_ns(), cropped.line.position_m(0.0)),
        (recorded.time().at(3.0), Some(0.04))
    );
    assert_refused(&recorded, "crop:start_m=5", "runs from 0 to 0.18");
    assert_refused(&recorded, "stack:traces=0", "1 to 10");
}
