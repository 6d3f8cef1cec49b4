use std::path::PathBuf;

use echolith_core::ndarray::{Array2, ArrayView1, Axis, s};
use echolith_core::output::{Destination, Outputs, Staged};
use echolith_plot::Chart;

use super::{Vertical, Volume};

use crate::{Error, Result};

/// The most slices by default, and at all.
const MOST_SLICES: [usize; 2] = [16, 100];

/// The mean of a [`Volume`] between two levels.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Slice {
    /// On the volume's third axis.
    pub levels: [f64; 2],
    /// Indexed `[along, across]`; NaN where no line reaches.
    pub values: Array2<f32>,
}

impl Volume {
    /// Cuts it from the top into slices `thickness` thick. The default is one period, or a
    /// sixteenth of the volume if that is more.
    pub fn slices(&self, thickness: Option<f64>) -> Result<Vec<Slice>> {
        let (len, cell) = (self.values.dim().2, self.cell[2]);
        let height = len as f64 * cell;
        let thickness = thickness
            .unwrap_or(self.period.unwrap_or(0.0).max(height / MOST_SLICES[0] as f64).max(cell));
        let least = cell.max(height / MOST_SLICES[1] as f64);
        if !(least * (1.0 - 1e-9)..f64::MAX).contains(&thickness) {
            return Err(Error::Setting(format!(
                "slices must be at least {least:.4} thick: one sample, and a hundredth of the volume"
            ).into()));
        }
        let first_cell =
            |slice: usize| len.min((slice as f64 * thickness / cell - 1e-6).ceil() as usize);
        let mean = |column: ArrayView1<f32>| {
            let known = || column.iter().filter(|value| value.is_finite());
            known().sum::<f32>() / known().count() as f32
        };
        let slice = |index: usize| Slice {
            levels: [index, index + 1]
                .map(|edge| self.origin[2] + height.min(edge as f64 * thickness)),
            values: self
                .values
                .slice(s![.., .., first_cell(index)..first_cell(index + 1)])
                .map_axis(Axis(2), mean),
        };
        Ok((0..).take_while(|&index| first_cell(index) < len).map(slice).collect())
    }

    fn chart(&self, slice: &Slice) -> Chart {
        let [top, bottom] = slice.levels;
        let span = |axis: usize| {
            let edge = |index: usize| self.origin[axis] + (index as f64 - 0.5) * self.cell[axis];
            edge(0)..edge(self.values.shape()[axis])
        };
        Chart {
            title: match self.vertical {
                Vertical::Time => format!("{top:.1} to {bottom:.1} ns"),
                Vertical::Depth => format!("{top:.2} to {bottom:.2} m deep"),
                Vertical::Elevation => format!("Elevation {:.2} to {:.2} m", -top, -bottom),
            },
            axes: ["Along (m)".into(), "Across (m)".into()],
            spans: [span(0), span(1)],
            is_to_scale: true,
            values: Some(slice.values.clone()),
            ..Chart::default()
        }
    }

    /// The size of a picture in which the grid's longer side has `side` pixels.
    fn picture_size(&self, side: f64) -> (u32, u32) {
        let size_m = [0, 1].map(|axis| self.values.shape()[axis] as f64 * self.cell[axis]);
        let [width, height] =
            size_m.map(|metres| (side * metres / size_m[0].max(size_m[1])).max(104.0) as u32);
        (width + 184, height + 98)
    }

    /// The bytes of a PNG file with all of `slices`, each on its own colour scale.
    pub fn png(&self, slices: &[Slice]) -> Result<Vec<u8>> {
        let size = self.picture_size(if slices.len() == 1 { 1000.0 } else { 440.0 });
        let columns =
            (slices.len() as f64 * f64::from(size.1) / f64::from(size.0)).sqrt().round() as usize;
        Ok(Chart::sheet(
            &Vec::from_iter(slices.iter().map(|slice| self.chart(slice))),
            columns.min(slices.len()),
            size,
        )?)
    }

    /// Writes VTK image data with the cell array `envelope`. Its third axis points up, so times and
    /// depths are negative there.
    pub fn write_vtk(&self, to: impl Into<Destination>) -> Result<()> {
        Ok(self.stage_vtk(to.into())?.commit()?)
    }

    fn stage_vtk(&self, to: Destination) -> Result<Staged> {
        let mut corner = [0, 1, 2].map(|axis| self.origin[axis] - self.cell[axis] / 2.0);
        corner[2] = -(corner[2] + self.values.dim().2 as f64 * self.cell[2]);
        let upward = self.values.slice(s![.., .., ..;-1]);
        Ok(echolith_scene::vtk::stage_image(
            to,
            &self.sources,
            corner,
            self.cell,
            &[("envelope", upward)],
        )?)
    }

    /// Writes `volume.vti`, `slices.png` and a `slice_NN.png` for each of `slices`, and returns their
    /// paths. Later numbers that an earlier run wrote are removed.
    pub fn save(&self, folder: impl Into<Destination>, slices: &[Slice]) -> Result<Vec<PathBuf>> {
        let folder = folder.into();
        let numbered = |index: usize| folder.join(format!("slice_{index:02}.png"));
        let mut outputs = Outputs::new(&self.sources);
        outputs.push(self.stage_vtk(folder.join("volume.vti"))?)?;
        outputs.add(folder.join("slices.png"), self.png(slices)?)?;
        for (index, slice) in slices.chunks(1).enumerate() {
            outputs.add(numbered(index), self.png(slice)?)?;
        }
        outputs.remove_older(
            (slices.len()..=MOST_SLICES[1]).map(|index| numbered(index).path().into()),
        );
        Ok(outputs.commit()?)
    }
}
