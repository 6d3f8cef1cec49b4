#![doc = include_str!("../README.md")]

mod client;
mod options;
mod script;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use echolith_core::output::Destination;
use echolith_core::{ErrorKind, Shard, output};
use serde::Serialize;
use sha2::{Digest, Sha256};

/// Why a job was not submitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One of Slurm's programs could not be started.
    #[error("cannot run {program}: {cause}; submit from a machine that has Slurm's commands")]
    NoSlurm {
        /// `sbatch` or `squeue`.
        program: &'static str,
        /// The refusal.
        #[source]
        cause: std::io::Error,
    },
    /// Slurm said no.
    #[error("{program} failed: {message}")]
    Refused {
        /// `sbatch` or `squeue`.
        program: &'static str,
        /// What it printed.
        message: String,
    },
    /// A path or an argument has no spelling that Slurm takes.
    #[error("{0:?} cannot be passed to Slurm")]
    Unquotable(OsString),
    /// `--mem` is too little.
    #[error("a task needs about {} MB of memory, and --mem allows {} MB", needed.div_ceil(1 << 20), allowed >> 20)]
    Memory {
        /// In bytes.
        needed: u64,
        /// In bytes.
        allowed: u64,
    },
    /// A script could not be written.
    #[error(transparent)]
    Output(#[from] output::Error),
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::NoSlurm { .. } | Self::Refused { .. } => ErrorKind::System,
            Self::Unquotable(_) | Self::Memory { .. } => ErrorKind::Setting,
            Self::Output(cause) => cause.kind(),
        }
    }
}

/// A command that can be run in shards.
#[derive(Debug, Clone, Default)]
pub struct Job {
    /// Where the commands run. The nodes must see it, and every other path, under the same name.
    pub working_folder: PathBuf,
    /// Takes the scripts and the logs.
    pub folder: PathBuf,
    /// Replaces scripts in that folder that Echolith did not write.
    pub force: bool,
    /// The number of shards.
    pub tasks: usize,
    /// The program and its arguments. Each task adds `--shard I/N`.
    pub command: Vec<OsString>,
    /// Whether each task also adds `--output` and its [`Self::shard_path`].
    pub writes_shard_files: bool,
    /// Changes whenever the inputs do.
    pub fingerprint: String,
    /// What joins the shards, if anything has to.
    pub merge: Option<Merge>,
    /// Asks for one GPU for each task.
    pub needs_gpu: bool,
    /// The least memory in which a task can run, if that is known.
    pub memory_bytes: Option<u64>,
    /// Options of `sbatch` for the array and the merge, such as `--partition=long`. Of `--array`,
    /// only a throttle such as `%2` counts.
    pub options: Vec<String>,
}

/// The last step of a [`Job`].
#[derive(Debug, Clone, Default)]
pub struct Merge {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// What it writes. It is run again if one of them is gone or has changed.
    pub results: Vec<PathBuf>,
    /// Options of `sbatch` that follow the job's, and so override them.
    pub options: Vec<String>,
}

/// What was found and done: what `echolith slurm --json` prints. Tasks count from 0.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Submission {
    /// Tasks whose results are there already.
    pub finished: Vec<usize>,
    /// Tasks that an earlier submission still has waiting or running.
    pub queued: Vec<usize>,
    /// The others.
    pub submitted: Vec<usize>,
    /// Slurm's number for their array.
    pub array_job: Option<u64>,
    /// Slurm's number for the merge, whether new or still waiting.
    pub merge_job: Option<u64>,
    /// The calls of `sbatch`, as a shell would take them.
    pub commands: Vec<String>,
    /// Where the scripts and the logs are.
    pub folder: PathBuf,
}

impl Job {
    /// The folder of the shards' files.
    pub fn shards_folder(&self) -> PathBuf {
        self.folder.join(format!("shards-of-{}", self.tasks))
    }

    /// The file of one shard, if the job [writes such](Self::writes_shard_files).
    pub fn shard_path(&self, shard: Shard) -> PathBuf {
        self.shards_folder().join(format!("{}.h5", shard.index()))
    }

