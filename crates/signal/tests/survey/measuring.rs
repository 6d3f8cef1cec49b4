use echolith_core::{LIGHT_M_PER_NS, Velocity, VelocityModel};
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
