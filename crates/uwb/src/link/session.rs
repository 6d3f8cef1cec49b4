//! A live watch from end to end: it sets radars up, records them, and reports lines.

use std::net::SocketAddr;
use std::ops::ControlFlow;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use echolith_core::output::Destination;
use echolith_core::require;

use super::deliver::{QUEUE, Sink, deliver};
use super::recording::Recording;
use super::{Event, Fault, Radar, Update, unix_time_s, watch};
use crate::approach::{Approach, ApproachOptions, Gap};
use crate::array::Array;
use crate::error::Result;
use crate::line::{Line, Seen};
use crate::scan::Config;
use crate::watch::{Reading, WatchOptions};

/// The settings of a live watch. Those that are `None` stay as each radar has them.
///
/// ```
/// use std::sync::atomic::AtomicBool;
///
/// use echolith_uwb::link::{Replay, Session};
/// use echolith_uwb::simulate::{Place, Scene};
/// use echolith_uwb::{Fault, Line};
///
/// let server = Replay::start(&Scene::new(Place::Outdoor, 1, 1.0).log(), 0, 1.0)?;
/// let session = Session { radars: vec![server.address()], scans: Some(3), ..Default::default() };
/// let mut lines: Vec<Line> = Vec::new();
/// session.run(&AtomicBool::new(false), &mut lines)?;
/// assert_eq!(lines.last().unwrap().reading().fault, Some(Fault::Stopped));
/// # Ok::<(), echolith_uwb::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Session {
    /// The address of each radar.
    pub radars: Vec<SocketAddr>,
    /// Their positions, if there are several.
    pub array: Option<Array>,
    /// What to watch for.
    pub watch: WatchOptions,
    /// Watch the gap from a moving train, in place of `watch` and `array`.
    pub approach: Option<ApproachOptions>,
    /// The time between scans.
    pub interval: Duration,
    /// The start of each scan.
    pub start_ps: Option<i32>,
    /// The end of each scan.
    pub stop_ps: Option<i32>,
    /// The pulse integration index, 6 to 15.
    pub integration_index: Option<u16>,
    /// From 0 to 63.
    pub transmit_gain: Option<u8>,
    /// From 0 to 10.
    pub code_channel: Option<u8>,
    /// End after this many scans of the first radar.
    pub scans: Option<usize>,
    /// A log for each radar, or none.
    pub recordings: Vec<Destination>,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            radars: Vec::new(),
            array: None,
            watch: WatchOptions::default(),
            approach: None,
            interval: Duration::from_millis(33),
            start_ps: None,
            stop_ps: None,
            integration_index: None,
            transmit_gain: None,
            code_channel: None,
            scans: None,
            recordings: Vec::new(),
        }
    }
}

