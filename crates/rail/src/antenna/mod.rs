//! The radar: by default twelve antennas in a row across the track, in three housings.

mod array;
mod tandem;

use echolith_core::LIGHT_M_PER_NS;
use echolith_scene::{Medium, Pulse, Scene, Signal};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::track::check::within;

/// By default. Each pair of neighbouring antennas is a channel. Channels 3 and 7, from 0, span two housings.
pub const CHANNELS: usize = 11;
/// Transmitters and receivers alternate, so transmitter `k` feeds channels `2k - 1` and `2k`.
pub const TRANSMITTERS: usize = 6;
pub(crate) const PER_HOUSING: usize = 4;

/// What each antenna is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Element {
    /// A bowtie under a metal shield that is filled with absorber.
    #[default]
    Bowtie,
    /// A bare Hertzian dipole with a Ricker pulse, as most gprMax models use.
    Dipole,
    /// A pyramidal horn with absorber behind its feed. Two ride one behind the other, as one channel,
    /// and point across the track.
    Horn,
}

/// The way that the antennas point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Polarisation {
    /// Along the track, side by side. The paper calls this VV.
    #[default]
    #[serde(alias = "vv")]
    Along,
    /// Across the track, with the transmitters in a row ahead of the receivers.
    #[serde(alias = "hh")]
    Across,
}

/// The radar. Sizes left `None` are in proportion to the wavelength.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Antenna {
    /// The kind of antenna.
    pub element: Element,
    /// From 1 to 11.
    #[serde(skip_serializing_if = "is_whole_array")]
    pub channels: usize,
    /// The way it points.
    #[serde(alias = "polarization")]
    pub polarisation: Polarisation,
    /// The nominal frequency.
    pub frequency_mhz: f64,
    /// Above the sleepers.
    pub height_m: f64,
    /// From one antenna to the next, and so from one channel to the next.
    pub pitch_m: f64,
    /// The frequency of the feeding pulse, near which the echoes peak. Default: the nominal one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pulse_mhz: Option<f64>,
    /// The length of each half of a bowtie, 0.2 at 200 MHz; or half of a horn's mouth, 0.16 at 1 GHz.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arm_m: Option<f64>,
    /// The height of the shield above the bowties, 0.12 at 200 MHz; or of a horn, 0.32 at 1 GHz.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shield_m: Option<f64>,
    /// The resistance of a transmitter.
    pub feed_ohm: f64,
    /// The resistance of a receiver.
    pub load_ohm: f64,
    /// Of the absorber, relative to vacuum.
    pub absorber_permittivity: f64,
    /// Of the absorber, in S/m.
    pub absorber_conductivity: f64,
}

/// What was added to the format stays out of a file that does not use it, and so out of its fingerprint.
fn is_whole_array(channels: &usize) -> bool {
    *channels == CHANNELS
}

impl Default for Antenna {
    fn default() -> Self {
        Self {
            element: Element::Bowtie,
            channels: CHANNELS,
            polarisation: Polarisation::Along,
            frequency_mhz: 200.0,
            height_m: 0.08,
            pitch_m: 0.1,
            pulse_mhz: None,
            arm_m: None,
            shield_m: None,
            feed_ohm: 200.0,
            load_ohm: 200.0,
            absorber_permittivity: 1.6,
            absorber_conductivity: 0.02,
        }
    }
}

impl Antenna {
    /// The wavelength over that at 200 MHz.
    pub(crate) fn scale(&self) -> f64 {
        200.0 / self.frequency_mhz
    }

    pub(crate) fn pulse_mhz(&self) -> f64 {
        self.pulse_mhz.unwrap_or(self.frequency_mhz)
    }

    pub(crate) fn arm_m(&self) -> f64 {
        self.arm_m.unwrap_or(if self.element == Element::Horn { 0.8 } else { 0.2 } * self.scale())
    }

    pub(crate) fn shield_m(&self) -> f64 {
        self.shield_m
            .unwrap_or(if self.element == Element::Horn { 1.6 } else { 0.12 } * self.scale())
    }

