use echolith_core::{ErrorKind, LIGHT_M_PER_NS, Setting, Velocity, VelocityModel, WarningKind};
use echolith_signal::{FkSpectrum, LayerTracker, Semblance};

use crate::*;

#[test]
fn semblance_finds_time_zero_and_the_layers_and_passes_over_a_multiple() {
    let (velocities, depths_m) = ([0.12, 0.08, 0.1], [0.6, 1.2, 2.0]);
    let ground = VelocityModel::layered(&velocities, &depths_m[..2]).unwrap();
    let events = |offset_m: f64| {
        let echoes = depths_m.map(|depth_m| (0.3, ground.time_ns(depth_m, offset_m)));
        [
            echoes.to_vec(),
            vec![
                (1.0, offset_m / LIGHT_M_PER_NS),
                (1.0, offset_m / 0.12),
                (0.05, offset_m.hypot(2.4) / 0.12),
            ],
        ]
        .concat()
    };
    let events: Vec<_> = (0..60).map(|trace| events(0.2 + 0.06 * f64::from(trace))).collect();
    let mut gather = line((60, 700), |x_m, ns| {
        let events = events[(x_m / 0.02).round() as usize].iter();
        events.map(|(size, at_ns)| size * pulse(ns - 3.0 - at_ns)).sum::<f32>()
            + 0.02 * noise(ns + 977.0 * x_m)
    });
    gather.line.space_evenly(0.2, 0.06, 60);
    let found = Semblance::new(&gather, None).unwrap();
    assert!(
        (found.time_zero_ns - 3.0).abs() < 0.05 && found.profile.layers.len() == 3,
        "{:?}",
        found.profile
    );
    for (index, layer) in found.profile.layers.iter().enumerate() {
        assert!((layer.velocity_m_per_ns / velocities[index] - 1.0).abs() < 0.02, "{layer:?}");
        assert!((layer.depth_m / depths_m[index] - 1.0).abs() < 0.01, "{layer:?}");
    }

    let mut only_noise =
        line((60, 700), |x_m, ns| pulse(ns - 3.0 - 10.0 * x_m) + 0.1 * noise(ns + 977.0 * x_m));
    only_noise.line.space_evenly(0.2, 0.06, 60);
    assert_eq!(Semblance::new(&only_noise, None).unwrap().profile.layers, []);
}

#[test]
fn a_layer_is_measured_under_a_swaying_antenna_and_unknown_where_it_ends() {
    let thickness_m = |x_m: f64| 0.5 + 0.1 * (0.7 * x_m).sin();
    let recorded = line((1000, 300), |x_m, ns| {
        let surface_ns = 3.0 + 2.0 * (0.6 + 0.03 * (5.0 * x_m).sin()) / LIGHT_M_PER_NS;
        let size = if (12.0..16.0).contains(&x_m) { 0.0 } else { 0.1 };
        let bottom = size * pulse(ns - surface_ns - 2.0 * thickness_m(x_m) / 0.14);
        pulse(ns - 3.0) - 0.4 * pulse(ns - surface_ns) + bottom + 0.05 * noise(ns + 977.0 * x_m)
    });
    let velocities = vec![Velocity::new(0.14).unwrap(); 2];
    let found = LayerTracker { velocities, air_launched: true, ..LayerTracker::default() }
        .track(&recorded)
        .unwrap();
    let measured = &found.layers[0].thickness_m;
    for trace in (0..570).chain(830..1000) {
        assert!(
            (measured[trace].unwrap() / thickness_m(0.02 * trace as f64) - 1.0).abs() < 0.03,
            "{trace} {:?}",
            measured[trace]
        );
    }
    assert!(measured[640..760].iter().filter(|m| m.is_some()).count() < 12);
    assert!(found.layers[1].thickness_m.iter().all(Option::is_none) && found.warnings.len() == 2);
}

/// A forerunner, a strong coupling, the surface 4 ns after that, and a bottom 0.5 m under the surface.
fn under_horn(surface: f32, sway_ns: f64) -> echolith_core::Radargram {
    line((200, 300), |x_m, ns| {
        let surface_ns = 11.0 + sway_ns * (5.0 * x_m).sin();
        let own = 0.4 * pulse(ns - 3.0) + pulse(ns - 7.0) + 0.004 * noise(ns + 977.0 * x_m);
        // The echo falls with the way from the antenna.
        let size = surface * (4.0 / (surface_ns - 7.0)) as f32;
        own - size * (pulse(ns - surface_ns) + 0.3 * pulse(ns - surface_ns - 1.0 / 0.15))
    })
}

fn tracker() -> LayerTracker {
    LayerTracker {
        velocities: vec![Velocity::new(0.15).unwrap()],
        air_launched: true,
        ..LayerTracker::default()
    }
}

#[track_caller]
fn assert_half_a_metre(found: &echolith_signal::Layers) {
    let layer = &found.layers[0];
    assert!(
        layer.thickness_m.iter().all(|m| m.is_some_and(|m| (m - 0.5).abs() < 0.015)),
        "{:?}",
        layer.thickness_m
    );
    assert!(layer.confidence.iter().all(|share| (0.8..=1.0).contains(share)));
}

