//! Plane waves in the soil, regrouped as cylindrical waves round an axis.

use std::f64::consts::PI;

use ndarray::{Array2, ArrayViewMut2, linalg::general_mat_mul, s};

use super::{Complex, Ground, TYPICAL_QUARTIC, decaying_root, turn};

/// Lanes share one matrix product, as wide as the widest of them needs.
const LANES_AT_ONCE: usize = 8;

/// All the plane waves of one frequency and one wavenumber along the cylinder.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lane {
    /// The squared wavenumbers of air and soil.
    pub air: Complex,
    pub soil: Complex,
    pub along: f64,
    /// How many plane waves to sum, and how many orders to give, from 0.
    pub waves: usize,
    pub orders: usize,
}

/// One plane wave: its wavenumber along the line, and downward in air and soil.
pub(super) struct Ray {
    pub across: f64,
    pub air_z: Complex,
    pub soil_z: Complex,
}

/// Whether a field keeps its sign when the wave runs the other way along the line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Parity {
    Even,
    Odd,
}

/// Evenly spaced wavenumbers along the line, and their phases at some offsets.
pub(super) struct Waves {
    step: f64,
    /// `[wave, offset]`.
    cos: Array2<f32>,
    sin: Array2<f32>,
}

/// The strength of the cylindrical waves at each offset.
pub(super) struct Expansion {
    /// The first row of each lane. An order has two rows, real and imaginary.
    starts: Vec<usize>,
    /// The sums with `cos nθ` and with `sin nθ`, for a wave at `θ` from the vertical.
    with_cos: Array2<f32>,
    with_sin: Array2<f32>,
    parity: Parity,
}

impl Ray {
    /// What it becomes from the antenna down to `depth_m`, apart from crossing the surface.
    pub fn descent(&self, lane: &Lane, ground: Ground, depth_m: f64) -> Complex {
        let cell_m = ground.soil.cell_m;
        let mut soil_z = self.soil_z;
        if cell_m > 0.0 {
            // A grid slows a wave most along its axes, which flattens a hyperbola as a radius does.
            let quartic = self.across.powi(4) + lane.along.powi(4) + soil_z.powi(4)
                - TYPICAL_QUARTIC * lane.soil.powi(2);
            soil_z = decaying_root(
                soil_z * soil_z
                    + quartic * cell_m * cell_m / (12.0 + 12.0 * (self.across * cell_m).powi(4)),
            );
        }
        turn(self.air_z * ground.height_m + soil_z * depth_m)
    }
}

impl Waves {
    pub fn new(step: f64, count: usize, offsets_m: &[f64]) -> Self {
        let mut cos = Array2::zeros((count, offsets_m.len()));
        let mut sin = cos.clone();
        for (column, offset_m) in offsets_m.iter().enumerate() {
            let mut phase = Complex::cis(step * offset_m / 2.0);
            let advance = phase * phase;
            for wave in 0..count {
                (cos[[wave, column]], sin[[wave, column]]) = (phase.re as f32, phase.im as f32);
                phase *= advance;
            }
        }
        Self { step, cos, sin }
    }

    /// Sums the plane waves whose field on the axis is `amplitude`.
    pub fn expand(
        &self,
        lanes: &[Lane],
        parity: Parity,
        amplitude: impl Fn(&Lane, &Ray) -> Complex,
    ) -> Expansion {
        let mut starts = vec![0];
        lanes.iter().for_each(|lane| starts.push(starts[starts.len() - 1] + 2 * lane.orders));
        let mut with_cos = Array2::zeros((starts[lanes.len()], self.cos.ncols()));
        let mut with_sin = with_cos.clone();
        let phases =
            if parity == Parity::Even { [&self.cos, &self.sin] } else { [&self.sin, &self.cos] };
        for (group, first) in lanes.chunks(LANES_AT_ONCE).zip((0..).step_by(LANES_AT_ONCE)) {
            let rows = starts[first]..starts[first + group.len()];
            let widest = group.iter().map(|lane| lane.waves).max().unwrap_or(0);
            let mut terms = [(); 2].map(|()| Array2::zeros((rows.len(), widest)));
            for (lane, start) in group.iter().zip(&starts[first..]) {
                let own =
                    s![start - rows.start..start - rows.start + 2 * lane.orders, ..lane.waves];
                self.fill(lane, &amplitude, terms.each_mut().map(|terms| terms.slice_mut(own)));
            }
            for ((terms, phases), sums) in
                terms.iter().zip(phases).zip([&mut with_cos, &mut with_sin])
            {
                let mut sums = sums.slice_mut(s![rows.clone(), ..]);
                general_mat_mul(1.0, terms, &phases.slice(s![..widest, ..]), 0.0, &mut sums);
            }
        }
        Expansion { starts, with_cos, with_sin, parity }
    }

    /// Each wave's amplitude times `cos nθ`, and times `sin nθ`.
    fn fill(
        &self,
        lane: &Lane,
        amplitude: impl Fn(&Lane, &Ray) -> Complex,
        [mut with_cos, mut with_sin]: [ArrayViewMut2<f32>; 2],
    ) {
        let [air, soil] = [lane.air, lane.soil].map(|square| square - lane.along * lane.along);
        let per_wavenumber = decaying_root(soil).inv();
        for wave in 0..lane.waves {
            let across = (wave as f64 + 0.5) * self.step;
            let [air_z, soil_z] = [air, soil].map(|square| decaying_root(square - across * across));
            let field = amplitude(lane, &Ray { across, air_z, soil_z }) * (2.0 * self.step / PI);
            // Denormal numbers would slow the product down.
            if field.l1_norm() < 1e-25 {
                continue;
            }
            let twice_cos = 2.0 * soil_z * per_wavenumber;
            let mut now = [field, Complex::ZERO];
            let mut before = [field * twice_cos / 2.0, -field * across * per_wavenumber];
            for order in 0..lane.orders {
                for (terms, value) in [&mut with_cos, &mut with_sin].into_iter().zip(now) {
                    terms[[2 * order, wave]] = value.re as f32;
                    terms[[2 * order + 1, wave]] = value.im as f32;
                }
                (before, now) =
                    (now, [twice_cos * now[0] - before[0], twice_cos * now[1] - before[1]]);
            }
        }
    }
}

impl Expansion {
    /// The orders `+order` and `-order` at each offset.
    pub fn pairs(&self, lane: usize, order: usize) -> impl Iterator<Item = [Complex; 2]> + Clone {
        let row = self.starts[lane] + 2 * order;
        let is_even = self.parity == Parity::Even;
        complex_row(&self.with_cos, row).zip(complex_row(&self.with_sin, row)).map(
            move |(cos, sin)| {
                if is_even {
                    [cos - sin, cos + sin]
                } else {
                    [Complex::I * (cos + sin), Complex::I * (cos - sin)]
                }
            },
        )
    }

    /// One order, of either sign, at each offset.
    pub fn order(&self, lane: usize, order: isize) -> impl Iterator<Item = Complex> {
        self.pairs(lane, order.unsigned_abs()).map(move |pair| pair[usize::from(order < 0)])
    }
}

fn complex_row(parts: &Array2<f32>, row: usize) -> impl Iterator<Item = Complex> + Clone {
    let [re, im] =
        [row, row + 1].map(|row| parts.row(row).to_slice().expect("rows are contiguous"));
    re.iter().zip(im).map(|(&re, &im)| Complex::new(re.into(), im.into()))
}
