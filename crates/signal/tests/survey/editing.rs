//! The steps that edit traces, against the lines that they should restore.

use echolith_core::Radargram;
use echolith_signal::Step;
use ndarray::s;

use crate::{after, assert_refused, line, noise, pulse};

/// A direct wave at 4 ns, and a point 0.5 m under 1 m at 0.1 m/ns.
fn ground(x_m: f64, time_ns: f64) -> f32 {
    pulse(time_ns - 4.0) + 0.2 * pulse(time_ns - 4.0 - 20.0 * (x_m - 1.0).hypot(0.5))
}

fn furthest(a: &Radargram, b: &Radargram) -> f32 {
    (&a.samples() - &b.samples()).fold(0.0, |most, error| error.abs().max(most))
}

#[test]
fn align_takes_out_each_trace_s_own_delay() {
    let late =
        |x_m: f64, time_ns: f64| ground(x_m, time_ns - 0.7 * f64::from(noise(x_m + 1.0))) + 3.0;
    let mut jittered = line((100, 300), late);
    jittered.samples_mut().row_mut(7).fill(0.0);
    let aligned = after(&jittered, "align");
    let direct = aligned.samples().slice_move(s![8.., ..80]);
    assert!((&direct - &direct.row(0)).iter().all(|error| error.abs() < 0.02));
    let peak = (0..80).max_by(|&a, &b| direct[[0, a]].total_cmp(&direct[[0, b]])).unwrap();
    assert!(peak.abs_diff(40) <= 1 && aligned.samples().row(7).sum() == 0.0, "{peak}");
    assert_refused(&jittered, "background align", "direct wave");
}

#[test]
fn despike_removes_spikes_and_bursts_and_leaves_steep_limbs() {
    let clean = line((100, 300), |x_m, time_ns| {
        ground(x_m, time_ns) + 0.003 * noise(977.0 * x_m + time_ns)
    });
    assert_eq!(furthest(&after(&clean, "despike"), &clean), 0.0);
    let mut spiky = clean.clone();
    for (trace, samples) in
        [(0, 200..201), (30, 100..101), (31, 250..251), (60, 220..260), (99, 40..41)]
    {
        spiky.samples_mut().slice_mut(s![trace, samples]).fill(4.0);
    }
    assert!(furthest(&after(&spiky, "despike"), &clean) < 0.03);
}

#[test]
fn mute_normalize_and_a_reference_do_what_they_say() {
    let recorded = line((100, 300), ground);
    let muted = after(&recorded, "mute");
    assert_eq!(muted.samples().slice(s![.., ..66]).abs().sum(), 0.0);
    assert_eq!(muted.samples().slice(s![.., 85..]), recorded.samples().slice(s![.., 85..]));
    let cut = after(&recorded, "mute:start_ns=14,taper_ns=0");
    assert!(
        cut.samples()[[50, 139]] > 0.1 && cut.samples().slice(s![.., 140..]).abs().sum() == 0.0
    );

    let uneven = line((9, 300), |x_m, time_ns| (100.0 * x_m) as f32 * pulse(time_ns - 4.0));
    let levels = after(&uneven, "normalize").samples().std_axis(ndarray::Axis(1), 0.0);
    assert!(levels[0] == 0.0 && levels.iter().skip(1).all(|rms| (rms - 1.0).abs() < 1e-5));

    let less = after(&recorded, "subtract_reference:start_trace=2,end_trace=3");
    let mean = (&recorded.samples().row(2) + &recorded.samples().row(3)) / 2.0;
    assert_eq!(less.samples(), &recorded.samples() - &mean);
    assert_refused(&recorded, "subtract_reference:start_trace=100", "0 to 99");
    assert_refused(&recorded, "subtract_reference:samples=[1,2]", "has 2 samples");
}

#[test]
fn a_depth_range_is_the_same_in_time_and_in_depth() {
    let mut recorded = line((100, 300), ground);
    recorded.time_zero_ns = Some(4.0);
    let in_time = after(&recorded, "crop_depth:top_m=0.4,bottom_m=0.6,velocity=0.1");
    assert!((in_time.time().start_ns() - 12.0).abs() < 1e-9 && in_time.samples_per_trace() == 41);
    let in_depth = after(&recorded, "depth:velocity=0.1 crop_depth:top_m=0.4,bottom_m=0.6");
    assert!(furthest(&in_time, &in_depth) < 1e-3);
    assert_refused(&recorded, "crop_depth:bottom_m=1", "velocity");
}

#[test]
fn a_permittivity_stands_for_its_velocity() {
    let velocity = echolith_core::LIGHT_M_PER_NS / 3.0;
    assert_eq!("stolt:Permittivity=9".parse::<Step>().unwrap(), Step::Stolt { velocity });
    let layers =
        format!("depth:velocities=[{velocity},{}],depths_m=[1]", velocity * 1.5).parse::<Step>();
    assert_eq!(
        "depth:permittivities=[9,4.0],depths_m=[1]".parse::<Step>().unwrap(),
        layers.unwrap()
    );
    for (wrong, cause) in
        [("stolt:permittivity=9,velocity=0.1", "not both"), ("stolt:permittivity=0.1", "between 1")]
    {
        assert!(wrong.parse::<Step>().unwrap_err().to_string().contains(cause), "{wrong}");
    }
}

#[test]
fn the_end_of_a_trace_does_not_show_in_the_envelope_of_its_start() {
    let envelope = after(&line((2, 300), |_, time_ns| pulse(time_ns - 29.8)), "envelope");
    assert!(envelope.samples().slice(s![.., ..30]).iter().all(|&value| value < 1e-3));
    assert!(envelope.samples()[[0, 297]] > 0.9);
}
