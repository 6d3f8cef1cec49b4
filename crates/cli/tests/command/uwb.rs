//! `echolith uwb` as scripts use it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use echolith::uwb::link::Replay;
use echolith::uwb::simulate::{Person, Place, Scene};
use echolith::uwb::{Log, Scan};
use serde_json::{Value, json};

use crate::Folder;

/// Each JSON value that it prints.
#[track_caller]
fn values(folder: &Folder, arguments: &str) -> Vec<Value> {
    let printed = folder.succeed(&format!("uwb {arguments}"));
    serde_json::Deserializer::from_str(&printed).into_iter().map(Result::unwrap).collect()
}

fn standing_at(radar_m: [f64; 2]) -> Log {
    let people = vec![Person::standing([1.0, 2.4])];
    Scene { radar_m, people, ..Scene::new(Place::Outdoor, 1, 4.0) }.log()
}

#[test]
fn a_simulated_log_is_described_watched_drawn_and_learnt() {
    let folder = &Folder::new();
    values(folder, "simulate -o walk.csv --labels labels.csv");
    let info = &values(folder, "info walk.csv --json")[0];
    assert_eq!((&info["samples_per_scan"], &info["scan_start_ps"]), (&json!(480), &json!(12_300)));

    let lines = values(folder, "watch walk.csv --zones 2.0,2.7,3.5 --json");
    assert_eq!(info["raw_scans"], lines.len());
    let first = json!({"scan": 0, "state": "unknown", "range_m": null, "risk": null, "closing_speed_m_per_s": null});
    assert_eq!(lines[0], first);
    let mut states: Vec<_> = lines.iter().filter_map(|line| line["risk"].as_u64()).collect();
    states.dedup();
    assert_eq!(states, [0, 3, 2, 1, 2, 3, 0]);

    values(folder, "plot walk.csv -o walk.png");
    assert!(std::fs::read(folder.path("walk.png")).unwrap().starts_with(b"\x89PNG"));

    let report =
        &values(folder, "train walk.csv --labels labels.csv --classifier knn -o model.json --json")
            [0];
    assert_eq!(report["best"], "knn");
    let labels = values(folder, "predict walk.csv --model model.json --json");
    assert_eq!((labels.len(), &labels[0]), (lines.len(), &json!({"scan": 0, "risk": null})));
    assert_eq!(labels[780]["risk"], lines[780]["risk"]);

    for (arguments, code) in [
        ("watch", 2),
        ("watch walk.csv --zones 3,2", 2),
        ("watch walk.csv --scans 5", 2),
        ("watch walk.csv walk.csv", 2),
        ("watch labels.csv", 1),
        ("train walk.csv --labels labels.csv -o labels.csv", 1),
        ("predict walk.csv --model labels.csv", 1),
    ] {
        let output = folder.run(&format!("uwb {arguments}"));
        assert_eq!((output.code, output.printed.len()), (code, 0), "{arguments}");
    }
}

#[test]
fn a_simulated_approach_is_followed_and_a_live_radar_needs_its_delay() {
    let folder = &Folder::new();
    values(folder, "simulate --approach -o ride.csv --labels truth.csv");
    let lines = values(folder, "approach ride.csv --odometer truth.csv --json -o ride.png");
    // After 5.5 s at 0.6 m/s, the walker is in the middle of the track.
    let (before, crossing) = (&lines[40], &lines[220]);
    assert_eq!(
        [&crossing["scan"], &crossing["state"], &before["state"]],
        [&json!(220), &json!("occupied"), &json!("clear")]
    );
    for (key, truth, error) in [
        ("vehicle_range_m", 6.7, 0.05),
        ("closing_speed_m_per_s", 0.6, 0.05),
        ("obstacle_range_m", 4.2, 0.3),
    ] {
        assert!((crossing[key].as_f64().unwrap() - truth).abs() < error, "{crossing}");
    }
    assert!(folder.path("ride.png").is_file());
    // Without the odometer, the walker's speed is not taken for the train's.
    for line in &values(folder, "approach ride.csv --json")[40..] {
        assert!((line["own_speed_m_per_s"].as_f64().unwrap() - 0.6).abs() < 0.1, "{line}");
    }

    let server = Replay::start(&standing_at([0.0, 0.0]), 0, 1.0).unwrap();
    for job in ["watch", "approach"] {
        let output = folder.run(&format!("uwb {job} --radar {} --scans 2", server.address()));
        assert_eq!((output.code, output.printed.len()), (2, 0));
    }
    let plate = Person { breath_m: 0.0, size: 20.0, ..Person::standing([0.0, 2.48]) };
    Scene { people: vec![plate], ..Scene::new(Place::Outdoor, 1, 1.0) }
        .log()
        .save(folder.path("plate.csv"), &[])
        .unwrap();
    let delay_ns =
        values(folder, "calibrate plate.csv --distance 2.35 --json")[0]["delay_ns"].as_f64();
    assert!((delay_ns.unwrap() - 11.3).abs() < 0.1);
    let calibrated = "--calibration plate.csv --calibration-distance 2.5 --json";
    let lines =
        values(folder, &format!("approach --radar {} --scans 3 {calibrated}", server.address()));
    assert_eq!(lines.last().unwrap()["fault"], "stopped");
}

