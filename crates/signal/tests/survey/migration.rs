use echolith_core::{TimeAxis, Velocity, VelocityModel};
use echolith_signal::Kirchhoff;
use ndarray::s;

use crate::*;

const BOTH: [&str; 2] = ["stolt:velocity=0.1", "kirchhoff:velocity=0.1"];

/// The strongest sample near a trace lies within one trace and one sample of `expected`, and is a
/// spot: ten traces away the envelope is under a fifth of it.
#[track_caller]
fn assert_focused(envelope: &Radargram, expected @ [trace, _]: [f64; 2]) {
    let first = (trace as usize).saturating_sub(40);
    let near = envelope.samples().slice_move(s![first..first + 80, ..]);
    let (at, peak) = near.indexed_iter().max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
    let found = [(first + at.0) as f64, at.1 as f64];
    assert!(
        (0..2).all(|axis| (found[axis] - expected[axis]).abs() <= 1.0),
        "{found:?}, not {expected:?}"
    );
    assert!(near.row(at.0 + 10).iter().all(|value| *value < 0.2 * peak));
}

#[test]
fn points_focus_wherever_they_lie_along_a_long_line() {
    // Time zero is at 3.05 ns, and the points cross every seam between blocks.
    let point = |index: f64| (1.3 + 3.1 * index, 0.3 + 0.11 * (index % 7.0));
    let mut recorded = line((4500, 300), |x_m, ns| {
        let (point_m, depth_m) = point(((x_m - 1.3) / 3.1).round());
        pulse(ns - 3.05 - 20.0 * (x_m - point_m).hypot(depth_m))
    });
    recorded.time_zero_ns = Some(3.05);
    for step in BOTH {
        let image = after(&recorded, &format!("{step} envelope"));
        assert_eq!(image.time(), recorded.time());
        for (x_m, depth_m) in (0..28).map(f64::from).map(point) {
            assert_focused(&image, [x_m / 0.02, 30.5 + 200.0 * depth_m]);
        }
        let cropped = after(&recorded, &format!("crop:start_ns=6,end_m=3 {step} envelope"));
        assert_focused(&cropped, [65.0, 30.5]);
    }
}

#[test]
fn a_dipping_plane_steepens_and_keeps_its_amplitude() {
    for dip in [0.0, 0.4f64] {
        let mut recorded =
            line((400, 700), |x_m, ns| pulse(ns - 30.0 - 20.0 * (x_m - 4.0) * dip.sin()));
        recorded.time_zero_ns = Some(0.0);
        let expected = line((400, 700), |x_m, ns| {
            pulse(ns * dip.cos() - 30.0 - 20.0 * (x_m - 4.0) * dip.sin())
        });
        for (step, tolerance) in BOTH.into_iter().zip([0.003, 0.03]) {
            let error = &after(&recorded, step).samples() - &expected.samples();
            let worst =
                error.slice(s![160..200, ..]).fold(0f32, |worst, error| worst.max(error.abs()));
            assert!(worst < tolerance, "{step} at {dip}: {worst}");
        }
    }
}

#[test]
fn the_fast_kirchhoff_sum_is_the_plain_one() {
    let samples = Array2::from_shape_fn((701, 90), |(trace, k)| noise((90 * trace + k) as f64));
    let plain = Kirchhoff::new(TimeAxis::new(-0.75, 0.1).unwrap(), Velocity::new(0.13).unwrap());
    let kirchhoff = Kirchhoff { separation_m: 0.1, aperture_m: 0.7, blend_ns: 1.0, ..plain };
    let (mut fast, mut plain) = (samples.clone(), samples);
    kirchhoff.apply(fast.view_mut(), 0.02).unwrap();
    let positions_m: Vec<f64> = (0..701).map(|trace| 0.02 * f64::from(trace)).collect();
    kirchhoff.apply_on(plain.view_mut(), &positions_m, &[7.0; 701]).unwrap();
    assert!((fast - plain).iter().all(|error| error.abs() < 1e-4));
}

