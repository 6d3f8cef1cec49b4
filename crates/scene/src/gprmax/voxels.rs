//! Geometry objects: voxels in HDF5, with a list of materials beside them.

use std::io;
use std::path::{Path, PathBuf};

use echolith_core::FileError;
use echolith_core::output::{self, Destination, Outputs, Staged};
use hdf5_pure::{AttrValue, Dataset, File, FileBuilder};
use ndarray::{Array, Array3, Array4, Dimension, IxDyn};

use super::database;
use super::lines::{Files, Line};
use super::output::{LAYOUT_VERSION, text};
use super::values::Values;
use crate::error::{Error, Result};
use crate::located::Origin;
use crate::plan::file_name;
use crate::voxelise::cells_around;
use crate::{Grid, Voxels};

const MAX_VALUES: u64 = 1 << 31;
/// Deflate packs at most about this many values into a byte.
const MAX_COMPRESSION: u64 = 1100;

/// For each of a cell's 12 `rigidE` and 6 `rigidH` flags: the component, and its node counted from
/// the cell's own.
const FLAGS: [(usize, [usize; 3]); 18] = [
    (0, [0, 0, 0]),
    (0, [0, 1, 0]),
    (0, [0, 1, 1]),
    (0, [0, 0, 1]),
    (1, [0, 0, 0]),
    (1, [0, 0, 1]),
    (1, [1, 0, 1]),
    (1, [1, 0, 0]),
    (2, [0, 0, 0]),
    (2, [1, 0, 0]),
    (2, [1, 1, 0]),
    (2, [0, 1, 0]),
    (3, [0, 0, 0]),
    (3, [1, 0, 0]),
    (4, [0, 0, 0]),
    (4, [0, 1, 0]),
    (5, [0, 0, 0]),
    (5, [0, 0, 1]),
];

fn flagged_edge(flag: usize, (i, j, k): (usize, usize, usize)) -> [usize; 4] {
    let (component, [di, dj, dk]) = FLAGS[flag];
    [component, i + di, j + dj, k + dk]
}

pub(super) fn read_command(
    line: &Line,
    values: &mut Values,
    files: &mut Files,
    cell_m: [f64; 3],
) -> Result<Voxels> {
    let origin = &line.origin;
    let (lower_m, name) = (values.lower()?, values.word()?);
    let path = files.find(name, origin)?;
    let list = values.word()?;
    // gprMax 4 looks for the database beside the voxels.
    let beside = Path::new(name).with_file_name(format!("{list}.json")).display().to_string();
    let list = files
        .find(&beside, origin)
        .or_else(|_| files.find(&format!("{list}.json"), origin))
        .or_else(|_| files.find(list, origin))?;
    let smooth = values.optional(Values::switch)?.unwrap_or(false);
    let (voxels, voxel_m) = open_voxels(&path, &list)?;
    origin.require(
        (0..3).all(|axis| (voxel_m[axis] / cell_m[axis] - 1.0).abs() < 1e-6),
        format_args!("{} has cells of {voxel_m:?} m, but the model has {cell_m:?}", path.display()),
    )?;
    Ok(Voxels { lower_m, smooth: voxels.smooth || smooth, ..voxels })
}

