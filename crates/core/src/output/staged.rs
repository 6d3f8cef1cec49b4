//! Files that are finished, and take their names together.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::occupant::Occupant;
use super::receipt::{self, Hashing, Receipt};
use super::temporary::Temporary;
use super::{Destination, Error, check_not_input, folder_of, prepare, refused};

/// A result with more files than this closes the others early, since systems limit the open ones.
const MOST_OPEN: usize = 64;

/// A finished file that does not have its name yet. Dropping it leaves nothing behind.
#[derive(Debug)]
#[must_use = "the file appears only on commit"]
pub struct Staged {
    to: Destination,
    occupant: Occupant,
    change: Change,
}

#[derive(Debug)]
enum Change {
    Write(Temporary, Receipt),
    Remove,
    /// Somebody else's file already holds these very bytes.
    Keep,
}

impl Staged {
    /// Gives the file its name.
    pub fn commit(self) -> Result<(), Error> {
        let mut outputs = Outputs::new(&[]);
        outputs.push(self)?;
        outputs.commit().map(drop)
    }

    /// Another run may have written the path while this one worked.
    fn look_again(&mut self) -> Result<(), Error> {
        if self.occupant.is_current(&self.to) {
            return Ok(());
        }
        self.occupant = Occupant::new(&self.to);
        match self.change {
            Change::Keep => Err(Error::Foreign(self.to.path.clone())),
            _ => self.occupant.check(&self.to),
        }
    }

    fn closed(mut self) -> Result<Self, Error> {
        if let Change::Write(temporary, receipt) = self.change {
            let path = self.to.path();
            let named = temporary.close(folder_of(path)).map_err(refused(path))?;
            self.change = Change::Write(Temporary::Named(named), receipt);
        }
        Ok(self)
    }

    fn apply(self) -> io::Result<()> {
        let mut old = self.occupant.receipt.clone();
        match self.change {
            Change::Write(temporary, new) => {
                // The receipt comes first, so that a killed run leaves no file without one.
                if self.occupant.is_guarded {
                    new.issue(self.to.origin.as_deref())?;
                }
                temporary.close(folder_of(&self.to.path))?.persist(&self.to.path)?;
                old.take_if(|old| *old == new);
            }
            Change::Remove if self.occupant.exists() => fs::remove_file(&self.to.path)?,
            Change::Remove | Change::Keep => return Ok(()),
        }
        old.iter().for_each(Receipt::withdraw);
        Ok(())
    }
}

