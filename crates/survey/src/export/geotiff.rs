//! GeoTIFF: one band of floats, with NaN where there is no value.

use std::error::Error;
use std::io::Cursor;

use echolith_core::ndarray::{Array2, s};
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::compression::DeflateLevel;
use tiff::encoder::{Compression, TiffEncoder};
use tiff::tags::Tag;

use super::system;
use crate::site::{Frame, Plan};

pub(super) fn raster(
    plan: &Plan,
    values: &Array2<f32>,
    epsg: Option<u32>,
    description: &str,
) -> Result<Vec<u8>, Box<dyn Error>> {
    let ([width, height], unit_m) = (plan.dim, system(epsg).map_or(1.0, |system| system.unit_m()));
    let place = |column: f64, row: f64| {
        plan.place([column - 0.5, height as f64 - 0.5 - row]).map(|metres| metres / unit_m)
    };
    let [x, y] = place(0.0, 0.0);
    // Steps are taken from the frame, since differences of large coordinates would round.
    let [across, down] = [[plan.cell[0], 0.0], [0.0, -plan.cell[1]]].map(|step| {
        Frame { origin_m: [0.0; 2], ..plan.frame }.place(step).map(|metres| metres / unit_m)
    });

    let mut bytes = Cursor::new(Vec::new());
    let mut encoder =
        TiffEncoder::new(&mut bytes)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
    let mut image = encoder.new_image::<Gray32Float>(width as u32, height as u32)?;
    let tags = image.encoder();
    if plan.frame.axis == [1.0, 0.0] {
        tags.write_tag(Tag::ModelPixelScaleTag, &[across[0], -down[1], 0.0][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
    } else {
        let rows = [
            [across[0], down[0], 0.0, x],
            [across[1], down[1], 0.0, y],
            [0.0; 4],
            [0.0, 0.0, 0.0, 1.0],
        ];
        tags.write_tag(Tag::ModelTransformationTag, rows.as_flattened())?;
    }
    if let Some(code) = epsg {
        // Version 1.1.0 with three keys: a projected system, pixels as areas, and the system's code.
        let keys: [[u16; 4]; 4] =
            [[1, 1, 0, 3], [1024, 0, 1, 1], [1025, 0, 1, 1], [3072, 0, 1, code.try_into()?]];
        tags.write_tag(Tag::GeoKeyDirectoryTag, keys.as_flattened())?;
    }
    tags.write_tag(Tag::GdalNodata, "nan")?;
    tags.write_tag(Tag::ImageDescription, description)?;
    image.write_data(&Vec::from_iter(values.slice(s![.., ..;-1]).t().iter().copied()))?;
    Ok(bytes.into_inner())
}
