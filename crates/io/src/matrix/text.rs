//! A matrix as a table of text.

use echolith_core::{TimeAxis, WarningKind};
use ndarray::Array2;

use super::Matrices;
use crate::error::{InFile, Result};
use crate::input::{Blob, Input};
use crate::text::number;
use echolith_core::table::{MAX_BYTES, Row, Table};

/// Fewer whole numbers than this may count up by chance.
const LEAST_COUNTED: usize = 4;

/// Whether it starts with the headings that Echolith writes.
pub(super) fn has_axes(blob: &Blob) -> bool {
    blob.read(0, blob.len.min(80) as usize).is_ok_and(|start| {
        encoding_rs::UTF_8.decode(&start).0.to_lowercase().contains("position_m")
    })
}

pub(super) fn read(input: &mut Input, blob: &Blob) -> Result<Matrices> {
    if blob.len > MAX_BYTES {
        return Err(blob.invalid(format!(
            "a table may have at most {} MiB; save it as .npy",
            MAX_BYTES >> 20
        )));
    }
    let mut table = Table::parse(&encoding_rs::UTF_8.decode(&blob.read(0, blob.len as usize)?).0)
        .in_file(&blob.path)?;
    let width = table
        .rows
        .iter()
        .filter_map(|row| row.cells.iter().rposition(|cell| !cell.is_empty()))
        .max()
        .map_or(0, |last| last + 1);
    let mut matrices = Matrices::default();
    let first = if has_axes(blob) {
        matrices.time = Some(time(table.headings.first(), width).in_file(&blob.path)?);
        if table.numeric.get(1) == Some(&true) {
            matrices.positions_m = table.columns(&[1]).in_file(&blob.path)?.remove(0);
        }
        2
    } else {
        // Spreadsheets and data frames number their columns and rows.
        let has_top = table
            .rows
            .first()
            .is_some_and(|row| counts_up(row.cells.iter().filter(|cell| !cell.is_empty())));
        table.rows.drain(..usize::from(has_top));
        let has_side = counts_up(table.rows.iter().map(|row| &row.cells[0]));
        for (_, what) in [(has_top, "row"), (has_side, "column")]
            .into_iter()
            .filter(|(is_counted, _)| *is_counted)
        {
            input.warn(
                WarningKind::Ignored,
                &blob.path,
                format!("its first {what} only counts, and is left out"),
            );
        }
        usize::from(has_side)
    };
    let columns = table.columns(&Vec::from_iter(first..width)).in_file(&blob.path)?;
    matrices
        .channels
        .push(Array2::from_shape_fn((table.rows.len(), columns.len()), |(row, column)| {
            columns[column][row] as f32
        }));
    Ok(matrices)
}

fn counts_up<'a>(cells: impl Iterator<Item = &'a String>) -> bool {
    let numbers: Option<Vec<usize>> = cells.map(|cell| cell.parse().ok()).collect();
    numbers.is_some_and(|all| {
        all.len() >= LEAST_COUNTED
            && all[0] <= 1
            && (all[0]..).zip(&all).all(|(count, &number)| count == number)
    })
}

fn time(heading: Option<&Row>, width: usize) -> Result<TimeAxis, String> {
    let time_ns =
        |column: usize| number(heading?.cells.get(column)?.to_lowercase().strip_suffix("ns")?);
    let ends = time_ns(2).zip(time_ns(width.max(4) - 1));
    let (first_ns, last_ns) = ends.ok_or(
        "its columns are not headed by times in ns; a line in depth comes back only from .h5",
    )?;
    TimeAxis::new(first_ns, (last_ns - first_ns) / (width.max(4) - 3) as f64)
        .map_err(|cause| cause.to_string())
}
