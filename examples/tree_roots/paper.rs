//! The figures that the paper prints.

use crate::common::Buried;
use crate::scenes::root;

pub const FREQUENCIES_MHZ: [f64; 3] = [500.0, 750.0, 1000.0];

/// Table 1: the distance error in centimetres of the roots 0.1 to 0.5 m deep, at each frequency.
pub const DISTANCES_CM: [[f64; 5]; 3] = [
    [3.22, 3.45, 3.25, 3.94, 4.38],
    [3.00, 3.26, 3.34, 2.79, 4.51],
    [2.26, 3.02, 2.64, 3.72, 3.61],
];

/// Table 2: the true diameters in centimetres, and those estimated at each frequency.
pub const TRUE_CM: [f64; 9] = [0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
pub const DIAMETERS_CM: [[f64; 9]; 3] = [
    [-2.809, -0.69, 3.349, 4.033, 3.295, 5.968, 6.656, 7.949, 8.996],
    [-2.809, 1.597, 1.594, 3.882, 3.341, 4.415, 5.416, 6.692, 7.373],
    [-2.809, 0.81, 1.792, 2.735, 4.286, 4.73, 6.325, 7.318, 7.622],
];

/// Table 3, a line of five branches at a time: position, depth and diameter in metres, then the
/// paper's distance error in centimetres and its estimate of the diameter in millimetres.
const TROUGH: [[[f64; 5]; 5]; 2] = [
    [
        [0.282, 0.11, 0.0274, 3.45, 22.64],
        [0.558, 0.21, 0.0280, 3.70, 24.12],
        [0.870, 0.30, 0.0265, 2.66, 23.32],
        [1.170, 0.39, 0.0262, 3.83, 22.80],
        [1.405, 0.49, 0.0272, 5.36, 23.44],
    ],
    [
        [0.503, 0.207, 0.0093, 3.11, 18.58],
        [0.933, 0.199, 0.0172, 3.03, 10.83],
        [1.345, 0.192, 0.0264, 2.19, 23.2],
        [1.410, 0.182, 0.0586, 1.62, 65.72],
        [1.833, 0.185, 0.0753, 4.10, 67.44],
    ],
];

/// The branches of one line of Table 3, and the paper's distance error and diameter for each.
pub fn trough(line: usize) -> (Vec<Buried>, Vec<[f64; 2]>) {
    let row = |&[x_m, depth_m, diameter_m, distance_cm, estimate_mm]: &[f64; 5]| {
        (root(x_m, depth_m, diameter_m), [distance_cm, estimate_mm])
    };
    TROUGH[line].iter().map(row).unzip()
}
