//! Pages as SVG, and through that as PDF.

use std::cell::RefCell;
use std::fmt::Write;

use base64::prelude::*;
use plotters::prelude::*;

use crate::Error;
use crate::canvas::{Canvas, Drawn, encode, load_font};
use crate::page::Sheet;

pub(crate) fn svg(
    sheet: Sheet,
    draw: impl FnOnce(&Canvas<SVGBackend>) -> Drawn,
) -> Result<String, Error> {
    load_font()?;
    // The library would draw an image as a rectangle for each pixel.
    let (images, mut drawing) = (RefCell::new(String::new()), String::new());
    let painter = |(x, y), size @ (width, height), pixels: Vec<u8>| {
        let png = BASE64_STANDARD.encode(encode(size, &pixels, None)?);
        Ok(writeln!(
            images.borrow_mut(),
            r#"<image x="{x}" y="{y}" width="{width}" height="{height}" xlink:href="data:image/png;base64,{png}"/>"#
        )?)
    };
    let drawn = {
        let root = SVGBackend::with_string(&mut drawing, sheet.size).into_drawing_area();
        draw(&Canvas { root: &root, zoom: sheet.zoom, painter: &painter })
    };
    drawn.map_err(|cause| Error::Draw(cause.to_string()))?;
    let (Sheet { size: (width, height), size_mm: [width_mm, height_mm], .. }, images) =
        (sheet, images.into_inner());
    let body = drawing.split_once('>').map_or("</svg>", |(_, body)| body);
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{}mm" height="{}mm" viewBox="0 0 {width} {height}" stroke-linejoin="round">
<rect width="{width}" height="{height}" fill="white"/>
{images}{body}"#,
        width_mm as f32, height_mm as f32
    ))
}

#[cfg(feature = "pdf")]
pub(crate) fn pdf(svg: &str) -> Result<Vec<u8>, Error> {
    use svg2pdf::{PageOptions, usvg};

    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(dejavu::sans::regular().into());
    options.fontdb_mut().set_sans_serif_family("DejaVu Sans");
    let tree =
        usvg::Tree::from_str(svg, &options).map_err(|cause| Error::Draw(cause.to_string()))?;
    svg2pdf::to_pdf(&tree, Default::default(), PageOptions { dpi: options.dpi })
        .map_err(|cause| Error::Draw(cause.to_string()))
}

#[cfg(not(feature = "pdf"))]
pub(crate) fn pdf(_: &str) -> Result<Vec<u8>, Error> {
    Err(Error::Draw("PDF needs the feature pdf".into()))
}
