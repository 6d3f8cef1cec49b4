/// Where a line runs on the plan. Angles turn anticlockwise from the x axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Route {
    /// A straight line.
    Straight {
        /// Where its own coordinate is 0.
        start_m: [f64; 2],
        /// The way that coordinate grows.
        heading_deg: f64,
    },
    /// A circle round a trunk at the origin.
    Circle {
        /// Its radius.
        radius_m: f64,
        /// Where its own coordinate is 0.
        start_deg: f64,
        /// The way that coordinate grows, seen from above.
        is_clockwise: bool,
    },
}

impl Route {
    /// The place of a position along the line.
    pub fn point_m(self, along_m: f64) -> [f64; 2] {
        match self {
            Self::Straight { start_m: [x_m, y_m], heading_deg } => {
                let (north, east) = heading_deg.to_radians().sin_cos();
                [x_m + along_m * east, y_m + along_m * north]
            }
            Self::Circle { radius_m, start_deg, is_clockwise } => {
                let turned = along_m / radius_m * if is_clockwise { -1.0 } else { 1.0 };
                let (north, east) = (start_deg.to_radians() + turned).sin_cos();
                [radius_m * east, radius_m * north]
            }
        }
    }

    /// The unit vector along the line there, of either sign.
    pub(super) fn direction(self, along_m: f64) -> [f64; 2] {
        match self {
            Self::Straight { heading_deg, .. } => {
                [heading_deg.to_radians().cos(), heading_deg.to_radians().sin()]
            }
            Self::Circle { radius_m, .. } => {
                let [x_m, y_m] = self.point_m(along_m);
                [-y_m / radius_m, x_m / radius_m]
            }
        }
    }
}
