//! A blank picture to draw on, and its encoding.

use std::error::Error as StdError;
use std::sync::OnceLock;

use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::Error;

pub(crate) const FONT: &str = "sans-serif";
const SIDES: std::ops::RangeInclusive<u32> = 200..=10_000;

pub(crate) type Area<'a> = DrawingArea<BitMapBackend<'a>, Shift>;
pub(crate) type Drawn = Result<(), Box<dyn StdError>>;

/// Runs `draw` on a white picture and encodes it as PNG.
pub(crate) fn png(
    (width, height): (u32, u32),
    draw: impl FnOnce(&Area) -> Drawn,
) -> Result<Vec<u8>, Error> {
    if !SIDES.contains(&width) || !SIDES.contains(&height) {
        return Err(Error::Size(width, height));
    }
    static HAS_FONT: OnceLock<bool> = OnceLock::new();
    if !HAS_FONT.get_or_init(|| {
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular()).is_ok()
    }) {
        return Err(Error::Draw("the built-in font is damaged".into()));
    }
    let mut pixels = vec![u8::MAX; (3 * width * height) as usize];
    let drawn = draw(&BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area());
    drawn.map_err(|cause| Error::Draw(cause.to_string()))?;
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::Sub)
        .write_image(&pixels, width, height, image::ExtendedColorType::Rgb8)
        .map_err(|cause| Error::Draw(cause.to_string()))?;
    Ok(png)
}

/// No trailing zeros, no rounding noise, and no minus on zero.
pub(crate) fn tick(value: f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}
