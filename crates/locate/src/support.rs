//! What the reports of this crate and of `echolith-survey` share: errors that name it, and their files.

use std::path::{Path, PathBuf};

use echolith_core::output::{Destination, Outputs};
use echolith_core::{Place, Survey};
use serde::Serialize;

use crate::{Error, Result};

/// Puts the survey's file on an error about one of its channels.
pub fn about<C, E: Into<Error>>(survey: &Survey<C>) -> impl Fn(E) -> Error + use<C, E> {
    naming(survey.sources.first().map_or("the survey".into(), |path| path.display().to_string()))
}

/// Puts a line's name on an error about it.
pub fn naming<E: Into<Error>>(name: String) -> impl Fn(E) -> Error {
    use echolith_core::Error::{File, Source};
    move |cause| match cause.into() {
        // A stream's source has named itself.
        named @ (Error::Data(File(_) | Source(_))
        | Error::Signal(echolith_signal::Error::Data(File(_) | Source(_)))) => named,
        cause => Error::Line { name: name.clone(), cause: Box::new(cause) },
    }
}

/// The survey's file name, for titles and for what is made from it.
pub fn name_of(sources: &[PathBuf]) -> String {
    let name = sources.first().and_then(|path| path.file_name());
    name.map_or("survey".into(), |name| name.display().to_string())
}

/// Stages named files for a folder.
pub fn outputs<'a>(
    folder: &Destination,
    inputs: &'a [PathBuf],
    files: impl IntoIterator<Item = (impl AsRef<Path>, Vec<u8>)>,
) -> Result<Outputs<'a>> {
    let mut outputs = Outputs::new(inputs);
    files.into_iter().try_for_each(|(name, bytes)| outputs.add(folder.join(name), bytes))?;
    Ok(outputs)
}

/// Writes named files into a folder. If one cannot be written, none is.
pub fn save_all(
    folder: &Destination,
    inputs: &[PathBuf],
    files: impl IntoIterator<Item = (impl AsRef<Path>, Vec<u8>)>,
) -> Result<Vec<PathBuf>> {
    Ok(outputs(folder, inputs, files)?.commit()?)
}

/// Rows under a header, which stands even if there are none. What is unknown is empty.
pub fn csv_table(
    columns: impl IntoIterator<Item = impl AsRef<[u8]>>,
    rows: impl IntoIterator<Item = impl Serialize>,
) -> String {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let header = table.write_record(columns);
    header
        .and_then(|()| rows.into_iter().try_for_each(|row| table.serialize(row)))
        .expect("each row has the header's columns");
    String::from_utf8_lossy(&table.into_inner().expect("a vector takes any row")).into()
}

/// With indents.
pub fn pretty_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec_pretty(value).expect("reports have only text keys")
}

/// As GeoJSON has it.
pub fn position(place: &Place) -> [f64; 2] {
    let rounded = |value: f64, scale: f64| (value * scale).round() / scale;
    let unit_m = place.system().map_or(1.0, echolith_core::Crs::unit_m);
    place
        .degrees
        .map_or(place.map_m.map(|metres| rounded(metres / unit_m, 1e4)), |[north, east]| {
            [east, north].map(|degrees| rounded(degrees, 1e9))
        })
}

/// Rows as lines of text. The first `numbers` columns are set to the right, and the others to the left.
pub fn aligned(rows: &[Vec<String>], numbers: usize) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows.first().map_or(0, Vec::len)).map(width));
    let line = |row: &Vec<String>| {
        let padded =
            row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                match column < numbers {
                    true => format!("  {cell:>width$}"),
                    false => format!("  {cell:<width$}"),
                }
            });
        format!("{}\n", String::from_iter(padded).trim_end())
    };
    rows.iter().map(line).collect()
}

/// Without line ends, or other characters that XML, DXF and terminals cannot hold as text.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@'])
}

/// A user's text for a CSV file. A spreadsheet would run one that begins like a formula.
pub fn to_cell(text: &str) -> String {
    format!("{}{}", if is_formula(text) { "'" } else { "" }, one_line(text))
}

/// The inverse of [`to_cell`].
pub fn from_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(cell)
}
