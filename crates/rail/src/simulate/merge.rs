//! Joining what shards have left in one folder or several, without the track's file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use echolith_core::output::Destination;
use echolith_core::{Fault, Faults, Shard, input, output};
use echolith_scene::Mesh;
use serde::{Deserialize, Serialize};

use super::{Simulator, segment};
use crate::error::{Error, Result};
use crate::track::{Object, Track};

const PLAN_FILE: &str = "plan.json";
const PLAN_VERSION: u32 = 1;
/// The meshes are in it.
const MAX_PLAN_BYTES: u64 = 2 << 30;
/// More missing segments than a message shows.
const MAX_MISSING: usize = 10_000;

/// What the segments beside it are cut from.
#[derive(Serialize, Deserialize)]
struct Plan {
    version: u32,
    track: Track,
    meshes: Vec<(Object, Mesh)>,
}

/// The folder itself if a track has been simulated into it, or else those within it that are such.
pub fn segmented_folders(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let folder = folder.as_ref();
    if segment::folder(folder).is_dir() {
        return vec![folder.into()];
    }
    let mut tracks = input::entries(folder).unwrap_or_default();
    tracks.retain(|track| segment::folder(track).is_dir());
    tracks
}

/// Joins the segments in `parts` into the folder `output`, which may be one of them, and returns
/// the survey's path. Nothing is simulated.
///
/// The track is that of the first part. Unless each of its segments is there once and whole,
/// [`Error::Parts`] names all that are not.
pub fn merge(parts: &[PathBuf], output: impl Into<Destination>) -> Result<PathBuf> {
    let output = &output.into();
    let simulator = Simulator::from_plan(parts.first().map_or(output.path(), PathBuf::as_path))?;
    let found = simulator.find_segments(parts)?;
    for index in simulator.prepare(output, Shard::default())?.0 {
        let copy = |out: &mut dyn std::io::Write| {
            std::io::copy(&mut std::fs::File::open(&found[&index])?, out).map(drop)
        };
        output::write(segment::destination(output, index), &[], copy)?;
    }
    simulator.join(output)
}

impl Simulator {
    /// Leaves in `folder` all that [`merge`] needs besides the segments. Returns the shard's
    /// segments that are still to be made, and the number of those that are done.
    pub fn prepare(
        &self,
        folder: impl Into<Destination>,
        shard: Shard,
    ) -> Result<(Vec<usize>, usize)> {
        let to = folder.into();
        let folder = to.path();
        if !segment::folder(folder).exists() {
            super::join::RESULTS
                .iter()
                .try_for_each(|name| output::check_writable(to.join(name), &[]))?;
        }
        // This comes first, since it refuses the folder of another track.
        let missing = self.missing(folder, shard)?;
        let plan =
            Plan { version: PLAN_VERSION, track: self.track.clone(), meshes: self.meshes.clone() };
        let path = segment::folder(folder).join(PLAN_FILE);
        output::write(to.at(path).known(), &[], |out| Ok(serde_json::to_writer(out, &plan)?))?;
        Ok(missing)
    }

    fn from_plan(folder: &Path) -> Result<Self> {
        let path = segment::folder(folder).join(PLAN_FILE);
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::file(
                &path,
                format_args!("{cause}; any `rail simulate` of the track writes it again"),
            )
        };
        let bytes =
            input::read(&path, MAX_PLAN_BYTES).map_err(|refused| unusable(&refused.cause))?;
        let plan: Plan = serde_json::from_slice(&bytes).map_err(|cause| unusable(&cause))?;
        if plan.version != PLAN_VERSION {
            return Err(unusable(&"is of a later release"));
        }
        plan.track.check().map_err(|cause| unusable(&cause))?;
        Ok(Self::with_meshes(plan.track, plan.meshes))
    }

    /// The file of each segment.
    fn find_segments(&self, parts: &[PathBuf]) -> Result<BTreeMap<usize, PathBuf>> {
        let (mut files, mut faults, fingerprint) = (Vec::new(), Vec::new(), self.fingerprint());
        for part in parts {
            let mut paths = input::entries(&segment::folder(part))?;
            paths.retain(|path| echolith_scene::gprmax::has_output_ending(path));
            for path in paths {
                match self.inspect(&path, &fingerprint) {
                    Ok((index, _)) => files.push((path != segment::path(part, index), index, path)),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        // Those that have their own name come first.
        files.sort_by_key(|&(is_misnamed, ..)| is_misnamed);
        let mut found: BTreeMap<usize, PathBuf> = BTreeMap::new();
        for (is_misnamed, index, path) in files {
            let part = format!("segment {index}");
            if let Some(first) = found.get(&index) {
                faults.push(Fault::Repeated { part, first: first.clone(), second: path });
            } else if is_misnamed {
                faults.push(Fault::Damaged {
                    path,
                    cause: format!("it holds {part} under another name"),
                });
            } else {
                found.insert(index, path);
            }
        }
        let missing =
            (0..self.segments()).filter(|index| !found.contains_key(index)).take(MAX_MISSING);
        faults.extend(
            missing.map(|index| Fault::Missing(format!("segment {index} of {}", self.segments()))),
        );
        Faults::check(faults)?;
        Ok(found)
    }
}
