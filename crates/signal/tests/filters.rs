//! The filters against SciPy, closed forms and plain loops.

use approx::assert_relative_eq;
use echolith_core::Radargram;
use echolith_signal::{
    Bandpass, DirectWave, MotionFilter, Recipe, agc, dewow, envelope, remove_background,
};
use ndarray::{Array2, ArrayViewMut2, s};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn processed(mut radargram: Radargram, step: &str) -> Radargram {
    Recipe::from_steps([step]).unwrap().apply(&mut radargram).unwrap();
    radargram
}

#[test]
fn steps_agree_with_scipy() {
    let reference: serde_json::Value =
        serde_json::from_str(include_str!("scipy/reference.json")).unwrap();
    let rows =
        |value: &serde_json::Value| serde_json::from_value::<Vec<Vec<f32>>>(value.clone()).unwrap();
    let mut input = Radargram::new(
        Array2::from_shape_vec((18, 75), rows(&reference["input"]).concat()).unwrap(),
        0.1,
    )
    .unwrap();
    input.line.spacing_m = Some(0.02);
    let steps = reference["steps"].as_object().unwrap();
    assert_eq!(steps.len(), 14);
    for (step, expected) in steps {
        let ours = processed(input.clone(), step).into_samples();
        // SciPy scales the whole polyphase kernel, where we scale each phase to pass a constant.
        let tolerance = if step.contains("spacing_m") { 1e-3 } else { 1e-5 };
        for (trace, expected) in [0, 9, ours.nrows() - 1].into_iter().zip(rows(expected)) {
            assert_eq!(ours.ncols(), expected.len(), "{step}");
            let peak = expected.iter().fold(1f32, |peak, value| peak.max(value.abs()));
            let worst = ours
                .row(trace)
                .iter()
                .zip(&expected)
                .fold(0f32, |worst, (a, b)| worst.max((a - b).abs()));
            assert!(worst < tolerance * peak, "{step}, trace {trace}: off by {worst} of {peak}");
        }
    }
}

#[test]
fn gains_follow_their_formulas_and_stay_finite_before_time_zero() {
    let mut ones = Radargram::new(Array2::ones((1, 11)), 1.0).unwrap();
    ones.time_zero_ns = Some(2.0);
    let cases = [
        ("power_gain:exponent=1.5", [0.0, 8.0, 22.627_417]),
        ("sec_gain:spreading_ns=2,db_per_ns=5,max_db=40", [1.0, 30.0, 100.0]),
        ("gain_curve:times_ns=[4,8],gains_db=[0,40]", [1.0, 10.0, 100.0]),
    ];
    for (step, expected) in cases {
        let gained = processed(ones.clone(), step);
        assert_relative_eq!(
            [0, 6, 10].map(|sample| gained.samples()[[0, sample]])[..],
            expected[..],
            max_relative = 1e-6
        );
    }
}

#[test]
fn agc_is_exact_far_below_the_direct_wave() {
    let mut samples = Array2::from_shape_fn((1, 400), |(_, k)| if k < 50 { 2e9 } else { 3.0 });
    agc(samples.view_mut(), 21);
    assert_relative_eq!(samples[[0, 300]], 1.0, max_relative = 1e-5);
}

#[test]
fn time_zero_is_the_direct_waves_peak_less_its_flight() {
    let ricker = |t: f32| (1.0 - 4.93 * t * t) * (-2.47 * t * t).exp();
    let trace = |(trace, k): (usize, usize)| {
        900.0 - ricker(0.1 * k as f32 - 5.03)
            + 2.0 * ricker(0.1 * k as f32 - 20.0 - 0.01 * trace as f32)
    };
    let mut line = Radargram::new(Array2::from_shape_fn((30, 400), trace), 0.1).unwrap();
    line.antenna.separation_m = Some(0.3);
    assert_relative_eq!(DirectWave::pick(&line, 500.0).unwrap().time_zero_ns, 4.03, epsilon = 0.02);

    // Background removal erases the direct wave, but not the knowledge of where it was.
    let shifted = processed(processed(line, "background"), "time_zero");
    assert_eq!((shifted.samples_per_trace(), shifted.time_zero_ns), (360, Some(0.0)));
    assert!(DirectWave::pick(&shifted, 500.0).is_none());
}

#[test]
fn a_motion_filter_streams_and_refuses_what_it_cannot_run() {
    let scans = Array2::from_shape_fn((9, 4), |(scan, k)| (scan * scan * k) as f32);
    let filter = MotionFilter::iir(&[1.0, -1.0], &[2.0, -1.0]).unwrap();
    let (mut whole, mut parts, mut streaming) = (scans.clone(), scans, filter.clone());
    filter.clone().apply(whole.view_mut()).unwrap();
    streaming.apply(parts.slice_mut(s![..4, ..])).unwrap();
    streaming.apply(parts.slice_mut(s![4.., ..])).unwrap();
    assert_eq!(whole, parts);
    assert!(streaming.push(&mut [0.0; 3]).is_err());
    assert!(
        MotionFilter::iir(&[1.0], &[1.0, -1.9, 0.8]).unwrap_err().to_string().contains("unstable")
    );
}

fn chain(mut samples: ArrayViewMut2<f32>) {
    dewow(samples.view_mut(), 9);
    remove_background(samples.view_mut());
    Bandpass::new(200.0, 2000.0, 0.1, 4).unwrap().apply(samples.view_mut());
    agc(samples.view_mut(), 15);
    envelope(samples);
}

#[test]
fn results_depend_on_neither_threads_nor_memory_layout() {
    let input = Array2::from_shape_fn((700, 90), |(trace, k)| ((trace * 31 + k * k) % 101) as f32);
    let with_threads = |threads| {
        let mut samples = input.clone();
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| chain(samples.view_mut()));
        samples
    };
    let mut by_column = input.t().as_standard_layout().into_owned();
    chain(by_column.view_mut().reversed_axes());
    assert_eq!(with_threads(1), with_threads(5));
    assert_eq!(with_threads(1), by_column.t());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn vector_kernels_match_plain_loops(traces in 1..40usize, len in 1..70usize, window in 0..160usize, seed in 0..1000usize) {
        let input = Array2::from_shape_fn((traces, len), |(trace, k)| ((seed + 17 * trace + k * k) % 23) as f32 - 7.5);
        let (mut dewowed, mut gained, mut chained) = (input.clone(), input.clone(), input.clone());
        dewow(dewowed.view_mut(), window);
        agc(gained.view_mut(), window);
        chain(chained.view_mut());
        for ((trace, k), &value) in input.indexed_iter() {
            let near = input.slice(s![trace, k.saturating_sub(window / 2)..(k + window / 2 + 1).min(len)]);
            prop_assert!((dewowed[[trace, k]] - (value - near.mean().unwrap())).abs() < 1e-4);
            prop_assert!((gained[[trace, k]] - value / near.pow2().mean().unwrap().sqrt()).abs() < 1e-4);
            prop_assert!(chained[[trace, k]] >= 0.0);
        }
    }
}
