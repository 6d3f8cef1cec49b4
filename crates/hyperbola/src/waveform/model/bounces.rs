//! Echoes that scatter twice: off a neighbour and then the body, with or without a reflection from
//! the surface between, and off the body, the surface and the body again.

use ndarray::Array2;

use super::paths::{Sampling, Spreading};
use super::scattering::{hankel, responses};
use super::waves::{Expansion, Lane, Parity};
use super::{Antennas, Band, Body, Complex, Ground, Spectra, alternate, turn};

/// A body with the antennas' field round it.
struct Lit {
    body: Body,
    sampling: Sampling,
    incident: Expansion,
    responses: Vec<Vec<Complex>>,
}

/// The echoes that go by one of `firsts`, and then by `body`.
pub(super) fn echo(
    band: &Band,
    antennas: Antennas,
    ground: Ground,
    body: Body,
    firsts: &[Body],
) -> Spectra {
    let traces = antennas.midpoints_m.len();
    let light = |body: Body| {
        let sampling = Sampling::new(band, antennas, ground, body);
        let incident = sampling.incident(band, antennas, ground, body);
        Lit {
            body,
            incident,
            responses: responses(band, &sampling.orders, ground.soil, body),
            sampling,
        }
    };
    let last = light(body);

    let mut echo = Spectra::zeros((band.omegas.len(), traces));
    for first in firsts.iter().copied().map(light) {
        let across_m = antennas.scale * (body.x_m - first.body.x_m);
        let (down_m, mirrored_m) =
            (body.depth_m - first.body.depth_m, body.depth_m + first.body.depth_m);
        let apart_m = across_m.hypot(down_m);
        let spreading = |between_m| Spreading::new(antennas, ground, [first.body, body], between_m);
        let (by_surface, straight) = (spreading(across_m.hypot(mirrored_m)), spreading(apart_m));

        let mut lanes: Vec<Lane> = last.sampling.lanes(band, ground);
        lanes
            .iter_mut()
            .zip(&first.sampling.orders)
            .for_each(|(lane, orders)| lane.orders += orders - 1);
        let reflected =
            last.sampling.waves_at(&[across_m]).expand(&lanes, Parity::Even, |_, ray| {
                turn(ray.soil_z * mirrored_m) * (ray.soil_z - ray.air_z)
                    / ((ray.soil_z + ray.air_z) * ray.soil_z)
            });
        for (index, (&omega, mut sum)) in band.omegas.iter().zip(echo.rows_mut()).enumerate() {
            let (leaving, arriving) =
                (first.waves(index, 1, 0, traces), last.waves(index, -1, traces, traces));
            // `coupling(m, n)` is the order `m` round the last body per order `n` that leaves the first.
            let mut add = |spreading: &Spreading, coupling: &dyn Fn(isize, isize) -> Complex| {
                let signed =
                    |row: usize, waves: &Array2<Complex>| row as isize - waves.nrows() as isize / 2;
                let common = spreading.of_frequency(omega);
                let couplings =
                    Array2::from_shape_fn((arriving.nrows(), leaving.nrows()), |(m, n)| {
                        let m = signed(m, &arriving);
                        common * alternate(m) * coupling(m, signed(n, &leaving))
                    });
                for through in (couplings.dot(&leaving) * &arriving).rows() {
                    (sum.iter_mut().zip(through).zip(&spreading.of_trace))
                        .for_each(|((sum, through), spread)| *sum += through * spread);
                }
            };
            add(&by_surface, &|m, n| alternate(n) * reflected.order(index, m + n).sum::<Complex>());
            // Graf's addition theorem holds only between bodies that do not overlap.
            if apart_m > body.radius_m + first.body.radius_m {
                let outgoing = hankel(ground.soil.wavenumber(omega) * apart_m, lanes[index].orders);
                let bearing = Complex::new(across_m, down_m) / apart_m;
                add(&straight, &|m, n| {
                    outgoing[n.abs_diff(m)]
                        * alternate((n - m).min(0))
                        * bearing.powi((n - m) as i32)
                });
            }
        }
    }
    echo
}

impl Lit {
    /// `[order, trace]` from the most negative order up: the body's response times the incident
    /// order `sign * order` at the offsets from `skip` on.
    fn waves(&self, index: usize, sign: isize, skip: usize, traces: usize) -> Array2<Complex> {
        let highest = self.sampling.orders[index] as isize - 1;
        let row = |order: isize| {
            let response = self.responses[index][order.unsigned_abs()];
            self.incident
                .order(index, sign * order)
                .skip(skip)
                .take(traces)
                .map(move |field| field * response)
        };
        Array2::from_shape_vec(
            (2 * highest as usize + 1, traces),
            (-highest..=highest).flat_map(row).collect(),
        )
        .expect("each order has every trace")
    }
}