    /// The room that the radar takes along the track.
    pub(crate) fn length_m(&self) -> f64 {
        match self.polarisation {
            Polarisation::Along => 2.0 * self.arm_m() + 0.12 * self.scale(),
            Polarisation::Across => 2.0 * self.pitch_m,
        }
    }

    /// The room that the radar takes across the track.
    pub(crate) fn width_m(&self) -> f64 {
        let overhang = usize::from(self.polarisation == Polarisation::Across);
        (self.channels + 1 + overhang) as f64 * self.pitch_m
    }

    /// Where the middle of a channel, counted from 0, lies across the track.
    pub(crate) fn channel_y_m(&self, channel: usize) -> f64 {
        (channel as f64 - (self.channels - 1) as f64 / 2.0) * self.pitch_m
    }

    pub(crate) fn transmitters(&self) -> usize {
        self.channels / 2 + 1
    }

    pub(crate) fn pulse(&self) -> Pulse {
        match self.element {
            Element::Bowtie => Pulse::Gaussian,
            Element::Dipole | Element::Horn => Pulse::Ricker,
        }
    }

    /// When the middle of the pulse leaves the feed.
    pub(crate) fn delay_ns(&self) -> f64 {
        1e9 * self.pulse().delay_s(1e6 * self.pulse_mhz())
    }

    /// What the way along the arms adds to an echo, out of the transmitter and into the receiver.
    pub(crate) fn lag_ns(&self) -> f64 {
        match self.element {
            Element::Bowtie => 2.0 * self.arm_m() / LIGHT_M_PER_NS,
            _ => self.horn_ns(),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let frequency_mhz = self.frequency_mhz;
        within("antenna.frequency_mhz", frequency_mhz, 50.0..=3000.0)?;
        within("antenna.channels", self.channels as f64, 1.0..=CHANNELS as f64)?;
        within("antenna.height_m", self.height_m, 0.01..=1.5)?;
        within("antenna.pitch_m", self.pitch_m, 0.01..=0.5)?;
        within("antenna.pulse_mhz", self.pulse_mhz(), frequency_mhz / 2.0..=2.0 * frequency_mhz)?;
        within("antenna.arm_m", self.arm_m(), 0.005..=2.0)?;
        within("antenna.shield_m", self.shield_m(), 0.005..=2.0)?;
        within("antenna.feed_ohm", self.feed_ohm, 1.0..=1e5)?;
        within("antenna.load_ohm", self.load_ohm, 1.0..=1e5)?;
        within("antenna.absorber_permittivity", self.absorber_permittivity, 1.0..=30.0)?;
        within("antenna.absorber_conductivity", self.absorber_conductivity, 0.0..=10.0)
    }

    /// Neighbours must not touch each other or the shield.
    pub(crate) fn check_cells(&self, cell_m: [f64; 3], key: &str) -> Result<()> {
        let most_m = match self.polarisation {
            Polarisation::Along => [self.arm_m(), self.pitch_m / 2.0],
            Polarisation::Across => [self.pitch_m / 2.0, self.pitch_m / 3.0],
        };
        if cell_m[0] <= most_m[0] + 1e-9 && cell_m[1] <= most_m[1] + 1e-9 {
            return Ok(());
        }
        let [along, across] = most_m;
        let cause = format!(
            "is too coarse for the antennas: at most {along:.3} along and {across:.3} across"
        );
        Err(Error::track(key, cause))
    }

    /// The scene with the materials and waveforms that the antennas are drawn with.
    fn supplied(&self, scene: Scene) -> Scene {
        let frequency_hz = 1e6 * self.pulse_mhz();
        let absorber = Medium::dielectric(self.absorber_permittivity, self.absorber_conductivity);
        scene
            .material("absorber", absorber)
            .waveform("pulse", Signal::pulse(self.pulse(), frequency_hz))
            .waveform("off", Signal::Pulse { pulse: self.pulse(), amplitude: 0.0, frequency_hz })
    }
}
