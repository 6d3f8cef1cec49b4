use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use echolith_core::{Mark, Progress, Stream};
use ndarray::{Axis, concatenate, s};

use crate::*;

fn recording(traces: usize) -> Radargram {
    let mut line =
        line((traces, 96), |x_m, ns| 50.0 * pulse(ns - 2.0) + 5.0 * noise(ns + 977.0 * x_m) + 3.0);
    line.bookkeeping_samples = 2;
    line.line.marks = [0, 300, 500, 1200].map(|trace| Mark { trace, label: String::new() }).into();
    line
}

#[test]
fn every_step_streams_to_the_same_bits() {
    let recipes = [
        "dewow bandpass background sec_gain agc envelope time_zero",
        "phase frequency power_gain gain_curve:times_ns=[1,5],gains_db=[0,9] gaussian:sigma_traces=2.5",
        "background:window_traces=301 second_difference motion:b=[1,-0.5,-0.5]",
        "resample:interval_ns=0.13,spacing_m=0.031 svd:components=2 deconvolve",
        "crop:start_trace=33,start_ns=1 reverse stack:traces=3 equal_spacing:spacing_m=0.05",
        "equal_spacing:mark_spacing_m=5 kirchhoff:velocity=0.1 depth",
        "dewow onset",
        "align despike normalize subtract_reference:start_trace=250,end_trace=700 mute crop_depth:bottom_m=0.3,permittivity=9",
        "crop:start_ns=0 stolt:velocity=0.1",
        "background fk:low_ns_per_m=2",
        "kirchhoff:velocities=[0.12,0.1],depths_m=[0.1] topography",
    ];
    let untried = |entry: &&[&str; 3]| entry[0] != "gps" && !recipes.concat().contains(entry[0]);
    assert_eq!(echolith_signal::Step::CATALOGUE.iter().find(untried), None);
    for steps in recipes {
        let mut recorded =
            recording(if steps.contains("stolt") || steps.contains("fk") { 4501 } else { 1301 });
        if steps.contains("topography") {
            recorded.line.elevations_m =
                (0..1301).map(|trace| (0.01 * f64::from(trace)).sin() / 5.0).collect();
        }
        let (expected, mut stream) = (after(&recorded, steps), Stream::from(&recorded));
        stream.block_samples = 1;
        Recipe::from_steps(steps.split(' '))
            .unwrap()
            .apply_to_stream(&mut stream, &Progress::default())
            .unwrap();
        let blocks: Vec<_> = (0..stream.traces())
            .step_by(333)
            .map(|first| stream.read(first..first + 333).unwrap())
            .collect();
        let samples =
            concatenate(Axis(0), &Vec::from_iter(blocks.iter().map(|block| block.view()))).unwrap();
        assert!(samples == expected.samples(), "{steps}");
        stream.head.replace_samples(samples, stream.head.time()).unwrap();
        assert!(stream.head == expected, "{steps}");
    }
}

#[test]
fn a_stream_never_fetches_much_more_than_a_block() {
    let (recorded, most) = (recording(20_000), AtomicUsize::new(0));
    let mut stream = Stream::new(Stream::from(&recorded).head, 20_000, |traces| {
        most.fetch_max(traces.len(), Relaxed);
        Ok(recorded.samples().slice(s![traces, ..]).to_owned())
    });
    stream.block_samples = 1;
    let recipe =
        Recipe::from_steps(["background", "kirchhoff:velocity=0.1", "stack:traces=50"]).unwrap();
    recipe.apply_to_stream(&mut stream, &Progress::default()).unwrap();
    assert_eq!(stream.load().unwrap().traces(), 400);
    assert!(most.load(Relaxed) < 700, "{most:?}");
}
