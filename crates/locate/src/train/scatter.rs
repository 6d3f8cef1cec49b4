//! Natural ground as a sum of small diffractions. Real clutter that is turned upside down has no
//! arches, and a network that saw only that would take every faint one for an object.

use ndarray::Array2;
use rand::Rng;
use rand_distr::StandardNormal;

use super::canvas::{Pulse, wander};
use super::{Random, log_between};

/// How a tile's ground carries waves. Times are in rows.
#[derive(Clone, Copy)]
pub(super) struct Medium {
    pub period: f32,
    /// The row of time zero, which may lie above the tile.
    pub zero: f32,
    /// That of a diffraction's asymptotes, in rows per column.
    pub slope: f32,
}

impl Medium {
    /// Gravel or rubble: many points, of which none stands out. The RMS is 1.
    pub fn gravel(&self, size: [usize; 2], random: &mut Random) -> Array2<f32> {
        let mut spikes = Array2::zeros(size);
        let (beam, stones) = (log_between(1.0..10.0, random), log_between(50.0..500.0, random));
        let patches = wander(size[0], log_between(60.0..400.0, random), random);
        let unevenness = random.random_range(0.0..0.4);
        for _ in 0..stones as usize {
            let column = random.random_range(-15.0..size[0] as f32 + 15.0);
            let row = random.random_range(self.zero.max(-20.0)..size[1] as f32);
            let patch = 1.0 + unevenness * patches[(column as usize).min(size[0] - 1)];
            self.diffract(&mut spikes, [column, row], beam, patch * random.random_range(-1.0..1.0));
        }
        self.recorded(&spikes, random)
    }

    /// Rough and broken beds, with the tails and bow ties that Huygens' principle gives them. The
    /// RMS is 1.
    pub fn beds(&self, size: [usize; 2], random: &mut Random) -> Array2<f32> {
        /// The beds go on beyond the tile, so that they do not end in a diffraction.
        const BEYOND: usize = 32;
        let (mut spikes, columns) = (Array2::zeros(size), size[0] + 2 * BEYOND);
        let (beam, dip) =
            (log_between(2.0..10.0, random), random.random_range(-0.8f32..0.8).powi(3));
        for _ in 0..random.random_range(2..7) {
            let level = random.random_range(self.zero.max(-10.0)..size[1] as f32);
            let [relief, bumps, strength] = [60.0..300.0, 10.0..40.0, 15.0..120.0]
                .map(|lengths| wander(columns, log_between(lengths, random), random));
            let [height, roughness] =
                [0.8, 0.2].map(|most| most * self.period * random.random::<f32>());
            let (amplitude, unrest) =
                (random.sample::<f32, _>(StandardNormal), random.random_range(0.2..1.0));
            for at in 0..columns {
                let column = at as f32 - BEYOND as f32;
                let row = level
                    + dip * (column - size[0] as f32 / 2.0)
                    + height * relief[at]
                    + roughness * bumps[at];
                self.diffract(
                    &mut spikes,
                    [column, row],
                    beam,
                    amplitude * (1.0 + unrest * strength[at]).max(0.0),
                );
            }
        }
        self.recorded(&spikes, random)
    }

    /// Adds a spike to each column that sees the point.
    fn diffract(
        &self,
        spikes: &mut Array2<f32>,
        [column, row]: [f32; 2],
        beam: f32,
        amplitude: f32,
    ) {
        let (columns, rows) = spikes.dim();
        let centre = (row - self.zero).max(0.5 * self.period);
        // The pattern is a smooth bell that ends where the limbs have fallen this far.
        let drop = (3.0 * centre / beam).clamp(0.5 * self.period, 5.0 * self.period);
        let reach = (drop * (2.0 * centre + drop)).sqrt() / self.slope;
        for at in (column - reach).ceil() as usize..((column + reach + 1.0) as usize).min(columns) {
            let fallen =
                (centre * centre + (self.slope * (at as f32 - column)).powi(2)).sqrt() - centre;
            let (time, value) = (row + fallen, amplitude * (1.0 - fallen / drop).powi(2));
            if (0.0..rows as f32 - 1.0).contains(&time) {
                let (above, fraction) = (time as usize, time - (time as usize) as f32);
                spikes[[at, above]] += value * (1.0 - fraction);
                spikes[[at, above + 1]] += value * fraction;
            }
        }
    }

    fn recorded(&self, spikes: &Array2<f32>, random: &mut Random) -> Array2<f32> {
        super::clutter::levelled(Pulse::random(self.period, random).convolve(spikes))
    }
}
