//! What a gprMax output's header says about the model that made it.

use echolith_core::{Radargram, Survey};
use echolith_hyperbola::Source;

pub(super) fn source(survey: &Survey) -> Option<Source> {
    let is_flat = triple(survey, "nx_ny_nz")?.contains(&1.0);
    Some(if is_flat { Source::Line } else { Source::Dipole })
}

/// The side of the cells, if they are cubes, or squares in a 2D model.
pub(super) fn cell_m(survey: &Survey) -> Option<f64> {
    let (sides_m, cells) = (triple(survey, "dx_dy_dz")?, triple(survey, "nx_ny_nz")?);
    let mut sides_m =
        sides_m.into_iter().zip(cells).filter(|&(_, cells)| cells > 1.0).map(|(side_m, _)| side_m);
    let first_m = sides_m.next()?;
    sides_m.all(|side_m| side_m == first_m).then_some(first_m)
}

/// Whether the channel holds another field than the electric one across the line.
pub(super) fn is_other_field(survey: &Survey, channel: &Radargram) -> bool {
    let Some((steps, name)) = triple(survey, "rxsteps").zip(channel.antenna.name.as_deref()) else {
        return false;
    };
    let is_along = ["Ex", "Ey", "Ez"]
        .into_iter()
        .zip(steps)
        .any(|(field, step)| step != 0.0 && name.ends_with(field));
    is_along || name.contains(" H")
}

fn triple(survey: &Survey, key: &str) -> Option<[f64; 3]> {
    let numbers: Option<Vec<f64>> =
        survey.header.get(key)?.split(' ').map(|number| number.parse().ok()).collect();
    numbers?.try_into().ok()
}
