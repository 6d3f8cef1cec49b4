//! Input past the limits, killed jobs, full disks, and files that earlier releases stored.
//!
//! A limit on the size of files stands for both a kill and a full disk: a write past it ends the
//! process at once, or fails if the signal is ignored.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use echolith::uwb::Log;
use echolith::uwb::link::Replay;
use echolith::uwb::simulate::{Place, Scene};
use serde_json::Value;
use tempfile::TempDir;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data");
const SIMULATE: &str = "simulate model.in --allow-underresolved";
const TRAIN: &str =
    "detect train frames --scratch 2,1 --steps 26 --batch 1 --tile 64 64 --height 64";

/// A folder to run in, which holds the stored files, the sample, and a short `line.rd3`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files_in(STORED.as_ref()).iter().for_each(|(name, bytes)| folder.write(name, bytes));
        fs::copy(Path::new(SAMPLES).join("roots.h5"), folder.path("roots.h5")).unwrap();
        folder.succeed("process roots.h5 --step crop:end_trace=30 --step resample:interval_ns=0.05 -o line.rd3");
        folder
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Runs the command after the shell's `setup`.
    fn run(&self, setup: &str, arguments: &str) -> Output {
        Command::new("sh")
            .args(["-c", &format!("ulimit -c 0\n{setup}\nexec \"$0\" {arguments}")])
            .arg(env!("CARGO_BIN_EXE_echolith"))
            .envs([("RAYON_NUM_THREADS", "1"), ("MALLOC_ARENA_MAX", "1")])
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    #[track_caller]
    fn succeed(&self, arguments: &str) -> String {
        let output = self.run("", arguments);
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(arguments)).unwrap()
    }

    #[track_caller]
    fn refuse(&self, setup: &str, arguments: &str, cause: &str) {
        let output = self.run(setup, arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains(cause),
            "{arguments}: {message}"
        );
    }

    /// Within 300 MB of address space and 2 s of processor time.
    #[track_caller]
    fn refuse_at_once(&self, arguments: &str, cause: &str) {
        self.refuse("ulimit -v 300000; ulimit -t 2", arguments, cause);
    }

    /// Kills the job as one of its files passes so many bytes.
    #[track_caller]
    fn kill_at(&self, bytes: usize, setup: &str, arguments: &str) {
        let status = self.run(&format!("{setup}\nulimit -f {}", bytes / 512), arguments).status;
        assert_eq!(status.code(), None, "{arguments}");
    }

    #[track_caller]
    fn fill_disk_at(&self, bytes: usize, setup: &str, arguments: &str) {
        let setup = format!("{setup}\ntrap '' XFSZ; ulimit -f {}", bytes / 512);
        self.refuse(&setup, arguments, "File too large");
    }
}

/// Every file below a folder, hidden ones too.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut left) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(path) = left.pop() {
        match path.read_dir() {
            Ok(entries) => left.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.extend(
                fs::read(&path).map(|bytes| (path.strip_prefix(folder).unwrap().into(), bytes)),
            ),
        }
    }
    files
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let folder = Folder::new();
    let header = folder.text("line.rad");
    folder.write("long.rad", "SAMPLES:1024\nFREQUENCY:4000\n");
    folder.write("many.rad", "SAMPLES:1\nFREQUENCY:4000\n");
    folder.write("wordy.rd3", "ab");
    let object = "material = 'metal'\nshape = 'stl'\nfile = 'big.stl'\nsize_m = [0.2, 0.2, 0.2]\nx_m = 0.5\ntop_m = 0.3";
    folder.write("meshed.toml", format!("length_m = 1\n[[object]]\n{object}"));
    let truth = format!("rail detect '{SAMPLES}/track.h5' --truth big.txt");
    for (name, mebibytes, arguments, cause) in [
        ("big.toml", 1, "process line.rd3 --recipe big.toml -o out.h5", "at most 1 MiB"),
        ("big.toml", 16, "rail simulate big.toml -o out", "at most 16 MiB"),
        ("frames/1.txt", 16, "detect eval frames", "larger than 16 MB"),
        ("big.csv", 64, "info line.rd3 --coordinates big.csv", "at most 64 MiB"),
        ("wordy.rad", 256, "info wordy.rd3", "at most 256 MiB"),
        ("big.in", 256, "simulate big.in -o out.h5", "256 MiB at most"),
        ("big.stl", 256, "rail simulate meshed.toml -o out", "at most 256 MiB"),
        ("big.txt", 256, &truth, "at most 256 MiB"),
        ("many.rd3", 257, "info many.rd3", "limit of 134217728 traces"),
        ("big.csv", 1024, "uwb watch big.csv", "larger than 1 GiB"),
        ("big.json", 1024, "anomaly big.json", "larger than 1 GB"),
        ("track/segments/plan.json", 2048, "merge track", "at most 2 GiB"),
        ("big.model", 4096, "locate line.rd3 --model big.model", "larger than 4 GB"),
        ("long.rd3", 4097, "locate long.rd3", "limit of 2147483648 samples"),
    ] {
        // Sparse, so it takes no room.
        fs::File::create(folder.path(name)).unwrap().set_len((mebibytes << 20) + 1).unwrap();
        folder.refuse_at_once(arguments, cause);
    }
    folder.write("line.rad", format!("SAMPLES:1048577\n{}", header.split_once('\n').unwrap().1));
    folder.refuse_at_once("locate line.rd3", "1 to 1048576");
}

