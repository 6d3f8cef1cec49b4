//! One velocity for a line, and the depths that rest on it.

mod common;

use echolith_core::{LIGHT_M_PER_NS, Setting, Velocity, WarningKind};
use echolith_hyperbola::{Cylinder, Finder, Findings, KnownDepth, Target};

use crate::common::{Arrival, assert_at, echo, find, line, point};

fn at_speed(x_m: f64, top_depth_m: f64, velocity_m_per_ns: f64) -> Arrival {
    echo(Cylinder { velocity_m_per_ns, ..point(x_m, top_depth_m) }, 0.0, 0.0, 0.1)
}

fn error_in_sds(target: &Target, depth_m: f64) -> f64 {
    (target.top_depth_m.unwrap() - depth_m).abs() / target.top_depth_sd_m.unwrap()
}

fn has(findings: &Findings, kind: WarningKind) -> bool {
    findings.warnings.iter().any(|warning| warning.kind() == kind)
}

#[test]
fn bars_at_one_time_have_one_depth_though_one_looks_fast() {
    let bar = |x_m: f64, velocity: f64| at_speed(x_m, 4.0 * velocity, velocity);
    let targets = find(&line(&[bar(0.6, 0.1), bar(1.2, 0.1), bar(1.8, 0.14), bar(2.4, 0.1)]));
    assert_at(&targets, &[(0.6, 0.4), (1.2, 0.4), (1.8, 0.4), (2.4, 0.4)]);
    assert!(targets.iter().all(|target| target.velocity_m_per_ns == targets[0].velocity_m_per_ns));
    assert!((targets[2].hyperbola_velocity_m_per_ns.unwrap() - 0.14).abs() < 0.012);
}

#[test]
fn a_clear_hyperbola_in_other_ground_keeps_its_own_velocity() {
    let targets = find(&line(&[
        at_speed(0.6, 0.35, 0.12),
        at_speed(1.3, 0.4, 0.12),
        at_speed(2.3, 0.6, 0.07),
    ]));
    assert_at(&targets, &[(0.6, 0.35), (1.3, 0.4), (2.3, 0.6)]);
}

#[test]
fn an_oblique_pipe_takes_the_velocity_of_a_square_one_above_it() {
    // The ground has 0.1 m/ns, and the deeper pipe crosses at 45 degrees.
    let findings = Finder::default()
        .find(&line(&[at_speed(0.7, 0.4, 0.1), at_speed(1.9, 0.98, 0.14)]))
        .unwrap();
    assert_at(&findings.targets, &[(0.7, 0.4), (1.9, 0.7)]);
    assert!((findings.velocity_m_per_ns.unwrap() - 0.1).abs() < 0.005);
    // Faster ground below cannot be ruled out.
    assert!(error_in_sds(&findings.targets[1], 0.98) < 2.0, "{:?}", findings.targets);
}

#[test]
fn the_error_bar_covers_an_oblique_pipe_above_a_square_one() {
    let targets = find(&line(&[at_speed(0.9, 0.56, 0.14), at_speed(2.2, 0.7, 0.1)]));
    assert!(
        error_in_sds(&targets[0], 0.4) < 2.0 && error_in_sds(&targets[1], 0.7) < 2.0,
        "{targets:?}"
    );
}

#[test]
fn an_echo_through_the_air_has_no_depth_and_sets_no_velocity() {
    let targets = find(&line(&[at_speed(0.7, 0.3, 0.1), at_speed(1.7, 2.4, LIGHT_M_PER_NS)]));
    assert_at(&targets[..1], &[(0.7, 0.3)]);
    let flags = Vec::from_iter(
        targets.iter().map(|target| (target.above_ground, target.top_depth_m.is_some())),
    );
    assert_eq!(flags, [(false, true), (true, false)]);
}

#[test]
fn a_velocity_that_no_ground_has_gives_no_depth_and_no_height() {
    let findings = Finder::default().find(&line(&[at_speed(1.5, 1.2, 0.24)])).unwrap();
    let [target] = &findings.targets[..] else { panic!("one target") };
    assert_eq!(
        (target.top_depth_m, target.above_ground, findings.antenna_height_m),
        (None, false, None)
    );
    assert!(has(&findings, WarningKind::ImplausibleVelocity));
}

#[test]
fn the_error_bar_covers_a_given_velocity_that_is_wrong() {
    let line = line(&[at_speed(1.5, 0.6, 0.1)]);
    for given in [0.07, 0.08, 0.1, 0.12, 0.15] {
        let findings = Finder { velocity: Velocity::new(given).ok(), ..Finder::default() }
            .find(&line)
            .unwrap();
        assert_eq!(findings.targets[0].velocity_m_per_ns, Some(given));
        assert!(error_in_sds(&findings.targets[0], 0.6) < 2.0, "{given}: {:?}", findings.targets);
        assert_eq!(has(&findings, WarningKind::VelocityMismatch), given != 0.1, "{given}");
    }
}

#[test]
fn a_known_depth_sets_the_velocity_of_the_line() {
    // Both cross the line obliquely, so they look a fifth faster than their ground of 0.1 m/ns.
    let line = line(&[at_speed(0.9, 0.48, 0.12), at_speed(2.1, 0.84, 0.12)]);
    let with = |x_m, depth_m| Finder {
        known_depths: vec![KnownDepth { x_m, depth_m }],
        ..Finder::default()
    };
    let targets = with(0.92, 0.4).find(&line).unwrap().targets;
    assert_at(&targets, &[(0.9, 0.4), (2.1, 0.7)]);
    assert!((targets[0].top_depth_m.unwrap() - 0.4).abs() < 1e-6);

    for (x_m, depth_m) in [(1.5, 0.4), (0.9, 40.0)] {
        let findings = with(x_m, depth_m).find(&line).unwrap();
        assert_eq!(findings.warnings[0].setting(), Some(Setting::KnownDepth));
        assert_eq!(findings.targets, find(&line));
    }
    assert!(with(0.9, -0.4).find(&line).is_err() && with(f64::NAN, 0.4).find(&line).is_err());
    assert!(Finder { velocity: Velocity::new(0.1).ok(), ..with(0.9, 0.4) }.find(&line).is_err());
}

#[test]
fn the_stages_give_what_they_give_together() {
    let (line, finder) =
        (line(&[at_speed(0.9, 0.4, 0.1), at_speed(2.1, 0.7, 0.1)]), Finder::default());
    let objects =
        finder.associate(finder.search(&line, echolith_hyperbola::Regions::Search).unwrap());
    let mut calibration = finder.calibrate(&line, &objects);
    let targets = finder.estimate(&line, objects.clone(), calibration).targets;
    assert_eq!(targets, find(&line));

    calibration.time_zero_ns = calibration.time_zero_ns.map(|zero_ns| zero_ns + 0.4);
    let later = finder.estimate(&line, objects, calibration).targets;
    assert!((targets[0].top_depth_m.unwrap() - later[0].top_depth_m.unwrap() - 0.02).abs() < 0.002);
}

#[test]
fn the_lines_of_a_site_outvote_a_stray_one() {
    let lines = [0.1, 0.103, 0.097, 0.15]
        .map(|velocity| Finder::default().find(&line(&[at_speed(1.5, 0.6, velocity)])).unwrap());
    let (velocity, sd) = Findings::site_velocity(&lines).unwrap();
    assert!((velocity.m_per_ns() - 0.1).abs() < sd && sd < 0.006, "{velocity:?} ± {sd}");
    assert_eq!(Findings::site_velocity(&[Findings::default()]), None);
}