#[test]
fn two_live_radars_give_a_cell_and_so_do_their_recordings() {
    let folder = &Folder::new();
    let servers = [-1.4, 1.4].map(|x_m| Replay::start(&standing_at([x_m, 0.0]), 0, 1.0).unwrap());
    let [left, right] = servers.each_ref().map(Replay::address);
    let places = "--at -1.4,0 --at 1.4,0 --grid-centre 0,2.5 --json";
    let live = format!(
        "watch --delay-ns 10.3 --radar {left} --radar {right} --scans 90 --record a.csv --record b.csv"
    );
    for arguments in [&live, "watch a.csv b.csv"] {
        let lines = values(folder, &format!("{arguments} {places}"));
        assert!(lines.iter().all(|line| line["state"] != "clear"));
        assert_eq!(lines.iter().find(|line| line["scan"].as_u64() >= Some(80)).unwrap()["cell"], 6);
    }
    assert!(!servers.iter().any(Replay::is_scanning));
}

#[test]
fn a_recording_replaces_an_older_one_only_by_force() {
    let folder = Folder::new();
    let server = Replay::start(&standing_at([0.0, 0.0]), 0, 1.0).unwrap();
    for scans in [2, 3, 4] {
        folder.succeed(&format!(
            "uwb watch --delay-ns 10.3 --radar {} --scans {scans} --record a.csv",
            server.address()
        ));
    }
    let scans = |name| folder.json(&format!("uwb info {name} --json"))["raw_scans"].clone();
    assert_eq!(["a.1.csv", "a.2.csv", "a.csv"].map(scans), [2, 3, 4]);

    folder.succeed(&format!(
        "uwb watch --delay-ns 10.3 --radar {} --scans 5 --record a.csv --force",
        server.address()
    ));
    assert_eq!(["a.1.csv", "a.2.csv", "a.csv"].map(scans), [2, 3, 5]);
    assert!(!folder.path("a.3.csv").exists());
}

#[test]
#[cfg(unix)]
fn the_radar_is_stopped_at_ctrl_c_and_when_the_reader_leaves() {
    let folder = &Folder::new();
    let server = Replay::start(&standing_at([0.0, 0.0]), 0, 1.0).unwrap();
    for is_signalled in [true, false] {
        let arguments = format!("watch --delay-ns 10.3 --radar {} --json", server.address());
        let mut child =
            folder.command(&format!("uwb {arguments}")).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().contains("unknown") && server.is_scanning());
        if is_signalled {
            Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
            assert!(lines.last().unwrap().unwrap().contains(r#""fault":"stopped""#));
        } else {
            // A line is left unread, so the command is not writing when the reader leaves.
            std::thread::sleep(Duration::from_millis(200));
            drop(lines);
        }
        assert!(child.wait().unwrap().success() && !server.is_scanning());
    }
}

#[test]
fn a_blind_radar_and_an_ignored_person_are_named_in_tables_and_json() {
    let folder = &Folder::new();
    let sound = Scene::new(Place::Outdoor, 1, 4.0).log();
    let ring = |(at, scan): (usize, &Scan)| Scan {
        samples: sound.raw().nth(at % 5).unwrap().samples.clone(),
        ..*scan
    };
    Log::from_iter(sound.raw().enumerate().map(ring)).save(folder.path("ring.csv"), &[]).unwrap();
    let bystander = Person { size: 0.15, ..Person::standing([0.0, 2.3]) };
    let people = vec![bystander, Person::standing([0.0, 1.2]).wait(1.0).walk([0.0, 4.2], 0.5)];
    let scene = Scene { people, ..Scene::new(Place::Outdoor, 4, 11.0) };
    scene.log().save(folder.path("two.csv"), &[]).unwrap();

    let last_words = |arguments: &str| {
        let table = folder.succeed(&format!("uwb watch {arguments}"));
        assert!(!table.contains("clear"), "{table}");
        Vec::from_iter(table.lines().last().unwrap().split_whitespace().map(String::from))
    };
    assert_eq!(last_words("ring.csv"), ["120", "unknown", "-", "-", "-", "repeated"]);
    assert_eq!(last_words("two.csv --ignore-bystanders")[1], "bystander");
    let last = values(folder, "watch ring.csv --json").pop().unwrap();
    assert_eq!((&last["state"], &last["fault"]), (&json!("unknown"), &json!("repeated")));
}

#[test]
#[cfg(unix)]
fn a_pipe_that_is_read_late_holds_no_backlog_and_ends_with_unknown() {
    let folder = &Folder::new();
    let server = Replay::start(&Scene::new(Place::Outdoor, 1, 5.0).log(), 0, 1.0).unwrap();
    let arguments =
        format!("uwb watch --delay-ns 10.3 --radar {} --scans 120 --json", server.address());
    let mut child = folder.command(&arguments).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.next();
    std::thread::sleep(Duration::from_millis(2500));
    let aged = |line: std::io::Result<String>| {
        let line: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let now_s = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
        (now_s - line["time_s"].as_f64().unwrap(), line)
    };
    let lines: Vec<(f64, Value)> = lines.map(aged).collect();
    // One line was in the pipe already.
    assert!(lines.len() > 3 && lines[1..].iter().all(|line| line.0 < 1.0), "{lines:?}");
    let last = &lines[lines.len() - 1].1;
    assert_eq!((&last["scan"], &last["state"]), (&Value::Null, &json!("unknown")));
    assert!(child.wait().unwrap().success());
}
