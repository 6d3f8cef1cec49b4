//! Finding a table of numbers by the shape of its rows.

use std::collections::HashMap;

use super::{Row, Table, split, tidy};

/// In the order in which they are tried: a comma separates only where nothing else does.
const SEPARATORS: [u8; 5] = *b";\t| ,";

/// The separator is chosen on this much of a table.
const PROBED_BYTES: usize = 256 << 10;

fn looks_numeric(cell: &str) -> bool {
    !cell.ends_with(',')
        && cell.replace([',', '.', '\'', ' '], "").parse().is_ok_and(f64::is_finite)
}

fn shape(row: &Row) -> Vec<bool> {
    let mut shape: Vec<bool> = row.cells.iter().map(|cell| looks_numeric(cell)).collect();
    shape.truncate(shape.iter().rposition(|&numeric| numeric).map_or(0, |last| last + 1));
    shape
}

/// The commonest shape among rows of two or more numbers, and how many rows have it.
fn usual_shape(rows: &[Row]) -> Option<(usize, Vec<bool>)> {
    let mut counts = HashMap::new();
    for shape in rows.iter().filter(|row| !row.is_comment()).map(shape) {
        if shape.iter().filter(|&&numeric| numeric).count() >= 2 {
            *counts.entry(shape).or_insert(0) += 1;
        }
    }
    counts.into_iter().map(|(shape, count)| (count, shape)).max()
}

/// Whether a row that lacks the usual `numeric` shape is data all the same, and no title: it holds
/// nothing but numbers, or lacks just one and either follows the columns' names or has decimals.
fn is_damaged(row: &Row, numeric: &[bool], before: &[Row]) -> bool {
    let numbers = || row.cells.iter().filter(|cell| looks_numeric(cell));
    let is_bare =
        row.cells.len() > 1 && row.cells.iter().all(|cell| cell.is_empty() || looks_numeric(cell));
    let missing =
        numeric.iter().zip(&row.cells).filter(|(numeric, cell)| **numeric && !looks_numeric(cell));
    let follows_names = before
        .last()
        .is_some_and(|names| names.cells.len() == row.cells.len() && shape(names).is_empty());
    let has_decimals = numbers().any(|cell| cell.matches(['.', ',']).count() == 1);
    is_bare
        || row.cells.len() == numeric.len()
            && missing.count() == 1
            && (follows_names || has_decimals)
}

impl Table {
    /// A table of at least two rows of two numbers, with or without headings.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (text, mut bytes) = (tidy(text), 0);
        let is_probed = |(index, line): &(usize, &str)| {
            bytes += line.len();
            *index < 8 || bytes < PROBED_BYTES
        };
        let lines = text.split_inclusive('\n').enumerate().take(2000).take_while(is_probed);
        let probed = &text[..lines.map(|(_, line)| line.len()).sum()];
        let tried =
            SEPARATORS.map(|separator| usual_shape(&Vec::from_iter(split(probed, separator))));
        let most = tried.iter().flatten().map(|usual| usual.0).max().unwrap_or(0).max(2);
        let (separator, numeric) = SEPARATORS
            .into_iter()
            .zip(tried)
            .find_map(|(separator, usual)| {
                Some((separator, usual.filter(|usual| 4 * usual.0 >= 3 * most)?.1))
            })
            .ok_or("there are no two rows of two or more numbers")?;
        let mut headings = Vec::from_iter(split(&text, separator));
        let is_data = |index: usize| {
            let row = &headings[index];
            !row.is_comment()
                && (shape(row) == numeric || is_damaged(row, &numeric, &headings[..index]))
        };
        let rows =
            headings.split_off((0..headings.len()).find(|&index| is_data(index)).unwrap_or(0));
        Ok(Self { numeric, ..Self::new(headings, rows, separator) })
    }
}
