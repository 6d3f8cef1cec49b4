//! VTK image data (`.vti`), which ParaView opens.

use std::io::{self, Write};
use std::path::PathBuf;

use echolith_core::output::{self, Destination, Staged};
use ndarray::ArrayView3;

use crate::error::{Error, Result};
use crate::located::Origin;
use crate::plan::file_name;
use crate::plan::lattice::Index;
use crate::{Grid, GridView, Point};

/// Writes arrays of one shape, indexed `[x, y, z]`, as the cells of an image. `origin_m` is the
/// lowest corner of the first cell.
pub fn write_image(
    to: impl Into<Destination>,
    inputs: &[PathBuf],
    origin_m: Point,
    spacing_m: [f64; 3],
    arrays: &[(&str, ArrayView3<f32>)],
) -> Result<()> {
    Ok(stage_image(to, inputs, origin_m, spacing_m, arrays)?.commit()?)
}

/// As [`write_image`], for an image that appears together with other files.
pub fn stage_image(
    to: impl Into<Destination>,
    inputs: &[PathBuf],
    origin_m: Point,
    spacing_m: [f64; 3],
    arrays: &[(&str, ArrayView3<f32>)],
) -> Result<Staged> {
    let to = to.into();
    let shape = arrays.first().map(|(_, array)| array.dim());
    let shape = shape
        .filter(|&shape| arrays.iter().all(|(_, array)| array.dim() == shape && !array.is_empty()));
    let shape = shape.ok_or_else(|| {
        Error::file(to.path(), "an image needs arrays of one shape, with at least one cell")
    })?;
    let layers =
        arrays.iter().map(|(name, array)| Layer::floats(name, move |cell| array[cell])).collect();
    let image = Image { cells: shape.into(), origin_m, spacing_m, layers, names: &[] };
    Ok(output::stage(to, inputs, |out| image.write(out))?)
}

/// As [`stage_image`], for one array of `cells` that is never in memory whole. `plane` gives the
/// values at one index of z, with x running fastest.
pub fn stage_planes(
    to: impl Into<Destination>,
    inputs: &[PathBuf],
    [origin_m, spacing_m]: [[f64; 3]; 2],
    (name, cells): (&str, [usize; 3]),
    plane: impl Fn(usize) -> io::Result<Vec<f32>>,
) -> Result<Staged> {
    let bits = move |[.., k]: Index| Ok(plane(k)?.into_iter().map(f32::to_le_bytes).collect());
    let layers = vec![Layer { name, kind: "Float32", plane: Box::new(bits) }];
    let image = Image { cells, origin_m, spacing_m, layers, names: &[] };
    Ok(output::stage(to, inputs, |out| image.write(out))?)
}

impl Grid {
    /// Writes the material, permittivity and conductivity of every cell, with the materials' names.
    pub fn write_vtk(&self, to: impl Into<Destination>, inputs: &[PathBuf]) -> Result<()> {
        let whole = GridView {
            name: String::new(),
            lower: [0; 3],
            upper: self.plan.cells,
            step: [1; 3],
            per_edge: false,
        };
        self.write_view(&whole, &to.into(), inputs)
    }

    /// Writes `<name>.vti` for each `#geometry_view`, and returns the paths. A view per edge also
    /// has the medium of the three edges at each cell's lowest corner, where 0 is metal.
    pub fn write_geometry_views(
        &self,
        folder: impl Into<Destination>,
        inputs: &[PathBuf],
    ) -> Result<Vec<PathBuf>> {
        let folder = folder.into();
        let write = |view: &GridView| {
            let path = folder.join(format!("{}.vti", file_name(&view.name, &Origin::default())?));
            self.write_view(view, &path, inputs).map(|()| path.path().into())
        };
        self.geometry_views.iter().map(write).collect()
    }

