use std::io::{self, Write};
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use echolith::uwb::link::{self, Event, Radar, Replay};
use echolith::uwb::{Array, Config, Error, Recorder, Scan, WatchOptions};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::watch::{Line, Seen};
use super::{read_log, warn};
use crate::{progress, terminal};

/// This keeps a recording's log below the 1 GiB that can be read back.
const MAX_RECORDED_SAMPLES: usize = 100_000_000;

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

/// The watch goes on when its recording cannot.
fn record(recording: &mut Result<Recorder, Error>, scan: Scan) {
    let room = MAX_RECORDED_SAMPLES / scan.samples.len().max(96);
    let Some(recorder) = recording.as_mut().ok().filter(|recorder| recorder.scans() < room) else {
        return;
    };
    match recorder.push(scan) {
        Ok(()) if recorder.scans() < room => {}
        Ok(()) => terminal::note("warning: the recording is full, and ends here"),
        Err(error) => {
            terminal::note(format_args!("warning: the recording ends here: {error}"));
            *recording = Err(error);
        }
    }
}

impl Live {
    pub fn run(
        self,
        options: &WatchOptions,
        array: Option<Array>,
        header: Option<String>,
        as_json: bool,
    ) -> anyhow::Result<()> {
        let is_repeat = |at: usize| self.record[..at].contains(&self.record[at]);
        terminal::require(
            [0, self.radar.len()].contains(&self.record.len())
                && !(0..self.record.len()).any(is_repeat),
            "give --record a name for each radar",
        )?;
        let is_interrupted = interruption()?;
        let (mut radars, mut recorders) = (Vec::new(), Vec::new());
        for (index, &address) in self.radar.iter().enumerate() {
            let mut radar = Radar::connect(address)?;
            let config = self.configure(&mut radar)?;
            radars.push(radar);
            let recorder = self.record.get(index).map(|path| Recorder::new(path, config));
            recorders.extend(recorder.transpose()?.map(Ok));
        }
        let interval = Duration::from_millis(self.interval_ms.unwrap_or(33));
        radars.iter_mut().try_for_each(|radar| radar.start(interval))?;
        progress::stop();
        header.into_iter().try_for_each(terminal::print)?;

        let (mut scans, mut printed) = (0, Ok(()));
        let outcome = link::watch(radars, options, |update| {
            warn(self.radar[update.radar], &update.warnings);
            let seen = match &array {
                Some(array) => Seen::Many(array.combine(update.readings)),
                None => Seen::One(update.readings[0]),
            };
            let line = match update.event {
                Event::Fault(fault) => Some(Line { scan: None, seen, fault: Some(fault) }),
                Event::Scan(scan) => {
                    if let Some(recorder) = recorders.get_mut(update.radar) {
                        record(recorder, scan);
                    }
                    (update.radar == 0).then_some(Line { scan: Some(scans), seen, fault: None })
                }
            };
            if let Some(line) = line {
                scans += usize::from(line.scan.is_some());
                printed = writeln!(io::stdout(), "{}", line.text(as_json));
            }
            let is_done =
                self.scans == Some(scans as u64) || is_interrupted.load(Ordering::Relaxed);
            if is_done || printed.is_err() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        // Each is finished, even after one has failed.
        let finished = Vec::from_iter(recorders.into_iter().map(|recorder| recorder?.finish()));
        finished.iter().flatten().for_each(|warnings| terminal::warn(warnings));
        finished.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        outcome?;
        Ok(printed.or_else(|cause| {
            if cause.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(cause) }
        })?)
    }

    /// Returns the settings that the radar ends up with.
    fn configure(&self, radar: &mut Radar) -> anyhow::Result<Config> {
        let old = radar.config()?;
        let new = Config {
            start_ps: self.start_ps.unwrap_or(old.start_ps),
            stop_ps: self.stop_ps.unwrap_or(old.stop_ps),
            integration_index: self.integration.unwrap_or(old.integration_index),
            transmit_gain: self.gain.unwrap_or(old.transmit_gain),
            code_channel: self.code_channel.unwrap_or(old.code_channel),
            ..old
        };
        radar.configure(&new)?;
        Ok(radar.config()?)
    }
}

/// Stand in for a radar on this computer, serving a log until Ctrl-C. Prints its address
#[derive(clap::Args)]
#[command(
    after_help = "Example, in two terminals:\n  echolith uwb replay walk.csv --port 21210\n  echolith uwb watch --radar 127.0.0.1"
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
