use echolith_core::LIGHT_M_PER_NS;
use serde::{Deserialize, Serialize};

/// The radar's unit of time.
pub(crate) const BIN_NS: f64 = 1.0 / 524.288;
/// The radar takes samples in blocks of this many.
pub(crate) const BLOCK: usize = 96;
/// The middle of the band.
pub(crate) const CARRIER_GHZ: f64 = 4.2;

/// The delay in cables and antennas that fits real recordings, when range is taken to the middle of
/// the body. Each nanosecond is 15 cm.
pub const DEFAULT_DELAY_NS: f64 = 10.3;
/// The longest scan that is accepted: 600 m at the usual step.
pub const MAX_SAMPLES: usize = 65_536;

/// What has been done to a scan's samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filtering {
    /// Nothing: this is what a radar sends.
    Raw = 1,
    /// The maker's band-pass.
    Bandpass = 2,
    /// That, and a motion filter.
    Motion = 4,
}

impl Filtering {
    pub(crate) fn from_code(code: u8) -> Option<Self> {
        match code {
            1 => Some(Self::Raw),
            2 => Some(Self::Bandpass),
            // The maker's specification says 3, and its programs write 4.
            3 | 4 => Some(Self::Motion),
            _ => None,
        }
    }
}

/// One pulse response.
#[derive(Debug, Clone, PartialEq)]
pub struct Scan {
    /// The host's clock, usually in Unix seconds. It jitters by tens of milliseconds.
    pub host_time_s: Option<f64>,
    /// Counts up, and wraps at 65,536.
    pub message_id: u32,
    /// The radar's node number.
    pub source_id: u32,
    /// The radar's own clock, since it was switched on.
    pub timestamp_ms: u32,
    /// The time of the first sample after the pulse leaves.
    pub start_ps: i32,
    /// The end of the scan.
    pub stop_ps: i32,
    /// The sample interval, in bins of 1.907 ps.
    pub step_bins: u16,
    /// What has been done to the samples.
    pub filtering: Filtering,
    /// The antenna code.
    pub antenna: u8,
    /// Real-valued radio-frequency samples.
    pub samples: Vec<i32>,
}

/// Where a scan's samples lie in time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    /// The time of the first sample after the pulse leaves.
    pub start_ps: i32,
    /// The sample interval, in bins of 1.907 ps.
    pub step_bins: u16,
    /// The number of samples.
    pub samples: usize,
}

impl Scan {
    /// Where its samples lie in time.
    pub fn window(&self) -> Window {
        Window { start_ps: self.start_ps, step_bins: self.step_bins, samples: self.samples.len() }
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = f32> {
        self.samples.iter().map(|&sample| sample as f32)
    }
}

impl Window {
    /// The sample interval.
    pub fn interval_ns(self) -> f64 {
        f64::from(self.step_bins) * BIN_NS
    }

    /// The distance of an echo at `sample`, counted from 0.
    ///
    /// ```
    /// let window = echolith_uwb::Window { start_ps: 20_300, step_bins: 32, samples: 480 };
    /// assert!((window.range_m(0.0, 10.3) - 1.499).abs() < 1e-3);
    /// assert!((window.range_m(100.0, 10.3) - 2.414).abs() < 1e-3);
    /// ```
    pub fn range_m(self, sample: f64, delay_ns: f64) -> f64 {
        let time_ns = f64::from(self.start_ps) / 1000.0 + sample * self.interval_ns();
        LIGHT_M_PER_NS / 2.0 * (time_ns - delay_ns)
    }

    /// The distances at which the scan starts and ends.
    pub fn span_m(self, delay_ns: f64) -> [f64; 2] {
        [0.0, self.samples as f64].map(|sample| self.range_m(sample, delay_ns))
    }

    pub(crate) fn stop_ps(self) -> i32 {
        (f64::from(self.start_ps) + 1000.0 * self.interval_ns() * self.samples as f64).round()
            as i32
    }
}

impl std::fmt::Display for Window {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} samples of {} bins from {} ps", self.samples, self.step_bins, self.start_ps)
    }
}

/// A radar's settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Config {
    /// The radar's node number.
    pub node_id: u32,
    /// The time of the first sample after the pulse leaves.
    pub start_ps: i32,
    /// The end of the scan.
    pub stop_ps: i32,
    /// The sample interval, in bins of 1.907 ps.
    pub step_bins: u16,
    /// Two to this power of pulses are summed: 6 to 15.
    pub integration_index: u16,
    /// Which antenna sends, and which receives.
    pub antenna_mode: u8,
    /// From 0 to 63.
    pub transmit_gain: u8,
    /// From 0 to 10.
    pub code_channel: u8,
}

impl Config {
    /// The window of `scan`, and usual values for what a scan does not say.
    pub(crate) fn like(scan: &Scan) -> Self {
        Self {
            node_id: scan.source_id,
            start_ps: scan.start_ps,
            stop_ps: scan.stop_ps,
            step_bins: scan.step_bins,
            integration_index: 12,
            antenna_mode: scan.antenna,
            transmit_gain: 63,
            code_channel: 0,
        }
    }
}