impl Session {
    /// Watches until `stop` is set, `sink` breaks or the scans are done, and then stops the radars.
    ///
    /// The watch and the recordings never wait for `sink`, which misses the lines that it is too
    /// slow for. Once the radars have started, the last line is [`Fault::Stopped`], also before an
    /// error.
    pub fn run(&self, stop: &AtomicBool, sink: &mut impl Sink) -> Result<()> {
        let mut approach = self.approach.clone().map(Approach::new).transpose()?;
        let (radars, mut recordings) = self.start()?;
        let (line_sender, lines) = mpsc::sync_channel(QUEUE);
        let (warning_sender, warnings) = mpsc::channel();
        let (mut line_sender, mut scans) = (Some(line_sender), 0);
        let is_sink_gone = AtomicBool::new(false);
        let (recording, is_gone) = (&mut recordings, &is_sink_gone);
        let on_update = move |Update { radar, event, readings, mut warnings }: Update| {
            let seen = approach.as_mut().map_or_else(
                || self.seen(readings),
                |approach| {
                    let gap = match &event {
                        Event::Fault(fault) => approach.interrupt(radar, *fault),
                        _ if readings[radar].fault == Some(Fault::Stale) => {
                            approach.interrupt(radar, Fault::Stale)
                        }
                        Event::Scan(scan) => approach.push(radar, scan),
                    };
                    warnings = approach.take_warnings();
                    Seen::Gap(gap)
                },
            );
            let line = match event {
                Event::Fault(_) => Some(line(None, seen, unix_time_s())),
                Event::Scan(scan) => {
                    let line = line(Some(scans), seen, scan.host_time_s);
                    let ended = recording.get_mut(radar).and_then(|log| log.push(scan));
                    ended.into_iter().for_each(|warning| _ = warning_sender.send(warning));
                    scans += usize::from(radar == 0);
                    (radar == 0).then_some(line)
                }
            };
            for warning in warnings {
                let _ = warning_sender.send(warning.about(self.radars[radar]));
            }
            if let Some((sender, line)) = line_sender.as_ref().zip(line) {
                let _ = sender.try_send((Instant::now(), line));
            }
            let is_told = [stop, is_gone].iter().any(|flag| flag.load(Ordering::Relaxed));
            if !is_told && self.scans.is_none_or(|wanted| scans < wanted) {
                return ControlFlow::Continue(());
            }
            // The last line does not wait for the radars to confirm their stop.
            line_sender = None;
            ControlFlow::Break(())
        };
        let outcome = std::thread::scope(|scope| {
            let watcher = scope.spawn(|| watch(radars, &self.watch, on_update));
            let _ = deliver(&lines, &warnings, |fault| self.fault_line(fault), sink);
            is_sink_gone.store(true, Ordering::Relaxed);
            watcher.join().expect("watching does not panic")
        });
        // Each is finished, even after one has failed.
        let finished: Vec<_> = recordings.into_iter().map(Recording::finish).collect();
        let renamings = finished.iter().flatten().flatten().cloned();
        warnings.try_iter().chain(renamings).for_each(|warning| sink.warn(warning));
        finished.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        outcome
    }

    fn start(&self) -> Result<(Vec<Radar>, Vec<Recording>)> {
        let places = self.approach.as_ref().map(|approach| approach.across_m.len());
        require(
            self.radars.len() == places.or(self.array.as_ref().map(Array::radars)).unwrap_or(1),
            "a live watch needs one radar, or a position for each",
        )?;
        let logs = &self.recordings;
        require(
            [0, self.radars.len()].contains(&logs.len())
                && (0..logs.len()).all(|at| !logs[..at].contains(&logs[at])),
            "each radar needs a recording of its own, or none does",
        )?;
        let (mut radars, mut recordings) = (Vec::new(), Vec::new());
        for (index, &address) in self.radars.iter().enumerate() {
            let mut radar = Radar::connect(address)?;
            let config = self.configure(&mut radar)?;
            radars.push(radar);
            recordings
                .extend(logs.get(index).map(|path| Recording::new(path, config)).transpose()?);
        }
        radars.iter_mut().try_for_each(|radar| radar.start(self.interval))?;
        Ok((radars, recordings))
    }

    /// Returns the settings that the radar ends up with.
    fn configure(&self, radar: &mut Radar) -> Result<Config> {
        let old = radar.config()?;
        radar.configure(&Config {
            start_ps: self.start_ps.unwrap_or(old.start_ps),
            stop_ps: self.stop_ps.unwrap_or(old.stop_ps),
            integration_index: self.integration_index.unwrap_or(old.integration_index),
            transmit_gain: self.transmit_gain.unwrap_or(old.transmit_gain),
            code_channel: self.code_channel.unwrap_or(old.code_channel),
            ..old
        })?;
        radar.config()
    }

    fn seen(&self, readings: &[Reading]) -> Seen {
        match &self.array {
            Some(array) => Seen::Many(array.combine(readings)),
            None => Seen::One(readings[0]),
        }
    }

    fn fault_line(&self, fault: Fault) -> Line {
        let seen = match self.approach {
            Some(_) => Seen::Gap(Gap { fault: Some(fault), ..Gap::default() }),
            None => self.seen(&vec![fault.into(); self.radars.len()]),
        };
        line(None, seen, unix_time_s())
    }
}

fn line(scan: Option<usize>, seen: Seen, time_s: Option<f64>) -> Line {
    Line { scan, seen, time_s: time_s.map(|time_s| (time_s * 1000.0).round() / 1000.0) }
}
