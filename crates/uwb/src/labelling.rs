//! The two ways to name where a person is: by risk, and by grid cell.

use std::str::FromStr;

use echolith_core::require;

use crate::error::{Error, Result};

/// Rings around the radar. Risk 1 is the nearest, and 0 is beyond them all.
///
/// ```
/// let zones: echolith_uwb::Zones = "2.0,2.7,3.5".parse()?;
/// assert_eq!([1.2, 2.0, 3.4, 3.5].map(|range_m| zones.risk(range_m)), [1, 2, 3, 0]);
/// # Ok::<(), echolith_uwb::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Zones(Vec<f64>);

impl Zones {
    /// From the outer border of each zone, nearest first.
    pub fn new(borders_m: Vec<f64>) -> Result<Self> {
        require(
            borders_m.first().is_some_and(|&first| first > 0.0)
                && borders_m.iter().all(|border| border.is_finite())
                && borders_m.is_sorted_by(|near, far| near < far),
            "zones are distances in metres, above 0 and rising, such as 2.0,2.7,3.5",
        )?;
        Ok(Self(borders_m))
    }

    /// The outer border of each zone, nearest first.
    pub fn borders_m(&self) -> &[f64] {
        &self.0
    }

    /// The border beyond which risk is 0.
    pub(crate) fn outer_m(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    /// The zone of a person at this distance.
    pub fn risk(&self, range_m: f64) -> usize {
        self.0.iter().position(|&border| range_m < border).map_or(0, |zone| zone + 1)
    }
}

impl Default for Zones {
    fn default() -> Self {
        Self(vec![2.0, 2.7, 3.5])
    }
}

impl FromStr for Zones {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(text.split(',').map(|part| part.trim().parse().unwrap_or(f64::NAN)).collect())
    }
}

/// Three by three square cells, numbered 1 to 9 by rows from the one with least x and most y.
///
/// ```
/// let grid = echolith_uwb::Grid::default();
/// assert_eq!([[-1.0, 1.0], [0.9, 0.2], [0.0, -1.6]].map(|at| grid.cell(at)), [1, 6, 0]);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grid {
    /// The middle of cell 5.
    pub centre_m: [f64; 2],
    /// The side of a cell.
    pub cell_m: f64,
}

impl Grid {
    /// The cell at this position; 0 outside the grid.
    pub fn cell(&self, [x_m, y_m]: [f64; 2]) -> usize {
        let [column, row] = [x_m - self.centre_m[0], self.centre_m[1] - y_m]
            .map(|offset| offset / self.cell_m + 1.5);
        let is_inside = (0.0..3.0).contains(&column) && (0.0..3.0).contains(&row);
        if is_inside { 3 * row as usize + column as usize + 1 } else { 0 }
    }

    /// The middle of a cell from 1 to 9.
    pub fn middle_m(&self, cell: usize) -> [f64; 2] {
        let place = cell.saturating_sub(1);
        let [right, down] = [place % 3, place / 3].map(|steps| (steps as f64 - 1.0) * self.cell_m);
        [self.centre_m[0] + right, self.centre_m[1] - down]
    }
}

impl Default for Grid {
    /// Cells of 1 m around the origin.
    fn default() -> Self {
        Self { centre_m: [0.0, 0.0], cell_m: 1.0 }
    }
}
