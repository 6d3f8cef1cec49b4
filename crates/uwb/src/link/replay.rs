use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use echolith_core::require;

use super::wire::{self, Reader, scan_datagrams};
use crate::error::{Error, Result};
use crate::log::Log;
use crate::scan::{Config, Scan};

/// How long the server may take to notice that it has been dropped.
const POLL: Duration = Duration::from_millis(20);
const MAX_PAUSE_MS: u32 = 5000;

/// A stand-in for a radar on loopback, which serves a log's raw scans until it is dropped.
///
/// Each request for scans plays the log from its start, at the recorded pace. After the last scan
/// it falls silent. It refuses to scan any window but the log's.
pub struct Replay {
    address: SocketAddr,
    flags: Arc<Flags>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Flags {
    is_dropped: AtomicBool,
    is_scanning: AtomicBool,
}

struct Server {
    socket: UdpSocket,
    scans: Vec<Scan>,
    config: Config,
    speed: f64,
    flags: Arc<Flags>,
    /// The client, the scans it has still to get, and when the first is due.
    playing: Option<(SocketAddr, std::ops::Range<usize>, Instant)>,
}

impl Replay {
    /// Listens on `port`, or on a free one if that is 0. A `speed` of 2 plays twice as fast.
    pub fn start(log: &Log, port: u16, speed: f64) -> Result<Self> {
        require((0.01..=1000.0).contains(&speed), "the speed must be 0.01 to 1000")?;
        let config = Config::like(log.first_raw()?);
        let wanted = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let (address, socket) = UdpSocket::bind(wanted)
            .and_then(|socket| Ok((socket.local_addr()?, socket)))
            .map_err(|cause| Error::Link { address: wanted, cause: cause.to_string() })?;
        // A radar's ids step by one. Gaps in the log still show in its timestamps.
        let scans =
            log.raw().zip(0..).map(|(scan, message_id)| Scan { message_id, ..scan.clone() });
        let flags = Arc::<Flags>::default();
        let server = Server {
            socket,
            scans: scans.collect(),
            config,
            speed,
            flags: flags.clone(),
            playing: None,
        };
        Ok(Self { address, flags, thread: Some(std::thread::spawn(|| server.run())) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Whether a client has asked for scans, and not yet for a stop.
    pub fn is_scanning(&self) -> bool {
        self.flags.is_scanning.load(Ordering::SeqCst)
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.flags.is_dropped.store(true, Ordering::SeqCst);
        self.thread.take().map(JoinHandle::join);
    }
}

// As with a radar, nobody is told of a datagram that could not be sent.
impl Server {
    fn run(mut self) {
        let mut buffer = [0; wire::BUFFER];
        while !self.flags.is_dropped.load(Ordering::SeqCst) {
            let wait = self.send_due_scan().clamp(Duration::from_micros(50), POLL);
            let _ = self.socket.set_read_timeout(Some(wait));
            if let Ok((len, client)) = self.socket.recv_from(&mut buffer)
                && let Some(answer) = self.answer(Reader(&buffer[..len]), client)
            {
                let _ = self.socket.send_to(&answer, client);
            }
        }
    }

    /// Returns the time until the next is due.
    fn send_due_scan(&mut self) -> Duration {
        let Some((client, left, due)) = &mut self.playing else { return POLL };
        if *due <= Instant::now() {
            let Some(at) = left.next() else { return POLL };
            for datagram in scan_datagrams(&self.scans[at]) {
                let _ = self.socket.send_to(&datagram, *client);
            }
            let pause_ms = self.scans.get(at + 1).map_or(0, |next| {
                next.timestamp_ms.wrapping_sub(self.scans[at].timestamp_ms).min(MAX_PAUSE_MS)
            });
            *due += Duration::from_millis(pause_ms.into()).div_f64(self.speed);
        }
        due.saturating_duration_since(Instant::now())
    }

    fn answer(&mut self, mut request: Reader, client: SocketAddr) -> Option<Vec<u8>> {
        let (kind, id) = (request.u16()?, request.u16()?);
        let (body, status): (Vec<u8>, u32) = match (kind, request.0.len()) {
            (wire::SET_MODE, 4) => {
                let status = if request.u32()? == wire::RADAR_MODE { 0 } else { 3 };
                (wire::RADAR_MODE.to_be_bytes().into(), status)
            }
            (wire::SET_SLEEP_MODE, 4) => {
                (Vec::new(), if request.u32()? == wire::ACTIVE { 0 } else { 3 })
            }
            (wire::GET_CONFIG, 0) => ([wire::config_bytes(&self.config), vec![0; 4]].concat(), 0),
            (wire::SET_CONFIG, 32) => {
                let (new, old) = (request.config()?, self.config);
                // A radar snaps times to its bins of 1.9 ps.
                let fits = new.start_ps.abs_diff(old.start_ps) <= 2
                    && new.stop_ps.abs_diff(old.stop_ps) <= 2
                    && new.step_bins == old.step_bins;
                self.config = if fits { new } else { old };
                (Vec::new(), if fits { 0 } else { 3 })
            }
            (wire::CONTROL, 8) => {
                let asked = request.u16()?;
                let count = if asked == wire::ENDLESS { usize::MAX } else { asked.into() };
                self.playing = Some((client, 0..count.min(self.scans.len()), Instant::now()));
                self.flags.is_scanning.store(count > 0, Ordering::SeqCst);
                (Vec::new(), 0)
            }
            (
                wire::SET_MODE
                | wire::SET_SLEEP_MODE
                | wire::GET_CONFIG
                | wire::SET_CONFIG
                | wire::CONTROL,
                _,
            ) => (Vec::new(), 5),
            _ => (Vec::new(), 8),
        };
        Some(wire::message(kind | wire::CONFIRM, id, &[&body[..], &status.to_be_bytes()].concat()))
    }
}
