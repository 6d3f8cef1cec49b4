//! With soil like air, each sum over plane waves has a closed form.

use std::f64::consts::PI;

use echolith_core::{LIGHT_M_PER_NS, TimeAxis};

use super::scattering::{bessel_j, hankel};
use super::*;

const AIR: Medium =
    Medium { permittivity: 1.0, conductivity_s_per_m: 0.0, relaxation_ns: 0.0, cell_m: 0.0 };
const OPEN: Ground = Ground { soil: AIR, height_m: 0.05 };
const WIRE: Body = Body { x_m: 0.1, depth_m: 0.25, radius_m: 1e-4, filling: None };

/// The window is long, so that the antenna's copies are faint at every frequency.
fn band() -> Band {
    let band = Band::new(TimeAxis::new(0.0, 0.16).unwrap(), 60).only([5, 20, 40].into_iter());
    Band { end_ns: 60.0, ..band }
}

fn antennas(are_points: bool) -> Antennas<'static> {
    Antennas {
        midpoints_m: &[0.0, 0.3],
        separation_m: 0.06,
        are_points,
        are_exact: true,
        scale: 1.0,
    }
}

#[track_caller]
fn assert_close(got: Complex, expected: Complex, share: f64) {
    assert!((got - expected).norm() < share * expected.norm(), "{got} is not {expected}");
}

#[test]
fn the_direct_wave_is_that_of_a_line_or_a_dipole() {
    let band = band();
    for are_points in [false, true] {
        let direct = Contour::new(&band, antennas(are_points), OPEN).direct_wave(&band, OPEN);
        for (got, omega) in direct.into_iter().zip(&band.omegas) {
            let phase = omega / LIGHT_M_PER_NS * 0.06;
            let near = 1.0 + Complex::I / phase - (phase * phase).inv();
            let dipole = turn(phase) * near / Complex::new(0.0, PI * 0.06);
            assert_close(got, if are_points { dipole } else { hankel(phase, 1)[0] }, 2e-3);
        }
    }
}

#[test]
fn a_line_on_the_surface_has_its_closed_form() {
    let (band, soil) = (
        band(),
        Medium { permittivity: 6.0, conductivity_s_per_m: 0.01, relaxation_ns: 0.0, cell_m: 0.0 },
    );
    let ground = Ground { soil, height_m: 0.0 };
    let direct = Contour::new(&band, antennas(false), ground).direct_wave(&band, ground);
    for (got, &omega) in direct.into_iter().zip(&band.omegas) {
        let [air, soil] = [AIR, soil].map(|medium| medium.wavenumber(omega) * 0.06);
        let edge = |phase: Complex| phase * hankel(phase, 2)[1];
        assert_close(got, 2.0 * (edge(soil) - edge(air)) / (soil * soil - air * air), 1e-3);
    }
}

#[test]
fn two_wires_scatter_as_hankel_functions() {
    let (band, antennas) = (band(), antennas(false));
    let other = Body { x_m: -0.05, depth_m: 0.15, ..WIRE };
    let echo = complete_echo(&band, antennas, OPEN, WIRE, &[other]);
    for ((index, trace), &got) in echo.indexed_iter() {
        let k = AIR.wavenumber(band.omegas[index]);
        let wave = |across_m: f64, down_m: f64| hankel(k * across_m.hypot(down_m), 1)[0];
        let from = |side: f64, body: Body| {
            wave(antennas.midpoints_m[trace] + side - body.x_m, body.depth_m + 0.05)
        };
        let response = -bessel_j(k * 1e-4, 1)[0] / wave(1e-4, 0.0);
        let lit = from(-0.03, WIRE) + from(-0.03, other) * response * wave(0.15, 0.1);
        assert_close(got, lit * response * from(0.03, WIRE), 0.01);
    }
}

#[test]
fn far_from_a_dipole_the_quick_echo_is_the_complete_one() {
    let band = band().only([2].into_iter());
    for filling in [
        None,
        Some(Medium {
            permittivity: 9.0,
            conductivity_s_per_m: 0.05,
            relaxation_ns: 0.0,
            cell_m: 0.0,
        }),
    ] {
        let (antennas, body) =
            (antennas(true), Body { depth_m: 1.5, radius_m: 0.03, filling, ..WIRE });
        let sampling = Sampling::new(&band, antennas, OPEN, body);
        let quick = Paths::new(&band, &sampling, antennas, OPEN, body).echo(&responses(
            &band,
            &sampling.orders,
            AIR,
            body,
        ));
        let complete = complete_echo(&band, antennas, OPEN, body, &[]);
        quick
            .iter()
            .zip(&complete)
            .for_each(|(&quick, &complete)| assert_close(quick, complete, 0.04));
    }
}

/// A thin, faint cylinder is a line of small dipoles, each driven by the whole electric field. That
/// holds only if its wall couples the two polarisations with the right sign.
#[test]
fn a_faint_wire_under_a_dipole_scatters_as_in_the_born_approximation() {
    let band = band().only([1].into_iter());
    let soil = Medium { permittivity: 4.0, ..AIR };
    let ground = Ground { soil, height_m: 0.0 };
    let body = Body {
        depth_m: 0.1,
        radius_m: 1e-3,
        filling: Some(Medium { permittivity: 4.01, ..AIR }),
        ..WIRE
    };
    let [air, soil, filling] =
        [AIR, soil, body.filling.unwrap()].map(|medium| medium.wavenumber_squared(band.omegas[0]));
    let step = 0.4;
    let wavenumbers = || (-300..300).map(|index| (f64::from(index) + 0.5) * step);
    let field = |offset_m: f64, along: f64| {
        wavenumbers().fold([Complex::ZERO; 3], |sum, across| {
            let [air_z, soil_z] =
                [air, soil].map(|square| decaying_root(square - across * across - along * along));
            let slanted = 2.0 * along / (soil * air_z + air * soil_z);
            let parts =
                [-across * slanted, 2.0 / (air_z + soil_z) - along * slanted, -air_z * slanted];
            std::array::from_fn(|axis| {
                sum[axis] + parts[axis] * turn(soil_z * 0.1 + across * offset_m) * step / PI
            })
        })
    };
    let overlap = |along: f64| {
        field(0.13, along)
            .iter()
            .zip(field(0.07, -along))
            .map(|(down, up)| down * up)
            .sum::<Complex>()
    };
    let born = wavenumbers().map(overlap).sum::<Complex>() * step / (2.0 * PI) * Complex::I / 4.0
        * (filling - soil)
        * PI
        * 1e-6;
    assert_close(complete_echo(&band, antennas(true), ground, body, &[])[[0, 0]], born, 0.01);
}