    /// Writes the scripts, and submits each shard that is neither finished nor in the queue, then
    /// the merge unless it has been done. With `dry_run`, Slurm is not called at all.
    pub fn submit(
        &self,
        is_finished: impl Fn(Shard) -> bool,
        dry_run: bool,
    ) -> Result<Submission, Error> {
        if let Some((needed, allowed)) = self.memory_bytes.zip(options::memory_bytes(&self.options))
            && needed > allowed
        {
            return Err(Error::Memory { needed, allowed });
        }
        let task_script = script::task(self)?;
        let digest = Sha256::new().chain_update(&task_script).chain_update(&self.fingerprint);
        let name = format!("echolith-{:.12x}", digest.finalize());
        let merge_name = format!("{name}-merge");

        // The queue comes first: a task that ends in between is then found in one or the other.
        let clusters = options::value(&self.options, "--clusters", Some("-M"));
        let queued = |name| if dry_run { Ok(Vec::new()) } else { client::queued(name, clusters) };
        let (tasks, merges) = (queued(&name)?, queued(&merge_name)?);
        let mut done = self.sort_tasks(&tasks, is_finished);
        let scripts = Destination::new(&done.folder).force(self.force);
        if !done.submitted.is_empty() {
            let gpu = self.needs_gpu.then(|| "--gres=gpu:1".into());
            let own = [
                format!("--job-name={name}"),
                format!("--array={}{}", ranges(&done.submitted), options::throttle(&self.options)),
            ];
            let options = gpu.into_iter().chain(options::without_array(&self.options)).chain(own);
            done.array_job = done.sbatch(
                scripts.join("task.sh"),
                "task-%a.log",
                &task_script,
                options,
                dry_run,
            )?;
        }

        let Some(merge) = &self.merge else { return Ok(done) };
        let receipt = done.folder.join(script::RECEIPT);
        let is_merged = merge
            .results
            .iter()
            .all(|result| is_current(&receipt, &name, &self.working_folder.join(result)));
        if done.submitted.is_empty() && (!merges.is_empty() || (tasks.is_empty() && is_merged)) {
            done.merge_job = merges.last().map(|merge| merge.job);
            return Ok(done);
        }
        let arrays = tasks.iter().map(|task| task.job).chain(done.array_job);
        let mut awaited: BTreeSet<String> = arrays.map(|job| format!(":{job}")).collect();
        awaited.extend((dry_run && !done.submitted.is_empty()).then(|| ":ARRAY_JOB".into()));
        // After any end, not only a good one: the merge then names what is missing, and leaves the queue.
        let dependency = (!awaited.is_empty())
            .then(|| format!("--dependency=afterany{}", String::from_iter(awaited)));
        let own = dependency.into_iter().chain([format!("--job-name={merge_name}")]);
        let options = options::without_array(&self.options).chain(merge.options.clone()).chain(own);
        done.merge_job = done.sbatch(
            scripts.join("merge.sh"),
            "merge.log",
            &script::merge(self, merge, &name)?,
            options,
            dry_run,
        )?;
        Ok(done)
    }

    fn sort_tasks(
        &self,
        queue: &[client::Queued],
        is_finished: impl Fn(Shard) -> bool,
    ) -> Submission {
        let queued: BTreeSet<usize> = queue.iter().filter_map(|task| task.index).collect();
        let mut sorted =
            Submission { folder: self.working_folder.join(&self.folder), ..Submission::default() };
        for shard in (0..self.tasks).filter_map(|index| Shard::new(index, self.tasks).ok()) {
            let list = if queued.contains(&shard.index()) {
                &mut sorted.queued
            } else if is_finished(shard) {
                &mut sorted.finished
            } else {
                &mut sorted.submitted
            };
            list.push(shard.index());
        }
        sorted
    }
}

impl Submission {
    fn sbatch(
        &mut self,
        to: Destination,
        log: &str,
        script: &[u8],
        options: impl Iterator<Item = String>,
        dry_run: bool,
    ) -> Result<Option<u64>, Error> {
        let mut arguments: Vec<OsString> = client::log_options(&self.folder, log)?
            .into_iter()
            .chain(options)
            .map(Into::into)
            .collect();
        output::write(&to, &[], |out| out.write_all(script))?;
        arguments.push(to.path().into());
        self.commands
            .push(format!("sbatch {}", String::from_utf8_lossy(&script::words(&arguments)?)));
        if dry_run { Ok(None) } else { client::sbatch(&arguments).map(Some) }
    }
}

impl fmt::Display for Submission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { finished, queued, submitted, array_job, merge_job, folder, .. } = self;
        if queued.is_empty() && array_job.is_none() && merge_job.is_none() {
            return f.write_str("everything is finished; nothing was submitted");
        }
        let as_job = format!("submitted as job {}", array_job.unwrap_or_default());
        let states = [(finished, "finished"), (queued, "still in the queue"), (submitted, &as_job)];
        for (tasks, state) in states.into_iter().filter(|(tasks, _)| !tasks.is_empty()) {
            writeln!(f, "task(s) {}: {state}", ranges(tasks))?;
        }
        merge_job.iter().try_for_each(|job| writeln!(f, "the merge is job {job}"))?;
        write!(f, "the scripts and logs are in {}", folder.display())
    }
}

/// Whether this job's merge has succeeded, and its result has not been touched since.
fn is_current(receipt: &Path, name: &str, result: &Path) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    std::fs::read_to_string(receipt).is_ok_and(|text| text.trim() == name)
        && modified(result).is_some_and(|written| Some(written) <= modified(receipt))
}

/// Rising numbers as Slurm spells them, such as `0-3,7`.
fn ranges(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}