#[test]
fn a_horns_coupling_is_not_the_surface() {
    assert_half_a_metre(&tracker().track(&under_horn(0.5, 0.15)).unwrap());

    let standing = under_horn(0.5, 0.0);
    assert_eq!(
        tracker().track(&standing).unwrap_err().kind(),
        ErrorKind::Needs(Setting::SurfaceTime)
    );
    assert_half_a_metre(
        &LayerTracker { surface_time_ns: Some(11.2), ..tracker() }.track(&standing).unwrap(),
    );
    let mut measured = standing.clone();
    measured.antenna.height_m = Some(0.6);
    assert_half_a_metre(&tracker().track(&measured).unwrap());

    // The instrument has drifted since the air shot.
    let mut air = under_horn(0.0, 0.0);
    air.set_time(echolith_core::TimeAxis::new(0.23, air.time().interval_ns()).unwrap());
    assert_half_a_metre(
        &LayerTracker { air_shot: Some(air.clone()), ..tracker() }.track(&standing).unwrap(),
    );
    air.samples_mut().map_inplace(|value| *value *= 3.0);
    let refusal = LayerTracker { air_shot: Some(air), ..tracker() }.track(&standing).unwrap_err();
    assert!(refusal.to_string().contains("one antenna and gain"));
}

#[test]
fn a_plate_shot_gives_the_permittivity_of_the_surface() {
    // At 0.15 m/ns the surface sends back a third of what the plate does.
    let shots = LayerTracker {
        air_shot: Some(under_horn(0.0, 0.0)),
        plate_shot: Some(under_horn(1.5, 0.0)),
        ..LayerTracker::default()
    };
    let found = shots.track(&under_horn(0.5, 0.3)).unwrap();
    assert!(
        found.surface_permittivity.iter().all(|e| (e.unwrap() - 4.0).abs() < 0.25),
        "{:?}",
        found.surface_permittivity
    );
    assert_half_a_metre(&found);
    let other = LayerTracker { velocities: vec![Velocity::new(0.1).unwrap()], ..shots };
    assert_eq!(
        other.track(&under_horn(0.5, 0.3)).unwrap().warnings[0].kind(),
        WarningKind::VelocityMismatch
    );
}

#[test]
fn a_start_time_is_followed_beside_a_stronger_echo_or_said_to_be_empty() {
    let recorded = line((400, 300), |x_m, ns| {
        let echoes =
            0.05 * pulse(ns - 11.0 - 0.4 * x_m.sin()) + 0.5 * pulse(ns - 16.0 - 0.5 * x_m.cos());
        pulse(ns - 3.0) + echoes + 0.01 * noise(ns + 977.0 * x_m)
    });
    let from = |ns| {
        LayerTracker { start_times_ns: vec![ns], air_launched: false, ..tracker() }
            .track(&recorded)
            .unwrap()
    };
    assert!(
        from(11.0).layers[0].time_ns.iter().all(|ns| ns.is_some_and(|ns| (ns - 11.0).abs() < 0.6))
    );
    let empty = from(24.0);
    assert!(empty.layers[0].time_ns.iter().all(Option::is_none));
    assert_eq!(empty.warnings[0].kind(), WarningKind::Ignored);
}

#[test]
fn ringing_is_no_layer() {
    let ringing = line((100, 400), |x_m, ns| {
        let train: f32 =
            (0..12).map(|k| 0.2 * 0.85f32.powi(k) * pulse(ns - 12.0 - 1.6 * f64::from(k))).sum();
        pulse(ns - 3.0) + train + 0.002 * noise(ns + 977.0 * x_m)
    });
    let found = LayerTracker { air_launched: false, ..tracker() }.track(&ringing).unwrap();
    assert!(found.layers[0].thickness_m.iter().all(Option::is_none));
}

#[test]
fn svd_removes_ringing_of_changing_strength_from_long_and_short_lines() {
    for traces in [60, 700] {
        let target = |x_m: f64, ns: f64| 0.1 * pulse(ns - 15.0 - 20.0 * (x_m - 0.6).hypot(0.3));
        let ringing = |x_m: f64, ns: f64| {
            ((2.0 + (9.0 * x_m).sin()) * (3.0 * ns).sin() + (4.0 * x_m).cos() * (5.0 * ns).cos())
                as f32
        };
        let cleaned = after(
            &line((traces, 400), |x_m, ns| target(x_m, ns) + ringing(x_m, ns)),
            "svd:components=2",
        );
        let expected = line((traces, 400), target);
        assert!(
            (&cleaned.samples() - &expected.samples()).pow2().sum()
                < 0.1 * expected.samples().pow2().sum()
        );
    }
}

#[test]
fn the_fk_spectrum_shows_the_slope_that_the_fk_step_removes() {
    let sloping =
        |slope: f64| line((256, 600), move |x_m, ns| pulse(ns - 30.0 - slope * (x_m - 2.56)));
    let spectrum = FkSpectrum::new(&sloping(8.0)).unwrap();
    let (at, _) = spectrum.amplitudes.indexed_iter().max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
    assert!(
        (1000.0 * spectrum.wavenumbers_per_m[at.0] / spectrum.frequencies_mhz[at.1] - 8.0).abs()
            < 0.3
    );
    let left = |slope| {
        after(&sloping(slope), "fk:low_ns_per_m=5").samples().row(128).pow2().sum()
            / sloping(slope).samples().row(128).pow2().sum()
    };
    assert!(left(8.0) < 1e-3 && (left(-8.0) - 1.0).abs() < 0.01 && (left(0.0) - 1.0).abs() < 0.01);
}
