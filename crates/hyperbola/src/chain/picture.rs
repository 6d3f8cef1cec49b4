//! The chain's image operations, on arrays `[trace, sample]`.

use image::{GrayImage, Luma};
use ndarray::{Array2, ArrayView2};

/// How to find the outline of a mask.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum EdgeOperator {
    /// A smoothed outline, one pixel thick.
    #[default]
    Canny,
    /// The pixels on both sides of the outline.
    Sobel,
}

fn to_image<T: Copy>(values: ArrayView2<T>, grey: impl Fn(T) -> u8) -> GrayImage {
    GrayImage::from_fn(values.nrows() as u32, values.ncols() as u32, |x, y| {
        Luma([grey(values[[x as usize, y as usize]])])
    })
}

/// Marks the values above Otsu's threshold, the one that best parts them into two classes.
pub fn otsu(values: ArrayView2<f32>) -> Array2<bool> {
    let (low, high) =
        values.fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    let grey = |value: f32| (255.0 * (value - low) / (high - low)).round() as u8;
    let level = imageproc::contrast::otsu_level(&to_image(values, grey));
    values.mapv(|value| grey(value) > level)
}

/// The outline of a mask.
pub fn edges(mask: ArrayView2<bool>, operator: EdgeOperator) -> Array2<bool> {
    if mask.nrows() < 3 || mask.ncols() < 3 {
        return Array2::from_elem(mask.dim(), false);
    }
    let image = to_image(mask, |is_set| if is_set { u8::MAX } else { 0 });
    match operator {
        EdgeOperator::Canny => {
            let outline = imageproc::edges::canny(&image, 50.0, 100.0);
            Array2::from_shape_fn(mask.dim(), |(x, y)| outline[(x as u32, y as u32)][0] > 0)
        }
        EdgeOperator::Sobel => {
            let slope = imageproc::gradients::sobel_gradients(&image);
            Array2::from_shape_fn(mask.dim(), |(x, y)| {
                slope[(x as u32, y as u32)][0] > 2 * u16::from(u8::MAX)
            })
        }
    }
}
