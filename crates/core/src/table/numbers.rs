//! The numbers in a table's cells, with either decimal sign.

use super::{Row, Table};

impl Table {
    /// The numbers of some columns. One decimal sign serves them all.
    pub fn columns(&self, columns: &[usize]) -> Result<Vec<Vec<f64>>, String> {
        let whole = |(numbers, column): (Vec<Option<f64>>, &usize)| {
            let number = |(number, row): (Option<f64>, &Row)| {
                number.ok_or_else(|| {
                    format!("line {}: column {} has no number", row.line, column + 1)
                })
            };
            numbers.into_iter().zip(&self.rows).map(number).collect()
        };
        self.sparse_columns(columns)?.into_iter().zip(columns).map(whole).collect()
    }

    /// As [`Self::columns`], where cells may be empty.
    pub fn sparse_columns(&self, columns: &[usize]) -> Result<Vec<Vec<Option<f64>>>, String> {
        let decimal = self.decimal_sign(columns)?;
        let number = |row: &Row, column: usize| {
            let text = row.cell(column);
            let wrong = || {
                format!(
                    "line {}: {text:?} in column {} is no number with the file's decimal sign, {decimal:?}",
                    row.line,
                    column + 1
                )
            };
            (!text.is_empty()).then(|| parse(text, decimal).ok_or_else(wrong)).transpose()
        };
        columns
            .iter()
            .map(|&column| self.rows.iter().map(|row| number(row, column)).collect())
            .collect()
    }

    fn decimal_sign(&self, columns: &[usize]) -> Result<char, String> {
        let cells = || {
            self.rows
                .iter()
                .flat_map(|row| columns.iter().map(move |&column| (row.line, row.cell(column))))
        };
        let own_sign = |(_, cell): (usize, &str)| match (parse(cell, '.'), parse(cell, ',')) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        };
        if let Some(sign) = cells().filter(|(_, cell)| cell.contains(['.', ','])).find_map(own_sign)
        {
            return Ok(sign);
        }
        match cells().find(|(_, cell)| cell.contains(',')) {
            // Semicolons are used where the comma is decimal.
            Some(_) if self.separator == b';' && cells().all(|(_, cell)| !cell.contains('.')) => {
                Ok(',')
            }
            Some((line, cell)) => Err(format!(
                "line {line}: in {cell:?} the comma could be decimal or part thousands; write decimal points, or separate the columns by semicolons"
            )),
            None => Ok('.'),
        }
    }
}

fn parse(text: &str, decimal: char) -> Option<f64> {
    if let Some(plain) = text.parse::<f64>().ok().filter(|_| decimal == '.') {
        return plain.is_finite().then_some(plain);
    }
    let text = text.replace(['\'', ' '], "");
    let (whole, fraction) = text.split_once(decimal).unwrap_or((&text, ""));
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
