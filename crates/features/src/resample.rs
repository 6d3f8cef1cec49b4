//! Changes of size. Unlike those for photographs, they keep negative values.

use ndarray::{Array3, ArrayView3, s};

use crate::Bounds;

/// The width and height of a picture.
pub fn size_of(pixels: ArrayView3<f32>) -> [usize; 2] {
    [pixels.dim().2, pixels.dim().1]
}

/// The whole picture at another width and height.
pub fn resize(pixels: ArrayView3<f32>, size: [usize; 2]) -> Array3<f32> {
    resample(pixels, &Bounds::whole(size_of(pixels)), size)
}

/// A `window` of the picture at the given width and height; zero where it lies outside.
///
/// The filter is Catmull-Rom's cubic, widened when shrinking so that nothing aliases.
pub fn resample(pixels: ArrayView3<f32>, window: &Bounds, size: [usize; 2]) -> Array3<f32> {
    let (channels, rows, columns) = pixels.dim();
    let across = taps([window.x0, window.x1], columns, size[0]);
    let down = taps([window.y0, window.y1], rows, size[1]);
    let mut result = Array3::zeros((channels, size[1], size[0]));
    let used = || across.iter().filter(|(_, weights)| !weights.is_empty());
    let first = used().map(|(first, _)| *first).min().unwrap_or(0);
    let end = used().map(|(first, weights)| first + weights.len()).max().unwrap_or(0);
    let mut line = ndarray::Array1::zeros(end - first);
    for (plane, mut resampled) in pixels.outer_iter().zip(result.outer_iter_mut()) {
        for ((top, weights), mut row) in down.iter().zip(resampled.outer_iter_mut()) {
            line.fill(0.0);
            for (offset, &weight) in weights.iter().enumerate() {
                line.scaled_add(weight, &plane.slice(s![top + offset, first..end]));
            }
            let line = line.as_slice().expect("a new array is contiguous");
            for (value, (left, weights)) in row.iter_mut().zip(&across) {
                let inputs = &line[left.saturating_sub(first)..];
                *value = weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum();
            }
        }
    }
    result
}

/// For each of `count` outputs between two edges, its first input and the weights from there on.
fn taps([start, end]: [f32; 2], inputs: usize, count: usize) -> Vec<(usize, Vec<f32>)> {
    let step = f64::from(end - start) / count as f64;
    let width = step.max(1.0);
    let for_output = |output: usize| {
        let centre = f64::from(start) + (output as f64 + 0.5) * step;
        if !(0.0..inputs as f64).contains(&centre) {
            return (0, vec![]);
        }
        let first = (centre - 2.0 * width + 0.5) as usize;
        let end = ((centre + 2.0 * width + 0.5) as usize).min(inputs);
        let weight = |input: usize| cubic(((input as f64 + 0.5 - centre) / width).abs() as f32);
        let mut weights: Vec<f32> = (first..end).map(weight).collect();
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        (first, weights)
    };
    (0..count).map(for_output).collect()
}

fn cubic(x: f32) -> f32 {
    match x {
        ..1.0 => (1.5 * x - 2.5) * x * x + 1.0,
        1.0..2.0 => ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0,
        _ => 0.0,
    }
}
