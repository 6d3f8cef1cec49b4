//! Random ground with random objects in it. Lengths are in wavelengths in the ground.

mod street;

use std::f64::consts::TAU;

use echolith_scene::{
    Axis, Component, EPSILON_0, LIGHT_M_PER_S, Material, Medium, PEC, Scene, Signal, Voxels,
};
use ndarray::{Array2, Array3};
use rand::Rng;

use super::{log_between, smooth_noise};

const CELLS_PER_WAVELENGTH: f64 = 12.0;
const CELLS_PER_TRACE: usize = 2;
const ABSORBER: usize = 7;
/// Cells between the absorber and the first antenna or the surface.
const GAP: usize = 3;
const GRADES: usize = 96;
pub(super) const TRACES_PER_WAVELENGTH: f64 = CELLS_PER_WAVELENGTH / CELLS_PER_TRACE as f64;

/// What an object is, in the order of [`super::CLASSES`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Root,
    Pipe,
    Rebar,
}

#[derive(Debug, Clone)]
pub(super) struct Cylinder {
    pub kind: Kind,
    /// From the first trace.
    pub x: f64,
    pub top: f64,
    pub radius: f64,
    /// `None` for metal.
    permittivity: Option<f64>,
}

pub(super) struct Site {
    pub cylinders: Vec<Cylinder>,
    pub traces: usize,
    pub frequency_hz: f64,
    /// Between the antennas.
    pub offset: f64,
    /// The loss of amplitude over a wavelength, in nepers.
    pub loss: f64,
    pub is_street: bool,
    depth: f64,
    permittivity: f64,
    /// The refractive index of each cell, `[down, across]`, against the ground's own.
    slowness: Array2<f32>,
}

impl Site {
    pub fn random(rng: &mut impl Rng) -> Self {
        let kind = match rng.random_range(0..100) {
            0..22 => Some(Kind::Root),
            22..48 => Some(Kind::Pipe),
            48..86 => Some(Kind::Rebar),
            _ => None,
        };
        let is_slab = kind.map_or(rng.random_bool(0.5), |kind| kind == Kind::Rebar);
        let (width, depth) = (rng.random_range(10.0..16.0), rng.random_range(3.5..7.0));
        let depth = if is_slab { depth * 0.85 } else { depth };
        let permittivity = log_between(if is_slab { 4.5..9.0 } else { 3.0..9.0 }, rng);
        let cylinders = match kind {
            Some(Kind::Rebar) => bars(width, depth, rng),
            Some(kind) => scattered(kind, [width, depth], permittivity, rng),
            None => vec![],
        };
        let traces = (width * TRACES_PER_WAVELENGTH) as usize;
        let offset_cells = 2 * rng.random_range(1..=4);
        let columns = traces * CELLS_PER_TRACE + offset_cells + 2 * (ABSORBER + GAP);
        let rows = (depth * CELLS_PER_WAVELENGTH) as usize + ABSORBER;
        let mut site = Self {
            cylinders,
            traces,
            frequency_hz: log_between(if is_slab { 1e9..2.6e9 } else { 2e8..1e9 }, rng),
            offset: offset_cells as f64 / CELLS_PER_WAVELENGTH,
            loss: rng.random_range(0.02..0.3),
            is_street: false,
            depth,
            permittivity,
            slowness: Array2::ones((rows, columns)),
        };
        site.add_clutter(is_slab, rng);
        site
    }

