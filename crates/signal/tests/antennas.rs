//! First breaks, antennas and recorded gains, against closed forms.

use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use echolith_core::{Radargram, RecordedGain};
use echolith_signal::{AntennaKind, AntennaModel, DirectWave, Recipe};
use ndarray::Array2;

/// Of 1 GHz, at `time_ns` from its peak.
fn ricker(time_ns: f64) -> f64 {
    (1.0 - 2.0 * (PI * time_ns).powi(2)) * (-(PI * time_ns).powi(2)).exp()
}

fn line(interval_ns: f64, trace: impl Fn(f64) -> f64) -> Radargram {
    let shape = (9, (12.0 / interval_ns) as usize);
    Radargram::new(
        Array2::from_shape_fn(shape, |(_, at)| trace(at as f64 * interval_ns) as f32),
        interval_ns,
    )
    .unwrap()
}

fn processed(mut line: Radargram, steps: &[&str]) -> Radargram {
    Recipe::from_steps(steps).unwrap().apply(&mut line).unwrap();
    line
}

#[test]
fn the_first_break_is_halfway_up_the_first_lobe_whatever_follows() {
    // The side lobe's height is 2 exp(-1.5), and it has half of that 0.5675 ns before the peak.
    assert_abs_diff_eq!(ricker(-0.5675), -(-1.5f64).exp(), epsilon = 3e-3);
    for (interval_ns, sign, later) in [(0.02, 1.0, 0.0), (0.1, -1.0, 0.0), (0.05, 1.0, 0.7)] {
        let line = line(interval_ns, |time_ns| {
            300.0 + sign * ricker(time_ns - 3.0) + later * ricker(time_ns - 4.0)
        });
        let first = DirectWave::pick(&line, 1000.0).unwrap().first_break.unwrap();
        assert_abs_diff_eq!(first.time_ns, 3.0 - 0.5675, epsilon = 0.01);
        assert_abs_diff_eq!(
            f64::from(first.amplitude),
            -sign * 2.0 * (-1.5f64).exp(),
            epsilon = 0.01
        );
    }
    let cut = line(0.02, |time_ns| ricker(time_ns - 0.4));
    assert_eq!(DirectWave::pick(&cut, 1000.0).unwrap().first_break, None);
}

#[test]
fn an_antenna_is_known_by_its_name_and_its_proportions() {
    use AntennaKind::*;
    for (name, mhz, given_m, kind, separation_m) in [
        (Some("1.5/1.6GHz"), Some(1500.0), None, Shielded, Some(0.06)),
        (Some("1,2 ghz Shielded"), Some(1200.0), None, Shielded, Some(0.076)),
        (Some("5103A"), Some(400.0), Some(0.15), Shielded, Some(0.15)),
        (Some("900MHz"), Some(900.0), None, Shielded, None),
        (Some("200 MHz unshielded"), Some(200.0), None, Open, None),
        (Some("100 MHz shielded"), Some(100.0), Some(0.5), Shielded, Some(0.5)),
        (None, Some(100.0), Some(1.0), Open, Some(1.0)),
        (None, Some(500.0), Some(1.0), Open, Some(1.0)),
        (Some("42000S"), Some(2000.0), None, Horn, None),
        (None, None, Some(0.1), Unknown, Some(0.1)),
    ] {
        let mut line = line(0.1, |_| 0.0);
        (line.antenna.name, line.antenna.frequency_mhz) = (name.map(String::from), mhz);
        line.antenna.separation_m = given_m;
        let model = AntennaModel::of(&line);
        assert_eq!((model.kind, model.separation_m), (kind, separation_m), "{name:?}, {mhz:?}");
    }
}

#[test]
fn a_band_pass_leaves_a_shielded_antenna_its_time_zero() {
    let mut line = line(0.02, |time_ns| ricker(time_ns - 3.0));
    line.antenna.frequency_mhz = Some(1000.0);
    let zero_ns = DirectWave::pick(&line, 1000.0).unwrap().time_zero_ns;
    assert_abs_diff_eq!(
        processed(line, &["bandpass"]).time_zero_ns.unwrap(),
        zero_ns,
        epsilon = 0.01
    );
}

#[test]
fn shots_that_cannot_calibrate_are_refused() {
    let air = line(0.02, |time_ns| ricker(time_ns - 3.0));
    let plate = line(0.02, |time_ns| ricker(time_ns - 3.0) - 0.5 * ricker(time_ns - 3.9));
    assert!(AntennaModel::calibrate(&air, &plate, 0.17).is_ok());
    let others = [line(0.04, |time_ns| ricker(time_ns - 3.0)), line(0.02, |_| 0.0)];
    for (plate, distance_m, cause) in [
        (&plate, 17.0, "in metres"),
        (&plate, -0.1, "distance"),
        (&air, 0.17, "no echo"),
        (&others[0], 0.17, "same samples"),
        (&others[1], 0.17, "front"),
    ] {
        let message = AntennaModel::calibrate(&air, plate, distance_m).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_gain_replaces_the_recorded_one_wherever_time_zero_has_gone() {
    let mut gained = line(0.1, |time_ns| 10f64.powf((3.0 * time_ns - 6.0) / 20.0));
    gained.recorded_gain = RecordedGain::new([[0.0, -6.0], [12.0, 30.0]]);
    for steps in [
        &["power_gain"][..],
        &["time_zero:time_ns=2.5", "crop:end_ns=8", "sec_gain:spreading_ns=1,db_per_ns=1"],
    ] {
        let (found, expected) =
            (processed(gained.clone(), steps), processed(line(0.1, |_| 1.0), steps));
        assert!(
            found.samples().iter().zip(expected.samples()).all(|(a, b)| (a - b).abs() < 1e-3),
            "{steps:?}"
        );
        assert_eq!(found.recorded_gain, None);
    }
}
