//! Shielded bowtie antennas. The z axis points up.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::located::Origin;
use crate::plan::lattice::round;
use crate::{Axis, Component, LIGHT_M_PER_S, Medium, PEC, Point, Pulse, Scene, Signal};

/// A ground-coupled radar: a transmitting and a receiving bowtie side by side, each in a metal box
/// that is filled with absorber, on a plastic skid.
///
/// Values left `None` are in proportion to the wavelength in air, λ, or to the frequency.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bowtie {
    /// The nominal frequency, near which the echoes in common ground peak.
    pub frequency_mhz: f64,
    /// The way that the bowties point: x or y. The receiver lies further along the other.
    pub axis: Axis,
    /// From feed to feed, which is also the width of each box: λ / 4.
    pub separation_m: Option<f64>,
    /// The length of each half of a bowtie: 0.1 λ.
    pub arm_m: Option<f64>,
    /// The height of the boxes: 0.15 λ.
    pub shield_m: Option<f64>,
    /// The thickness of the skid: 0.01 λ, and at least a cell. 0 leaves it out.
    pub skid_m: Option<f64>,
    /// The frequency of the Gaussian pulse that feeds it: the nominal one.
    pub pulse_mhz: Option<f64>,
    /// The resistance of the transmitter.
    pub feed_ohm: f64,
    /// The resistance of the receiver.
    pub load_ohm: f64,
    /// What fills the boxes: a permittivity of 1.6, and 0.2 S/m for each GHz.
    pub absorber: Option<Medium>,
}

impl Default for Bowtie {
    fn default() -> Self {
        Self::new(1000.0)
    }
}

impl Bowtie {
    /// With the usual proportions, pointing along y.
    pub fn new(frequency_mhz: f64) -> Self {
        Self {
            frequency_mhz,
            axis: Axis::Y,
            separation_m: None,
            arm_m: None,
            shield_m: None,
            skid_m: None,
            pulse_mhz: None,
            feed_ohm: 200.0,
            load_ohm: 200.0,
            absorber: None,
        }
    }

    /// Its outer size along x, y and z, before it is rounded to cells.
    pub fn size_m(&self) -> [f64; 3] {
        let [separation_m, arm_m, shield_m, skid_m] = self.lengths_m();
        let mut size_m = [2.0 * separation_m, 2.0 * separation_m, shield_m + skid_m];
        size_m[self.axis.index().min(1)] = 2.0 * (1.0 + END_ROOM) * arm_m;
        size_m
    }

    fn lengths_m(&self) -> [f64; 4] {
        let wavelength_m = LIGHT_M_PER_S / (1e6 * self.frequency_mhz);
        [(self.separation_m, 0.25), (self.arm_m, 0.1), (self.shield_m, 0.15), (self.skid_m, 0.01)]
            .map(|(given, share)| given.unwrap_or(share * wavelength_m))
    }
}

/// From the end of an arm to the shield, in arms.
const END_ROOM: f64 = 0.5;

/// That of polyethylene.
const SKID_PERMITTIVITY: f64 = 2.35;

impl Scene {
    /// Adds a radar that moves with the [steps](Self::steps). `position_m` is the middle of its
    /// underside. Its receiver records the field across the gap of its bowtie.
    pub fn bowtie(self, bowtie: &Bowtie, position_m: Point) -> Result<Self> {
        self.bowtie_from(bowtie, position_m, &Origin::default())
    }

