//! The source of a gprMax model, from what its output says of the grid.

use echolith_core::{Source, SourceModel};

pub(crate) struct Model {
    cells: Option<[f64; 3]>,
    pub cell_m: Option<[f64; 3]>,
    receiver_step: [f64; 3],
    /// Of the first source. A merged output does not say.
    pub is_hertzian: Option<bool>,
}

impl Model {
    pub const ATTRIBUTES: [&str; 3] = ["nx_ny_nz", "dx_dy_dz", "rxsteps"];

    /// `triple` gives each of [`Self::ATTRIBUTES`].
    pub fn new(triple: impl Fn(&str) -> Option<Vec<f64>>) -> Self {
        let [cells, cell_m, step] = Self::ATTRIBUTES.map(|name| triple(name)?.try_into().ok());
        Self { cells, cell_m, receiver_step: step.unwrap_or_default(), is_hertzian: None }
    }

    /// For a receiver of this component, such as `Ez`.
    pub fn source(&self, component: &str) -> SourceModel {
        // gprMax steps only points, so a source that moves has no antenna built round it.
        let is_bare = self.is_hertzian.unwrap_or(self.receiver_step != [0.0; 3]);
        let is_along = |(field, step): (&str, f64)| step != 0.0 && component == field;
        let is_te = self.cells.is_some_and(|cells| cells.contains(&2.0));
        let mut source = SourceModel::default();
        source.kind = match self.cells {
            Some(cells) if cells.contains(&1.0) || is_te => Source::Line,
            Some(_) if is_bare => Source::Dipole,
            _ => Source::Antenna,
        };
        source.cell_m = self.side_m();
        source.is_other_field = is_te
            || component.starts_with('H')
            || ["Ex", "Ey", "Ez"].into_iter().zip(self.receiver_step).any(is_along);
        source
    }

    /// The side of the cells, if they are cubes, or squares in a 2D model.
    fn side_m(&self) -> Option<f64> {
        let sides = self.cell_m?.into_iter().zip(self.cells?);
        let mut sides_m = sides.filter(|&(_, cells)| cells > 2.0).map(|(side_m, _)| side_m);
        let first_m = sides_m.next().filter(|&side_m| side_m > 0.0)?;
        sides_m.all(|side_m| side_m == first_m).then_some(first_m)
    }
}
