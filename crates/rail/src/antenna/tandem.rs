//! A transmitter ahead of its receiver, both pointing across the track: a pair of horns, or any pair in 2D.

use echolith_scene::{Axis, Component, PEC, Scene};

use super::{Antenna, Element};

/// A horn's half width at its throat and its length behind the feed, beside those of the whole horn.
const THROAT: f64 = 0.6;
const CAVITY: f64 = 0.25;

impl Antenna {
    /// Draws the pair above a node. In a grid that is one cell wide, each feed is a line source.
    pub(crate) fn draw_tandem(&self, scene: Scene, middle: [usize; 3], is_live: bool) -> Scene {
        let cell_m = scene.cell_m;
        let is_2d = middle[1] == 0;
        let cells = |length_m: f64, axis: usize| (length_m / cell_m[axis]).round().max(1.0);
        let (apart, height) = (cells(self.tandem_m() / 2.0, 0), cells(self.shield_m(), 2));
        let mut scene = self.supplied(scene);
        for side in [1.0, -1.0] {
            let point = |i: f64, j: f64, k: f64| {
                let across = if is_2d { f64::from(j > 0.0) } else { middle[1] as f64 + j };
                let node = [middle[0] as f64 + side * apart + i, across, middle[2] as f64 + k];
                [0, 1, 2].map(|axis| node[axis] * cell_m[axis])
            };
            let mouth = [cells(self.arm_m(), 0).min(apart), cells(self.arm_m(), 1)];
            let between =
                |[i, j]: [f64; 2], from: f64, to: f64| [point(-i, -j, from), point(i, j, to)];
            let mut feed = 0.0;
            match self.element {
                Element::Horn => {
                    feed = ((1.0 - CAVITY) * height).round();
                    let half = |k: f64| {
                        mouth.map(|wide| (wide * (1.0 - (1.0 - THROAT) * k / feed)).round())
                    };
                    scene = scene.shields(&[between(half(feed), feed, height)], "absorber");
                    // Each step of a wall is a cell thick, so that none leaks.
                    for k in (0..feed as usize).map(|k| k as f64) {
                        let ([i, j], [inner_i, inner_j]) = (half(k), half(k + 1.0));
                        let along = [[-i, -j, -inner_i, j], [inner_i, -j, i, j]];
                        let across = [[-i, -j, i, -inner_j], [-i, inner_j, i, j]];
                        for [x0, y0, x1, y1] in
                            along.into_iter().chain(across.into_iter().filter(|_| !is_2d))
                        {
                            let [low, high] = [point(x0, y0, k), point(x1, y1, k + 1.0)];
                            scene = match x0 == x1 || y0 == y1 {
                                true => scene.plate(low, high, PEC),
                                false => scene.cuboid(low, high, PEC),
                            };
                        }
                    }
                }
                Element::Bowtie => {
                    scene = scene.shields(&[between(mouth, 0.0, height)], "absorber")
                }
                Element::Dipole => {}
            }
            let feed_m = point(0.0, 0.0, feed);
            scene = match side > 0.0 {
                true => scene.dipole(Axis::Y, feed_m, if is_live { "pulse" } else { "off" }),
                false => scene.named_receiver("receiver1", feed_m, &[Component::ALL[1]]),
            };
        }
        scene
    }

    /// From the transmitter to the receiver. Housings do not overlap.
    pub(crate) fn tandem_m(&self) -> f64 {
        match self.element {
            Element::Dipole => self.pitch_m,
            _ => self.pitch_m.max(2.0 * self.arm_m()),
        }
    }

    /// What the way from a horn's feed to its mouth adds to an echo.
    pub(crate) fn horn_ns(&self) -> f64 {
        let length_m =
            if self.element == Element::Horn { (1.0 - CAVITY) * self.shield_m() } else { 0.0 };
        2.0 * length_m / echolith_core::LIGHT_M_PER_NS
    }
}
