//! Deep, dug ground: banks of unlike pipes in trenches, culverts, stones and an uneven surface.

use ndarray::{Array2, s};
use rand::Rng;

use super::{
    ABSORBER, CELLS_PER_TRACE, CELLS_PER_WAVELENGTH, Cylinder, GAP, Kind, Site,
    TRACES_PER_WAVELENGTH, log_between, smooth_noise,
};

impl Site {
    pub fn street(rng: &mut impl Rng) -> Self {
        let (width, depth) = (rng.random_range(20.0..28.0), rng.random_range(5.0..13.0));
        let permittivity = log_between(4.0..9.0, rng);
        let banks = banks([width, depth], permittivity, rng);
        let (traces, offset_cells) =
            ((width * TRACES_PER_WAVELENGTH) as usize, 2 * rng.random_range(2..=5));
        let columns = traces * CELLS_PER_TRACE + offset_cells + 2 * (ABSORBER + GAP);
        let mut site = Self {
            cylinders: banks.concat(),
            traces,
            frequency_hz: log_between(2e8..9e8, rng),
            offset: offset_cells as f64 / CELLS_PER_WAVELENGTH,
            loss: rng.random_range(0.02..0.15),
            is_street: true,
            depth,
            permittivity,
            slowness: Array2::ones(((depth * CELLS_PER_WAVELENGTH) as usize + ABSORBER, columns)),
        };
        site.add_clutter(false, rng);
        for bank in &banks {
            if rng.random_bool(0.4) {
                site.dig(bank, rng);
            }
        }
        site.add_stones(rng);
        site.roughen(rng);
        site
    }

    /// Fills a trench with sloping walls, down to the bed of a bank, in lifts.
    fn dig(&mut self, bank: &[Cylinder], rng: &mut impl Rng) {
        let (first, last) = (&bank[0], &bank[bank.len() - 1]);
        let room = first.radius + rng.random_range(0.6..2.5);
        let [left, right] = [first.x - room, last.x + room].map(|x| self.column_of(x));
        let bed = (first.top + 2.0 * first.radius + 0.2) * CELLS_PER_WAVELENGTH;
        let (batter, fill) = (rng.random_range(0.0..0.7), rng.random_range(-0.07..0.07));
        let (rows, columns) = self.slowness.dim();
        let lifts = smooth_noise([columns, rows], [rng.random_range(20.0..80.0), 3.0], rng)
            * log_between(0.003..0.02, rng) as f32;
        for ((row, column), slowness) in self.slowness.indexed_iter_mut() {
            let (above, column) = (bed - row as f64, column as f64);
            let within = (column - left).min(right - column) + batter * above;
            let share = (within.min(above) / 2.0).clamp(0.0, 1.0) as f32;
            *slowness += share * (fill + lifts[[row, column as usize]]);
        }
    }

    fn add_stones(&mut self, rng: &mut impl Rng) {
        let (rows, columns) = self.slowness.dim();
        let grain = [2.0..10.0, 2.0..4.0].map(|cells| log_between(cells, rng) as f32);
        let strength = log_between(0.006..0.045, rng) as f32;
        self.slowness.scaled_add(strength, &smooth_noise([columns, rows], grain, rng));
    }

    /// Ruts and wet patches under the antenna, which dent the direct wave and all that follows it.
    fn roughen(&mut self, rng: &mut impl Rng) {
        let (columns, rows) = (self.slowness.ncols(), rng.random_range(1..=3));
        let patches = smooth_noise([columns, 1], [log_between(5.0..30.0, rng) as f32, 1.0], rng);
        let unrest = log_between(0.01..0.12, rng) as f32;
        self.slowness.slice_mut(s![..rows, ..]).scaled_add(unrest, &patches);
    }
}

/// Up to four groups, each of pipes on one bed or of a single wide culvert.
fn banks([width, depth]: [f64; 2], ground: f64, rng: &mut impl Rng) -> Vec<Vec<Cylinder>> {
    let mut banks: Vec<Vec<Cylinder>> = vec![];
    for _ in 0..rng.random_range(0..=6) {
        let (bed, is_culvert) = (rng.random_range(1.2..depth - 1.0), rng.random_bool(0.2));
        // Closer than this, the tops of neighbours merge.
        let spacing = (0.85 * bed.sqrt()).max(1.1) * log_between(1.0..2.2, rng);
        let (radius, start) = (log_between(0.12..0.5, rng), rng.random_range(1.0..width - 1.0));
        let mut bank = vec![];
        for index in 0..if is_culvert { 1 } else { rng.random_range(1..=4) } {
            let (radius, permittivity) = match (is_culvert, rng.random_range(0..5)) {
                (true, filling) => (log_between(0.8..4.0, rng), (filling > 0).then_some(1.0)),
                (_, 0) => (radius.max(0.2), Some(1.0)),
                (_, 1 | 2) => (radius.min(0.4), Some(ground * rng.random_range(4.0..7.5))),
                _ => (radius, None),
            };
            let x = start + spacing * (f64::from(index) + rng.random_range(-0.1..0.1));
            let top = bed + rng.random_range(-0.15..0.15);
            bank.push(Cylinder { kind: Kind::Pipe, x, top, radius, permittivity });
        }
        bank.retain(|pipe| pipe.x < width - 0.7);
        // One bank may lie under the limbs of another, but not in its shadow.
        let is_apart = |other: &Cylinder| {
            bank.iter().all(|pipe| {
                let gap = (pipe.x - other.x).abs() - pipe.radius - other.radius;
                gap > 0.9 * pipe.top.max(other.top).sqrt().max(1.3)
            })
        };
        if !bank.is_empty() && banks.iter().flatten().all(is_apart) {
            banks.push(bank);
        }
    }
    banks
}
