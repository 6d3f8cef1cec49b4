//! Killed jobs and full disks.
//!
//! A limit on the size of files stands for both: a write past it ends the process at once, or
//! fails if the signal is ignored.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use echolith::uwb::Log;
use echolith::uwb::link::Replay;
use echolith::uwb::simulate::{Place, Scene};

use super::*;

#[test]
fn a_kill_or_a_full_disk_loses_nothing_and_a_rerun_gives_the_same() {
    let folder = stocked();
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
        folder.after(&format!("ulimit -f {}", half / 512), &job).output().unwrap();
        assert!(results("out") == whole, "{job}");
        ["whole", "out"].iter().for_each(|name| fs::remove_dir_all(folder.path(name)).unwrap());
    }
}

#[test]
fn a_b_scan_keeps_its_traces_through_a_full_disk() {
    let (folder, job) = (stocked(), format!("{SIMULATE} -n 6 -o out.h5 --json"));
    // A trace takes 700 bytes of the journal.
    folder.fill_disk_at(2048, "", &job);
    folder.kill_at(3072, "", &job);
    assert_eq!(folder.json(&job)["resumed_traces"], 4);
}

#[test]
fn a_live_recording_outlasts_a_kill_and_a_full_disk() {
    let (folder, log) = (stocked(), Scene::new(Place::Outdoor, 1, 2.0).log());
    let server = Replay::start(&log, 0, 4.0).unwrap();
    let job = format!(
        "uwb watch --delay-ns 10.3 --radar {} --scans 20 --record log.csv",
        server.address()
    );
    folder.write("log.csv", "earlier");
    folder.kill_at(20_000, "", &job);
    folder.fill_disk_at(20_000, "", &job);
    assert_eq!(folder.text("log.csv"), "earlier");
    folder.succeed(&job);
    for (name, least) in [("log.csv.1.partial", 4), ("log.csv.2.partial", 4), ("log.csv", 20)] {
        let kept = Log::open(folder.path(name)).unwrap();
        let alike = kept.raw().zip(log.raw()).take_while(|(a, b)| a.samples == b.samples);
        assert!(alike.count() >= least, "{name}");
    }
}

#[test]
fn a_download_that_is_killed_or_fills_the_disk_leaves_nothing() {
    let (folder, hub) = (stocked(), TcpListener::bind("127.0.0.1:0").unwrap());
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
