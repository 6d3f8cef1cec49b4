//! The closed-form echo of a cylinder, and its labels. Times are in rows, and amplitudes are
//! relative to the clutter's RMS.

use echolith_features::Bounds;

/// The echo of a cylinder.
#[derive(Clone, Copy)]
pub(super) struct Echo {
    pub column: f32,
    pub row: f32,
    /// The two-way time from the surface to its centre.
    pub centre: f32,
    /// That of the asymptotes, in rows per column.
    pub slope: f32,
    pub amplitude: f32,
    /// The power of the cosine in the antenna's pattern.
    pub beam: f32,
    /// How much the pattern gains towards the critical angle, where limbs can outshine the apex.
    pub lobe: f32,
    /// Along the left limb and the right, in nepers per row.
    pub loss: [f32; 2],
}

impl Echo {
    /// How far it has fallen, and what is left of its amplitude, so many columns from the apex.
    pub fn at(&self, offset: f32) -> (f32, f32) {
        let range = (self.centre.powi(2) + (self.slope * offset).powi(2)).sqrt();
        let (drop, loss) = (range - self.centre, self.loss[usize::from(offset > 0.0)]);
        let cosine = self.centre / range;
        let lobe = 1.0 + self.lobe * (1.0 - cosine * cosine);
        (drop, lobe * (self.beam * cosine.ln() - loss * drop).exp())
    }

    /// How many columns from the apex the longer limb sinks into the clutter, or leaves the tile.
    pub fn visible_reach(&self, [columns, rows]: [usize; 2]) -> f32 {
        let is_seen = |offset: &f32| {
            let (drop, fraction) = self.at(*offset);
            (0.0..columns as f32).contains(&(self.column + offset))
                && self.row + drop < rows as f32
                && fraction > (1.0 / self.amplitude).max(0.08)
        };
        let reach = |side: f32| (0..).map(|step| side * step as f32).take_while(is_seen).count();
        reach(-1.0).max(reach(1.0)).saturating_sub(1) as f32
    }

    /// The width over which its top is flat to within a hundredth of a period.
    pub fn flat_top(&self, period: f32) -> f32 {
        (2.0 * (0.02 * period * self.centre).sqrt() / self.slope).max(2.0)
    }

    /// A box as the solver's scenes have them: it ends where the limbs have fallen two periods, or
    /// at `most_reach`.
    pub fn bounds(&self, period: f32, most_reach: f32) -> Bounds {
        let reach = (2.0 * (period * (self.centre + period)).sqrt() / self.slope).min(most_reach);
        let [top, bottom] = [-0.9 * period, self.at(reach).0 + 0.55 * period];
        Bounds::new(-reach, top, reach, bottom).shifted([self.column + 0.5, self.row + 0.5])
    }
}
