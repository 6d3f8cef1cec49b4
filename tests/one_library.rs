//! What holds for every library alike.

use std::error::Error as _;
use std::io::ErrorKind;
use std::ops::ControlFlow;

use echolith::field::{Processing, Slicer};
use echolith::{
    Error, FileError, LocateOptions, Progress, Result, Setting, SimulateOptions, Simulation,
};
use echolith::{detect, io, rail, scene, signal, uwb, vision};

fn sample(name: &str) -> String {
    format!("{}/examples/data/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn refusal<T>(result: Result<T, impl Into<Error>>) -> Error {
    result.err().expect("it is refused").into()
}

#[test]
fn a_missing_file_is_the_same_error_everywhere() {
    let refusals = [
        refusal(echolith::open("missing.dzt")),
        refusal(io::Coordinates::open("missing")),
        refusal(signal::Recipe::open("missing")),
        refusal(scene::gprmax::open("missing")),
        refusal(scene::Mesh::open_stl("missing", 1.0)),
        refusal(echolith::apex::Network::open("missing")),
        refusal(detect::Model::open("missing")),
        refusal(detect::Picture::open("missing")),
        refusal(rail::Track::open("missing")),
        refusal(rail::open_labels("missing")),
        refusal(uwb::Log::open("missing")),
        refusal(uwb::learn::Model::open("missing")),
        refusal(vision::Head::open("missing")),
        refusal(vision::Picture::open("missing")),
    ];
    for (index, error) in refusals.iter().enumerate() {
        let (Error::Io(io::Error::File(cause))
        | Error::Signal(signal::Error::File(cause))
        | Error::Scene(scene::Error::File(cause))
        | Error::File(cause)
        | Error::Detect(detect::Error::File(cause))
        | Error::Rail(rail::Error::File(cause))
        | Error::Uwb(uwb::Error::File(cause))
        | Error::Vision(vision::Error::File(cause))) = error
        else {
            panic!("{index}: {error:?}")
        };
        let FileError { path, kind, .. } = cause;
        assert!(*kind == Some(ErrorKind::NotFound) && !error.is_cancelled(), "{index}: {error:?}");
        assert!(error.to_string().starts_with(&format!("{}: cannot read: ", path.display())));
        let system = error.source().and_then(|cause| cause.downcast_ref::<std::io::Error>());
        assert!(system.is_some() && error.kind() == echolith::ErrorKind::File, "{index}");
    }
}

#[test]
fn errors_and_warnings_name_the_setting_that_resolves_them_and_no_flag() -> Result<()> {
    let mut survey = echolith::open(sample("roots.h5"))?;
    survey.channels_mut()[0].line = Default::default();
    let (folder, two) = (tempfile::tempdir().unwrap(), [survey.clone(), survey.clone()]);
    let path = folder.path().join("a.sgy");
    echolith::save(&survey, &path)?;
    let recipe = signal::Recipe::from_steps(["stolt:velocity=0.1"])?;
    let migrated =
        Processing { recipe, ..Default::default() }.run(&path, folder.path().join("b.h5"));
    let layout = echolith::Layout::Parallel { spacing_m: 1.0, is_zigzag: false };
    std::fs::write(&path, "edited").unwrap();
    for (error, setting) in [
        (refusal(migrated), Setting::TraceSpacing),
        (refusal(echolith::map_roots(&two, layout, &Default::default())), Setting::TraceSpacing),
        (refusal(Slicer::default().volume(&two)), Setting::TraceSpacing),
        (refusal(echolith::save(&survey, &path)), Setting::Force),
        (refusal(echolith::save(&echolith::open(sample("track.h5"))?, &path)), Setting::Channel),
    ] {
        let message = error.to_string();
        assert_eq!(error.kind(), echolith::ErrorKind::Needs(setting), "{message}");
        assert!(message.contains(&setting.to_string()) && !message.contains(" --"), "{message}");
    }

    let options = LocateOptions { search: echolith::Search::Untrained, ..Default::default() };
    let report = echolith::locate(&survey, &options)?;
    let (warning, json) = (&report.findings.warnings[0], serde_json::json!(report));
    assert_eq!(warning.setting(), Some(Setting::TraceSpacing));
    assert_eq!(json["warnings"][0], warning.0);
    assert_eq!(
        json["diagnostics"][0],
        serde_json::json!({"kind": "unknown_spacing", "message": warning.0})
    );
    Ok(())
}

#[test]
fn every_long_job_can_be_cancelled_and_says_so() -> Result<()> {
    let (progress, folder) = (|| Progress::new(|_, _| ControlFlow::Break(())), tempfile::tempdir());
    let (folder, survey) = (folder.unwrap(), echolith::open(sample("roots.h5"))?);
    let out = |name: &str| folder.path().join(name);

    let locating = LocateOptions { progress: progress(), ..Default::default() };
    let processing = Processing { progress: progress(), ..Default::default() };
    let slicer = Slicer { line_spacing_m: Some(1.0), progress: progress(), ..Default::default() };
    let simulating = SimulateOptions { progress: progress(), ..Default::default() };
    let simulation = Simulation::new(&scene::gprmax::open(sample("roots.in"))?, &simulating)?;
    let scenes = detect::scenes::Scenes { progress: progress(), ..Default::default() };
    let on_track = rail::SimulateOptions { progress: progress(), ..Default::default() };
    let mut detector = rail::TrackDetector::shipped();
    detector.progress = progress();
    let (labelling, place) = (uwb::learn::Labelling::Risk, uwb::simulate::Place::Outdoor);
    let scans = uwb::simulate::recordings(place, labelling, 800, 1);
    let scans = uwb::learn::Dataset::new(&scans, uwb::learn::Features::Edge, labelling)?;
    let training = uwb::learn::Training { progress: progress(), ..Default::default() };

    for number in 0..20 {
        echolith::save(
            &echolith::Radargram::new(echolith::ndarray::Array2::ones((2, 4)), 1.0)?.into(),
            out(&format!("site/{number}.h5")),
        )?;
    }

    let refusals = [
        refusal(echolith::locate(&survey, &locating)),
        refusal(processing.run_folder(out("site"), out("clean"), "h5")),
        refusal(processing.run(sample("roots.h5"), out("line.sgy"))),
        refusal(slicer.volume(&[survey.clone(), survey.clone()])),
        refusal(simulation.run(out("traces.h5"))),
        refusal(scenes.write(out("scenes"), 1)),
        refusal(rail::Simulator::new(&rail::Track::new(1.0))?.run(out("track"), &on_track)),
        refusal(detector.detect(&echolith::open(sample("track.h5"))?.streamed())),
        refusal(training.run(&scans, None)),
    ];
    for (index, error) in refusals.iter().enumerate() {
        assert!(error.is_cancelled(), "{index}: {error:?}");
    }
    assert!(!out("line.sgy").exists() && !out("traces.h5").exists());
    Ok(())
}
