//! Results go to standard output; progress, warnings and errors go to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;

use echolith::{Progress, Warning};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A reader that stops early, such as `head`, is no error.
pub fn print(result: impl Display) -> anyhow::Result<()> {
    match writeln!(io::stdout().lock(), "{result}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::anyhow!("cannot print: {error}"))
        }
        _ => Ok(()),
    }
}

pub fn print_json(result: &impl serde::Serialize) -> anyhow::Result<()> {
    print(serde_json::to_string_pretty(result)?)
}

pub fn note(message: impl Display) {
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr().lock(), "{message}");
}

pub fn warn(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
}

/// A bar that shows only on a terminal, and clears itself when dropped.
pub fn progress() -> Progress {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3} %, {eta} left")
        .expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    Progress::new(move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
        ControlFlow::Continue(())
    })
}
