//! The grid in space and time, and how metres and seconds land on it.

use crate::error::Result;
use crate::located::Origin;
use crate::{Axis, Block, LIGHT_M_PER_S, Point, Scene, Time};

const MAX_CELLS_PER_AXIS: f64 = 1e6;
const MAX_CELLS: f64 = 1e12;
const MAX_ITERATIONS: f64 = 1e7;

pub(crate) type Index = [usize; 3];

/// To the nearest whole number, with halves toward zero.
pub(crate) fn round(value: f64) -> f64 {
    if value.fract().abs() == 0.5 { value.trunc() } else { value.round() }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Lattice {
    pub cells: Index,
    pub cell_m: [f64; 3],
    pub thin_axis: Option<Axis>,
    pub is_te: bool,
    pub dt_s: f64,
    pub iterations: usize,
    pub window_s: f64,
    pub absorber_cells: [[usize; 2]; 3],
}

impl Lattice {
    pub fn new(scene: &Scene) -> Result<Self> {
        let at = |command| scene.provenance.of(command);
        let cell_m = scene.cell_m;
        at("dx_dy_dz").require(
            cell_m.iter().all(|side| (1e-9..=1e6).contains(side)),
            format_args!("the cell size is {cell_m:?}, but each side must be from 1e-9 to 1e6 m"),
        )?;
        let counts = [0, 1, 2].map(|axis| round(scene.domain_m[axis] / cell_m[axis]));
        let [nx, ny, nz] = counts;
        at("domain").require(
            counts.iter().all(|&count| count >= 1.0),
            "the domain must be at least one cell long on each axis",
        )?;
        at("domain").require(
            counts.iter().all(|&count| count <= MAX_CELLS_PER_AXIS) && nx * ny * nz <= MAX_CELLS,
            format_args!(
                "{nx:?} x {ny:?} x {nz:?} cells are too large for memory: the limits are \
                 {MAX_CELLS_PER_AXIS:e} per axis and {MAX_CELLS:e} in all; lengths are in metres"
            ),
        )?;
        let cells = counts.map(|count| count as usize);
        let is_te = scene.is_te;
        let mut thin =
            Axis::ALL.into_iter().filter(|axis| cells[axis.index()] <= 1 + usize::from(is_te));
        let thin_axis = thin.next();
        at("domain").require(thin.next().is_none(), "only one axis may be one cell thick")?;
        at("domain").require(
            !is_te || thin_axis.is_some_and(|axis| cells[axis.index()] == 2),
            "a TE model must be two cells thick along one axis; in a file, give that axis as inf",
        )?;
        if let Some(fault) = scene.stretching.fault() {
            return Err(at("pml_cfs").invalid(fault));
        }

        let factor = scene.stability_factor;
        at("time_step_stability_factor").require(
            factor > 0.0 && factor <= 1.0,
            format_args!("the stability factor is {factor}, but must be above 0 and at most 1"),
        )?;
        let wide = (0..3).filter(|&axis| thin_axis != Some(Axis::ALL[axis]));
        let inverse_squares: f64 = wide.map(|axis| (1.0 / cell_m[axis]).powi(2)).sum();
        let dt_s = factor / (LIGHT_M_PER_S * inverse_squares.sqrt());
        let (iterations, window_s) = match scene.time_window {
            Time::Seconds(window_s) => ((window_s / dt_s).ceil() + 1.0, window_s),
            Time::Iterations(count) => (count as f64, (count as f64 - 1.0) * dt_s),
        };
        at("time_window").require(
            (2.0..=MAX_ITERATIONS).contains(&iterations),
            format_args!(
                "the time window takes {iterations:?} iterations, but must take from 2 to \
                 {MAX_ITERATIONS:e}; give seconds, such as 10e-9, or a whole number of iterations"
            ),
        )?;

        let mut absorber_cells = scene.absorber_cells;
        for axis in Axis::ALL {
            let ([low, high], count) = (absorber_cells[axis.index()], cells[axis.index()]);
            if thin_axis == Some(axis) {
                absorber_cells[axis.index()] = [0; 2];
            } else if low.saturating_add(high) >= count {
                let origin =
                    if at("pml_cells").0.is_some() { at("pml_cells") } else { at("domain") };
                return Err(origin.invalid(format!(
                    "absorbers of {low} and {high} cells fill the {count} cells along {axis}; \
                     enlarge the domain or lower #pml_cells"
                )));
            }
        }
        let iterations = iterations as usize;
        Ok(Self { cells, cell_m, thin_axis, is_te, dt_s, iterations, window_s, absorber_cells })
    }

    /// Whether the fields vary along an axis.
    pub fn is_wide(&self, axis: usize) -> bool {
        self.thin_axis != Some(Axis::ALL[axis])
    }

    /// The nearest node in cells, inside the domain or not.
    pub fn snap(&self, point_m: Point) -> [f64; 3] {
        [0, 1, 2].map(|axis| round(point_m[axis] / self.cell_m[axis]))
    }

    /// The nearest node in metres, inside the domain or not.
    pub fn snap_m(&self, point_m: Point) -> Point {
        let node = self.snap(point_m);
        [0, 1, 2].map(|axis| node[axis] * self.cell_m[axis])
    }

    pub fn length_m(&self, axis: usize) -> f64 {
        (self.cells[axis] as f64 * self.cell_m[axis] * 1e12).round() / 1e12
    }

    pub fn level(&self, axis: usize, metres: f64, what: &str, origin: &Origin) -> Result<usize> {
        let level = round(metres / self.cell_m[axis]);
        if (0.0..=self.cells[axis] as f64).contains(&level) {
            return Ok(level as usize);
        }
        let (name, length_m) = (Axis::ALL[axis], self.length_m(axis));
        Err(origin.invalid(format!(
            "the {what} is outside the domain: it reaches {name} = {metres:?} m, and the domain \
             spans 0 to {length_m} m"
        )))
    }

    pub fn node(&self, point_m: Point, what: &str, origin: &Origin) -> Result<Index> {
        let level = |axis: usize| self.level(axis, point_m[axis], what, origin);
        Ok([level(0)?, level(1)?, level(2)?])
    }

    pub fn corners(
        &self,
        corners_m: [Point; 2],
        what: &str,
        origin: &Origin,
    ) -> Result<[Index; 2]> {
        let corners =
            [self.node(corners_m[0], what, origin)?, self.node(corners_m[1], what, origin)?];
        origin.require(
            (0..3).all(|axis| corners[0][axis] <= corners[1][axis]),
            format_args!("the first corner of the {what} must be its lowest"),
        )?;
        Ok(corners)
    }

    /// As [`Self::corners`], with at least one cell between them.
    pub fn volume(&self, corners_m: [Point; 2], what: &str, origin: &Origin) -> Result<[Index; 2]> {
        let [lower, upper] = self.corners(corners_m, what, origin)?;
        match Axis::ALL.into_iter().find(|axis| lower[axis.index()] == upper[axis.index()]) {
            Some(axis) => {
                Err(origin.invalid(format!("the {what} is less than one cell thick along {axis}")))
            }
            None => Ok([lower, upper]),
        }
    }

    pub fn stride(&self, block: &Block, origin: &Origin) -> Result<Index> {
        let step = self.snap(block.step_m);
        origin.require(step.iter().all(|&step| step >= 0.0), "a step cannot be negative")?;
        Ok([0, 1, 2].map(|axis| (step[axis] as usize).clamp(1, self.cells[axis] + 1)))
    }
}
