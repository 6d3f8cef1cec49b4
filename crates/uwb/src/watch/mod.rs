//! The obstacle watch: three detectors, and a tracker that weighs them.

mod background;
pub(crate) mod bins;
mod breathing;
pub(crate) mod lead;
pub(crate) mod movement;
mod stand;
mod tracker;
mod walker;

use echolith_core::{Warning, require};
use serde::Serialize;

use self::bins::{Bins, MAX_STEP_BINS};
use self::tracker::Tracker;
use crate::cadence::Cadence;
use crate::error::Result;
use crate::labelling::Zones;
use crate::scan::{DEFAULT_DELAY_NS, Filtering, Scan, Window};

/// With longer between scans, a person could cross the zones unseen.
const MAX_STEP_S: f64 = 1.1;

/// Whether anybody is in the zones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Nobody is. Somebody may be beyond them.
    Clear,
    /// Somebody is.
    Occupied,
    /// It cannot be told. Treat this as occupied.
    #[default]
    Unknown,
}

/// What one scan shows. The default is `Unknown`, with no values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Reading {
    /// Whether anybody is in the zones.
    pub state: State,
    /// The distance to the nearest person, in the zones or beyond.
    pub range_m: Option<f64>,
    /// Their zone, from 1 for the nearest; 0 when clear, and `None` when unknown.
    pub risk: Option<usize>,
    /// Positive towards the radar.
    pub closing_speed_m_per_s: Option<f64>,
    /// The distance to the person who walks, past any bystander. Only from [`Watch::in_array`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub followed_m: Option<f64>,
}

/// The settings of a [`Watch`].
#[derive(Debug, Clone, PartialEq)]
pub struct WatchOptions {
    /// What must be empty.
    pub zones: Zones,
    /// The delay in cables and antennas.
    pub delay_ns: f64,
    /// While somebody who has walked is in sight, ignore anybody nearer whose echo is much fainter,
    /// such as an operator beside the radar. **Then `Clear` no longer means that nobody is near.**
    pub ignores_bystanders: bool,
}

impl Default for WatchOptions {
    fn default() -> Self {
        Self { zones: Zones::default(), delay_ns: DEFAULT_DELAY_NS, ignores_bystanders: false }
    }
}

/// Finds the nearest person, walking or standing, in the raw scans of one radar that stands still.
///
/// It needs no training and no empty scene to start from. It says `Clear` only after 1.8 to 3 s of
/// unbroken scans, and notices missing ones by itself.
#[derive(Debug, Clone)]
pub struct Watch {
    options: WatchOptions,
    cadence: Cadence,
    tracker: Option<Tracker>,
    /// A twin that ignores bystanders.
    follower: Option<Box<Watch>>,
    last: Option<Scan>,
    warnings: Vec<Warning>,
    warnings_taken: usize,
}

impl Watch {
    /// A watch that has seen nothing yet.
    pub fn new(options: WatchOptions) -> Result<Self> {
        require((-500.0..=500.0).contains(&options.delay_ns), "the delay must be within 500 ns")?;
        let cadence = Cadence::default();
        Ok(Self {
            options,
            cadence,
            tracker: None,
            follower: None,
            last: None,
            warnings: vec![],
            warnings_taken: 0,
        })
    }

    /// A watch for one radar of an [`Array`](crate::Array). It also gives `followed_m`, since a
    /// position needs ranges to one person, and each radar may have another one nearest.
    pub fn in_array(options: WatchOptions) -> Result<Self> {
        let follower = Self::new(WatchOptions { ignores_bystanders: true, ..options.clone() })?;
        Ok(Self { follower: Some(Box::new(follower)), ..Self::new(options)? })
    }

    /// Takes the next raw scan.
    pub fn push(&mut self, scan: &Scan) -> Reading {
        let followed_m = self.follower.as_mut().and_then(|follower| follower.push(scan).range_m);
        Reading { followed_m, ..self.track(scan).unwrap_or_default() }
    }

    /// Reports a fault, such as a malformed datagram or silence. The people known so far are kept.
    pub fn interrupt(&mut self) -> Reading {
        self.cadence.interrupt();
        self.follower.iter_mut().for_each(|follower| _ = follower.interrupt());
        Reading::default()
    }