#[test]
fn a_few_words_cannot_ask_for_more_than_the_limits() {
    let folder = Folder::new();
    let model = folder.text("model.in");
    for (old, new, cause) in [
        ("#domain: 0.4", "#domain: 10001", "cells"),
        ("4e-9", "10000001", "iterations"),
        (
            "#title",
            "#rx_array: 0 0 0 0.4 0.3 0 0.01 0.01 0\n#include_file: more.in\n#title",
            "receivers",
        ),
        (
            "#title",
            "#soil_peplinski: 0.5 0.5 2 2.66 0.01 0.2 loam\n#fractal_box: 0 0 0 0.4 0.2 0.01 1.5 1 1 1 10001 loam soil\n#title",
            "10000",
        ),
        ("#title", "#include_file: 0.in\n#title", "64 deep"),
    ] {
        folder.write("more.in", "#rx_array: 0 0 0 0.4 0.3 0 0.01 0.01 0\n".repeat(800));
        (0..66).for_each(|at| {
            folder.write(format!("{at}.in"), format!("#include_file: {}.in", at + 1))
        });
        folder.write("model.in", model.replace(old, new));
        folder.refuse_at_once(&format!("{SIMULATE} -o out.h5"), cause);
    }
    folder.write("model.in", model);
    folder.refuse_at_once(&format!("{SIMULATE} -n 1000001 -o out.h5"), "1 to 1000000");
    folder.write("far.toml", "length_m = 100001");
    folder.refuse_at_once("rail simulate far.toml -o out", "to 100000");
    folder.refuse_at_once(
        "process line.rd3 --step resample:interval_ns=1e-5 -o out.h5",
        "1000 times",
    );

    let sizes = [54, 40, 15_000, 15_000, 24 << 16 | 1].map(u32::to_le_bytes).concat();
    folder.write("wide.bmp", [&b"BM"[..], &[0; 8], &sizes, &[0; 24]].concat());
    folder.refuse_at_once("detect run wide.bmp", "15000 x 15000");
    folder.refuse_at_once("anomaly wide.bmp", "120 million");
    folder.write("frames/1.xml", "<a>".repeat(100_000));
    folder.refuse_at_once("detect eval frames", "64");
}

#[test]
fn damage_that_fuzzing_found_is_refused() {
    let folder = Folder::new();
    // Both are compressed, and claim more than a gigabyte for one chunk.
    folder.write("line.h5", include_bytes!("damaged/line.h5"));
    folder.refuse_at_once("locate line.h5", "more than the file can hold");
    folder.write("voxels.h5", include_bytes!("damaged/voxels.h5"));
    folder.write("list.txt", "#material: 4 0 1 0 clay");
    folder.write(
        "model.in",
        folder.text("model.in") + "#geometry_objects_read: 0 0 0 voxels.h5 list.txt",
    );
    folder.refuse_at_once(&format!("{SIMULATE} -o out.h5"), "more than the file can hold");

    let mut survey = echolith::open(folder.path("line.rd3")).unwrap();
    survey.channels_mut()[0].line.marks =
        vec![echolith::Mark { trace: usize::MAX, label: "".into() }];
    echolith::save(&survey, folder.path("marked.h5")).unwrap();
    folder.refuse_at_once("convert marked.h5 out.rd3", "the number of a trace is damaged");
}

