//! The numbers of a coordinate file's columns.

use super::columns::{self, Column, Meaning};
use echolith_core::table::Table;

/// What programs write for a value that they lack.
const NO_DATA: [f64; 4] = [-9999.0, -99999.0, -999.25, -32768.0];

/// The numbers of each meaning, in metres and signed degrees. Rows without a position leave the table.
pub(super) fn values(
    table: &mut Table,
    meanings: &[Meaning],
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<f64>>, String> {
    let mut values = table.columns(&Vec::from_iter(meanings.iter().map(|meaning| meaning.0)))?;
    let of = |kinds: &[Column]| {
        Vec::from_iter((0..meanings.len()).filter(|&at| kinds.contains(&meanings[at].1)))
    };
    let (angles, lengths) = (
        of(&[Column::Latitude, Column::Longitude]),
        of(&[
            Column::Easting,
            Column::Northing,
            Column::Elevation,
            Column::Latitude,
            Column::Longitude,
        ]),
    );
    let is_lost = |row: usize| {
        !angles.is_empty() && angles.iter().all(|&at| values[at][row] == 0.0)
            || lengths.iter().any(|&at| NO_DATA.contains(&values[at][row]))
    };
    let lost = Vec::from_iter((0..table.rows.len()).map(is_lost));
    if let Some(first) = lost.iter().position(|&is_lost| is_lost) {
        let count = lost.iter().filter(|&&is_lost| is_lost).count();
        let rows = format!(
            "{count} row(s) from line {} on have no fix or no value",
            table.rows[first].line
        );
        if lost.len() - count < 2 {
            return Err(format!("{rows}, and fewer than two are left"));
        }
        // Without a trace or a distance, a row's place in the file may be what ties it to the line.
        if of(&[Column::Trace, Column::Distance]).is_empty() {
            return Err(format!("{rows}; delete them, or add a column of traces"));
        }
        warnings.push(format!("{rows}, and are left out"));
        fn keep<T>(list: &mut Vec<T>, lost: &[bool]) {
            let mut lost = lost.iter();
            list.retain(|_| lost.next() == Some(&false));
        }
        values.iter_mut().for_each(|list| keep(list, &lost));
        keep(&mut table.rows, &lost);
    }
    for (list, &(index, column, factor)) in values.iter_mut().zip(meanings) {
        for (value, row) in list.iter_mut().zip(&table.rows) {
            let beside = [index + 1, index.wrapping_sub(1)]
                .into_iter()
                .find_map(|at| columns::hemisphere(row.cells.get(at)?, column));
            *value = match beside.or((factor < 0.0).then_some(factor)) {
                Some(sign) if sign < 0.0 => -value.abs(),
                _ => *value * factor.abs(),
            };
        }
    }
    Ok(values)
}
