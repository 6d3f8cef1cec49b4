//! Antennas in a row across the track, four to a housing.

use echolith_scene::{Axis, Component, Point, Scene};

use super::{Antenna, Element, PER_HOUSING, Polarisation};

impl Antenna {
    /// Draws `count` antennas around a node, and a receiver in each second one. Those transmitters
    /// send for which `is_live` holds; the others are loads.
    pub(crate) fn draw(
        &self,
        scene: Scene,
        middle: [usize; 3],
        count: usize,
        is_live: impl Fn(usize) -> bool,
    ) -> Scene {
        let layout = Layout::new(self, scene.cell_m, middle, count);
        let mut scene = self.supplied(scene);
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
                _ => scene.dipole(axis, feed_m, waveform),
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
            let held = PER_HOUSING.min(self.count - first) as f64;
            let (end, row) = (self.arm + self.margin, 2 * self.feed(0)[0]);
            let spans = match self.long {
                0 => vec![([-end, end + 1], span(-0.5, held - 0.5))],
                _ => vec![([0, row], span(-1.0, held - 1.0)), ([-row, 0], span(0.0, held))],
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
