//! A dipole's echo in full: the sum over waves that strike the cylinder at a slant, where its wall
//! couples the electric and the magnetic field along it.

use std::f64::consts::{PI, TAU};

use super::paths::{Sampling, orders_needed, waves_needed};
use super::scattering::{Inside, Outside};
use super::waves::{Lane, Parity, Ray};
use super::{Antennas, Band, Body, Complex, Ground, Spectra, alternate, decaying_root};

/// Slanted waves that come back this many nepers weaker are left out.
const DECAY: f64 = 6.0;

pub(super) fn echo(
    band: &Band,
    sampling: &Sampling,
    antennas: Antennas,
    ground: Ground,
    body: Body,
) -> Spectra {
    let traces = antennas.midpoints_m.len();
    let waves = sampling.waves_at(&antennas.offsets_m(body.x_m));
    // A dipole sends little along itself, so its copies may stand nearer than those on the line.
    let step = TAU / (0.6 * sampling.clearance_m);
    let arrival = |lane: &Lane, ray: &Ray| 2.0 * ray.descent(lane, ground, body.depth_m);
    let slanted =
        |lane: &Lane, ray: &Ray| lane.along / (lane.soil * ray.air_z + lane.air * ray.soil_z);

    let mut echo = Spectra::zeros((band.omegas.len(), traces));
    for ((level, &omega), mut sum) in
        sampling.lanes(band, ground).iter().zip(&band.omegas).zip(echo.rows_mut())
    {
        let sum = sum.as_slice_mut().expect("rows are contiguous");
        let reach = (level.soil.re
            + (DECAY / (2.0 * (body.depth_m - body.radius_m / 2.0))).powi(2))
        .max(0.0)
        .sqrt();
        let lane = |index: usize| {
            let along = (index as f64 + 0.5) * step;
            let across = level.soil - along * along;
            let waves = waves_needed(across, body.depth_m, sampling.step).min(level.waves);
            Lane {
                along,
                waves,
                orders: orders_needed(across.norm().sqrt() * body.radius_m).max(2),
                ..*level
            }
        };
        let lanes: Vec<Lane> = (0..=(reach / step) as usize).map(lane).collect();
        let per_wavenumber = decaying_root(level.soil).inv();
        let electric = waves.expand(&lanes, Parity::Even, |lane, ray| {
            arrival(lane, ray) * ((ray.air_z + ray.soil_z).inv() - lane.along * slanted(lane, ray))
        });
        // Times the soil's impedance.
        let magnetic = waves.expand(&lanes, Parity::Odd, |lane, ray| {
            arrival(lane, ray)
                * slanted(lane, ray)
                * ray.across
                * (ray.air_z - ray.soil_z)
                * per_wavenumber
        });
        let filling = body.filling.map(|filling| filling.wavenumber_squared(omega));
        for (index, lane) in lanes.iter().enumerate() {
            let common = lane.soil / (lane.soil - lane.along * lane.along) * step / PI;
            for (order, response) in responses(lane, filling, body).into_iter().enumerate() {
                let common =
                    common * alternate(order as isize) * if order == 0 { 0.5 } else { 1.0 };
                let [ee, eh, he, hh] = response.map(|part| part * common);
                let fields = electric.pairs(index, order).zip(magnetic.pairs(index, order));
                for (sum, ((e, h), (e_up, h_up))) in
                    sum.iter_mut().zip(fields.clone().zip(fields.skip(traces)))
                {
                    // The coupling changes sign with the order.
                    *sum += e_up[1] * (ee * e[0] + eh * h[0])
                        + h_up[1] * (he * e[0] + hh * h[0])
                        + e_up[0] * (ee * e[1] - eh * h[1])
                        + h_up[0] * (hh * h[1] - he * e[1]);
                }
            }
        }
    }
    echo
}

/// For each order, the scattered electric field per incident electric and magnetic field, then the
/// same of the scattered magnetic field. `filling` is a squared wavenumber, or `None` for metal.
fn responses(lane: &Lane, filling: Option<Complex>, body: Body) -> Vec<[Complex; 4]> {
    let across = |square: Complex| square - lane.along * lane.along;
    let outside = Outside::new(decaying_root(across(lane.soil)) * body.radius_m, lane.orders);
    let Some(filling) = filling else {
        let metal = |&[j, j_slope, h, h_slope]: &[Complex; 4]| {
            [-j / h, Complex::ZERO, Complex::ZERO, -j_slope / h_slope]
        };
        return outside.walls.iter().map(metal).collect();
    };
    let inside = Inside::of(body, decaying_root(across(filling)), lane.orders);
    let (contrast, optical) = (across(lane.soil) / across(filling), filling / lane.soil);
    let slant = -Complex::I * lane.along * (1.0 - contrast) / decaying_root(lane.soil);
    let dielectric =
        |(order, (&[j, _, h, h_slope], &ratio)): (usize, (&[Complex; 4], &Complex))| {
            // The two fields on the wall follow from the continuity of those that run round it.
            let coupling = slant * order as f64;
            let electric = h_slope / h - ratio * contrast * optical;
            let magnetic = h_slope / h - ratio * contrast;
            let drive =
                Complex::new(0.0, 2.0 / PI) / (h * h * (electric * magnetic + coupling * coupling));
            [
                drive * magnetic - j / h,
                -drive * coupling,
                drive * coupling,
                drive * electric - j / h,
            ]
        };
    outside.walls.iter().zip(&inside.0).enumerate().map(dielectric).collect()
}