#[test]
fn a_kill_or_a_full_disk_loses_nothing_and_a_rerun_gives_the_same() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("lines")).unwrap();
    folder.succeed("process line.rd3 --step crop:end_trace=3 -o lines/a.h5");
    folder.succeed("convert line.rd3 lines/b.h5");
    folder.write("done/survey.h5", fs::read(Path::new(SAMPLES).join("track.h5")).unwrap());
    folder.write("done/Label.txt", "sleeper 0.2 0.45 5 9");
    for job in [
        "convert line.rd3 OUT/a.dt1",
        "process lines --step dewow --format sgy -o OUT",
        "plot line.rd3 -o OUT/a.png",
        &format!("{SIMULATE} -n 3 -o OUT/a.h5"),
        "rail simulate twin.toml -o OUT",
        "rail dataset done --variants 1 -o OUT",
        "detect scenes -n 1 --looks 1 -o OUT",
        &format!("{TRAIN} -o OUT"),
    ] {
        let results = |name| {
            let mut files = files_in(&folder.path(name));
            // Journals and half-made sets say what they are, and no two checkpoints are alike.
            files.retain(|name, _| !name.to_string_lossy().contains(".partial"));
            files
                .values_mut()
                .filter(|bytes| bytes.starts_with(b"ECHOCKPT"))
                .for_each(|bytes| bytes.clear());
            files
        };
        folder.succeed(&job.replace("OUT", "whole"));
        let (job, whole) = (job.replace("OUT", "out"), results("whole"));
        let half = whole.values().map(Vec::len).max().unwrap() / 2;
        let is_sound = || results("out").iter().all(|(name, bytes)| whole.get(name) == Some(bytes));
        folder.fill_disk_at(half, "", &job);
        assert!(is_sound(), "{job}");
        folder.kill_at(half, "", &job);
        assert!(is_sound(), "{job}");
        folder.succeed(&job);
        assert_eq!(files_in(&folder.path("out")).len(), whole.len(), "{job}");
        // Whether it has anything left to write or not, it must not harm what is there.
        folder.run(&format!("ulimit -f {}", half / 512), &job);
        assert!(results("out") == whole, "{job}");
        ["whole", "out"].iter().for_each(|name| fs::remove_dir_all(folder.path(name)).unwrap());
    }
}

#[test]
fn a_b_scan_keeps_its_traces_through_a_full_disk() {
    let (folder, job) = (Folder::new(), format!("{SIMULATE} -n 6 -o out.h5 --json"));
    // A trace takes 700 bytes of the journal.
    folder.fill_disk_at(2048, "", &job);
    folder.kill_at(3072, "", &job);
    assert_eq!(folder.json(&job)["resumed_traces"], 4);
}

#[test]
fn a_live_recording_outlasts_a_kill_and_a_full_disk() {
    let (folder, log) = (Folder::new(), Scene::new(Place::Outdoor, 1, 2.0).log());
    let server = Replay::start(&log, 0, 4.0).unwrap();
    let job = format!("uwb watch --radar {} --scans 20 --record log.csv", server.address());
    folder.write("log.csv", "earlier");
    folder.kill_at(20_000, "", &job);
    folder.fill_disk_at(20_000, "", &job);
    assert_eq!(folder.text("log.csv"), "earlier");
    folder.succeed(&job);
    for (name, least) in [("log.csv.1.partial", 4), ("log.csv.2.partial", 4), ("log.csv", 20)] {
        let kept = Log::read(folder.path(name)).unwrap();
        let alike = kept.raw().zip(log.raw()).take_while(|(a, b)| a.samples == b.samples);
        assert!(alike.count() >= least, "{name}");
    }
}

#[test]
fn a_download_that_is_killed_or_fills_the_disk_leaves_nothing() {
    let (folder, hub) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let setup =
        format!("export ECHOLITH_MODELS=models HF_ENDPOINT=http://{}", hub.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in hub.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = write!(stream, "HTTP/1.1 200 OK\r\n\r\n{}", "weights!".repeat(20_000));
        }
    });
    folder.kill_at(50_000, &setup, "anomaly frames/0.png");
    folder.fill_disk_at(50_000, &setup, "anomaly frames/0.png");
    assert!(files_in(&folder.path("models")).is_empty());
}