/// Runs `fill` on a temporary file beside the destination, creating the folder if need be.
pub fn stage(
    to: impl Into<Destination>,
    inputs: &[PathBuf],
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Staged, Error> {
    let to = to.into();
    let (occupant, path) = (prepare(&to, inputs)?, to.path());
    if let Err(refusal) = occupant.check(&to) {
        let is_kept = already_holds(path, fill);
        return is_kept.then_some(Staged { to, occupant, change: Change::Keep }).ok_or(refusal);
    }
    let (temporary, receipt) = Temporary::filled(folder_of(path), |file| {
        let mut writer = BufWriter::new(Hashing::new(path, file));
        fill(&mut writer)?;
        writer.flush()?;
        // Some file systems tell of a full disk only now, when the old file is still there.
        if occupant.exists() {
            file.sync_data()?;
        }
        Ok(writer.get_ref().receipt())
    })
    .map_err(refused(path))?;
    Ok(Staged { to, occupant, change: Change::Write(temporary, receipt) })
}

/// Whether `fill` would write what the file holds. It is stopped at the first difference.
fn already_holds(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> bool {
    struct Comparing(BufReader<File>);

    impl Write for Comparing {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let held = self.0.fill_buf()?;
            let count = held.len().min(bytes.len());
            if held[..count] != bytes[..count] {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
            self.0.consume(count);
            Ok(count)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let compare = || {
        let mut file = Comparing(BufReader::new(File::open(path)?));
        fill(&mut file)?;
        file.0.fill_buf().map(<[u8]>::is_empty)
    };
    path.is_file() && compare().unwrap_or(false)
}

/// The files of one result. Unless all may be written, none is, and two runs onto one name do not
/// mix theirs.
#[must_use = "the files appear only on commit"]
pub struct Outputs<'a> {
    inputs: &'a [PathBuf],
    staged: Vec<Staged>,
    older: Vec<Box<dyn Iterator<Item = PathBuf> + 'a>>,
}

impl<'a> Outputs<'a> {
    /// None of `inputs` is ever replaced or removed.
    pub fn new(inputs: &'a [PathBuf]) -> Self {
        Self { inputs, staged: Vec::new(), older: Vec::new() }
    }

    /// Adds a file with these bytes.
    pub fn add(
        &mut self,
        to: impl Into<Destination>,
        bytes: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        self.fill(to, |out| out.write_all(bytes.as_ref()))
    }

    /// Adds a file that `fill` writes.
    pub fn fill(
        &mut self,
        to: impl Into<Destination>,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.push(stage(to, self.inputs, fill)?)
    }

    /// Adds a file that was staged elsewhere.
    pub fn push(&mut self, staged: Staged) -> Result<(), Error> {
        self.staged.push(if self.staged.len() < MOST_OPEN { staged } else { staged.closed()? });
        Ok(())
    }

    /// Names a sidecar that this result lacks. One that is there would be taken for part of it, so
    /// it is removed by the rule for replacing it.
    pub fn without(&mut self, to: impl Into<Destination>) -> Result<(), Error> {
        let to = to.into().guarded();
        let occupant = prepare(&to, self.inputs)?;
        occupant.check(&to)?;
        self.staged.insert(0, Staged { to, occupant, change: Change::Remove });
        Ok(())
    }

    /// Names numbered files that an earlier, longer run may have left. Only those that Echolith
    /// wrote are removed, forced or not. `paths` is gone through on commit.
    pub fn remove_older(&mut self, paths: impl IntoIterator<Item = PathBuf> + 'a) {
        self.older.push(Box::new(paths.into_iter()));
    }

    /// As [`Self::remove_older`], for an endless series, which is followed up to its first gap.
    pub fn remove_numbered(
        &mut self,
        series: impl IntoIterator<Item = impl Into<Destination>, IntoIter: 'a>,
    ) {
        let paths = series.into_iter().map(|to| to.into().path);
        self.remove_older(paths.take_while(|path| path.is_file()));
    }

    /// Gives the files their names, and returns those.
    pub fn commit(mut self) -> Result<Vec<PathBuf>, Error> {
        // In one order for all runs, so that no two wait for each other.
        let folders: BTreeSet<PathBuf> = (self.staged.iter())
            .filter(|one| one.occupant.is_guarded)
            .filter_map(|one| folder_of(&one.to.path).canonicalize().ok())
            .collect();
        let lock = |folder: &PathBuf| receipt::lock(folder).map_err(refused(folder));
        let _locks = folders.iter().map(lock).collect::<Result<Vec<_>, _>>()?;
        self.staged.iter_mut().try_for_each(Staged::look_again)?;

        let written = self.staged.iter().filter(|one| !matches!(one.change, Change::Remove));
        let paths = written.map(|one| one.to.path.clone()).collect();
        for path in self.older.into_iter().flatten() {
            let to = Destination::new(path).guarded();
            let occupant = Occupant::new(&to);
            if occupant.check(&to).and(check_not_input(&to.path, self.inputs)).is_ok() {
                self.staged.push(Staged { to, occupant, change: Change::Remove });
            }
        }
        // Whatever can run out of space comes before the first file is replaced.
        for one in self.staged.into_iter().map(Staged::closed).collect::<Result<Vec<_>, _>>()? {
            let refusal = refused(&one.to.path);
            one.apply().map_err(refusal)?;
        }
        Ok(paths)
    }
}
