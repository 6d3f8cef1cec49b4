//! The paper's experiments as 2D scenes. It gives no cell size, pulse or antenna separation.

use std::f64::consts::TAU;

use echolith::scene::{Axis, Blend, Component, FractalBox, Medium, Scene, Signal};

use crate::common::{Buried, Experiment};

pub const SOIL_PERMITTIVITY: f64 = 3.0;
pub const FIRST_RADIUS_M: f64 = 0.3;
pub const CIRCLE_SPACING_M: f64 = 0.15;
const STEP_M: f64 = 0.02;
const SEPARATION_M: f64 = 0.04;
/// Room for the absorber.
const MARGIN_M: f64 = 0.08;

pub fn root(x_m: f64, centre_depth_m: f64, diameter_m: f64) -> Buried {
    Buried { x_m, centre_depth_m, diameter_m, medium: Medium::dielectric(20.0, 0.0) }
}

/// A line from 0.1 m to `end_m` over dry sandy loam. With a seed, the soil's permittivity is
/// patchy, by up to 15 % either way.
pub fn line(
    mhz: f64,
    cell_m: f64,
    end_m: f64,
    buried: Vec<Buried>,
    patches: Option<u64>,
) -> Experiment {
    let deepest_m = buried.iter().map(|one| one.centre_depth_m).fold(0.0, f64::max);
    let surface_m = ((deepest_m + 0.06 + MARGIN_M) / 0.02).ceil() * 0.02;
    let width_m = ((end_m + 0.1) / 0.02).ceil() * 0.02;
    let window_ns = (2000.0 / mhz + 2.0 + 12.0 * deepest_m.hypot(0.2)).ceil();
    let mut scene = Scene::new_2d([width_m, surface_m + MARGIN_M], cell_m, window_ns * 1e-9)
        .material("soil", Medium::dielectric(SOIL_PERMITTIVITY, 0.001))
        .layer(Axis::Y, [0.0, surface_m], "soil")
        .waveform("pulse", Signal::ricker(mhz * 1e6))
        .dipole(Axis::Z, [MARGIN_M, surface_m, 0.0], "pulse")
        .named_receiver("rx", [MARGIN_M + SEPARATION_M, surface_m, 0.0], &[Component::Ez])
        .steps([STEP_M, 0.0, 0.0]);
    if let Some(seed) = patches {
        let range =
            [[0.85, 1.15].map(|share| share * SOIL_PERMITTIVITY), [0.001; 2], [1.0; 2], [0.0; 2]];
        let soil = FractalBox::new(
            "patches",
            [[0.0; 3], [width_m, surface_m, cell_m]],
            "uneven",
            20,
            seed,
        );
        scene = scene
            .mixture("uneven", Blend::Range(range))
            .fractal(FractalBox { smooth: true, ..soil });
    }
    Experiment { scene, surface_m, traces: ((end_m - 0.1) / STEP_M) as usize + 1, buried }
}

/// One of the field test's circles, unrolled, over an invented tree: five roots that wander, sink
/// and taper, and two branches. Each crosses the line at a right angle in this 2D stand-in.
pub fn circle(index: usize) -> Experiment {
    // The first circle it reaches, its bearing there and its turn per circle, its depth and diameter.
    const ROOTS: [(usize, f64, f64, f64, f64); 7] = [
        (0, 0.60, 0.030, 0.12, 0.075),
        (0, 1.85, -0.035, 0.16, 0.060),
        (0, 3.10, 0.020, 0.10, 0.068),
        (0, 4.35, 0.045, 0.19, 0.055),
        (0, 5.55, -0.020, 0.14, 0.070),
        (3, 2.93, -0.085, 0.15, 0.038),
        (4, 0.50, -0.060, 0.18, 0.034),
    ];
    let radius_m = FIRST_RADIUS_M + CIRCLE_SPACING_M * index as f64;
    let crossing = |&(first, bearing, turn, depth_m, diameter_m): &(usize, f64, f64, f64, f64)| {
        let out = index.checked_sub(first)? as f64;
        Some(root(
            0.1 + radius_m * (bearing + turn * out),
            depth_m + 0.015 * out,
            diameter_m * 0.88f64.powf(out),
        ))
    };
    line(
        1000.0,
        0.005,
        0.1 + TAU * radius_m,
        ROOTS.iter().filter_map(crossing).collect(),
        Some(10 + index as u64),
    )
}
