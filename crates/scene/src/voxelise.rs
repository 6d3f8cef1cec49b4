//! Objects and built grids as voxels, the form in which gprMax takes any geometry.

use std::collections::HashMap;

use ndarray::{Array3, Array4};

use crate::error::Result;
use crate::grid::mixer::Mixer;

use crate::located::Origin;
use crate::plan::figures;
use crate::plan::lattice::{Index, Lattice};
use crate::plan::palette::Palette;
use crate::{Grid, GridView, Located, Material, Object, Scene, Shape, Voxels};

impl Scene {
    /// The same scene with its meshes and fractal boxes turned into voxels.
    ///
    /// gprMax draws another random field from the same seed. Written in this form, a scene gives
    /// the same traces in both programs.
    pub fn voxelised(&self) -> Result<Self> {
        self.voxelise(|object| matches!(object, Object::Fractal(_)) || object.is_mesh())
    }

    pub(crate) fn voxelise(&self, is_wanted: fn(&Object) -> bool) -> Result<Self> {
        let mut scene = self.clone();
        let (lattice, mut palette) = (Lattice::new(self)?, Palette::new(self)?);
        for result in scene.objects.iter_mut().flat_map(parts).filter(|one| is_wanted(one)) {
            let object = &result.clone();
            let mut figure = figures::place(object, &lattice, &mut palette, &mut vec![])?;
            let paints = &palette.paints[figure.paint as usize..];
            object.origin.require(
                paints.iter().all(|paint| paint.media == [paint.cell; 3]),
                "a mesh with a material per axis cannot become voxels; give it one material",
            )?;
            let size = figure.size();
            self.reserve(12 * size.iter().product::<usize>() as u64)?;
            figure.generate();
            let mut cells = Array3::from_elem(size, -1);
            let [x, y, z] = figure.lower;
            for i in 0..size[0] {
                figure.cells(x + i, lattice.cell_m, |j, ks, paint| {
                    ks.for_each(|k| cells[[i, j - y, k - z]] = (paint - figure.paint) as i16);
                });
            }
            let material = |index: usize| Material {
                name: palette.names[index].clone(),
                medium: palette.media[index].clone(),
            };
            result.value = Object::Voxels(Box::new(Voxels {
                lower_m: [0, 1, 2].map(|axis| figure.lower[axis] as f64 * lattice.cell_m[axis]),
                cells,
                materials: paints.iter().map(|paint| material(paint.cell as usize)).collect(),
                smooth: paints.iter().any(|paint| !paint.is_fixed),
                edges: None,
            }));
        }
        Ok(scene)
    }
}

fn parts(object: &mut Located<Object>) -> Vec<&mut Located<Object>> {
    match object {
        Located { value: Object::Carried(body), .. } => body.iter_mut().flat_map(parts).collect(),
        _ => vec![object],
    }
}

impl Object {
    pub(crate) fn is_mesh(&self) -> bool {
        matches!(self, Self::Solid { shape: Shape::Mesh(_), .. })
    }
}

impl Grid {
    /// A box of the grid, with the edges that smoothing would not reproduce.
    pub(crate) fn voxels(&self, &GridView { lower, upper, .. }: &GridView) -> Result<Voxels> {
        let [nx, ny, nz] = [0, 1, 2].map(|axis| upper[axis] - lower[axis]);
        let moved = |index: Index| [0, 1, 2].map(|axis| lower[axis] + index[axis]);
        let (mut listed, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |medium: u32| {
            *numbers.entry(medium).or_insert_with(|| {
                listed.push(medium as usize);
                (listed.len() - 1) as i16
            })
        };
        let cells = Array3::from_shape_fn((nx, ny, nz), |(i, j, k)| {
            number(self.cell_map.at(moved([i, j, k])))
        });
        let mut mixer = Mixer::new(self.media.clone());
        let edges = Array4::from_shape_fn((6, nx + 1, ny + 1, nz + 1), |(component, i, j, k)| {
            let node = moved([i, j, k]);
            let around =
                cells_around(component, node, self.plan.cells).map(|cell| self.cell_map.at(cell));
            let actual = self.maps[component].at(node);
            let is_free = around.iter().all(|&cell| self.media[cell as usize].can_be_smoothed())
                && {
                    let mixed = if component < 3 {
                        mixer.electric(around)
                    } else {
                        mixer.magnetic([around[0], around[3]])
                    };
                    mixer.media[mixed as usize] == self.media[actual as usize]
                };
            if is_free { -1 } else { number(actual) }
        });
        Origin::default().require(
            listed.len() <= i16::MAX as usize,
            "a voxel object can hold 32767 materials at most",
        )?;
        let material = |index: usize| Material {
            name: self
                .material_names()
                .get(index)
                .cloned()
                .unwrap_or_else(|| format!("mix_{index}")),
            medium: self.media[index].clone(),
        };
        let materials = listed.into_iter().map(material).collect();
        Ok(Voxels { lower_m: [0.0; 3], cells, materials, smooth: true, edges: Some(edges) })
    }
}

/// The cells that touch a field component, the latest in x, y, z order first. A magnetic
/// component has its two cells twice, and cells past the end stand in for the last.
pub(crate) fn cells_around(component: usize, node: Index, cells: Index) -> [Index; 4] {
    let axis = component % 3;
    let [u, v] = if component < 3 { crate::Axis::ALL[axis].across() } else { [axis; 2] };
    [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[back_u, back_v]| {
        let mut cell = node;
        cell[v] = node[v].saturating_sub(back_v);
        cell[u] = node[u].saturating_sub(back_u);
        [0, 1, 2].map(|axis| cell[axis].min(cells[axis] - 1))
    })
}
