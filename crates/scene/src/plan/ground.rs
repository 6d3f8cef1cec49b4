//! Fractal boxes and their rough faces, checked and placed on the grid.

use std::sync::Arc;

use super::figures::{Placed, Placer, flat_axis};
use super::lattice::Index;
use crate::error::Result;
use crate::grid::cover::Layer;
use crate::grid::fractal::{Ground, Relief};
use crate::grid::raster::Form;
use crate::located::Origin;
use crate::{Cover, CoverKind, FractalBox, Located, Roughness};

impl Placer<'_> {
    pub(super) fn fractal(&self, fractal: &FractalBox) -> Result<Placed<'static>> {
        let corners =
            self.lattice.corners([fractal.lower_m, fractal.upper_m], "fractal box", self.origin)?;
        check_spectrum(fractal.dimension, &fractal.weights, self.origin)?;
        let [mut lower, mut upper] = corners;
        let mut reliefs: Vec<Relief> = Vec::new();
        for surface in &fractal.surfaces {
            let relief = self.relief(surface, corners, "rough surface")?;
            let axis = relief.normal.index();
            lower[axis] = lower[axis].min(relief.limits[0]);
            upper[axis] = upper[axis].max(relief.limits[1]);
            reliefs.push(relief);
        }
        let mut layers = Vec::new();
        for cover in &fractal.covers {
            let layer = self.layer(cover, corners, &reliefs)?;
            let axis = layer.face.normal.index();
            lower[axis] = lower[axis].min(layer.face.limits[0]);
            upper[axis] = upper[axis].max(layer.face.limits[1]);
            layers.push(layer);
        }
        self.origin.require(
            (0..3).all(|a| lower[a] < upper[a]),
            "the fractal box is less than one cell thick",
        )?;
        let FractalBox { dimension, weights, bins, .. } = *fractal;
        let seed = fractal.seed.unwrap_or(0);
        let ground = Ground {
            corners,
            dimension,
            weights,
            bins,
            seed,
            reliefs,
            layers,
            field: vec![],
            is_generated: false,
        };
        Ok(([lower, upper], Form::Ground(Arc::new(ground))))
    }

    fn layer(
        &self,
        cover: &Located<Cover>,
        corners: [Index; 2],
        reliefs: &[Relief],
    ) -> Result<Layer> {
        let (Cover { lower_m, upper_m, kind }, origin) = (cover.value.clone(), &cover.origin);
        let (what, dimension, limits_m, blades, seed) = match kind {
            CoverKind::Water { level_m } => ("water", 0.0, [level_m; 2], None, None),
            CoverKind::Grass { dimension, limits_m, blades, seed } => {
                ("grass", dimension, limits_m, Some(blades), seed)
            }
        };
        let surface = Roughness { lower_m, upper_m, dimension, weights: [1.0; 2], limits_m, seed };
        let face = self.relief(&origin.holding(surface), corners, what)?;
        let room = face.spans[0].len() * face.spans[1].len();
        origin.require(
            blades <= Some(room),
            format_args!("there is room for {room} blades of grass at most"),
        )?;
        let holds_water = |rough: &Relief| {
            (rough.normal, rough.is_upper) == (face.normal, face.is_upper)
                && (rough.limits[0]..=rough.limits[1]).contains(&face.limits[0])
        };
        origin.require(
            blades.is_some() || reliefs.iter().any(holds_water),
            "water needs a rough surface, and a level between that surface's limits",
        )?;
        Ok(Layer { face, blades, cells: Default::default() })
    }

    fn relief(
        &self,
        surface: &Located<Roughness>,
        [low, high]: [Index; 2],
        what: &str,
    ) -> Result<Relief> {
        let origin = &surface.origin;
        let Roughness { lower_m, upper_m, dimension, weights, limits_m, seed } = surface.value;
        check_spectrum(dimension, &weights, origin)?;
        let [lower, upper] = self.lattice.corners([lower_m, upper_m], what, origin)?;
        let normal = flat_axis(&[lower, upper]).filter(|normal| {
            [low, high].iter().any(|face| face[normal.index()] == lower[normal.index()])
                && (0..3).all(|axis| low[axis] <= lower[axis] && upper[axis] <= high[axis])
        });
        let normal = normal.ok_or_else(|| {
            origin.invalid(format!("the {what} must lie on a face of its fractal box"))
        })?;
        let axis = normal.index();
        let level = |end: usize| self.lattice.level(axis, limits_m[end], what, origin);
        let limits = [level(0)?, level(1)?];
        origin.require(
            limits[0] <= limits[1],
            format_args!("the lower limit of the {what} must come first"),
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
