//! Slurm's own programs.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::Error;

/// A job or an array's task that is waiting or running.
pub(super) struct Queued {
    /// Of the whole array, for a task.
    pub job: u64,
    pub index: Option<usize>,
}

fn run(
    program: &'static str,
    prepare: impl FnOnce(&mut Command) -> &mut Command,
) -> Result<String, Error> {
    let output = prepare(&mut Command::new(program)).output();
    let output = output.map_err(|cause| Error::NoSlurm { program, cause })?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr).trim().into();
        return Err(Error::Refused { program, message });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// The options that send a job's output to `name` in `folder`. Slurm takes the whole path as a
/// pattern, in which `%a` is the task's number.
pub(super) fn log_options(folder: &Path, name: &str) -> Result<Vec<String>, Error> {
    let folder = folder.to_str().ok_or_else(|| Error::Unquotable(folder.into()))?;
    if !folder.contains('\\') {
        return Ok(vec![format!("--output={}/{name}", folder.replace('%', "%%"))]);
    }
    // One backslash turns off every `%`, so the tasks have to share a log.
    let log = format!("--output={}/{}", folder.replace('\\', r"\\"), name.replace("%a", "all"));
    Ok(vec![log, "--open-mode=append".into()])
}

/// Returns the new job's number.
pub(super) fn sbatch(arguments: &[OsString]) -> Result<u64, Error> {
    let printed = run("sbatch", |command| command.arg("--parsable").args(arguments))?;
    // The cluster's name may follow, and a site's notices may come first.
    let number = printed.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok());
    number.ok_or(Error::Refused {
        program: "sbatch",
        message: format!("it printed {printed:?}, and no job number"),
    })
}

/// This user's jobs of one name.
pub(super) fn queued(name: &str, clusters: Option<&str>) -> Result<Vec<Queued>, Error> {
    let printed = run("squeue", |command| {
        // A user's own filters would hide jobs.
        for (variable, _) in std::env::vars_os() {
            if variable.as_encoded_bytes().starts_with(b"SQUEUE_") {
                command.env_remove(variable);
            }
        }
        command
            .args(["--me", "--all", "--noheader", "--array", "--format=%F %K %T", "--name", name])
            .args(clusters.map(|clusters| format!("--clusters={clusters}")))
    })?;
    let parse = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        // One that is completing has ended, well or badly.
        [job, index, state] if state != "COMPLETING" => {
            Some(Queued { job: job.parse().ok()?, index: index.parse().ok() })
        }
        _ => None,
    };
    Ok(printed.lines().filter_map(parse).collect())
}
