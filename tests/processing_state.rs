//! A line knows what was done to it, in every format, and its consumers go by that.

use echolith::field::{LayerReport, Slicer};
use echolith::signal::{LayerTracker, Recipe, Step};
use echolith::{
    ErrorKind, LocateOptions, Radargram, Setting, Source, State, Survey, Velocity, locate,
};

const FORMATS: [&str; 6] = ["h5", "sgy", "dt1", "rd3", "rd7", "dzt"];

fn line(steps: &str) -> Radargram {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/roots.h5");
    let mut line = echolith::open(sample).unwrap().channels()[0].clone();
    run(&mut line, &format!("crop:end_trace=47 resample:interval_ns=0.05 {steps}")).unwrap();
    line
}

fn run(line: &mut Radargram, steps: &str) -> Result<(), ErrorKind> {
    Recipe::from_steps(steps.split_whitespace()).unwrap().apply(line).map_err(|error| error.kind())
}

fn through(line: &Radargram, format: &str) -> Survey {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("line").with_extension(format);
    echolith::save(&line.clone().into(), &path).unwrap();
    echolith::open(path).unwrap()
}

#[test]
fn the_effect_of_every_step_comes_back_from_every_format() {
    let mut states = Vec::new();
    for [name, ..] in Step::CATALOGUE {
        let settings = match *name {
            "gain_curve" => "times_ns=[0,9],gains_db=[0,9]",
            "motion" => "b=[1,-1]",
            "fk" => "low_ns_per_m=5",
            "stack" => "traces=2",
            "crop_depth" => "bottom_m=0.3,velocity=0.12",
            "stolt" | "kirchhoff" | "depth" | "topography" => "velocity=0.12",
            _ => "",
        };
        let mut line = line("");
        line.line.map_m = (0..48).map(|trace| [0.02 * f64::from(trace), 0.0]).collect();
        line.line.elevations_m = vec![3.0; 48];
        run(&mut line, &format!("{name}:{settings}")).unwrap();
        assert_eq!((line.source.kind, line.source.cell_m), (Source::Line, Some(0.005)));
        for format in FORMATS {
            let read = &through(&line, format).channels()[0].clone();
            assert_eq!((read.state, read.source), (line.state, line.source), "{name} as {format}");
        }
        // The first release stored only the history.
        let state = std::mem::take(&mut line.state);
        assert_eq!(through(&line, "h5").channels()[0].state, state, "{name}");
        states.extend(Some(state).filter(|state| !states.contains(state)));
    }
    assert_eq!(states.len(), 12);
}

#[test]
fn a_migrated_line_is_not_searched_tracked_or_migrated_again() {
    let tracker =
        LayerTracker { velocities: vec![Velocity::new(0.12).unwrap()], ..Default::default() };
    for step in ["stolt:velocity=0.12", "kirchhoff:velocity=0.12"] {
        let migrated = line(step);
        for survey in FORMATS.map(|format| through(&migrated, format)) {
            let mut line = survey.channels()[0].clone();
            let refusals = [
                locate(&survey, &LocateOptions::default()).unwrap_err().kind(),
                LayerReport::new(&survey, 0, &tracker).unwrap_err().kind(),
                run(&mut line, "stolt:velocity=0.1").unwrap_err(),
                run(&mut line, "kirchhoff:velocity=0.1").unwrap_err(),
            ];
            assert_eq!(refusals, [ErrorKind::Processed; 4], "{:?}", survey.format);
            run(&mut line, "depth").unwrap();
            assert_eq!(line.depth.unwrap().velocity_m_per_ns, 0.12);
        }
    }
}

#[test]
fn depth_takes_the_layers_of_the_migration_or_asks_for_them() {
    let migrated = line("kirchhoff:velocities=[0.12,0.09],depths_m=[0.2]");
    let [mut h5, mut sgy] =
        ["h5", "sgy"].map(|format| through(&migrated, format).channels()[0].clone());
    assert_eq!([run(&mut h5, "depth"), run(&mut sgy, "depth")], [Ok(()), Err(ErrorKind::Setting)]);
    assert_eq!(h5.depth.unwrap().velocity_m_per_ns, 0.09);
}

#[test]
fn a_gain_is_applied_once() {
    let mut gained = through(&line("power_gain"), "sgy").channels()[0].clone();
    for step in ["power_gain", "sec_gain"] {
        assert_eq!(run(&mut gained, step), Err(ErrorKind::Processed));
    }
    let mut by_default = gained.clone();
    Recipe::standard().apply(&mut by_default).unwrap();
    run(&mut gained, "dewow bandpass background").unwrap();
    assert_eq!(by_default, gained);
    run(&mut gained, "agc").unwrap();
}

#[test]
fn slices_process_a_line_once_whatever_its_format() {
    let volume = |survey: Survey| {
        let slicer = Slicer { line_spacing_m: Some(0.2), ..Slicer::default() };
        slicer.volume(&[survey.clone(), survey]).unwrap().values
    };
    let (raw, mut clean) = (line("time_zero"), line("time_zero"));
    Recipe::standard().apply(&mut clean).unwrap();
    let expected = volume(raw.into());
    let peak = expected.fold(0f32, |peak, &value| peak.max(value));
    for format in ["h5", "sgy", "dt1"] {
        let errors = volume(through(&clean, format)) - &expected;
        assert!(errors.iter().all(|error| error.abs() < 1e-4 * peak), "{format}");
    }
}

#[test]
fn depth_needs_a_time_zero_and_steps_that_erase_the_direct_wave_note_it() {
    let zero_ns = line("background").time_zero_ns.unwrap();
    for step in
        ["svd", "second_difference", "fk:low_ns_per_m=-1,high_ns_per_m=1", "envelope", "phase"]
    {
        assert_eq!(line(step).time_zero_ns, Some(zero_ns), "{step}");
    }
    // As another program would export it.
    let mut line = line("background");
    (line.time_zero_ns, line.state) = (None, State::default());
    assert_eq!(run(&mut line, "depth:velocity=0.12"), Err(ErrorKind::Needs(Setting::TimeZero)));
    line.time_zero_ns = Some(zero_ns);
    run(&mut line, "depth:velocity=0.12").unwrap();
}

#[test]
fn a_survey_file_of_the_first_release_takes_its_source_from_its_header() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/simulated_v1.h5");
    let line = echolith::open(sample).unwrap().channels()[0].clone();
    assert_eq!((line.source.kind, line.source.cell_m), (Source::Line, Some(0.005)));
    assert_eq!(line.state.effects(), ["filtered", "gained", "migrated"]);
    assert_eq!(line.state.migration_m_per_ns, Some(0.12));
}
