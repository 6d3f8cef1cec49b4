//! Results go to standard output; progress, warnings and errors go to standard error.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use echolith::Warning;

use crate::flags::spell;
use crate::progress::suspend;

/// A reader that stops early, such as `head`, is no error.
pub fn print(result: impl Display) -> anyhow::Result<()> {
    match suspend(|| writeln!(io::stdout().lock(), "{result}")) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::anyhow!("cannot print: {error}"))
        }
        _ => Ok(()),
    }
}

pub fn print_json(result: &impl serde::Serialize) -> anyhow::Result<()> {
    print(serde_json::to_string_pretty(result)?)
}

pub fn report(result: &(impl Display + serde::Serialize), as_json: bool) -> anyhow::Result<()> {
    if as_json { print_json(result) } else { print(result) }
}

pub fn note(message: impl Display) {
    // With standard error closed there is nobody to tell.
    let _ = suspend(|| writeln!(io::stderr().lock(), "{message}"));
}

/// Refuses arguments that do not go together, as clap does: with exit status 2.
pub fn require(is_met: bool, message: impl Display) -> anyhow::Result<()> {
    if is_met { Ok(()) } else { Err(usage(message)) }
}

pub fn usage(message: impl Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format_args!("{message}\n")).into()
}

pub fn warn(warnings: &[Warning]) {
    warnings
        .iter()
        .for_each(|warning| note(format_args!("warning: {}", spell(warning.to_string()))));
}

/// As [`warn`], for a report that will be saved or printed as JSON, and should name flags too.
pub fn warn_and_spell(warnings: &mut [Warning]) {
    spell_all(warnings);
    warn(warnings);
}

pub fn spell_all(warnings: &mut [Warning]) {
    warnings.iter_mut().for_each(|warning| warning.0 = spell(std::mem::take(&mut warning.0)));
}

/// The error's message, and those of its causes that it does not quote already.
pub fn explain(error: &dyn Error) -> String {
    let causes =
        std::iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string);
    spell(causes.fold(error.to_string(), |message, cause| {
        if message.contains(&cause) { message } else { format!("{message}: {cause}") }
    }))
}

pub fn error(error: &dyn Error) {
    note(format_args!("error: {}", explain(error)));
}

pub fn wrote<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) {
    paths.into_iter().for_each(|path| note(format_args!("wrote {}", path.display())));
}
