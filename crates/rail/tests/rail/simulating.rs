//! The simulator, its folder, and the antenna's twin.

use std::fs;
use std::path::Path;
use std::process::Command;

use echolith_core::{Radargram, Shard};
use echolith_rail::{
    Antenna, LABEL_FILE, SURVEY_FILE, SimulateOptions, Simulator, Track, TwinSearch,
};
use echolith_rail::{SLEEPER, open_labels};
use ndarray::{Array1, Array3, ArrayView1, Axis, s};

use crate::{example, sample, tiny};

const CAN: &str = "[[object]]\nmaterial = \"metal\"\nsize_m = [0.3, 0.3, 0.2]\nx_m = 0.2\ny_m = 0.6\ntop_m = 0.3\n";

fn samples_in(folder: &Path) -> Array3<f32> {
    echolith_io::open(folder.join(SURVEY_FILE)).unwrap().stack().unwrap()
}

fn peak(values: ArrayView1<f32>) -> f32 {
    values.fold(0.0, |peak, value| peak.max(value.abs()))
}

#[test]
fn shards_segments_and_resuming_leave_no_trace_in_the_result() {
    let folder = tempfile::tempdir().unwrap();
    let (parts, whole) = (folder.path().join("parts"), folder.path().join("whole"));
    let mut track = tiny(CAN);
    let simulator = Simulator::new(&track).unwrap();
    let options =
        SimulateOptions { shard: Some(Shard::new(0, 2).unwrap()), ..SimulateOptions::default() };
    assert_eq!(simulator.run(&parts, &options).unwrap().survey, None);
    let damaged = parts.join("segments/000002.h5");
    fs::write(&damaged, &fs::read(&damaged).unwrap()[..3000]).unwrap();
    let report = simulator.run(&parts, &SimulateOptions::default()).unwrap();
    assert_eq!((report.simulated, report.resumed), (2, 1));

    track.simulation.segment_m = 1.0;
    let other = Simulator::new(&track).unwrap();
    other.run(&whole, &SimulateOptions::default()).unwrap();
    assert_eq!(samples_in(&parts), samples_in(&whole));
    assert_eq!(samples_in(&parts).dim(), (11, 5, 220));
    let refusal = other.run(&parts, &SimulateOptions::default()).unwrap_err().to_string();
    assert!(refusal.contains("another track"), "{refusal}");

    // The container lies at one side, where the first channel does not see it.
    let classes = |channel: &str| {
        let labels = open_labels(whole.join(channel).join(LABEL_FILE)).unwrap();
        Vec::from_iter(labels.into_iter().map(|label| label.class))
    };
    assert_eq!(classes("channel_01"), [SLEEPER]);
    assert_eq!(classes("channel_11"), ["metal_container", SLEEPER]);
    let alone = echolith_io::open(whole.join("channel_04/traces.h5")).unwrap();
    assert_eq!(alone.channels()[0].samples(), samples_in(&whole).index_axis(Axis(0), 3));
}

#[test]
fn channels_across_housings_have_the_least_crosstalk() {
    let samples = sample().stack().unwrap();
    let mut channels: Vec<usize> = (0..11).collect();
    channels.sort_by(|&a, &b| {
        peak(samples.slice(s![a, 0, ..])).total_cmp(&peak(samples.slice(s![b, 0, ..])))
    });
    channels[..2].sort_unstable();
    assert_eq!(channels[..2], [3, 7]);
}

#[test]
fn the_label_of_a_container_holds_its_strongest_echo() {
    let labels =
        Simulator::new(&Track::open(example("tracks/short.toml")).unwrap()).unwrap().labels();
    let label = labels.iter().find(|label| label.class != SLEEPER).unwrap();
    let survey = sample();
    let channel = &survey.channels()[5];
    // Two sleepers away the bed is alike, and empty.
    let echo = &channel.samples().row(24) - &channel.samples().row(8);
    let strongest =
        (0..echo.len()).max_by(|&a, &b| echo[a].abs().total_cmp(&echo[b].abs())).unwrap();
    let middle_ns = (label.t_start_ns + label.t_end_ns) / 2.0;
    assert!((channel.time().at(strongest as f64) - middle_ns).abs() < 2.0, "{strongest} {label:?}");
    assert_eq!([label.x_start_m, label.x_end_m].map(|x_m| (x_m * 100.0).round()), [175.0, 205.0]);
}