    pub(crate) fn bowtie_from(
        self,
        bowtie: &Bowtie,
        position_m: Point,
        origin: &Origin,
    ) -> Result<Self> {
        let Bowtie { frequency_mhz, axis, feed_ohm, load_ohm, .. } = *bowtie;
        origin.require(
            (10.0..=10_000.0).contains(&frequency_mhz),
            format_args!(
                "a bowtie's frequency is {frequency_mhz} MHz, but must be from 10 to 10000 MHz"
            ),
        )?;
        origin.require(axis != Axis::Z, "a bowtie must point along x or y, since z is up")?;
        let (long, aside, cell_m) = (axis.index(), 1 - axis.index(), self.cell_m);
        let [separation_m, arm_m, shield_m, skid_m] = bowtie.lengths_m();
        let [apart, arm, height] = [(separation_m, aside), (arm_m, long), (shield_m, 2)]
            .map(|(metres, axis)| (metres / cell_m[axis]).round());
        origin.require(
            [apart / 6.0, arm / 3.0, height / 2.0].iter().all(|share| (1.0..1e4).contains(share)) && (0.0..shield_m).contains(&skid_m),
            format_args!(
                "a bowtie needs from 6 cells between its feeds, 3 in an arm and 2 under its shield, and a thinner skid; this one needs cells of {:.4} m or less",
                (separation_m / 6.0).min(arm_m / 3.0).min(shield_m / 2.0)
            ),
        )?;
        let skid = if skid_m > 0.0 { (skid_m / cell_m[2]).round().max(1.0) } else { 0.0 };
        let point = |along: f64, across: f64, up: f64| {
            let mut cells = [up; 3];
            (cells[long], cells[aside]) = (along, across);
            [0, 1, 2]
                .map(|axis| (round(position_m[axis] / cell_m[axis]) + cells[axis]) * cell_m[axis])
        };
        let end = arm + (END_ROOM * arm).round();
        // The second radar of a scene needs names of its own.
        let name = |part: &str| format!("bowtie{}_{part}", self.sources.len() / 2 + 1);
        let [absorber, plastic, pulse, off, receiver] =
            ["absorber", "skid", "pulse", "off", "receiver"].map(name);
        let frequency_hz = 1e6 * bowtie.pulse_mhz.unwrap_or(frequency_mhz);
        let filling =
            bowtie.absorber.clone().unwrap_or(Medium::dielectric(1.6, 2e-4 * frequency_mhz));
        let near = (apart / 2.0).floor();
        let feeds_m = [near - apart, near].map(|across| point(0.0, across, skid));
        let boxes = [-apart, 0.0]
            .map(|from| [point(-end, from, skid), point(end + 1.0, from + apart, skid + height)]);

        let counts = [self.objects.len(), self.sources.len(), self.receivers.len()];
        let mut scene = self
            .material(&absorber, filling)
            .material(&plastic, Medium::dielectric(SKID_PERMITTIVITY, 0.0))
            .waveform(&pulse, Signal::pulse(Pulse::Gaussian, frequency_hz))
            .waveform(&off, Signal::Pulse { pulse: Pulse::Gaussian, amplitude: 0.0, frequency_hz })
            .voltage_source(axis, feeds_m[0], feed_ohm, &pulse)
            .voltage_source(axis, feeds_m[1], load_ohm, &off)
            .named_receiver(&receiver, feeds_m[1], &[Component::ALL[long]]);
        if skid > 0.0 {
            scene = scene.cuboid(
                point(-end, -apart, 0.0),
                point(end + 1.0, apart, skid),
                plastic.as_str(),
            );
        }
        scene = scene.shields(&boxes, &absorber);
        for feed_m in feeds_m {
            scene = scene.bowtie_arms(feed_m, axis, arm as usize, 0.3 * apart, near as usize - 1);
        }
        scene.sources[counts[1]..].iter_mut().for_each(|one| one.origin = origin.clone());
        scene.receivers[counts[2]].origin = origin.clone();
        Ok(scene.carrying_from(counts[0], origin))
    }

    /// Draws the two level halves of a bowtie, each `length` cells long, at the ends of the edge that
    /// starts at `feed_m`. They widen towards `flare` cells on each side, but not past `room`.
    pub fn bowtie_arms(
        mut self,
        feed_m: Point,
        axis: Axis,
        length: usize,
        flare: f64,
        room: usize,
    ) -> Self {
        let (long, cell_m) = (axis.index().min(1), self.cell_m);
        let corner = |along: f64, aside: f64| {
            let mut point_m = feed_m;
            point_m[long] += along * cell_m[long];
            point_m[1 - long] += aside * cell_m[1 - long];
            point_m
        };
        for out in (0..length).map(|out| out as f64) {
            let half = (flare * (out + 0.5) / length as f64).round().min(room as f64);
            for start in [1.0 + out, -1.0 - out] {
                let (lower_m, upper_m) = (corner(start, -half), corner(start + 1.0, half));
                // Where it is less than two cells wide, it is a wire.
                self = if half > 0.0 {
                    self.plate(lower_m, upper_m, PEC)
                } else {
                    self.edge(lower_m, upper_m, PEC)
                };
            }
        }
        self
    }

    /// Draws metal boxes that are open below, each between two corners and filled with `absorber`.
    pub fn shields(mut self, boxes_m: &[[Point; 2]], absorber: &str) -> Self {
        for &[lower_m, upper_m] in boxes_m {
            self = self.cuboid(lower_m, upper_m, absorber);
        }
        for corners_m in boxes_m {
            for (axis, side) in [(1, 0), (1, 1), (0, 0), (0, 1), (2, 1)] {
                let [mut lower_m, mut upper_m] = *corners_m;
                (lower_m[axis], upper_m[axis]) = (corners_m[side][axis], corners_m[side][axis]);
                self = self.plate(lower_m, upper_m, PEC);
            }
        }
        self
    }
}
