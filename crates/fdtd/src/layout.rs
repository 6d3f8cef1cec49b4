//! Where each field value lies in memory.
//!
//! The solver has its own axes X, Y and Z. A *row* is all the cells along Z at one (X, Y), stored as
//! *blocks* of one vector per component. In 2D the thin axis is Y. A TM model has only Ey, Hx and Hz.
//! A TE model runs as 3D with one row along Y, which is its own neighbour.
//!
//! Each component is stored times the cell size along it, as a voltage or a current. A curl is then
//! plain differences, and the cell sizes move into the coefficients.

use echolith_scene::Plan;

pub(crate) const X: usize = 0;
pub(crate) const Y: usize = 1;
pub(crate) const Z: usize = 2;

#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct Layout {
    /// The scene's axis behind each of the solver's.
    pub axes: [usize; 3],
    /// Cells along the solver's axes.
    pub cells: [usize; 3],
    /// Whether it is a TM model.
    pub is_2d: bool,
    pub is_te: bool,
    /// Lanes in a vector.
    pub width: usize,
    /// Blocks in a row.
    pub blocks: usize,
}

/// One stored field value.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Site {
    pub row: [usize; 2],
    /// Along the row.
    pub cell: usize,
    /// 0 to 2 for E and 3 to 5 for H, along the solver's axes.
    pub component: usize,
    /// From the start of the fields.
    pub offset: usize,
    /// The stored value over the field's.
    pub scale: f64,
}

/// The place of a component among those of its kind, or of E then H, in a block.
pub(crate) const fn slot(is_2d: bool, component: usize) -> usize {
    if is_2d { component.saturating_sub(1) / 2 } else { component }
}

impl Layout {
    /// In 3D the solver's axes are the scene's.
    pub fn new(plan: &Plan, width: usize) -> Self {
        let axes = match plan.thin_axis.map(|axis| axis.index()) {
            None => [0, 1, 2],
            // Short rows keep several time steps in cache.
            Some(thin) => match [(thin + 1) % 3, (thin + 2) % 3] {
                [a, b] if plan.cells[a] < plan.cells[b] => [b, thin, a],
                [a, b] => [a, thin, b],
            },
        };
        Self::along(plan, axes, width)
    }

    pub fn along(plan: &Plan, axes: [usize; 3], width: usize) -> Self {
        let mut cells = axes.map(|axis| plan.cells[axis]);
        cells[Y] -= usize::from(plan.is_te);
        Self {
            axes,
            cells,
            is_2d: plan.thin_axis.is_some() && !plan.is_te,
            is_te: plan.is_te,
            width,
            blocks: cells[Z].div_ceil(width),
        }
    }

    pub fn is_flat(&self) -> bool {
        self.is_2d || self.is_te
    }

    pub fn components(&self) -> &'static [usize] {
        if self.is_2d { &[1, 3, 5] } else { &[0, 1, 2, 3, 4, 5] }
    }

    /// The electric components, which come first.
    pub fn electric(&self) -> &'static [usize] {
        if self.is_2d { &[1] } else { &[0, 1, 2] }
    }

    pub fn row_len(&self) -> usize {
        self.components().len() * self.blocks * self.width
    }

    /// From a row to the next along X. Rows of zeros close the far faces.
    pub fn plane_len(&self) -> usize {
        self.row_len() * if self.is_flat() { 1 } else { self.cells[Y] + 1 }
    }

    pub fn fields_len(&self) -> usize {
        self.plane_len() * (self.cells[X] + 1)
    }

    pub fn rows(&self) -> usize {
        self.cells[X] * self.cells[Y]
    }

    pub fn row_index(&self, [i, j]: [usize; 2]) -> usize {
        i * self.cells[Y] + j
    }

    /// The place of a cell's value in blocks of `vectors` vectors.
    pub fn within_row(&self, cell: usize, vectors: usize, slot: usize) -> usize {
        (cell / self.width * vectors + slot) * self.width + cell % self.width
    }

    /// The scene's component (0 to 5) behind one of the solver's.
    pub fn scene_component(&self, component: usize) -> usize {
        component / 3 * 3 + self.axes[component % 3]
    }

    /// Three values along the solver's axes, in the order of the scene's.
    pub fn in_scene_order(&self, values: [usize; 3]) -> [usize; 3] {
        let mut scene = [0; 3];
        (0..3).for_each(|axis| scene[self.axes[axis]] = values[axis]);
        scene
    }

    /// A TE model has its fields between its two cells.
    pub fn scene_index(&self, [i, j, cell]: [usize; 3]) -> [usize; 3] {
        self.in_scene_order([i, j + usize::from(self.is_te), cell])
    }

    /// The other way, and out of range beside a TE model's fields.
    pub fn own_index(&self, scene_index: [usize; 3]) -> [usize; 3] {
        let [i, j, cell] = self.axes.map(|axis| scene_index[axis]);
        [i, j.wrapping_sub(usize::from(self.is_te)), cell]
    }

    /// Where a scene's component lies; `None` if it is always zero and not stored.
    pub fn site(
        &self,
        plan: &Plan,
        scene_component: usize,
        scene_index: [usize; 3],
    ) -> Option<Site> {
        let component =
            *self.components().iter().find(|&&own| self.scene_component(own) == scene_component)?;
        let [i, j, cell] = self.own_index(scene_index);
        // Swapping two axes mirrors space, under which H changes sign.
        let is_mirrored = component >= 3 && self.axes[Y] != (self.axes[X] + 1) % 3;
        (i < self.cells[X] && j < self.cells[Y] && cell < self.cells[Z]).then(|| Site {
            row: [i, j],
            cell,
            component,
            offset: i * self.plane_len()
                + j * self.row_len()
                + self.within_row(cell, self.components().len(), slot(self.is_2d, component)),
            scale: plan.cell_m[scene_component % 3] * if is_mirrored { -1.0 } else { 1.0 },
        })
    }
}
