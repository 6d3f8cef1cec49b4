use std::path::Path;

use echolith_core::{Survey, output};
use ndarray_npy::WriteNpyExt;

use crate::error::{Error, InFile, Result};
use crate::input::extension;
use crate::survey_file;

enum OutputFormat {
    Survey,
    Npy,
}

fn output_format(path: &Path) -> Result<OutputFormat> {
    match extension(path).as_str() {
        "h5" | "hdf5" => Ok(OutputFormat::Survey),
        "npy" => Ok(OutputFormat::Npy),
        _ => Err(Error::UnsupportedOutput(path.into())),
    }
}

/// Checks that [`save`] knows this extension, before time is spent on what to save.
pub fn check_output_name(path: impl AsRef<Path>) -> Result<()> {
    output_format(path.as_ref()).map(drop)
}

/// Writes a survey whole or not at all, and never over a file that it was read from.
///
/// `.h5` keeps everything. `.npy` keeps the samples alone, as `f32` `[trace, sample]`, with the
/// channel first if there are several.
pub fn save(survey: &Survey, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let inputs = &survey.sources;
    match (output_format(path)?, survey.channels()) {
        (OutputFormat::Survey, _) => {
            output::write(path, inputs, |out| survey_file::write(survey, out))?
        }
        (OutputFormat::Npy, [only]) => output::write(path, inputs, |out| {
            only.samples().write_npy(out).map_err(std::io::Error::other)
        })?,
        (OutputFormat::Npy, _) => {
            let stack = survey.stack().in_file(path)?;
            output::write(path, inputs, |out| stack.write_npy(out).map_err(std::io::Error::other))?;
        }
    }
    Ok(())
}
