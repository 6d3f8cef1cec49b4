//! The command under strain.

mod interruptions;
mod limits;
mod outputs;
mod releases;
mod saved;
mod slips;

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::folder::{Folder, files_in};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/robustness/stored");
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data");
const SIMULATE: &str = "simulate model.in --allow-underresolved";
const TRAIN: &str =
    "detect train frames --scratch 2,1 --steps 26 --batch 1 --tile 64 64 --height 64";

/// It holds the stored files, the sample, and a short `line.rd3`.
fn stocked() -> Folder {
    let mut folder = Folder::with_sample("roots.h5");
    folder.variables = vec![("RAYON_NUM_THREADS", "1".into()), ("MALLOC_ARENA_MAX", "1".into())];
    files_in(STORED.as_ref()).iter().for_each(|(name, bytes)| folder.write(name, bytes));
    folder.succeed(
        "process roots.h5 --step crop:end_trace=30 --step resample:interval_ns=0.05 -o line.rd3",
    );
    folder
}

impl Folder {
    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command, to run after the shell's `setup`.
    fn after(&self, setup: &str, arguments: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -c 0\n{setup}\nexec \"$0\" {arguments}")]);
        shell
            .arg(env!("CARGO_BIN_EXE_echolith"))
            .envs(self.variables.clone())
            .current_dir(&self.root);
        shell
    }

    #[track_caller]
    fn refuse_after(&self, setup: &str, arguments: &str, cause: &str) {
        let output = self.after(setup, arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(cause), "{arguments}: {said}");
    }

    /// Within 300 MB of address space and 2 s of processor time.
    #[track_caller]
    fn refuse_at_once(&self, arguments: &str, cause: &str) {
        self.refuse_after("ulimit -v 300000; ulimit -t 2", arguments, cause);
    }

    /// Kills the job as one of its files passes so many bytes.
    #[track_caller]
    fn kill_at(&self, bytes: usize, setup: &str, arguments: &str) {
        let status = self
            .after(&format!("{setup}\nulimit -f {}", bytes / 512), arguments)
            .output()
            .unwrap()
            .status;
        assert_eq!(status.code(), None, "{arguments}");
    }

    #[track_caller]
    fn fill_disk_at(&self, bytes: usize, setup: &str, arguments: &str) {
        let setup = format!("{setup}\ntrap '' XFSZ; ulimit -f {}", bytes / 512);
        self.refuse_after(&setup, arguments, "File too large");
    }
}
