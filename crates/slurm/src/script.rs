//! The job scripts. Every word that comes from a user is quoted, and none goes into an `#SBATCH`
//! line, which Slurm reads by rules of its own.

use std::ffi::OsStr;

use super::{Error, Job, Merge};

/// Holds the name of the job whose merge last succeeded.
pub(super) const RECEIPT: &str = "merged";

pub(super) fn words(words: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<u8>, Error> {
    let quote = |word: &OsStr| {
        let quoted = shlex::bytes::try_quote(word.as_encoded_bytes());
        quoted.map(Vec::from).map_err(|_| Error::Unquotable(word.into()))
    };
    let quoted: Result<Vec<_>, _> = words.into_iter().map(|word| quote(word.as_ref())).collect();
    Ok(quoted?.join(&b' '))
}

fn start(job: &Job) -> Result<Vec<u8>, Error> {
    // Where Slurm does not confine a task, it would otherwise start a thread for each of the node's cores.
    let threads = b"\nexport RAYON_NUM_THREADS=\"${SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}\"\n";
    Ok([&b"#!/bin/sh\nset -e\ncd "[..], &words([&job.working_folder])?, threads].concat())
}

pub(super) fn task(job: &Job) -> Result<Vec<u8>, Error> {
    const INDEX: &str = "\"$SLURM_ARRAY_TASK_ID\"";
    // What follows `--` is no longer taken as an option.
    let options = job.command.iter().take_while(|word| *word != "--").count();
    let (options, rest) = job.command.split_at(options);
    let mut script = [start(job)?, b"exec ".into(), words(options)?].concat();
    script.extend(format!(" --shard {INDEX}/{}", job.tasks).bytes());
    if job.writes_shard_files {
        script.extend([&b" --output="[..], &words([job.shards_folder()])?].concat());
        script.extend(format!("/{INDEX}.h5").bytes());
    }
    if !rest.is_empty() {
        script.extend([&b" "[..], &words(rest)?].concat());
    }
    script.push(b'\n');
    Ok(script)
}

pub(super) fn merge(job: &Job, merge: &Merge, name: &str) -> Result<Vec<u8>, Error> {
    let sign = format!("\necho {name} > ").into_bytes();
    let receipt = words([job.folder.join(RECEIPT)])?;
    Ok([start(job)?, words(&merge.command)?, sign, receipt, b"\n".into()].concat())
}
