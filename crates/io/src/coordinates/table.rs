//! A table of numbers as people save it: any separator, decimal commas, titles and comments.

use std::collections::HashMap;

/// In the order in which they are tried: a comma separates only where nothing else does.
const SEPARATORS: [u8; 5] = *b";\t| ,";

pub(super) struct Row {
    /// In the file, from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

pub(super) struct Table {
    /// What stands before the data: titles, and perhaps the columns' names.
    pub headings: Vec<Row>,
    pub rows: Vec<Row>,
    /// Which cells of a usual row are numbers.
    pub numeric: Vec<bool>,
    separator: u8,
}

fn looks_numeric(cell: &str) -> bool {
    !cell.ends_with(',')
        && cell.replace([',', '.', '\'', ' '], "").parse().is_ok_and(f64::is_finite)
}

fn shape(row: &Row) -> Vec<bool> {
    let mut shape: Vec<bool> = row.cells.iter().map(|cell| looks_numeric(cell)).collect();
    shape.truncate(shape.iter().rposition(|&numeric| numeric).map_or(0, |last| last + 1));
    shape
}

fn is_comment(row: &Row) -> bool {
    row.cells[0].starts_with(['#', '%']) || row.cells[0].starts_with("//")
}

fn split(lines: &[&str], separator: u8) -> Vec<Row> {
    let cells = |line: &str| -> Vec<String> {
        if separator == b' ' {
            return line.split_whitespace().map(|cell| cell.trim_matches('"').into()).collect();
        }
        if !line.contains('"') {
            return line.split(char::from(separator)).map(|cell| cell.trim().into()).collect();
        }
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .from_reader(line.as_bytes());
        let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
        record.iter().map(|cell| cell.trim().trim_matches('"').trim().into()).collect()
    };
    let rows = (1..).zip(lines).map(|(line, text)| Row { line, cells: cells(text) });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect()
}

/// The commonest shape among rows of two or more numbers, and how many rows have it.
fn usual_shape(rows: &[Row]) -> Option<(usize, Vec<bool>)> {
    let mut counts = HashMap::new();
    for shape in rows.iter().filter(|row| !is_comment(row)).map(shape) {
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
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text
            .replace("\r\r\n", "\n")
            .replace("\r\n", "\n")
            .replace('\u{2212}', "-")
            .replace(['\u{a0}', '\u{202f}'], " ");
        let lines: Vec<&str> = text.split(['\r', '\n']).collect();
        let tried = SEPARATORS
            .map(|separator| usual_shape(&split(&lines[..lines.len().min(2000)], separator)));
        let most = tried.iter().flatten().map(|usual| usual.0).max().unwrap_or(0).max(2);
        let (separator, numeric) = SEPARATORS
            .into_iter()
            .zip(tried)
            .find_map(|(separator, usual)| {
                Some((separator, usual.filter(|usual| 4 * usual.0 >= 3 * most)?.1))
            })
            .ok_or("there are no two rows of two or more numbers; degrees must be decimal, with a minus for south and west")?;
        let mut headings = split(&lines, separator);
        let is_data = |index: usize| {
            let row = &headings[index];
            !is_comment(row)
                && (shape(row) == numeric || is_damaged(row, &numeric, &headings[..index]))
        };
        let mut rows =
            headings.split_off((0..headings.len()).find(|&index| is_data(index)).unwrap_or(0));
        rows.retain(|row| {
            !is_comment(row) && headings.iter().all(|heading| heading.cells != row.cells)
        });
        Ok(Self { headings, rows, numeric, separator })
    }

    /// The numbers of some columns. One decimal sign serves them all.
    pub fn columns(&self, columns: &[usize]) -> Result<Vec<Vec<f64>>, String> {
        let cell = |row: &Row, column: usize| {
            row.cells.get(column).map_or(String::new(), |cell| cell.replace(['\'', ' '], ""))
        };
        let cells = || {
            self.rows
                .iter()
                .flat_map(|row| columns.iter().map(move |&column| (row.line, cell(row, column))))
        };
        let decimal = match cells().find_map(|(_, cell)| decimal_sign(&cell)) {
            Some(sign) => sign,
            None => match cells().find(|(_, cell)| cell.contains(',')) {
                // Semicolons are used where the comma is decimal.
                Some(_)
                    if self.separator == b';' && cells().all(|(_, cell)| !cell.contains('.')) =>
                {
                    ','
                }
                Some((line, cell)) => {
                    return Err(format!(
                        "line {line}: in {cell:?} the comma could be decimal or part thousands; write decimal points, or separate the columns by semicolons"
                    ));
                }
                None => '.',
            },
        };
        let number = |row: &Row, column: usize| {
            let text = cell(row, column);
            parse(&text, decimal).ok_or_else(|| match text.is_empty() {
                true => format!("line {}: column {} has no number", row.line, column + 1),
                false => format!("line {}: {text:?} in column {} is no number with the file's decimal sign, {decimal:?}", row.line, column + 1),
            })
        };
        columns
            .iter()
            .map(|&column| self.rows.iter().map(|row| number(row, column)).collect())
            .collect()
    }
}

fn parse(text: &str, decimal: char) -> Option<f64> {
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split(if decimal == '.' { ',' } else { '.' }).collect();
    let lead = groups[0].trim_start_matches(['-', '+']);
    let is_grouped = (1..=3).contains(&lead.len())
        && !lead.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let plain = if fraction.is_empty() {
        groups.concat()
    } else {
        format!("{}.{fraction}", groups.concat())
    };
    plain.parse().ok().filter(|value: &f64| value.is_finite() && (groups.len() == 1 || is_grouped))
}

/// The decimal sign, if the number can be read with only one.
fn decimal_sign(text: &str) -> Option<char> {
    match (parse(text, '.'), parse(text, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}
