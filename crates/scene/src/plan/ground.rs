//! Fractal boxes and their rough faces, checked and placed on the grid.

use super::figures::{Placed, Placer, flat_axis};
use super::lattice::Index;
use crate::error::Result;
use crate::grid::fractal::{Ground, Relief};
use crate::grid::raster::Form;
use crate::located::Origin;
use crate::{FractalBox, Located, Roughness};

impl Placer<'_> {
    pub(super) fn fractal(&self, fractal: &FractalBox) -> Result<Placed<'static>> {
        let corners =
            self.lattice.corners([fractal.lower_m, fractal.upper_m], "fractal box", self.origin)?;
        check_spectrum(fractal.dimension, &fractal.weights, self.origin)?;
        let [mut lower, mut upper] = corners;
        let mut reliefs: Vec<Relief> = Vec::new();
        for surface in &fractal.surfaces {
            let relief = self.relief(surface, corners)?;
            let axis = relief.normal.index();
            lower[axis] = lower[axis].min(relief.limits[0]);
            upper[axis] = upper[axis].max(relief.limits[1]);
            reliefs.push(relief);
        }
        self.origin.require(
            (0..3).all(|a| lower[a] < upper[a]),
            "the fractal box is less than one cell thick",
        )?;
        let FractalBox { dimension, weights, bins, .. } = *fractal;
        let seed = fractal.seed.unwrap_or(0);
        let ground = Ground { corners, dimension, weights, bins, seed, reliefs, field: vec![] };
        Ok(([lower, upper], Form::Ground(Box::new(ground))))
    }

    fn relief(&self, surface: &Located<Roughness>, [low, high]: [Index; 2]) -> Result<Relief> {
        let (origin, what) = (&surface.origin, "rough surface");
        let Roughness { lower_m, upper_m, dimension, weights, limits_m, seed } = surface.value;
        check_spectrum(dimension, &weights, origin)?;
        let [lower, upper] = self.lattice.corners([lower_m, upper_m], what, origin)?;
        let normal = flat_axis(&[lower, upper]).filter(|normal| {
            [low, high].iter().any(|face| face[normal.index()] == lower[normal.index()])
                && (0..3).all(|axis| low[axis] <= lower[axis] && upper[axis] <= high[axis])
        });
        let normal = normal.ok_or_else(|| {
            origin.invalid("a rough surface must lie on a face of its fractal box")
        })?;
        let axis = normal.index();
        let level = |end: usize| self.lattice.level(axis, limits_m[end], what, origin);
        let limits = [level(0)?, level(1)?];
        origin.require(
            limits[0] <= limits[1],
            "the lower limit of a rough surface must come first",
        )?;
        Ok(Relief {
            normal,
            is_upper: lower[axis] == high[axis],
            spans: normal.across().map(|axis| lower[axis]..upper[axis]),
            limits,
            dimension,
            weights,
            seed: seed.unwrap_or(0),
            levels: vec![],
        })
    }
}

fn check_spectrum(dimension: f64, weights: &[f64], origin: &Origin) -> Result<()> {
    origin.require(
        (0.0..=10.0).contains(&dimension)
            && weights.iter().all(|weight| (0.0..=1e6).contains(weight)),
        "a fractal needs a dimension from 0 to 10, and weights from 0 to 1e6",
    )
}
