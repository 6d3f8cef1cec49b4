//! A folder to run the command in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder {
    pub root: PathBuf,
    pub variables: Vec<(&'static str, PathBuf)>,
    _all: TempDir,
}

/// How a command ended.
pub struct Ran {
    pub code: i32,
    pub printed: String,
    pub said: String,
}

impl Folder {
    pub fn new() -> Self {
        Self::named("work")
    }

    pub fn named(name: &str) -> Self {
        let all = tempfile::tempdir().unwrap();
        let folder = Self { root: all.path().join(name), variables: Vec::new(), _all: all };
        fs::create_dir(&folder.root).unwrap();
        folder
    }

    /// With a copy of this file from `examples/data`.
    pub fn with_sample(name: &str) -> Self {
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data");
        let folder = Self::new();
        fs::copy(samples.join(name), folder.path(name)).unwrap();
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// What a folder holds besides its receipts, sorted.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.retain(|name| name != ".echolith");
        names.sort();
        names
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// Spaces divide the arguments, and `~` stands for a space within one.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_echolith"));
        command.args(arguments.split_whitespace().map(|word| word.replace('~', " ")));
        command.envs(self.variables.clone()).current_dir(&self.root);
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let [printed, said] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap(), printed, said }
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let Ran { code, printed, said } = self.run(arguments);
        assert_eq!(code, 0, "{arguments}: {said}");
        printed
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(arguments)).unwrap()
    }

    /// With this exit status, having said these words.
    #[track_caller]
    pub fn ends(&self, arguments: &str, code: i32, words: &str) {
        let ran = self.run(arguments);
        assert!(ran.code == code && ran.said.contains(words), "{arguments}: {}", ran.said);
    }

    #[track_caller]
    pub fn refuse(&self, arguments: &str, causes: &[&str]) {
        let Ran { code, said, .. } = self.run(arguments);
        let is_named = causes.iter().all(|cause| said.contains(cause));
        assert!(code == 1 && is_named, "{arguments}: {said}");
    }
}

/// Every file below a folder, hidden ones too.
pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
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
