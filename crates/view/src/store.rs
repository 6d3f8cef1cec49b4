//! The edits on disk, their history, and the rule that no change is made to a state that its author has not seen.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use echolith::FileError;
use echolith::output::{self, Destination};
use serde::{Deserialize, Serialize};

use crate::edits::Edits;
use crate::failure::{Failure, Result};

const VERSION: u32 = 1;
const MOST_UNDONE: usize = 200;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    /// What was opened, from this file's folder.
    opened: String,
    /// Counts the changes.
    revision: u64,
    edits: Edits,
}

pub struct Store {
    path: PathBuf,
    opened: PathBuf,
    pub edits: Edits,
    pub revision: u64,
    pub past: VecDeque<Edits>,
    pub future: Vec<Edits>,
}

impl Store {
    /// Nothing is written before the first change. Both paths are absolute.
    pub fn open(path: PathBuf, opened: &Path) -> echolith::Result<Self> {
        let (edits, past, future) = Default::default();
        let mut store = Self { path, opened: opened.into(), edits, revision: 0, past, future };
        if let Some(stored) = store.read()? {
            (store.edits, store.revision) = (stored.edits, stored.revision);
        }
        Ok(store)
    }

    fn read(&self) -> Result<Option<Stored>, FileError> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        if !self.path.exists() {
            return Ok(None);
        }
        let bytes =
            fs::read(&self.path).map_err(|cause| FileError::unreadable(&self.path, cause))?;
        let damaged =
            |cause| FileError::new(&self.path, format_args!("the edits are damaged: {cause}"));
        let Head { version } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if version != VERSION {
            let cause =
                format!("it has format version {version}, and this release reads {VERSION}");
            return Err(FileError::new(&self.path, cause));
        }
        let stored: Stored = serde_json::from_slice(&bytes).map_err(damaged)?;
        // If the other is no longer there, it has been moved here.
        let other = output::folder_of(&self.path).join(&stored.opened).canonicalize().ok();
        match other.filter(|other| self.opened.canonicalize().ok().as_ref() != Some(other)) {
            Some(other) => Err(FileError::new(
                &self.path,
                format_args!(
                    "these are the edits of {}; choose another output folder",
                    other.display()
                ),
            )),
            None => Ok(Some(stored)),
        }
    }

    pub fn check(&self, revision: u64) -> Result<()> {
        if revision == self.revision { Ok(()) } else { Err(Failure::Stale) }
    }

    /// Replaces the edits of `revision`, unless others have since.
    pub fn change(&mut self, revision: u64, edits: Edits) -> Result<()> {
        self.check(revision)?;
        if edits != self.edits {
            let old = self.write(edits)?;
            self.remember(old);
            self.future.clear();
        }
        Ok(())
    }

    pub fn undo(&mut self, revision: u64) -> Result<()> {
        self.check(revision)?;
        if let Some(edits) = self.past.front().cloned() {
            let old = self.write(edits)?;
            self.past.pop_front();
            self.future.push(old);
        }
        Ok(())
    }

    pub fn redo(&mut self, revision: u64) -> Result<()> {
        self.check(revision)?;
        if let Some(edits) = self.future.last().cloned() {
            let old = self.write(edits)?;
            self.future.pop();
            self.remember(old);
        }
        Ok(())
    }

    fn remember(&mut self, edits: Edits) {
        self.past.push_front(edits);
        self.past.truncate(MOST_UNDONE);
    }

    /// Returns the edits that were replaced.
    fn write(&mut self, edits: Edits) -> Result<Edits> {
        // Another viewer may have the same folder open.
        let (folder, turn) = (output::folder_of(&self.path), self.path.with_extension("lock"));
        let locked = fs::create_dir_all(folder).and_then(|()| {
            let file = File::options().create(true).append(true).open(&turn)?;
            file.lock().map(|()| file)
        });
        let _turn =
            locked.map_err(|cause| output::Error::Write { path: self.path.clone(), cause })?;
        if let Some(stored) = self.read()?.filter(|stored| stored.revision != self.revision) {
            (self.edits, self.revision) = (stored.edits, stored.revision);
            (self.past, self.future) = Default::default();
            return Err(Failure::Stale);
        }
        let [opened, folder] =
            [&self.opened, folder].map(|path: &Path| path.canonicalize().unwrap_or(path.into()));
        let opened = pathdiff::diff_paths(&opened, folder).unwrap_or(opened).display().to_string();
        let stored = Stored { version: VERSION, opened, revision: self.revision + 1, edits };
        output::write(Destination::new(&self.path).known(), &[], |out| {
            Ok(serde_json::to_writer_pretty(out, &stored)?)
        })?;
        self.revision = stored.revision;
        Ok(std::mem::replace(&mut self.edits, stored.edits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_score(min_score: f64) -> Edits {
        let mut edits = Edits::default();
        edits.settings.min_score = min_score;
        edits
    }

    #[test]
    fn a_second_viewer_of_a_folder_overwrites_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Store::open(folder.path().join("out/a.edits.json"), folder.path()).unwrap();
        let (mut first, mut second) = (open(), open());
        first.change(0, with_score(0.3)).unwrap();
        assert!(matches!(second.change(0, with_score(0.7)), Err(Failure::Stale)));
        assert_eq!((&second.edits, &open().edits), (&with_score(0.3), &with_score(0.3)));
    }

    #[test]
    fn the_edits_of_another_file_of_the_same_name_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let [path, one, other] =
            ["a.edits.json", "one", "other"].map(|name| folder.path().join(name));
        [&one, &other].into_iter().try_for_each(fs::create_dir).unwrap();
        Store::open(path.clone(), &one).unwrap().change(0, with_score(0.3)).unwrap();
        let refusal = Store::open(path.clone(), &other).err().unwrap().to_string();
        assert!(refusal.contains("these are the edits of"), "{refusal}");
        fs::remove_dir(one).unwrap();
        assert_eq!(Store::open(path, &other).unwrap().edits, with_score(0.3));
    }

    #[test]
    fn version_1_opens_whole() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v1.edits.json");
        let stored: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let store = Store::open(path, Path::new("site")).unwrap();
        assert_eq!(serde_json::to_value(&store.edits).unwrap(), stored["edits"]);
        assert_eq!(
            store.edits.corrections_of("a.DZT").unwrap().kept[0].label.as_deref(),
            Some("gas")
        );
    }
}