#[test]
fn kirchhoff_focuses_through_layers_and_between_parted_antennas() {
    let ground = VelocityModel::layered(&[0.13, 0.08], &[0.5]).unwrap();
    // A ray to a point is half of the ray reflected at twice the offset.
    let times_ns = Vec::from_iter((0..200).map(|trace| {
        let offset_m = 0.02 * f64::from(trace) - 2.0;
        [-0.15, 0.15]
            .map(|antenna_m| ground.time_ns(1.0, 2.0 * (offset_m + antenna_m)) / 2.0)
            .iter()
            .sum::<f64>()
    }));
    let mut recorded =
        line((200, 400), |x_m, ns| pulse(ns - times_ns[(x_m / 0.02).round() as usize]));
    (recorded.antenna.separation_m, recorded.time_zero_ns) = (Some(0.3), Some(0.0));
    let migrate = "kirchhoff:velocities=[0.13,0.08],depths_m=[0.5]";
    assert_focused(
        &after(&recorded, &format!("{migrate} envelope")),
        [100.0, 10.0 * times_ns[100]],
    );
    let in_depth = after(&recorded, &format!("{migrate} depth envelope"));
    assert_focused(&in_depth, [100.0, 1.0 / in_depth.depth.unwrap().metres(0.1)]);
}

#[test]
fn a_point_under_a_hill_comes_to_its_elevation() {
    let ground_m = |x_m: f64| 50.0 + 0.25 * (1.5 * x_m).sin();
    let mut recorded =
        line((200, 400), |x_m, ns| pulse(ns - 20.0 * (x_m - 1.8).hypot(ground_m(x_m) - 49.2)));
    recorded.line.elevations_m = (0..200).map(|trace| ground_m(0.02 * f64::from(trace))).collect();
    recorded.time_zero_ns = Some(0.0);
    let image = after(&recorded, "kirchhoff:velocity=0.1 topography envelope");
    let scale = image.depth.unwrap();
    assert!((scale.metres(0.0) - 50.25).abs() < 1e-4);
    assert_focused(&image, [90.0, (scale.metres(0.0) - 49.2) / 0.005]);
}

#[test]
fn time_zero_is_picked_from_a_direct_wave_and_not_from_a_deep_layer() {
    let hyperbola = |x_m: f64| 20.0 * (x_m - 2.0).hypot(0.5);
    let coupled =
        line((200, 400), |x_m, ns| pulse(ns - 4.0) + 0.2 * pulse(ns - 4.0 - hyperbola(x_m)));
    let bare = line((200, 400), |x_m, ns| pulse(ns - 30.0) + 0.2 * pulse(ns - hyperbola(x_m)));
    for step in BOTH {
        assert!((after(&coupled, step).time_zero_ns.unwrap() - 4.0).abs() < 0.02);
        assert_eq!(after(&bare, step).time_zero_ns, None);
    }
}

#[test]
fn what_migration_lacks_is_named() {
    let mut recorded = line((20, 100), |x_m, ns| pulse(ns - 3.0 - x_m));
    let cases = [
        ("stolt", "missing setting `velocity`"),
        ("kirchhoff", "give velocity"),
        ("stolt:velocity=100", "m/ns"),
        ("kirchhoff:velocities=[0.1,0.2]", "one less"),
        ("depth:velocities=[0.1,0.1,0.1],depths_m=[2,1]", "thickness"),
        ("topography:velocity=0.1", "::coordinates"),
        ("depth:velocity=0.1 stolt:velocity=0.1", "already in depth"),
    ];
    cases.into_iter().for_each(|(step, cause)| assert_refused(&recorded, step, cause));
    recorded.line.positions_m = (0..20).map(|trace| 0.001 * f64::from(trace * trace)).collect();
    assert_refused(&recorded, BOTH[0], "equal_spacing");
    recorded.line = Default::default();
    BOTH.into_iter().for_each(|step| assert_refused(&recorded, step, "trace_spacing_m"));
}