/// Reads a geometry object and the size of its cells. `materials` is version 4's `.json` database
/// or version 3's text file. The object is placed at the origin.
pub fn open_voxels(
    path: impl AsRef<Path>,
    materials: impl AsRef<Path>,
) -> Result<(Voxels, [f64; 3])> {
    let (path, materials) = (path.as_ref(), materials.as_ref());
    let bytes = std::fs::metadata(path).map_err(|cause| FileError::unreadable(path, cause))?.len();
    let file = File::open_streaming(path).map_err(|cause| {
        Error::file(path, format!("not an HDF5 file, or a damaged one: {cause}"))
    })?;
    let stored = Stored { file, path, bytes };
    let cell_m = stored.file.root().attrs().ok().and_then(|attributes| {
        attributes.get("dx_dy_dz").or(attributes.get("dx, dy, dz"))?.to_f64s()?.try_into().ok()
    });
    let cell_m = cell_m.ok_or_else(|| Error::file(path, "the attribute dx_dy_dz is missing"))?;
    let materials = if materials.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) {
        let keys = stored.dataset("material_keys")?.0.read_string();
        database::read_json(
            materials,
            &keys.map_err(|cause| stored.invalid("material_keys", cause))?,
        )?
    } else {
        database::read_commands(materials)?
    };
    let cells: Array3<i16> = stored.array("data")?;
    let has_edges = ["ID", "rigidE", "rigidH"].iter().all(|name| stored.file.dataset(name).is_ok());
    let edges = has_edges.then(|| stored.edges(cells.dim())).transpose()?;
    let voxels = Voxels { lower_m: [0.0; 3], cells, materials, smooth: has_edges, edges };
    voxels.fault().map_or(Ok((voxels, cell_m)), |fault| Err(Error::file(path, fault)))
}

struct Stored<'a> {
    file: File,
    path: &'a Path,
    bytes: u64,
}

impl Stored<'_> {
    fn invalid(&self, name: &str, cause: impl std::fmt::Display) -> Error {
        Error::file(self.path, format!("/{name}: {cause}"))
    }

    /// A dataset that the file is large enough to hold, and its shape.
    fn dataset(&self, name: &str) -> Result<(Dataset, Vec<usize>)> {
        let dataset = self.file.dataset(name).map_err(|cause| self.invalid(name, cause))?;
        let shape = dataset.shape().map_err(|cause| self.invalid(name, cause))?;
        let count = shape.iter().fold(1u64, |count, &length| count.saturating_mul(length.max(1)));
        let capacity =
            self.bytes.saturating_mul(if dataset.is_chunked() { MAX_COMPRESSION } else { 1 });
        // The library takes the damaged size of a chunk at its word.
        let chunk_values =
            dataset.chunk_shape().into_iter().flatten().flatten().fold(1, u64::saturating_mul);
        let is_damaged =
            dataset.chunks().iter().flatten().any(|chunk| chunk.storage_size > self.bytes);
        if is_damaged || count.max(chunk_values) > capacity.min(MAX_VALUES) {
            let cause =
                format!("{shape:?} values are more than the file can hold, or than {MAX_VALUES}");
            return Err(self.invalid(name, cause));
        }
        Ok((dataset, shape.into_iter().map(|length| length as usize).collect()))
    }

    fn array<D: Dimension>(&self, name: &str) -> Result<Array<i16, D>> {
        let (dataset, shape) = self.dataset(name)?;
        // Read wide, so that a number too large is refused and does not wrap round.
        let wide = dataset.read_i32().map_err(|cause| self.invalid(name, cause))?;
        let values = wide.into_iter().map(i16::try_from).collect::<Result<Vec<_>, _>>();
        let values = values.map_err(|_| self.invalid(name, "a material number is above 32767"))?;
        Array::from_shape_vec(IxDyn(&shape), values).and_then(Array::into_dimensionality).map_err(
            |_| self.invalid(name, format!("the shape {shape:?} has the wrong number of axes")),
        )
    }

    fn edges(&self, (nx, ny, nz): (usize, usize, usize)) -> Result<Array4<i16>> {
        let sized = |name, shape| {
            let array: Array4<i16> = self.array(name)?;
            (array.dim() == shape)
                .then_some(array)
                .ok_or_else(|| self.invalid(name, format!("the shape must be {shape:?}")))
        };
        let all = sized("ID", (6, nx + 1, ny + 1, nz + 1))?;
        let mut edges = Array4::from_elem(all.dim(), -1);
        for (name, first, count) in [("rigidE", 0, 12), ("rigidH", 12, 6)] {
            for ((flag, i, j, k), _) in
                sized(name, (count, nx, ny, nz))?.indexed_iter().filter(|(_, set)| **set != 0)
            {
                let edge = flagged_edge(first + flag, (i, j, k));
                edges[edge] = all[edge];
            }
        }
        Ok(edges)
    }
}

