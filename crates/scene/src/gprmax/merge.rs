//! Joins the shards of a B-scan.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use echolith_core::output::Destination;
use echolith_core::{Fault, Faults, input};
use ndarray::{Array3, Axis};

use super::output::write_with;
use super::shard::ShardFile;
use crate::Recordings;
use crate::error::Result;

/// More missing shards than a message shows.
const MAX_MISSING: usize = 10_000;

/// Writes the file that a single run would have written, and returns its number of traces.
///
/// `parts` are the shards' files in any order, or folders of them. Unless each shard of one B-scan
/// is there once and whole, [`Parts`](crate::Error::Parts) names all that are not.
pub fn merge(parts: &[PathBuf], output: impl Into<Destination>) -> Result<usize> {
    let output = &output.into();
    let paths = files_in(parts, output.path())?;
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    for path in &paths {
        match ShardFile::open(path) {
            Ok(file) => files.push((path, file)),
            Err(fault) => faults.push(fault),
        }
    }
    // The B-scan is the one that most of the files belong to, or else the first's.
    let mut votes = HashMap::new();
    files.iter().for_each(|(_, file)| *votes.entry(job(file)).or_insert(0) += 1);
    let Some((model_path, model)) = files.iter().rev().max_by_key(|(_, file)| votes[&job(file)])
    else {
        Faults::check(faults)?;
        return Err(Faults(vec![Fault::Missing("every shard".into())]).into());
    };

    let mut found: BTreeMap<usize, &PathBuf> = BTreeMap::new();
    for (path, file) in &files {
        if let Some(cause) = difference(file, model) {
            let cause = format!("{cause} as {} does", model_path.display());
            faults.push(Fault::Foreign { path: path.into(), cause });
        } else if let Some(first) = found.insert(file.shard.index(), path) {
            let part = format!("shard {}", file.shard);
            faults.push(Fault::Repeated { part, first: first.into(), second: path.into() });
        }
    }
    let count = model.shard.count();
    let missing = (0..count).filter(|index| !found.contains_key(index)).take(MAX_MISSING);
    faults.extend(missing.map(|index| Fault::Missing(format!("shard {index}/{count}"))));
    Faults::check(faults)?;

    let header = &model.header;
    let mut samples = Array3::zeros((header.traces, header.channels(), header.iterations));
    for Recordings { traces, samples: own } in files.iter().map(|(_, file)| &file.recordings) {
        for (&trace, own) in traces.iter().zip(own.outer_iter()) {
            samples.index_axis_mut(Axis(0), trace).assign(&own);
        }
    }
    let recordings = Recordings { traces: (0..header.traces).collect(), samples };
    write_with(header, &recordings, output, &paths)?;
    Ok(header.traces)
}

/// What the shards of one B-scan have in common.
fn job(file: &ShardFile) -> (&str, [usize; 4]) {
    let header = &file.header;
    (&file.model, [header.channels(), header.iterations, header.traces, file.shard.count()])
}

fn difference(file: &ShardFile, model: &ShardFile) -> Option<String> {
    let (
        (name, [size @ .., traces, shards]),
        (wanted_name, [wanted_size @ .., wanted_traces, wanted_shards]),
    ) = (job(file), job(model));
    if (name, size) != (wanted_name, wanted_size) {
        Some("it does not come from the same model".into())
    } else if traces != wanted_traces {
        Some(format!("it belongs to a B-scan of {traces} traces, and not of {wanted_traces}"))
    } else {
        (shards != wanted_shards)
            .then(|| format!("it counts {shards} shards, and not {wanted_shards}"))
    }
}

/// A folder stands for the HDF5 files in it, apart from the output of an earlier merge.
fn files_in(parts: &[PathBuf], output: &Path) -> Result<Vec<PathBuf>> {
    let output = output.canonicalize().ok();
    let is_part = |path: &PathBuf| {
        super::has_output_ending(path) && (output.is_none() || path.canonicalize().ok() != output)
    };
    let mut files = Vec::new();
    for part in parts {
        if !part.is_dir() {
            files.push(part.clone());
            continue;
        }
        files.extend(input::entries(part)?.into_iter().filter(is_part));
    }
    Ok(files)
}
