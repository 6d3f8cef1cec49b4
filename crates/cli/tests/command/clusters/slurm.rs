use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

/// What a shell or Slurm gives a meaning to.
const AWKWARD: &str = "it's a \"test\" $HOME `id` 100%a; é";

/// A one-node Slurm, which stops when this is dropped.
struct Cluster {
    script: Child,
    files: TempDir,
}

impl Cluster {
    fn start(folder: &mut Folder) -> Self {
        let files = tempfile::tempdir().unwrap();
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/slurm.sh"));
        let script = script.arg(files.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut cluster = Self { script: script.unwrap(), files };
        let said = BufReader::new(cluster.script.stdout.take().unwrap()).lines().next();
        assert_eq!(said.and_then(Result::ok).as_deref(), Some("ready"), "Slurm did not start");
        folder.variables.push(("SLURM_CONF", cluster.files.path().join("slurm.conf")));
        cluster
    }

    fn ask(&self, line: &str) -> String {
        let words: Vec<_> = line.split(' ').collect();
        let mut command = Command::new(words[0]);
        let output = command
            .args(&words[1..])
            .env("SLURM_CONF", self.files.path().join("slurm.conf"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn drain(&self) {
        wait_until(Duration::from_millis(300), || self.ask("squeue --noheader").is_empty());
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // This closes the script's input first.
        self.script.wait().unwrap();
    }
}

#[track_caller]
fn wait_until(interval: Duration, has_happened: impl Fn() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(interval);
    }
}

/// Checks which tasks were finished, queued and submitted.
#[track_caller]
fn submit(folder: &Folder, arguments: &str, tasks: Value) -> Value {
    let found: Value =
        serde_json::from_str(&folder.succeed(&format!("slurm --json {arguments}"))).unwrap();
    assert_eq!(json!([found["finished"], found["queued"], found["submitted"]]), tasks, "{found}");
    found
}

#[test]
#[ignore = "needs Slurm"]
fn a_track_survives_a_killed_task_and_awkward_paths() {
    let mut folder = with_model(AWKWARD);
    let cluster = Cluster::start(&mut folder);
    let (output, segment) = ("the \"line's\" $end", |index| format!("segments/00000{index}.h5"));
    folder.write("Bob's \"track\".toml", track(8, 12.0));
    let job = |output: &str| {
        format!("rail simulate Bob's~\"track\".toml -o {}", output.replace(' ', "~"))
    };
    let arguments = format!("--tasks 2 {}", job(output));
    let has = |name: &str| folder.path(output).join(name).exists();

    let first = submit(&folder, &arguments, json!([[], [], [0, 1]]));
    wait_until(Duration::from_millis(2), || has(&segment(1)));
    cluster.ask(&format!("scancel --signal=KILL --full {}_1", first["array_job"]));
    cluster.drain();
    let log = String::from_utf8(folder.read(&format!("{output}/slurm/merge.log"))).unwrap();
    assert!(log.contains("missing: segment 7 of 8") && !has("survey.h5"), "{log}");
    assert!(has("slurm/task-0.log") && has("slurm/task-1.log"));

    let written =
        |index| folder.path(output).join(segment(index)).metadata().unwrap().modified().unwrap();
    let before = [0, 1, 6].map(written);
    submit(&folder, &arguments, json!([[0], [], [1]]));
    cluster.drain();
    assert_eq!([0, 1, 6].map(written), before);
    folder.succeed(&job("single"));
    folder.assert_same(["single", output]);
    assert_eq!(submit(&folder, &arguments, json!([[0, 1], [], []]))["commands"], json!([]));
}

#[test]
#[ignore = "needs Slurm"]
fn nothing_of_a_b_scan_is_submitted_twice() {
    let mut folder = with_model(&format!("back\\slash {AWKWARD}"));
    let cluster = Cluster::start(&mut folder);
    let job = "simulate -n 5 -o it's~out.h5 -- m.in";
    let held =
        submit(&folder, &format!("--tasks 3 --sbatch=--hold {job}"), json!([[], [], [0, 1, 2]]));
    let again = submit(&folder, &format!("--tasks 3 {job}"), json!([[], [0, 1, 2], []]));
    assert_eq!((&again["commands"], &again["merge_job"]), (&json!([]), &held["merge_job"]));

    // The new merge has to wait for the old tasks too.
    cluster.ask(&format!("scancel {}_1 {}", held["array_job"], held["merge_job"]));
    submit(&folder, &format!("--tasks 3 {job}"), json!([[], [0, 2], [1]]));
    wait_until(Duration::from_millis(100), || {
        folder.path("it's out.h5.slurm/shards-of-3/1.h5").exists()
    });
    cluster.ask(&format!("scontrol release {}", held["array_job"]));
    cluster.drain();
    folder.succeed("simulate m.in -n 5 -o single.h5");
    assert!(folder.read("it's out.h5") == folder.read("single.h5"));

    folder.remove("it's out.h5");
    assert!(
        submit(&folder, &format!("--tasks 3 {job}"), json!([[0, 1, 2], [], []]))["merge_job"]
            .is_u64()
    );
    cluster.drain();
    assert!(folder.read("it's out.h5") == folder.read("single.h5"));
    folder.write("m.in", MODEL.replace("4 0.01", "5 0.01"));
    submit(&folder, &format!("--tasks 3 --dry-run {job}"), json!([[], [], [0, 1, 2]]));

    let on_cards = "--tasks 1 --sbatch=--hold simulate m.in -o gpu.h5 --engine gpu";
    let on_cards = submit(&folder, on_cards, json!([[], [], [0]]));
    let asks = |job: &str| {
        cluster
            .ask(&format!("squeue --noheader --format=%b --jobs={}", on_cards[job]))
            .contains("gpu:1")
    };
    assert!(asks("array_job") && !asks("merge_job"));
    folder.refuse(
        &format!("slurm --tasks 2 --sbatch=--partition=none {job}"),
        &["sbatch failed", "partition"],
    );
}

#[test]
fn without_slurm_only_a_dry_run_works() {
    let mut folder = with_model("work");
    folder.variables.push(("PATH", folder.root.clone()));
    let printed =
        folder.succeed("slurm --tasks 4 --dry-run --sbatch=--time=1:00 detect scenes -n 3 -o set");
    assert!(printed.contains("--array=0-2") && printed.contains("--time=1:00"), "{printed}");
    folder.refuse("slurm --tasks 2 simulate m.in -o m.h5", &["cannot run squeue"]);
    folder.ends("slurm --tasks 2 simulate m.in -o m.h5 --shard 0/2", 2, "leave out --shard");
    folder.refuse("slurm --tasks 2 simulate none.in -o m.h5", &["none.in"]);
    folder.ends("slurm --tasks 2 info m.h5", 2, "only `simulate`");
}

#[test]
#[cfg(unix)]
fn a_throttle_a_cluster_and_a_memory_limit_are_heeded() {
    use std::os::unix::fs::PermissionsExt;

    let mut folder = with_model("work");
    let job = "simulate m.in -n 8 -o m.h5";
    let printed =
        folder.succeed(&format!("slurm --tasks 4 --dry-run --sbatch=--array=0-7%2 {job}"));
    assert!(
        printed.contains("--array=0-3%2") && printed.matches("--array").count() == 1,
        "{printed}"
    );
    let starved = folder.run(&format!("slurm --tasks 4 --dry-run --sbatch=--mem=1K {job}"));
    assert!(starved.code != 0 && starved.said.contains("--mem allows"), "{}", starved.said);

    folder.write("bin/squeue", "#!/bin/sh\necho \"$@\" >&2\nexit 1\n");
    fs::set_permissions(folder.path("bin/squeue"), fs::Permissions::from_mode(0o755)).unwrap();
    folder.variables.push(("PATH", folder.path("bin")));
    folder.refuse(&format!("slurm --tasks 4 --sbatch=-Mother {job}"), &["--clusters=other"]);
}
