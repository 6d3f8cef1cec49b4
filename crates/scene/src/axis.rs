use std::fmt;

use serde::{Deserialize, Serialize};

/// x, y and z in metres, from the domain's lowest corner.
pub type Point = [f64; 3];

/// A direction of the grid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    /// The three, in order.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// 0, 1 or 2.
    pub fn index(self) -> usize {
        self as usize
    }

    /// The indices of the other two axes, ascending.
    pub fn across(self) -> [usize; 2] {
        [[1, 2], [0, 2], [0, 1]][self.index()]
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["x", "y", "z"][self.index()])
    }
}

/// What a receiver can record: electric field (V/m), magnetic field (A/m) or current (A).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Component {
    Ex,
    Ey,
    Ez,
    Hx,
    Hy,
    Hz,
    Ix,
    Iy,
    Iz,
}

impl Component {
    /// The nine, in order.
    pub const ALL: [Self; 9] =
        [Self::Ex, Self::Ey, Self::Ez, Self::Hx, Self::Hy, Self::Hz, Self::Ix, Self::Iy, Self::Iz];
    /// What a receiver records unless told otherwise.
    pub const FIELDS: [Self; 6] = [Self::Ex, Self::Ey, Self::Ez, Self::Hx, Self::Hy, Self::Hz];

    /// The direction it points in.
    pub fn axis(self) -> Axis {
        Axis::ALL[self as usize % 3]
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