    fn write_view(&self, view: &GridView, to: &Destination, inputs: &[PathBuf]) -> Result<()> {
        let GridView { lower, upper, step, .. } = *view;
        let node = move |cell: Index| [0, 1, 2].map(|axis| lower[axis] + cell[axis] * step[axis]);
        let medium = move |cell| &self.media[self.cell_map.at(node(cell)) as usize];
        let mut layers = vec![
            Layer::indices("Material", move |cell| self.cell_map.at(node(cell))),
            Layer::floats("Permittivity", move |cell| medium(cell).permittivity as f32),
            Layer::floats("Conductivity", move |cell| medium(cell).conductivity as f32),
        ];
        if view.per_edge {
            let edges = ["EdgeX", "EdgeY", "EdgeZ"].into_iter().zip(&self.maps);
            layers.extend(
                edges.map(|(name, map)| Layer::indices(name, move |cell| map.at(node(cell)))),
            );
        }
        let image = Image {
            cells: [0, 1, 2].map(|axis| (upper[axis] - lower[axis]).div_ceil(step[axis])),
            origin_m: [0, 1, 2].map(|axis| lower[axis] as f64 * self.plan.cell_m[axis]),
            spacing_m: [0, 1, 2].map(|axis| step[axis] as f64 * self.plan.cell_m[axis]),
            layers,
            names: self.material_names(),
        };
        Ok(output::write(to, inputs, |out| image.write(out))?)
    }
}

/// One array of four-byte values, produced as it is written.
struct Layer<'a> {
    name: &'a str,
    kind: &'static str,
    /// Takes the cells along x and y, and the index of z.
    plane: Box<dyn Fn(Index) -> io::Result<Words> + 'a>,
}

type Words = Vec<[u8; 4]>;

impl<'a> Layer<'a> {
    fn indices(name: &'a str, value: impl Fn(Index) -> u32 + 'a) -> Self {
        let plane = move |[nx, ny, k]: Index| {
            Ok(ndarray::indices((ny, nx))
                .into_iter()
                .map(|(j, i)| value([i, j, k]).to_le_bytes())
                .collect())
        };
        Self { name, kind: "UInt32", plane: Box::new(plane) }
    }

    fn floats(name: &'a str, value: impl Fn(Index) -> f32 + 'a) -> Self {
        Self { kind: "Float32", ..Self::indices(name, move |cell| value(cell).to_bits()) }
    }
}

struct Image<'a> {
    cells: Index,
    origin_m: Point,
    spacing_m: [f64; 3],
    layers: Vec<Layer<'a>>,
    names: &'a [String],
}

impl Image<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let [nx, ny, nz] = self.cells;
        let extent = format!("0 {nx} 0 {ny} 0 {nz}");
        let [origin, spacing] =
            [self.origin_m, self.spacing_m].map(|[x, y, z]| format!("{x} {y} {z}"));
        writeln!(out, r#"<?xml version="1.0"?>"#)?;
        writeln!(
            out,
            r#"<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#
        )?;
        writeln!(
            out,
            r#"<ImageData WholeExtent="{extent}" Origin="{origin}" Spacing="{spacing}">"#
        )?;
        if !self.names.is_empty() {
            let count = self.names.len();
            writeln!(
                out,
                r#"<FieldData><Array type="String" Name="MaterialNames" NumberOfTuples="{count}" format="ascii">"#
            )?;
            // VTK spells a string as the numbers of its bytes, ending in 0.
            for name in self.names {
                name.bytes()
                    .filter(|&byte| byte != 0)
                    .try_for_each(|byte| write!(out, "{} ", byte as i8))?;
                writeln!(out, "0")?;
            }
            writeln!(out, "</Array></FieldData>")?;
        }
        writeln!(
            out,
            r#"<Piece Extent="{extent}"><CellData Scalars="{}">"#,
            escaped(self.layers[0].name)
        )?;
        let bytes = 4 * (nx * ny * nz) as u64;
        for (index, Layer { name, kind, .. }) in self.layers.iter().enumerate() {
            let (name, offset) = (escaped(name), index as u64 * (8 + bytes));
            writeln!(
                out,
                r#"<DataArray type="{kind}" Name="{name}" format="appended" offset="{offset}"/>"#
            )?;
        }
        write!(out, "</CellData></Piece></ImageData>\n<AppendedData encoding=\"raw\">_")?;
        for layer in &self.layers {
            out.write_all(&bytes.to_le_bytes())?;
            for k in 0..nz {
                out.write_all((layer.plane)([nx, ny, k])?.as_flattened())?;
            }
        }
        writeln!(out, "\n</AppendedData>\n</VTKFile>")
    }
}

fn escaped(name: &str) -> String {
    let spelt = |c: char| match c {
        '&' | '<' | '>' | '"' => format!("&#{};", c as u32),
        _ if c.is_control() => "_".into(),
        _ => c.into(),
    };
    name.chars().map(spelt).collect()
}
