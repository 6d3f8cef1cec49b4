//! Where a convolution reads its input, and the convolution of plain slices.

use crate::product;

/// The patches of a padded input.
pub(crate) struct Patches {
    /// Where each patch starts, and where its values lie from there.
    pub starts: Vec<usize>,
    pub taps: Vec<usize>,
    /// The rows and columns of the output.
    pub size: [usize; 2],
}

impl Patches {
    pub fn new(
        shape @ [_, height, width, inputs]: [usize; 4],
        kernel: usize,
        stride: usize,
    ) -> Self {
        let size = [height, width].map(|side| (side - kernel) / stride + 1);
        let row_of_taps =
            |row: usize| (0..kernel * inputs).map(move |at| row * width * inputs + at);
        let taps = (0..kernel).flat_map(row_of_taps).collect();
        Self { starts: pixel_offsets(shape, size, stride), taps, size }
    }
}

/// Convolves `[batch, row, column, channel]`, padded by half the kernel, with `weights` of
/// `[kernel, kernel, inputs, outputs]`. Returns the sums and their shape.
pub fn convolve(
    input: &[f32],
    shape: [usize; 4],
    weights: &[f32],
    kernel: usize,
    stride: usize,
) -> (Vec<f32>, [usize; 4]) {
    let (padded, padded_shape) = pad(input, shape, (kernel - 1) / 2);
    let Patches { starts, taps, size: [rows, columns] } =
        Patches::new(padded_shape, kernel, stride);
    (
        product(&padded, &starts, &taps, weights),
        [shape[0], rows, columns, weights.len() / taps.len()],
    )
}

/// Where a grid of pixels, `stride` apart, lies in each picture of a batch.
pub(crate) fn pixel_offsets(
    shape: [usize; 4],
    [rows, columns]: [usize; 2],
    stride: usize,
) -> Vec<usize> {
    let [batch, height, width, channels] = shape;
    let mut offsets = Vec::with_capacity(batch * rows * columns);
    for picture in 0..batch {
        for row in 0..rows {
            let start = (picture * height + row * stride) * width;
            offsets.extend((0..columns).map(|column| (start + column * stride) * channels));
        }
    }
    offsets
}

pub(crate) fn pad(
    values: &[f32],
    [batch, height, width, channels]: [usize; 4],
    margin: usize,
) -> (Vec<f32>, [usize; 4]) {
    let shape = [batch, height + 2 * margin, width + 2 * margin, channels];
    let mut padded = Vec::with_capacity(shape.iter().product());
    for (index, row) in values.chunks_exact(width * channels).enumerate() {
        let line = index / height * shape[1] + index % height + margin;
        padded.resize((line * shape[2] + margin) * channels, 0.0);
        padded.extend_from_slice(row);
    }
    padded.resize(shape.iter().product(), 0.0);
    (padded, shape)
}