    fn add_clutter(&mut self, is_slab: bool, rng: &mut impl Rng) {
        let (rows, columns) = self.slowness.dim();
        // Patches of moisture, bedding, and gravel.
        for (grain, strength) in [([30.0, 14.0], 0.04), ([25.0, 3.0], 0.016), ([3.0, 2.5], 0.02)] {
            let grain = grain.map(|cells| cells * log_between(0.6..2.0, rng) as f32);
            let strength = strength * log_between(0.08..1.0, rng) as f32;
            self.slowness.scaled_add(strength, &smooth_noise([columns, rows], grain, rng));
        }
        for _ in 0..rng.random_range(0..=if is_slab { 1 } else { 3 }) {
            let level = rng.random_range(0.05..0.9) * rows as f32;
            self.add_interface(level, rng.random_range(-0.11..0.13), 1.0, rng);
        }
        if is_slab && rng.random_bool(0.6) {
            let deepest = self.cylinders.iter().map(|bar| bar.top).fold(0.6, f64::max);
            let level = (deepest + rng.random_range(0.5..2.0)) * CELLS_PER_WAVELENGTH;
            let to_air = (1.0 / self.permittivity.sqrt() - 1.0) as f32;
            self.add_interface(level as f32, to_air * rng.random_range(0.3..1.0), 0.1, rng);
        }
    }

    fn add_interface(&mut self, level: f32, contrast: f32, unrest: f32, rng: &mut impl Rng) {
        let columns = self.slowness.ncols();
        let grain = rng.random_range(25.0..90.0);
        let relief = smooth_noise([columns, 1], [grain, 1.0], rng);
        let height = unrest * grain * rng.random_range(0.0..0.05);
        let dip = unrest * rng.random_range(-0.5f32..0.5).powi(3);
        for ((row, column), slowness) in self.slowness.indexed_iter_mut() {
            let along = column as f32 - columns as f32 / 2.0;
            let below = row as f32 - level - height * relief[[0, column]] - dip * along;
            *slowness += contrast * below.clamp(0.0, 1.0);
        }
    }

    fn column_of(&self, x: f64) -> f64 {
        (ABSORBER + GAP) as f64 + (x + self.offset / 2.0) * CELLS_PER_WAVELENGTH
    }

    /// The mean refractive index above an object, against the ground's own.
    pub fn slowness_above(&self, cylinder: &Cylinder) -> f64 {
        let rows = ((cylinder.top * CELLS_PER_WAVELENGTH) as usize).max(1);
        let column = self.slowness.column(self.column_of(cylinder.x) as usize);
        f64::from(column.iter().take(rows).sum::<f32>()) / rows as f64
    }

    pub fn scene(&self) -> Scene {
        let wavelength_m = LIGHT_M_PER_S / self.permittivity.sqrt() / self.frequency_hz;
        let cell_m = wavelength_m / CELLS_PER_WAVELENGTH;
        let (rows, columns) = self.slowness.dim();
        let surface_m = rows as f64 * cell_m;
        let domain_m = [columns, rows + GAP + ABSORBER].map(|cells| cells as f64 * cell_m);
        let conductivity = 2.0 * self.loss * self.frequency_hz * EPSILON_0 * self.permittivity;

        let (least, range) = (0.3, 1.2);
        let grade = |index: usize| {
            let slowness = least + range * index as f64 / (GRADES - 1) as f64;
            let permittivity = (self.permittivity * slowness * slowness).max(1.0);
            let medium = Medium::dielectric(permittivity, conductivity * slowness);
            Material { name: format!("ground{index}"), medium }
        };
        let cells = Array3::from_shape_fn((columns, rows, 1), |(column, up, _)| {
            let share = (f64::from(self.slowness[[rows - 1 - up, column]]) - least) / range;
            (share.clamp(0.0, 1.0) * (GRADES - 1) as f64).round() as i16
        });
        let materials = (0..GRADES).map(grade).collect();
        let ground = Voxels { lower_m: [0.0; 3], cells, materials, smooth: false, edges: None };

        let antenna = |x: f64| [self.column_of(x) * cell_m, surface_m, 0.0];
        let window_s = (2.0 * self.depth + 2.0) / self.frequency_hz;
        let mut scene = Scene::new_2d(domain_m, cell_m, window_s)
            .absorber(ABSORBER)
            .voxels(ground)
            .waveform("pulse", Signal::ricker(self.frequency_hz))
            .dipole(Axis::Z, antenna(-self.offset / 2.0), "pulse")
            .named_receiver("echo", antenna(self.offset / 2.0), &[Component::Ez])
            .steps([CELLS_PER_TRACE as f64 * cell_m, 0.0, 0.0]);
        for (index, cylinder) in self.cylinders.iter().enumerate() {
            let mut name = PEC.to_string();
            if let Some(permittivity) = cylinder.permittivity {
                name = format!("object{index}");
                // Wet things are lossy, which also damps what the coarse cells would let ring. Tap
                // water is not, so the underside of a street's pipe can outshine its top.
                let loss = (0.03 + if self.is_street { 0.0 } else { 0.7 * cylinder.radius })
                    * TAU
                    * self.frequency_hz
                    * EPSILON_0
                    * (permittivity - 1.0);
                scene = scene.material(&name, Medium::dielectric(permittivity, loss));
            }

            let below_m = (cylinder.top + cylinder.radius) * wavelength_m;
            let centre = [self.column_of(cylinder.x) * cell_m, surface_m - below_m];
            scene = scene.circle(centre, cylinder.radius * wavelength_m, name.as_str());
        }
        scene
    }
}

