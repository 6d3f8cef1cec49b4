//! How finely a track is simulated, and the grid that follows from it.

use serde::{Deserialize, Serialize};

use crate::{Polarisation, Track};

/// The cell at 200 MHz. Refraction turns waves downward in slow ground, so it is finest in depth.
const USUAL_CELL_M: [f64; 3] = [0.04, 0.05, 0.025];

/// The size of a cell.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected one size, or three: along, across and down")]
pub enum Cell {
    /// The same on every axis.
    Cube(f64),
    /// Along the track, across it, and down.
    Sides([f64; 3]),
}

/// The grid and the part of the track that moves with the radar.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resolution {
    /// Default: 4 by 5 by 2.5 cm at 200 MHz, and in proportion to the wavelength.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell_m: Option<Cell>,
    /// Between traces, a whole number of cells. Default: as near to 8 cm at 200 MHz as that allows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_m: Option<f64>,
    /// The length of a trace.
    pub window_ns: f64,
    /// What is simulated around the radar, without the absorber: along, across and down.
    pub space_m: [f64; 3],
    /// The length of the parts that are run and stored on their own.
    pub segment_m: f64,
    /// Simulates only the section under the middle of the track, with line sources that point across it.
    /// It has one channel and no rails, and its ground is the mean across the Fresnel zone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_2d: bool,
}

impl Default for Resolution {
    fn default() -> Self {
        Self {
            cell_m: None,
            step_m: None,
            window_ns: 40.0,
            space_m: [1.2, 1.6, 1.2],
            segment_m: 1.0,
            is_2d: false,
        }
    }
}

/// The grid of every position. The radar stands still on it, and the ground moves by whole cells.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Lattice {
    pub cell_m: [f64; 3],
    /// With the absorber; z points up.
    pub cells: [usize; 3],
    pub absorber: usize,
    /// The cell that is centred on the radar along x, the node in the middle of the track along y,
    /// and the node at the top of the sleepers.
    pub origin: [usize; 3],
    pub step_cells: usize,
    pub positions: usize,
    pub positions_per_segment: usize,
}

impl Lattice {
    pub fn new(track: &Track) -> Self {
        let Resolution { step_m, space_m, segment_m, is_2d, .. } = track.simulation;
        let cell_m = Self::cell_m(track);
        let usual_step_m = 2.0 * USUAL_CELL_M[0] * track.antenna.scale();
        let step_cells = (step_m.unwrap_or(usual_step_m) / cell_m[0]).round().max(1.0);
        let count = |length_m: f64, axis: usize| (length_m / cell_m[axis] - 1e-6).ceil() as usize;
        let absorber = Self::absorber(cell_m);
        let mut origin =
            [count(space_m[0] / 2.0, 0), count(space_m[1] / 2.0, 1), count(space_m[2], 2)]
                .map(|cells| cells + absorber);
        if is_2d {
            origin[1] = 0;
        }
        let above_m = (track.antenna.height_m + track.antenna.shield_m()).max(track.rails.height_m);
        let steps = |length_m: f64| length_m / (step_cells * cell_m[0]);
        Self {
            cell_m,
            cells: [
                2 * origin[0] + 1,
                (2 * origin[1]).max(1),
                origin[2] + count(above_m, 2) + 2 + absorber,
            ],
            absorber,
            origin,
            step_cells: step_cells as usize,
            positions: (steps(track.length_m) + 1e-6) as usize + 1,
            positions_per_segment: steps(segment_m).round().max(1.0) as usize,
        }
    }

    pub fn cell_m(track: &Track) -> [f64; 3] {
        let antenna = &track.antenna;
        let [along, across, down] = USUAL_CELL_M.map(|side| side * antenna.scale());
        let dividing = |length_m: f64, most_m: f64| length_m / (length_m / most_m - 1e-6).ceil();
        let least_cells = if antenna.polarisation == Polarisation::Along { 2.0 } else { 4.0 };
        match track.simulation.cell_m {
            Some(Cell::Cube(side)) => [side; 3],
            Some(Cell::Sides(sides)) => sides,
            None => [
                track.simulation.step_m.map_or(along, |step_m| dividing(step_m, along)),
                dividing(antenna.pitch_m / least_cells, across),
                down,
            ],
        }
    }

    /// Fine grids can afford the usual ten cells; on coarse ones they would be most of the work.
    pub fn absorber(cell_m: [f64; 3]) -> usize {
        ((0.12 / cell_m[2]).round() as usize).clamp(5, 10)
    }

    pub fn step_m(&self) -> f64 {
        self.step_cells as f64 * self.cell_m[0]
    }

    pub fn segments(&self) -> usize {
        self.positions.div_ceil(self.positions_per_segment)
    }

    pub fn segment(&self, index: usize) -> std::ops::Range<usize> {
        let first = index * self.positions_per_segment;
        first..self.positions.min(first + self.positions_per_segment)
    }
}
