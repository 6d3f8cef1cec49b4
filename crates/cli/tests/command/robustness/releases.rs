//! Files that earlier releases stored.

use super::*;

#[track_caller]
fn assert_keeps_every_line(stored: &str, saved_again: &str) {
    let mut lines = saved_again.lines();
    stored.lines().for_each(|line| assert!(lines.any(|other| other == line), "{line}"));
}

#[test]
fn a_stored_recipe_and_a_stored_twin_open_whole() {
    let folder = stocked();
    let recipe = echolith::signal::Recipe::open(folder.path("recipe.toml")).unwrap();
    assert_keeps_every_line(&folder.text("recipe.toml"), &recipe.to_toml().unwrap());
    let track = echolith::rail::Track::open(folder.path("twin.toml")).unwrap();
    track.save(folder.path("again.toml")).unwrap();
    assert_keeps_every_line(&folder.text("twin.toml"), &folder.text("again.toml"));
}

#[test]
fn stored_segments_merge_and_are_not_simulated_again() {
    let folder = stocked();
    folder.succeed("merge track -o merged");
    let info = folder.json("info merged/survey.h5 --json");
    assert_eq!([&info["channels"], &info["traces"]], [11, 2]);
    let labels = echolith::rail::open_labels(folder.path("track/Label.txt")).unwrap();
    assert_eq!((labels[0].class.as_str(), labels[0].x_end_m), ("can", 0.1));
    assert!(
        folder
            .succeed("rail simulate twin.toml -o track")
            .contains("0 segment(s) simulated and 1 kept")
    );
}

#[test]
fn a_stored_journal_is_no_obstacle() {
    // Another release may have another solver, and then runs the traces again.
    let folder = stocked();
    for name in ["bscan", "fresh"] {
        folder.succeed(&format!("{SIMULATE} -n 3 -o {name}.h5"));
    }
    let [resumed, fresh] = ["bscan.h5", "fresh.h5"]
        .map(|name| echolith::open(folder.path(name)).unwrap().stack().unwrap());
    let peak = fresh.fold(0.0f32, |peak, sample| peak.max(sample.abs()));
    assert!((resumed - fresh).iter().all(|difference| difference.abs() < 1e-5 * peak));
    assert!(!folder.path("bscan.h5.partial").exists());
}

#[test]
fn a_stored_training_goes_on_and_a_stored_head_opens() {
    let folder = stocked();
    assert_eq!(folder.json(&format!("{TRAIN} -o training --json"))["resumed_steps"], 25);
    let head = echolith::vision::Head::open(folder.path("depth.head")).unwrap();
    assert!(head != echolith::vision::Head::shipped());
}

#[test]
#[ignore = "downloads pretrained files"]
fn a_stored_fine_tuning_goes_on() {
    let (folder, job) =
        (stocked(), "anomaly tune frames --fov 60 --steps 4 --depth depth.head -o tuning --json");
    let stored = fs::read(folder.path("tuning/checkpoint")).unwrap();
    folder.fill_disk_at(500_000, "", job);
    folder.kill_at(500_000, "", job);
    assert!(files_in(&folder.path("tuning")).into_values().eq([stored]));
    assert!((folder.json(job)["error_before"].as_f64().unwrap() - 0.113).abs() < 0.002);
}