/// A row of bars, evenly spaced but for the builder's care, and perhaps a second under its gaps.
fn bars(width: f64, depth: f64, rng: &mut impl Rng) -> Vec<Cylinder> {
    let cover = log_between(0.35..depth * 0.55, rng);
    let spacing = log_between(0.8 + 0.25 * cover..4.5, rng);
    let (radius, care) = (rng.random_range(0.07..0.18), rng.random_range(0.0..1.0));
    let slope = rng.random_range(-0.3f64..0.3).powi(3) * 2.0;
    let second = (spacing > 2.2 && rng.random_bool(0.35)).then(|| rng.random_range(0.4..1.4));
    let mut x = rng.random_range(0.3..0.3 + spacing);
    let end = width - 0.4 - rng.random_range(-0.8 * width..0.4 * width).max(0.0);
    let mut bars = vec![];
    while x < end {
        let top =
            (cover + slope * (x - width / 2.0) + care * rng.random_range(-0.12..0.12)).max(0.3);
        bars.push(Cylinder { kind: Kind::Rebar, x, top, radius, permittivity: None });
        let step = spacing * (1.0 + care * rng.random_range(-0.2..0.25));
        if let Some(lower) = second.filter(|lower| x + step < end && top + lower < depth - 1.0) {
            let (x, top) = (x + step * rng.random_range(0.4..0.6), top + lower);
            bars.push(Cylinder { kind: Kind::Rebar, x, top, radius, permittivity: None });
        }
        x += step;
    }
    bars
}

fn scattered(
    kind: Kind,
    [width, depth]: [f64; 2],
    ground: f64,
    rng: &mut impl Rng,
) -> Vec<Cylinder> {
    let mut placed: Vec<Cylinder> = vec![];
    for _ in 0..rng.random_range(2..=9) {
        let (radius, permittivity) = match (kind, rng.random_range(0..4)) {
            (Kind::Root, _) => (0.09..0.22, Some(ground * rng.random_range(3.0..6.5))),
            (_, 0) => (0.16..0.5, Some(1.0)),
            (_, 1) => (0.1..0.3, Some(ground * rng.random_range(4.0..9.0))),
            _ => (0.07..0.6, None),
        };
        let (x, top) = (rng.random_range(0.4..width - 0.5), rng.random_range(0.35..depth - 1.4));
        let radius = log_between(radius, rng);
        // Nothing hides in another's shadow.
        let is_apart = |other: &Cylinder| {
            (other.x - x).abs() > 1.0 + other.radius + radius + 0.4 * top.max(other.top)
        };
        if placed.iter().all(is_apart) {
            placed.push(Cylinder { kind, x, top, radius, permittivity });
        }
    }
    placed
}
