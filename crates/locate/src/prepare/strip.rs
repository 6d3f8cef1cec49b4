//! A part of a prepared line, and the network's input that is made from it.

use ndarray::{Array2, Array3, ArrayView2, Axis, Zip, s};

use super::Grid;

/// The channels of the network's input.
pub(crate) const PLANES: usize = 3;
/// The automatic gain leaves alone what is this much fainter than a row's mean.
const QUIET: f32 = 0.1;

/// Consecutive columns of a [`Prepared`](super::Prepared) line.
#[derive(Debug, Clone, PartialEq)]
pub struct Strip(pub(crate) Array3<f32>);

impl Strip {
    /// Without the background, and gained to a mean magnitude of about 1, as `[column, row]`.
    pub fn echoes(&self) -> ArrayView2<'_, f32> {
        self.0.index_axis(Axis(0), 0)
    }

    /// Only band-passed, so with the direct wave and the recorded decay, as `[column, row]`.
    pub fn filtered(&self) -> ArrayView2<'_, f32> {
        self.0.index_axis(Axis(0), 1)
    }

    /// `[column, row, plane]`, filled up with zeros to `dim`. The planes are the echoes, the echoes
    /// under automatic gain, and the filtered samples.
    pub(crate) fn planes(&self, [columns, rows]: [usize; 2]) -> Array3<f32> {
        let echoes = self.echoes();
        let magnitude = smooth(echoes.abs(), Grid::COLUMNS_PER_WAVELENGTH);
        let magnitude =
            smooth(magnitude.reversed_axes(), Grid::ROWS_PER_PERIOD / 2.0).reversed_axes();
        let mut planes = Array3::zeros((columns, rows, PLANES));
        let mut filled = planes.slice_mut(s![..echoes.nrows(), ..echoes.ncols(), ..]);
        Zip::from(filled.rows_mut()).and(echoes).and(&magnitude).and(self.filtered()).for_each(
            |mut pixel, &echo, magnitude, &filtered| {
                pixel[0] = compress(echo);
                pixel[1] = 0.5 * echo / (magnitude + QUIET);
                pixel[2] = compress(filtered);
            },
        );
        planes
    }
}

/// Linear near 0, and the fourth root far from it.
fn compress(value: f32) -> f32 {
    let size = 1.0 + value.abs();
    value / (size * size.sqrt()).sqrt()
}

/// An exponential mean along the first axis, forward and back, that decays over `reach` places.
fn smooth(values: Array2<f32>, reach: f64) -> Array2<f32> {
    let (mut values, pace) = (values.as_standard_layout().into_owned(), 1.0 / reach as f32);
    for _ in 0..2 {
        let start = values.slice(s![..values.nrows().min(reach as usize), ..]);
        let mut mean = start.mean_axis(Axis(0)).expect("a strip is not empty");
        for line in values.rows_mut() {
            Zip::from(line).and(&mut mean).for_each(|value, mean| {
                *mean += pace * (*value - *mean);
                *value = *mean;
            });
        }
        values.invert_axis(Axis(0));
    }
    values
}
