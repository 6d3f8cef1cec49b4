//! Writes a label set: `images/NAME.png`, `labels/NAME.txt` and `classes.txt`.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use echolith_core::output;
use echolith_features::Labelled;
use image::{ColorType, ImageFormat};

use super::to_yolo;
use crate::{Error, Result};

fn picture_path(folder: &Path, name: &str) -> PathBuf {
    folder.join("images").join(format!("{name}.png"))
}

/// Names the classes of a set, in the order of their numbers.
pub fn write_classes(folder: impl AsRef<Path>, names: &[impl AsRef<str>]) -> Result<()> {
    let folder = folder.as_ref();
    if let Some(name) = names
        .iter()
        .map(AsRef::as_ref)
        .find(|name| name.trim().is_empty() || name.contains(['\n', '\r']))
    {
        return Err(Error::Setting(format!("{name:?} cannot name a class").into()));
    }
    let lines = |out: &mut dyn io::Write| {
        names.iter().try_for_each(|name| writeln!(out, "{}", name.as_ref()))
    };
    Ok(output::write(&folder.join("classes.txt"), &[], lines)?)
}

/// Adds a picture of one channel or three to a set. Values from -1 to 1 run from black to white.
pub fn write_picture(folder: impl AsRef<Path>, name: &str, picture: &Labelled) -> Result<()> {
    let folder = folder.as_ref();
    let colour = match picture.pixels.dim().0 {
        1 => ColorType::L8,
        3 => ColorType::Rgb8,
        other => {
            return Err(Error::Setting(
                format!("a picture file has 1 or 3 channels, not {other}").into(),
            ));
        }
    };
    let interleaved = picture.pixels.view().permuted_axes([1, 2, 0]);
    let bytes: Vec<u8> = interleaved.iter().map(|value| (127.5 * value + 128.0) as u8).collect();
    let [width, height] = picture.size().map(|side| side as u32);
    let text = to_yolo(&picture.labels, picture.size());
    // The picture comes last: without its labels it would pass for empty ground.
    output::write(&folder.join("labels").join(format!("{name}.txt")), &[], |out| {
        out.write_all(text.as_bytes())
    })?;
    Ok(output::write(&picture_path(folder, name), &[], |out| {
        let mut png = Cursor::new(vec![]);
        image::write_buffer_with_format(&mut png, &bytes, width, height, colour, ImageFormat::Png)
            .map_err(io::Error::other)?;
        out.write_all(png.get_ref())
    })?)
}

/// Whether [`write_picture`] has finished with this name.
#[cfg(feature = "scenes")]
pub(crate) fn is_written(folder: &Path, name: &str) -> bool {
    picture_path(folder, name).is_file()
}