    /// What limits the watch, as far as it has not been told before.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        let told = std::mem::replace(&mut self.warnings_taken, self.warnings.len());
        self.warnings[told..].to_vec()
    }

    fn track(&mut self, scan: &Scan) -> Option<Reading> {
        if scan.filtering != Filtering::Raw {
            self.warn("only raw scans can be watched");
            return None;
        }
        let step_s = self.usable_step_s(scan);
        let last = self.last.replace(scan.clone());
        let window = scan.window();
        if last.is_none_or(|last| (last.source_id, last.window()) != (scan.source_id, window)) {
            self.warn_of(window);
            let bins = Bins::new(window, self.options.delay_ns)?;
            self.tracker =
                Some(Tracker::new(bins, self.options.ignores_bystanders, self.tracker.take()));
        }
        let covers_zones = self.covers_zones(window);
        let tracker = self.tracker.as_mut().filter(|tracker| tracker.bins.window == window)?;
        let iq = tracker.bins.demodulate(scan);
        let Some(step_s) = step_s else {
            tracker.restart(iq);
            return None;
        };
        tracker.push(&iq, step_s);

        let (nearest, zones) = (tracker.nearest(), &self.options.zones);
        let thousandths = |value: f64| (value * 1000.0).round() / 1000.0 + 0.0;
        let range_m = nearest.map(|person| thousandths(person.range_m.max(0.0)));
        let (state, risk) = match range_m.map_or(0, |range_m| zones.risk(range_m)) {
            0 if covers_zones && tracker.free_to_m() >= zones.outer_m() => (State::Clear, Some(0)),
            0 => (State::Unknown, None),
            risk => (State::Occupied, Some(risk)),
        };
        let closing_speed_m_per_s = nearest.map(|person| thousandths(-person.speed_m_per_s));
        Some(Reading { state, range_m, risk, closing_speed_m_per_s, followed_m: None })
    }

    /// The time since the last scan, if this one can be compared with it.
    fn usable_step_s(&mut self, scan: &Scan) -> Option<f64> {
        let step_s = self.cadence.step_s(scan);
        let last = self.last.as_ref()?;
        // A working receiver always has noise.
        let is_flat = |scan: &Scan| scan.samples.windows(2).all(|pair| pair[0] == pair[1]);
        let fault = if last.samples == scan.samples || is_flat(last) || is_flat(scan) {
            "some scans are flat, or copies of the one before; the state is unknown there"
        } else if last.source_id != scan.source_id {
            "the scans come from several radars; give each its own log"
        } else if step_s.is_some_and(|step_s| step_s > MAX_STEP_S) {
            "scans more than 1.1 s apart could miss a person; the state is unknown there"
        } else if step_s.is_none() {
            "scans are missing or out of order; nothing is clear for 2 to 3 s after each gap"
        } else {
            return step_s;
        };
        self.warn(fault);
        None
    }

    /// Whether the window reaches into the nearest zone, and shows a person in the farthest.
    fn covers_zones(&self, window: Window) -> bool {
        let ([near_m, far_m], zones) = (window.span_m(self.options.delay_ns), &self.options.zones);
        near_m < zones.borders_m()[0] && far_m >= zones.outer_m()
    }

    fn warn_of(&mut self, window: Window) {
        let [near_m, far_m] = window.span_m(self.options.delay_ns);
        if window.step_bins > MAX_STEP_BINS {
            self.warn(format!(
                "steps above {MAX_STEP_BINS} bins alias the band: the state is unknown"
            ));
        } else if !self.covers_zones(window) {
            self.warn(format!(
                "the scans cover {near_m:.2} to {far_m:.2} m, which leaves out part of the zones, \
                 so the state is never clear; widen the scan or change the zones"
            ));
        } else if near_m > 0.3 {
            self.warn(format!(
                "the scans start at {near_m:.2} m: somebody nearer is known only if they were seen \
                 to go there"
            ));
        }
    }

    fn warn(&mut self, text: impl Into<String>) {
        let warning = Warning::new(echolith_core::WarningKind::SensorFault, text.into());
        if self.warnings.len() < 16 && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
