//! The rule: what may be replaced.

use std::fs::{self, File, Metadata};
use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

use super::Error;
use super::destination::{Destination, Naming};
use super::receipt::Receipt;
use crate::input::extension;

const PICTURES_AND_TABLES: [&str; 5] = ["png", "csv", "geojson", "vti", "vtk"];
/// Column names by which a table is known for a radar's log, for labels, or for coordinates.
const RECORD_COLUMNS: [&str; 9] =
    ["mrm", "nodeid", "risk", "cell", "x_start_m", "easting", "northing", "latitude", "longitude"];

/// What stands at an output's path.
#[derive(Debug)]
pub(super) struct Occupant {
    stamp: Option<(u64, Option<SystemTime>)>,
    /// Proves that Echolith wrote it.
    pub receipt: Option<Receipt>,
    /// Whether an output in its place gets a receipt.
    pub is_guarded: bool,
    is_write_protected: bool,
}

impl Occupant {
    pub fn new(to: &Destination) -> Self {
        let metadata = fs::symlink_metadata(&to.path).ok();
        let is_file = metadata.as_ref().is_some_and(Metadata::is_file);
        let is_guarded = match to.naming {
            Naming::Outright => {
                !PICTURES_AND_TABLES.contains(&&*extension(&to.path)) || holds_records(&to.path)
            }
            Naming::Guarded => true,
            Naming::Known => false,
        };
        Self {
            stamp: metadata.as_ref().map(stamp),
            receipt: (is_file && is_guarded).then(|| Receipt::find(&to.path)).flatten(),
            is_guarded,
            is_write_protected: metadata.is_some_and(|file| file.permissions().readonly()),
        }
    }

    pub fn exists(&self) -> bool {
        self.stamp.is_some()
    }

    /// Whether nobody has touched the path since.
    pub fn is_current(&self, to: &Destination) -> bool {
        fs::symlink_metadata(&to.path).ok().as_ref().map(stamp) == self.stamp
    }

    /// Refuses unless it may be replaced or removed.
    pub fn check(&self, to: &Destination) -> Result<(), Error> {
        let path = to.path.clone();
        if to.is_forced || !self.exists() {
            return Ok(());
        } else if self.is_write_protected {
            return Err(Error::WriteProtected(path));
        } else if self.is_guarded && self.receipt.is_none() {
            return Err(Error::Foreign(path));
        }
        let own = to.origin.as_ref().and_then(|origin| origin.canonicalize().ok());
        match own.and_then(|own| self.receipt.as_ref()?.origin().filter(|other| *other != own)) {
            Some(input) => Err(Error::OfAnotherInput { path, input }),
            None => Ok(()),
        }
    }
}

fn stamp(file: &Metadata) -> (u64, Option<SystemTime>) {
    (file.len(), file.modified().ok())
}

fn holds_records(path: &Path) -> bool {
    let mut start = Vec::new();
    if extension(path) == "csv" && path.is_file() {
        // What cannot be read is no log that anybody uses.
        let _ = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
    }
    let start = encoding_rs::UTF_8.decode(&start).0.to_lowercase();
    start
        .split([',', ';', '\t', '\r', '\n'])
        .map(|cell| cell.trim_matches([' ', '"']))
        .any(|cell| RECORD_COLUMNS.iter().any(|name| cell.starts_with(name)))
}
