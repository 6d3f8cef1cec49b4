//! One bar for the whole command, which appears after a second. A log gets plain lines in its place.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use echolith::Progress;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

const QUIET: Duration = Duration::from_secs(1);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

static BAR: LazyLock<ProgressBar> =
    LazyLock::new(|| ProgressBar::hidden().with_style(style("{spinner} working for {elapsed}")));

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

/// Work that cannot say how far it is shows its time.
pub fn start() {
    let bar = &*BAR;
    // The work can do without it.
    let _ = thread::Builder::new().spawn(move || {
        thread::sleep(QUIET);
        if io::stderr().is_terminal() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
            bar.enable_steady_tick(Duration::from_millis(200));
        } else {
            log(bar);
        }
    });
}

pub fn stop() {
    BAR.finish_and_clear();
}

/// Takes the bar off the screen while `write` runs.
pub fn suspend<T>(write: impl FnOnce() -> T) -> T {
    BAR.suspend(write)
}

/// Moves the bar.
pub fn bar() -> Progress {
    Progress::new(|done, total| {
        if BAR.length() != Some(total) {
            BAR.set_style(style("{spinner} {wide_bar} {percent:>3} %, {eta} left"));
            BAR.set_length(total);
            BAR.reset_eta();
        }
        BAR.set_position(done);
        ControlFlow::Continue(())
    })
}

fn log(bar: &ProgressBar) {
    let mut told = 0;
    loop {
        thread::sleep(LOG_INTERVAL);
        let percent = bar.position().saturating_mul(100) / bar.length().unwrap_or(1).max(1);
        if percent != told && !bar.is_finished() {
            crate::terminal::note(format_args!("{percent} %, {} left", HumanDuration(bar.eta())));
            told = percent;
        }
    }
}