#[test]
fn an_stl_box_echoes_as_a_box_does() {
    let folder = tempfile::tempdir().unwrap();
    let corner = |index: usize| {
        format!("vertex {} {} {}\n", index & 1, 7 * (index >> 1 & 1), 3 * (index >> 2))
    };
    let faces =
        [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    let facets = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|triangle| {
        format!(
            "facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n",
            triangle.map(corner).concat()
        )
    });
    let path = folder.path().join("can.stl");
    fs::write(&path, format!("solid can\n{}endsolid can\n", String::from_iter(facets))).unwrap();
    let can = CAN.replace("y_m = 0.6", "y_m = 0.05");
    let shot =
        |extra: &str| Simulator::new(&tiny(extra)).unwrap().shot(2, 3).unwrap().row(2).to_owned();
    let (empty, solid) = (shot(""), shot(&can));
    let meshed = shot(&format!("{can}shape = \"stl\"\nfile = {path:?}\n"));
    assert!(peak((&meshed - &solid).view()) < 0.02 * peak((&solid - &empty).view()));
}

#[test]
fn antennas_that_point_across_see_a_bar_across_best() {
    let ratio = |polarisation: &str| {
        let shot = |object: &str| {
            let text = format!(
                "length_m = 0.1\n[simulation]\nwindow_ns = 18\nspace_m = [0.8, 1.4, 0.5]\n\
                 [antenna]\npolarisation = \"{polarisation}\"\n{object}"
            );
            Simulator::new(&Track::from_toml(&text).unwrap())
                .unwrap()
                .shot(0, 3)
                .unwrap()
                .row(2)
                .to_owned()
        };
        let bar = |size_m: &str| {
            shot(&format!(
                "[[object]]\nmaterial = \"metal\"\nsize_m = {size_m}\nx_m = 0\ntop_m = 0.3"
            ))
        };
        let empty = shot("");
        let [along, across] = ["[0.7, 0.06, 0.05]", "[0.05, 0.7, 0.05]"]
            .map(|size| peak((bar(size) - &empty).view()));
        across / along
    };
    let (across, along) = (ratio("HH"), ratio("VV"));
    assert!(across > 1.5 && along < 1.0 / 1.5, "{across} {along}");
}

#[test]
fn the_twin_finds_a_hidden_antennas_response() {
    let mut track = Track::new(1.0);
    track.simulation.cell_m = Some(echolith_rail::Cell::Sides([0.05, 0.05, 0.04]));
    let search = TwinSearch { rounds: 6, ..TwinSearch::new(track, 0.32) };
    let hidden = Antenna {
        pulse_mhz: Some(150.0),
        feed_ohm: 500.0,
        absorber_permittivity: 3.5,
        ..Antenna::default()
    };
    let truth = search.response(&hidden).unwrap();
    let record = |trace: Array1<f32>| {
        let late = ndarray::concatenate![Axis(0), Array1::zeros(25), trace * -30.0] + 7.0;
        Radargram::new(late.insert_axis(Axis(0)), truth.interval_ns).unwrap()
    };
    let [air, plate] = [truth.crosstalk.clone(), &truth.crosstalk + &truth.echo].map(record);
    let twin = search.fit(&air, &plate).unwrap();
    assert!(twin.likeness_before.echo < 0.95, "{twin:?}");
    assert!(twin.likeness.crosstalk.min(twin.likeness.echo) > 0.98, "{twin:?}");
    assert!(search.fit(&air, &air).unwrap_err().to_string().contains("the plate has no echo"));
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn gprmax_gives_the_same_survey_from_our_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = ["ours", "theirs"].map(|name| folder.path().join(name));
    let mut track = tiny(&CAN.replace("x_m = 0.2", "x_m = 0"));
    track.length_m = 0.05;
    let simulator = Simulator::new(&track).unwrap();
    assert_eq!(simulator.write_gprmax_inputs(&theirs, &SimulateOptions::default()).unwrap(), 6);
    let python =
        std::env::var_os("ECHOLITH_PYTHON").expect("ECHOLITH_PYTHON names a Python with gprMax");
    for transmitter in 1..=6 {
        let input = theirs.join(format!("gprmax/position_000000_transmitter_{transmitter}.in"));
        let output = Command::new(&python)
            .args(["-m", "gprMax"])
            .arg(input)
            .arg("--allow-underresolved")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    simulator.run(&ours, &SimulateOptions::default()).unwrap();
    simulator.run(&theirs, &SimulateOptions::default()).unwrap();
    let (ours, theirs) = (samples_in(&ours), samples_in(&theirs));
    assert_ne!(ours, theirs, "gprMax's outputs were not used");
    for (ours, theirs) in ours.rows().into_iter().zip(theirs.rows()) {
        assert!(peak((&ours - &theirs).view()) < 1e-3 * peak(theirs));
    }
}
