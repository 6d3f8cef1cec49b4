//! Hands live lines to a reader while they are fresh, and never lets a backlog form.

use std::ops::ControlFlow;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use echolith_core::Warning;

use super::{FRESH, Fault};
use crate::line::Line;

/// Room for the fresh lines of the fastest radars. More would be stale anyway.
pub(super) const QUEUE: usize = 1024;
const POLL: Duration = Duration::from_millis(1);

/// Where the lines of a [`Session`](super::Session) go.
pub trait Sink {
    /// Takes a line that is at most 0.25 s old. Breaking ends the watch.
    fn line(&mut self, line: Line) -> ControlFlow<()>;

    /// Takes a warning. Each is given once.
    fn warn(&mut self, warning: Warning);

    /// Whether earlier lines still lie unread, as in a pipe. Then the next is held back.
    fn has_backlog(&mut self) -> bool {
        false
    }
}

/// Keeps the lines, and no warnings.
impl Sink for Vec<Line> {
    fn line(&mut self, line: Line) -> ControlFlow<()> {
        self.push(line);
        ControlFlow::Continue(())
    }

    fn warn(&mut self, _: Warning) {}
}

/// Passes on `lines`, each with the moment that it was made, until they end or `sink` breaks.
pub(super) fn deliver(
    lines: &Receiver<(Instant, Line)>,
    warnings: &Receiver<Warning>,
    fault_line: impl Fn(Fault) -> Line,
    sink: &mut impl Sink,
) -> ControlFlow<()> {
    // When the last line was made, if it gave the zones free.
    let mut freed: Option<Instant> = None;
    let mut is_behind = false;
    while let Ok(mut next) = lines.recv() {
        warnings.try_iter().for_each(|warning| sink.warn(warning));
        while sink.has_backlog() && next.0.elapsed() < FRESH {
            // A line in a pipe cannot be taken back, but it can be kept from being the last word.
            if freed.take_if(|made| made.elapsed() >= FRESH).is_some() {
                sink.line(fault_line(Fault::Stale))?;
            }
            std::thread::sleep(POLL);
        }
        if is_behind && !sink.has_backlog() {
            next = lines.try_iter().last().unwrap_or(next);
        }
        let (made, line) = next;
        is_behind = made.elapsed() >= FRESH;
        if !is_behind {
            freed = (line.reading().risk == Some(0)).then_some(made);
            sink.line(line)?;
        }
    }
    sink.line(fault_line(Fault::Stopped))
}
