//! The update equations as they are usually written: whole fields, one step at a time, in `f64`.

use echolith_scene::{EPSILON_0, Grid, MU_0, SourceKind};
use ndarray::{Array2, Array3};

type Field = Array3<f64>;

/// `[channel, iteration]` of the first trace, for receivers of E and H.
pub fn run(grid: &Grid) -> Array2<f64> {
    let (plan, dt) = (&grid.plan, grid.plan.dt_s);
    let zeros = Field::zeros(plan.cells.map(|cells| cells + 1));
    let mut fields = vec![zeros.clone(); 6];
    let mut absorbed = vec![zeros.clone(); 18];
    let mut poles = vec![vec![zeros; plan.max_poles]; 3];
    let mut samples = Array2::zeros((plan.channels, plan.iterations));
    for source in &grid.sources {
        fields[source.axis.index()][source.index] -=
            source.initial_voltage / plan.cell_m[source.axis.index()];
    }
    for step in 0..plan.iterations {
        let channels = grid.receivers.iter().flat_map(|receiver| {
            receiver.components.iter().map(|&component| fields[component as usize][receiver.index])
        });
        samples
            .column_mut(step)
            .iter_mut()
            .zip(channels)
            .for_each(|(sample, value)| *sample = value);
        for component in [3, 4, 5, 0, 1, 2] {
            let (is_h, a) = (component >= 3, component % 3);
            let [b, c] = [(a + 1) % 3, (a + 2) % 3];
            for (i, j, k) in ndarray::indices(plan.cells) {
                let index = [i, j, k];
                let medium = &grid.media[grid.maps[component].at(index) as usize];
                if !is_h && (index[b] == 0 || index[c] == 0 || medium.is_pec) {
                    continue;
                }
                let mut derivative = |of: usize, along: usize| {
                    let mut other = index;
                    other[along] = if is_h { index[along] + 1 } else { index[along] - 1 };
                    let field = &fields[if is_h { of } else { of + 3 }];
                    let slope = (field[other] - field[index]) / plan.cell_m[along]
                        * if is_h { 1.0 } else { -1.0 };
                    let place = index[along] as f64 + if is_h { 0.5 } else { 0.0 };
                    let layers =
                        grid.absorber[along].iter().zip([place, plan.cells[along] as f64 - place]);
                    let sigma: f64 = layers
                        .map(|(layer, from_face)| {
                            layer.sigma_max
                                * (1.0 - from_face / layer.cells as f64).max(0.0).powi(4)
                        })
                        .sum();
                    let (state, q) =
                        (&mut absorbed[3 * component + along][index], 2.0 * EPSILON_0 + sigma * dt);
                    let stretched = 2.0 * EPSILON_0 / q * (slope + *state);
                    *state =
                        ((2.0 * EPSILON_0 - sigma * dt) * *state - 2.0 * sigma * dt * slope) / q;
                    stretched
                };
                let curl = derivative(c, b) - derivative(b, c);
                let old = fields[component][index];
                let is_here = |source: &&echolith_scene::GridSource| {
                    source.index == index
                        && source.axis.index() == a
                        && source.active.contains(&step)
                        && is_h == (source.kind == SourceKind::MagneticDipole)
                };
                let source = grid
                    .sources
                    .iter()
                    .find(is_here)
                    .map(|source| (source.kind, source.samples[step]));
                let area = plan.cell_m[b] * plan.cell_m[c];
                if is_h {
                    let inertia = MU_0 * medium.permeability / dt + medium.magnetic_loss / 2.0;
                    let current = source.map_or(0.0, |(_, value)| value / (area * plan.cell_m[a]));
                    fields[component][index] =
                        ((inertia - medium.magnetic_loss) * old - curl - current) / inertia;
                    continue;
                }
                let halves: Vec<f64> = medium
                    .poles
                    .iter()
                    .map(|pole| (-dt / (2.0 * pole.relaxation_s)).exp())
                    .collect();
                let relaxed: f64 = medium
                    .poles
                    .iter()
                    .zip(&halves)
                    .map(|(pole, half)| pole.delta_permittivity * (1.0 - half))
                    .sum();
                let inertia =
                    EPSILON_0 * (medium.permittivity + relaxed) / dt + medium.conductivity / 2.0;
                let lagging: f64 = halves
                    .iter()
                    .zip(&poles[a])
                    .map(|(half, state)| EPSILON_0 * half * state[index])
                    .sum();
                let advance = |current: f64| {
                    ((inertia - medium.conductivity) * old + curl - lagging - current) / inertia
                };
                let new = match source {
                    Some((SourceKind::Voltage { resistance_ohm: 0.0 }, value)) => {
                        -value / plan.cell_m[a]
                    }
                    Some((SourceKind::Voltage { resistance_ohm }, value)) => {
                        advance(value / (resistance_ohm * area))
                    }
                    other => advance(other.map_or(0.0, |(_, value)| value / area)),
                };
                fields[component][index] = new;
                for ((pole, half), state) in medium.poles.iter().zip(&halves).zip(&mut poles[a]) {
                    state[index] = half * half * state[index]
                        + pole.delta_permittivity * (1.0 - half * half) * (new - old) / dt;
                }
            }
        }
    }
    samples
}