#[track_caller]
fn assert_keeps_every_line(stored: &str, saved_again: &str) {
    let mut lines = saved_again.lines();
    stored.lines().for_each(|line| assert!(lines.any(|other| other == line), "{line}"));
}

#[test]
fn a_stored_recipe_and_a_stored_twin_open_whole() {
    let folder = Folder::new();
    let recipe = echolith::signal::Recipe::read(folder.path("recipe.toml")).unwrap();
    assert_keeps_every_line(&folder.text("recipe.toml"), &recipe.to_toml().unwrap());
    let track = echolith::rail::Track::read(folder.path("twin.toml")).unwrap();
    track.save(folder.path("again.toml")).unwrap();
    assert_keeps_every_line(&folder.text("twin.toml"), &folder.text("again.toml"));
}

#[test]
fn stored_segments_merge_and_are_not_simulated_again() {
    let folder = Folder::new();
    folder.succeed("merge track -o merged");
    let info = folder.json("info merged/survey.h5 --json");
    assert_eq!([&info["channels"], &info["traces"]], [11, 2]);
    let labels = echolith::rail::read_labels(folder.path("track/Label.txt")).unwrap();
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
    let folder = Folder::new();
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
    let folder = Folder::new();
    assert_eq!(folder.json(&format!("{TRAIN} -o training --json"))["resumed_steps"], 25);
    let head = echolith::vision::Head::open(folder.path("depth.head")).unwrap();
    assert!(head != echolith::vision::Head::shipped());
}

#[test]
#[ignore = "downloads pretrained files"]
fn a_stored_fine_tuning_goes_on() {
    let (folder, job) = (
        Folder::new(),
        "anomaly tune frames --fov 60 --steps 4 --depth depth.head -o tuning --json",
    );
    let stored = fs::read(folder.path("tuning/checkpoint")).unwrap();
    folder.fill_disk_at(500_000, "", job);
    folder.kill_at(500_000, "", job);
    assert!(files_in(&folder.path("tuning")).into_values().eq([stored]));
    assert!((folder.json(job)["error_before"].as_f64().unwrap() - 0.113).abs() < 0.002);
}

#[test]
fn a_header_is_found_in_a_crowded_folder() {
    let folder = Folder::new();
    (0..600).for_each(|number| folder.write(format!("{number}.txt"), ""));
    fs::rename(folder.path("line.rad"), folder.path("LINE.Rad")).unwrap();
    folder.write("Line.MRK", "3 kerb");
    assert_eq!(folder.json("info line.rd3 --json")["marks"], serde_json::json!([2]));
}

#[test]
fn tables_from_a_spreadsheet_read_as_plain_ones() {
    let folder = Folder::new();
    folder.write(
        "line.cor",
        "\"2.0\"\t\"2020-01-01\"\t\"12:00:00\"\t\"48.1\"\t\"N\"\t\"11.5\"\t\"E\"\t\"545\"\n",
    );
    let survey = echolith::open(folder.path("line.rd3")).unwrap();
    let fix = &survey.channels()[0].line.fixes[0];
    assert_eq!((fix.trace, fix.latitude_deg, fix.altitude_m), (1, 48.1, Some(545.0)));

    folder.write("Label.txt", "can,1,2,4,9\ncan,3,4,4,9\nTotal,4,6,8,18\n");
    assert_eq!(echolith::rail::read_labels(folder.path("Label.txt")).unwrap().len(), 2);

    folder.write("model.in", folder.text("model.in") + "#excitation_file: pulse.txt\n");
    let waveforms =
        ["time own\n0 0\n1e-9 1.5\n", "\"time\",\"own\",\n0,0,\n1e-9,1.5,\n"].map(|table| {
            folder.write("pulse.txt", table);
            format!(
                "{:?}",
                echolith::scene::gprmax::read(folder.path("model.in")).unwrap().waveforms
            )
        });
    assert!(waveforms[0] == waveforms[1] && waveforms[0].contains("1.5"));
}
