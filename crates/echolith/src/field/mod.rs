//! The daily work on whole surveys.
//!
//! | To | Use |
//! |---|---|
//! | Process or convert a file of any size | [`Processing`] |
//! | Do that, or anything else, to a folder | [`Processing::run_folder`], [`for_each_file`] |
//! | Put lines and targets on the map | [`Tracks`], [`GeoJson`] |
//! | Measure the velocity | [`VelocityReport`] |
//! | Measure layers | [`LayerReport`] |
//! | Slice a grid of lines | [`Slicer`], [`Volume`] |
//! | See what to filter | [`spectrum_png`], [`fk_png`] |

mod batch;
mod layers;
mod mapping;
mod processing;
mod spectra;
mod velocity;
mod volume;

use std::path::{Path, PathBuf};

use echolith_core::{Survey, output};

pub use batch::{FileOutcome, for_each_file};
pub use layers::LayerReport;
pub use mapping::{GeoJson, Tracks};
pub use processing::{Processing, Written};
pub use spectra::{fk_png, spectrum_csv, spectrum_png};
pub use velocity::VelocityReport;
pub use volume::{Slice, Slicer, Vertical, Volume};

/// Why a job on a survey failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] echolith_io::Error),
    /// A line does not suit the job.
    #[error("{name}: {cause}")]
    Line {
        /// Its file.
        name: String,
        /// What is wrong with it.
        cause: echolith_signal::Error,
    },
    /// The settings or the lines do not fit together.
    #[error("{0}")]
    Setting(String),
    /// Hyperbolas could not be searched for.
    #[error(transparent)]
    Locate(#[from] crate::LocateError),
    /// A picture could not be drawn.
    #[error(transparent)]
    Plot(#[from] echolith_plot::Error),
    /// A VTK file could not be written.
    #[error(transparent)]
    Vtk(#[from] echolith_scene::Error),
    /// Another file could not be written.
    #[error(transparent)]
    Output(#[from] output::Error),
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// The survey's file name, for titles and for what is made from it.
fn name_of<C>(survey: &Survey<C>) -> String {
    let name = survey.sources.first().and_then(|path| path.file_name());
    name.map_or("survey".into(), |name| name.display().to_string())
}

/// Puts the survey's file on an error about one of its channels.
fn about<C, E: Into<echolith_signal::Error>>(
    survey: &Survey<C>,
) -> impl Fn(E) -> Error + use<C, E> {
    let name =
        survey.sources.first().map_or("the survey".into(), |path| path.display().to_string());
    move |cause| match cause.into() {
        echolith_signal::Error::Data(cause @ echolith_core::Error::Source(_)) => {
            Error::File(cause.into())
        }
        cause => Error::Line { name: name.clone(), cause },
    }
}

/// Writes named files into a folder. If one cannot be written, none is.
fn save_all(
    folder: &Path,
    inputs: &[PathBuf],
    files: Vec<(String, Vec<u8>)>,
) -> Result<Vec<PathBuf>> {
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| folder.join(name)).collect();
    let stage = |(path, (_, bytes)): (&PathBuf, &(String, Vec<u8>))| {
        output::stage(path, inputs, |out| out.write_all(bytes))
    };
    let staged: Vec<_> = paths.iter().zip(&files).map(stage).collect::<Result<_, _>>()?;
    staged.into_iter().try_for_each(output::Staged::commit)?;
    Ok(paths)
}

/// Rows of numbers under their names. What is unknown is empty.
fn number_table(names: &str, rows: impl Iterator<Item = Vec<Option<f64>>>) -> Vec<u8> {
    let cell = |value: &Option<f64>| {
        value.map_or(String::new(), |value| ((value * 1e9).round() / 1e9).to_string())
    };
    let rows = rows.map(|row| row.iter().map(cell).collect::<Vec<_>>().join(","));
    std::iter::once(names.to_owned())
        .chain(rows)
        .flat_map(|row| (row + "\n").into_bytes())
        .collect()
}

fn pretty_json(value: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec_pretty(value).expect("reports have only text keys")
}
