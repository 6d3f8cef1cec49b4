//! A medium's update coefficients.

use std::f64::consts::TAU;

use echolith_scene::{EPSILON_0, Grid, MU_0, Medium, Plan};
use num_complex::Complex64;

use crate::layout::Layout;

/// A medium's coefficients along one axis.
pub(crate) struct Along {
    /// `[keep, drive]`.
    pub electric: [f32; 2],
    pub magnetic: Option<[f32; 2]>,
    pub poles: Vec<Pole>,
}

/// One state of a dispersive medium: `S ← decay S + turn S' + gain ΔE`.
///
/// A Lorentz pole's state is complex. It is kept as two in a row, half the sum and half the
/// difference of its parts, so that they add to the current as all others do. `S'` is the other one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pole {
    pub decay: f32,
    /// 0 unless it is one of such a pair.
    pub turn: f32,
    pub gain: f32,
}

/// For each of the solver's axes, an edge's length over the area across it.
fn shapes(plan: &Plan, layout: &Layout) -> [f64; 3] {
    layout.axes.map(|axis| plan.cell_m[axis].powi(2) / plan.cell_m.iter().product::<f64>())
}

/// `drive` of each H where nothing is magnetic.
pub(crate) fn plain_drive(plan: &Plan, layout: &Layout) -> [f32; 3] {
    shapes(plan, layout).map(|shape| (shape * plan.dt_s / MU_0) as f32)
}

/// Each pole as `[step, rate]`: after a jump in E, the permittivity that it adds is the real part
/// of step (1 - exp(rate t)) (Giannakis and Giannopoulos 2014).
fn responses(medium: &Medium) -> impl Iterator<Item = [Complex64; 2]> {
    let debye = medium.poles.iter().map(|pole| [pole.delta_permittivity, -1.0 / pole.relaxation_s]);
    let drude = medium.drude_poles.iter().map(|pole| {
        [-(TAU * pole.frequency_hz / pole.collisions_per_s).powi(2), -pole.collisions_per_s]
    });
    let lorentz = medium.lorentz_poles.iter().map(|pole| {
        let ringing = ((TAU * pole.frequency_hz).powi(2) - pole.damping_per_s.powi(2)).sqrt();
        let step = pole.delta_permittivity * Complex64::new(1.0, -pole.damping_per_s / ringing);
        [step, Complex64::new(-pole.damping_per_s, ringing)]
    });
    lorentz.chain(debye.chain(drude).map(|real| real.map(Complex64::from)))
}

impl Along {
    /// Each of the grid's media along each of the solver's axes.
    pub fn of_media(grid: &Grid, layout: &Layout) -> Vec<[Self; 3]> {
        let shapes = shapes(&grid.plan, layout);
        let along = |medium| shapes.map(|shape| Self::new(medium, shape, grid.plan.dt_s));
        grid.media.iter().map(along).collect()
    }

    fn new(medium: &Medium, shape: f64, dt_s: f64) -> Self {
        let pair = |inertia: f64, loss: f64| {
            [(inertia - loss / 2.0) / (inertia + loss / 2.0), shape / (inertia + loss / 2.0)]
                .map(|value| value as f32)
        };
        let is_magnetic = medium.permeability != 1.0 || medium.magnetic_loss != 0.0;
        let magnetic =
            is_magnetic.then(|| pair(MU_0 * medium.permeability / dt_s, medium.magnetic_loss));
        if medium.is_pec {
            return Self { electric: [0.0; 2], magnetic, poles: Vec::new() };
        }
        let (mut permittivity, mut poles) = (medium.permittivity, Vec::new());
        for [step, rate] in responses(medium) {
            let half = (rate * dt_s / 2.0).exp();
            let (whole, gain) =
                (half * half, EPSILON_0 * half * step * (1.0 - half * half) / (dt_s * shape));
            permittivity += (step * (1.0 - half)).re;
            let pole = |turn: f64, gain: f64| Pole {
                decay: whole.re as f32,
                turn: turn as f32,
                gain: gain as f32,
            };
            match whole.im as f32 == 0.0 {
                true => poles.push(pole(0.0, gain.re)),
                false => poles.extend(
                    [1.0, -1.0].map(|sign| pole(sign * whole.im, (gain.re + sign * gain.im) / 2.0)),
                ),
            }
        }
        // Free charges conduct, and their pole takes that back at high frequencies.
        let plasmas = medium
            .drude_poles
            .iter()
            .map(|pole| EPSILON_0 * (TAU * pole.frequency_hz).powi(2) / pole.collisions_per_s);
        let conductivity = medium.conductivity + plasmas.sum::<f64>();
        Self { electric: pair(EPSILON_0 * permittivity / dt_s, conductivity), magnetic, poles }
    }
}