/// Stages `<name>.h5` and `<name>_materials.json`. The voxels must have no fault.
pub(super) fn stage(
    voxels: &Voxels,
    cell_m: [f64; 3],
    folder: &Destination,
    name: &str,
    inputs: &[PathBuf],
) -> Result<[Staged; 2]> {
    let id = format!("{name}_materials");
    let (keys, database) = database::to_json(&id, &voxels.materials);
    let cells = output::stage(folder.join(format!("{name}.h5")), inputs, |out| {
        let mut file = FileBuilder::new();
        file.set_attr("gprMax", text(LAYOUT_VERSION));
        file.set_attr("dx_dy_dz", AttrValue::F64Array(cell_m.into()));
        file.set_attr("MaterialDatabase", text(&id));
        file.set_attr("MaterialDatabaseSchemaVersion", AttrValue::I64(1));
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        file.create_dataset("material_keys").with_ascii_strings(&keys).map_err(io::Error::other)?;
        let cells: Vec<i16> = voxels.cells.iter().copied().collect();
        file.create_dataset("data")
            .with_i16_data(&cells)
            .with_shape(&extents(voxels.cells.shape()));
        if let Some(edges) = &voxels.edges {
            add_edges(&mut file, voxels, edges);
        }
        file.finish_to(out).map_err(io::Error::other)
    })?;
    let materials = output::stage(folder.join(format!("{id}.json")), inputs, |out| {
        Ok(serde_json::to_writer_pretty(out, &database)?)
    })?;
    Ok([cells, materials])
}

fn extents(shape: &[usize]) -> Vec<u64> {
    shape.iter().map(|&length| length as u64).collect()
}

fn add_edges(file: &mut FileBuilder, voxels: &Voxels, edges: &Array4<i16>) {
    let (nx, ny, nz) = voxels.cells.dim();
    let around = |component, node| {
        cells_around(component, node, [nx, ny, nz]).map(|cell| voxels.cells[cell])
    };
    // With flags in the file, gprMax fixes no edge by itself, not even around metal.
    let is_fixed = |&material: &i16| {
        material >= 0
            && !(voxels.smooth && voxels.materials[material as usize].medium.can_be_smoothed())
    };
    let fixed = Array4::from_shape_fn(edges.dim(), |(component, i, j, k)| {
        match edges[[component, i, j, k]] {
            ..0 => around(component, [i, j, k]).into_iter().find(is_fixed).unwrap_or(-1),
            material => material,
        }
    });
    let materials = fixed.indexed_iter().map(|((component, i, j, k), &material)| match material {
        ..0 => around(component, [i, j, k]).into_iter().find(|&cell| cell >= 0).unwrap_or(0) as u32,
        _ => material as u32,
    });
    file.create_dataset("ID")
        .with_u32_data(&materials.collect::<Vec<_>>())
        .with_shape(&extents(fixed.shape()));
    for (name, flags) in [("rigidE", 0..12), ("rigidH", 12..18)] {
        let shape = extents(&[flags.len(), nx, ny, nz]);
        let of_cells = |flag| {
            ndarray::indices((nx, ny, nz)).into_iter().map(move |cell| flagged_edge(flag, cell))
        };
        let set: Vec<i8> = flags.flat_map(of_cells).map(|edge| (fixed[edge] >= 0).into()).collect();
        file.create_dataset(name).with_i8_data(&set).with_shape(&shape);
    }
}

impl Grid {
    /// Writes `<name>.h5` and `<name>_materials.json` for each `#geometry_objects_write`, and
    /// returns their paths.
    pub fn write_geometry_objects(
        &self,
        folder: impl Into<Destination>,
        inputs: &[PathBuf],
    ) -> Result<Vec<PathBuf>> {
        let (folder, mut outputs) = (&folder.into(), Outputs::new(inputs));
        for export in &self.geometry_exports {
            let name = file_name(&export.name, &Origin::default())?;
            let files = stage(&self.voxels(export)?, self.plan.cell_m, folder, &name, inputs)?;
            files.into_iter().try_for_each(|file| outputs.push(file))?;
        }
        Ok(outputs.commit()?)
    }
}
