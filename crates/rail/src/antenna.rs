//! The radar: twelve antennas in a row across the track, in three housings.

use echolith_core::LIGHT_M_PER_NS;
use echolith_scene::{Axis, Component, Medium, Point, Pulse, Scene, Signal};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::track::check::within;

/// Each pair of neighbouring antennas is a channel. Channels 3 and 7, from 0, span two housings.
pub const CHANNELS: usize = 11;
/// Transmitters and receivers alternate, so transmitter `k` feeds channels `2k - 1` and `2k`.
pub const TRANSMITTERS: usize = 6;
pub(crate) const PER_HOUSING: usize = 4;

/// What each of the twelve antennas is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Element {
    /// A bowtie under a metal shield that is filled with absorber.
    #[default]
    Bowtie,
    /// A bare Hertzian dipole with a Ricker pulse, as most gprMax models use.
    Dipole,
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
    /// The length of each half of a bowtie; 0.2 at 200 MHz.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arm_m: Option<f64>,
    /// The height of the shield above the bowties; 0.12 at 200 MHz.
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

impl Default for Antenna {
    fn default() -> Self {
        Self {
            element: Element::Bowtie,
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
        self.arm_m.unwrap_or(0.2 * self.scale())
    }

    pub(crate) fn shield_m(&self) -> f64 {
        self.shield_m.unwrap_or(0.12 * self.scale())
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
        (CHANNELS + 1 + overhang) as f64 * self.pitch_m
    }

    /// Where the middle of a channel, counted from 0, lies across the track.
    pub(crate) fn channel_y_m(&self, channel: usize) -> f64 {
        (channel as f64 - (CHANNELS / 2) as f64) * self.pitch_m
    }

    pub(crate) fn pulse(&self) -> Pulse {
        match self.element {
            Element::Bowtie => Pulse::Gaussian,
            Element::Dipole => Pulse::Ricker,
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
            Element::Dipole => 0.0,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let frequency_mhz = self.frequency_mhz;
        within("antenna.frequency_mhz", frequency_mhz, 50.0..=3000.0)?;
        within("antenna.height_m", self.height_m, 0.01..=1.5)?;
        within("antenna.pitch_m", self.pitch_m, 0.01..=0.5)?;
        within("antenna.pulse_mhz", self.pulse_mhz(), frequency_mhz / 2.0..=2.0 * frequency_mhz)?;
        within("antenna.arm_m", self.arm_m(), 0.005..=2.0)?;
        within("antenna.shield_m", self.shield_m(), 0.005..=1.0)?;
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

    /// Draws `count` antennas around a node, and a receiver in each second one. Those transmitters
    /// send for which `is_live` holds; the others are loads.
    pub(crate) fn draw(
        &self,
        scene: Scene,
        middle: [usize; 3],
        count: usize,
        is_live: impl Fn(usize) -> bool,
    ) -> Scene {
        let frequency_hz = 1e6 * self.pulse_mhz();
        let absorber = Medium::dielectric(self.absorber_permittivity, self.absorber_conductivity);
        let layout = Layout::new(self, scene.cell_m, middle, count);
        let mut scene = scene
            .material("absorber", absorber)
            .waveform("pulse", Signal::pulse(self.pulse(), frequency_hz))
            .waveform("off", Signal::Pulse { pulse: self.pulse(), amplitude: 0.0, frequency_hz });
        if self.element == Element::Bowtie {
            scene = layout.shields(scene);
        }
        for index in 0..count {
            let (feed_m, is_receiver) = (layout.point(layout.feed(index), 0), index % 2 == 1);
            let waveform = if !is_receiver && is_live(index / 2) { "pulse" } else { "off" };
            let ohm = if is_receiver { self.load_ohm } else { self.feed_ohm };
            let axis = Axis::ALL[layout.long];
            scene = match self.element {
                Element::Bowtie => {
                    layout.arms(scene, index).voltage_source(axis, feed_m, ohm, waveform)
                }
                Element::Dipole => scene.dipole(axis, feed_m, waveform),
            };
            if is_receiver {
                let name = format!("receiver{}", index / 2 + 1);
                scene = scene.named_receiver(&name, feed_m, &[Component::ALL[layout.long]]);
            }
        }
        scene
    }
}

/// The radar in nodes of a grid, counted from the node under its middle.
struct Layout {
    cell_m: [f64; 3],
    middle: [usize; 3],
    count: usize,
    /// The axis along the arms.
    long: usize,
    /// The pitch in cells along x and y.
    pitch: [f64; 2],
    arm: i64,
    /// From the end of an arm to the shield, and from a bowtie up to it.
    margin: i64,
    shield: i64,
}

impl Layout {
    fn new(antenna: &Antenna, cell_m: [f64; 3], middle: [usize; 3], count: usize) -> Self {
        let long = usize::from(antenna.polarisation == Polarisation::Across);
        let pitch = [0, 1].map(|axis| antenna.pitch_m / cell_m[axis]);
        let cells = |length_m: f64, axis: usize| ((length_m / cell_m[axis]).round() as i64).max(1);
        let room = if long == 0 { i64::MAX } else { (pitch[1] + 1e-6) as i64 - 2 };
        Self {
            cell_m,
            middle,
            count,
            long,
            pitch,
            arm: cells(antenna.arm_m() - cell_m[long] / 2.0, long).min(room),
            margin: cells(0.04 * antenna.scale(), 0),
            shield: cells(antenna.shield_m(), 2),
        }
    }

    fn point(&self, [i, j]: [i64; 2], k: i64) -> Point {
        [0, 1, 2]
            .map(|axis| (self.middle[axis] as i64 + [i, j, k][axis]) as f64 * self.cell_m[axis])
    }

    /// The node across the track of an antenna, or of a place between two.
    fn across(&self, index: f64) -> i64 {
        ((index - (self.count - 1) as f64 / 2.0) * self.pitch[1] + 0.499).floor() as i64
    }

    /// The node at which the feeding edge of an antenna starts.
    fn feed(&self, index: usize) -> [i64; 2] {
        let row =
            (self.pitch[0] / 2.0).round() as i64 * if index.is_multiple_of(2) { 1 } else { -1 };
        [if self.long == 0 { 0 } else { row }, self.across(index as f64)]
    }

    /// A bowtie flares to 0.8 of the pitch. Where that is less than two cells it is a wire.
    fn arms(&self, scene: Scene, index: usize) -> Scene {
        let (feed_m, pitch) = (self.point(self.feed(index), 0), self.pitch[1 - self.long]);
        let room = (pitch / 2.0 + 1e-6).floor() - 1.0;
        scene.bowtie_arms(
            feed_m,
            Axis::ALL[self.long],
            self.arm.max(0) as usize,
            0.4 * pitch,
            room as usize,
        )
    }

    /// The corners of each metal box. Antennas that point across have a box for each row.
    fn boxes(&self) -> Vec<[[i64; 2]; 2]> {
        let housing = |first: usize| {
            let span = |from: f64, to: f64| [from, to].map(|at| self.across(first as f64 + at));
            let (end, row) = (self.arm + self.margin, 2 * self.feed(0)[0]);
            let spans = match self.long {
                0 => vec![([-end, end + 1], span(-0.5, 3.5))],
                _ => vec![([0, row], span(-1.0, 3.0)), ([-row, 0], span(0.0, 4.0))],
            };
            spans.into_iter().map(|(x, y)| [[x[0], y[0]], [x[1], y[1]]])
        };
        (0..self.count).step_by(PER_HOUSING).flat_map(housing).collect()
    }

    fn shields(&self, scene: Scene) -> Scene {
        let in_metres =
            |[low, high]: [[i64; 2]; 2]| [self.point(low, 0), self.point(high, self.shield)];
        scene.shields(&self.boxes().into_iter().map(in_metres).collect::<Vec<_>>(), "absorber")
    }
}
