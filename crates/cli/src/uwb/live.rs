use std::io::{self, Write};
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use echolith::Warning;
use echolith::uwb::Line;
use echolith::uwb::link::{self, Replay, Session, Sink};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::read_log;
use super::watch::text;
use crate::force::Force;
use crate::{progress, terminal};

#[derive(clap::Args)]
#[command(next_help_heading = "Live radars")]
pub struct Live {
    /// The IP address of a radar, with :PORT unless that is 21210; repeat for more
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub radar: Vec<SocketAddr>,
    /// The time between scans [default: 33]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..=1000))]
    interval_ms: Option<u64>,
    /// The start of each scan [default: as the radar is set, like the next four]
    #[arg(long, value_name = "PS", allow_negative_numbers = true)]
    start_ps: Option<i32>,
    /// The end of each scan
    #[arg(long, value_name = "PS")]
    stop_ps: Option<i32>,
    /// The pulse integration index, 6 to 15
    #[arg(long, value_name = "N")]
    integration: Option<u16>,
    /// The transmit gain, 0 to 63
    #[arg(long, value_name = "N")]
    gain: Option<u8>,
    /// The code channel, 0 to 10; radars near each other need different ones
    #[arg(long, value_name = "N")]
    code_channel: Option<u8>,
    /// Stop after this many scans [default: at Ctrl-C]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    scans: Option<u64>,
    /// Write each scan to a log as it comes; one for each radar
    #[arg(long, value_name = "LOG")]
    record: Vec<PathBuf>,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let with_usual_port = |_| text.parse().map(|ip| SocketAddr::new(ip, link::PORT));
    text.parse().or_else(with_usual_port).map_err(|_| "give an IP address, with or without :PORT")
}

/// Set by Ctrl-C, or by a request to terminate.
fn interruption() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::<AtomicBool>::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, flag.clone())?;
    }
    Ok(flag)
}

/// Prints lines as they come.
struct Printer {
    /// That of the table, until it has been printed.
    header: Option<String>,
    as_json: bool,
    outcome: io::Result<()>,
}

impl Sink for Printer {
    fn line(&mut self, line: Line) -> ControlFlow<()> {
        let header = self.header.take().map_or(String::new(), |header| header + "\n");
        let text = format!("{header}{}\n", text(&line, self.as_json));
        self.outcome = io::stdout().write_all(text.as_bytes());
        if self.outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn warn(&mut self, warning: Warning) {
        terminal::warn(&[warning]);
    }

    /// A pipe would hold 20 s of lines, and a slow reader would take them for the present.
    #[cfg(unix)]
    fn has_backlog(&mut self) -> bool {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        use rustix::fs::{FileType, fstat};

        let out = io::stdout();
        let is_pipe = fstat(&out).is_ok_and(|file| FileType::from_raw_mode(file.st_mode).is_fifo());
        // With no events asked for, only a reader who has left shows. The next write finds that.
        let mut pipe = [PollFd::new(&out, PollFlags::empty())];
        is_pipe
            && rustix::io::ioctl_fionread(&out).is_ok_and(|unread| unread > 0)
            && !poll(&mut pipe, Some(&Timespec::default())).is_ok_and(|events| events > 0)
    }
}

impl Live {
    /// Runs `job` on these radars, and prints a table under `header`, or JSON if there is none.
    pub fn run(self, job: Session, header: Option<String>, force: Force) -> anyhow::Result<()> {
        let is_repeat = |at: usize| self.record[..at].contains(&self.record[at]);
        terminal::require(
            [0, self.radar.len()].contains(&self.record.len())
                && !(0..self.record.len()).any(is_repeat),
            "give --record a name for each radar",
        )?;
        let session = Session {
            radars: self.radar,
            interval: self.interval_ms.map_or(Session::default().interval, Duration::from_millis),
            start_ps: self.start_ps,
            stop_ps: self.stop_ps,
            integration_index: self.integration,
            transmit_gain: self.gain,
            code_channel: self.code_channel,
            scans: self.scans.map(usize::try_from).transpose()?,
            recordings: self.record.iter().map(|log| force.file(log)).collect(),
            ..job
        };
        progress::stop();
        let mut printer = Printer { as_json: header.is_none(), header, outcome: Ok(()) };
        session.run(&*interruption()?, &mut printer)?;
        match printer.outcome {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
            _ => Ok(()),
        }
    }
}

/// Stand in for a radar on this computer, serving a log until Ctrl-C. Prints its address
#[derive(clap::Args)]
#[command(
    after_help = "Example, in two terminals:\n  echolith uwb replay walk.csv --port 21210\n  echolith uwb watch --radar 127.0.0.1 --delay-ns 10.3"
)]
pub struct ReplayCommand {
    /// The log
    log: PathBuf,
    /// The UDP port [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// How many times faster than recorded
    #[arg(long, default_value_t = 1.0)]
    speed: f64,
}

impl ReplayCommand {
    pub fn run(self) -> anyhow::Result<()> {
        let server = Replay::start(&read_log(&self.log)?, self.port.unwrap_or(0), self.speed)?;
        progress::stop();
        terminal::print(server.address())?;
        loop {
            std::thread::park();
        }
    }
}
