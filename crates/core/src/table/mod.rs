//! Tables as people save them: any separator, decimal commas, titles and comments.
//!
//! [`Table::parse`] finds one by the shape of its rows, and [`Table::under_heading`] by its columns' names.

mod numbers;
mod shape;

/// The largest file.
pub const MAX_BYTES: u64 = 64 << 20;

/// A line that is not empty.
#[derive(Debug, Clone)]
pub struct Row {
    /// In the file, from 1.
    pub line: usize,
    /// Without quotes, or spaces around them.
    pub cells: Vec<String>,
}

/// The rows of a file, less its comments.
#[derive(Debug, Clone)]
pub struct Table {
    /// What stands before the data: titles, and perhaps the columns' names.
    pub headings: Vec<Row>,
    /// The data.
    pub rows: Vec<Row>,
    /// Which cells of a usual row are numbers, if the table was found by its shape.
    pub numeric: Vec<bool>,
    /// A space stands for any run of white space.
    pub separator: u8,
}

impl Row {
    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The cell that holds `name`, in any letter case and with spaces for its underscores.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell.replace(' ', "_").eq_ignore_ascii_case(name))
    }

    /// A spreadsheet's error, such as `#DIV/0!` or `#N/A`, stands for a value and is no comment.
    fn is_comment(&self) -> bool {
        let first = &self.cells[0];
        let is_error = first.starts_with("#N/")
            || first.starts_with('#')
                && first.ends_with(['!', '?'])
                && !first.contains(|c: char| c.is_lowercase() || c == ' ');
        (first.starts_with(['#', '%']) || first.starts_with("//")) && !is_error
    }
}

impl Table {
    /// The rows below the first that `is_heading`, which is then the last of the headings.
    pub fn under_heading(text: &str, is_heading: impl Fn(&Row) -> bool) -> Option<Self> {
        let (separator, mut rows, at) = split_for(text, is_heading)?;
        let below = rows.split_off(at + 1);
        Some(Self::new(rows, below, separator))
    }

    /// All rows, under the separator with which one of them `is_whole`.
    pub fn without_heading(text: &str, is_whole: impl Fn(&Row) -> bool) -> Self {
        let whole = split_for(text, is_whole).map(|(separator, rows, _)| (separator, rows));
        let (separator, rows) = whole.unwrap_or_else(|| (b' ', split(&tidy(text), b' ').collect()));
        Self::new(Vec::new(), rows, separator)
    }

    /// The column with this name in the last of the headings.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.headings.last()?.column(name)
    }

    fn new(headings: Vec<Row>, mut rows: Vec<Row>, separator: u8) -> Self {
        // Files that were joined repeat their heading.
        let last = &headings[headings.len().saturating_sub(8)..];
        // A label may start as a comment does, as that of a #4 bar.
        let starts_with_label =
            last.last().is_some_and(|heading| heading.column("label") == Some(0));
        rows.retain(|row| {
            (!row.is_comment() || starts_with_label && row.cells.len() > 1)
                && last.iter().all(|heading| heading.cells != row.cells)
        });
        Self { headings, rows, numeric: Vec::new(), separator }
    }
}

/// The first separator under which a row `is_wanted`, all rows, and the index of that one.
fn split_for(text: &str, is_wanted: impl Fn(&Row) -> bool) -> Option<(u8, Vec<Row>, usize)> {
    let text = tidy(text);
    b"\t;|, ".iter().filter(|mark| text.as_bytes().contains(mark)).find_map(|&separator| {
        let at = split(&text, separator).position(|row| is_wanted(&row))?;
        Some((separator, split(&text, separator).collect(), at))
    })
}

/// With one kind of line end, minus sign and space.
fn tidy(text: &str) -> String {
    text.replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{2212}', "-")
        .replace(['\u{a0}', '\u{202f}'], " ")
}

/// Each line is a row of its own, so that a stray quote in a title cannot swallow the data.
fn split(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let cells = move |line: &str| -> Vec<String> {
        if separator == b' ' {
            return line.split_whitespace().map(|cell| cell.trim_matches('"').into()).collect();
        }
        if !line.contains('"') {
            return line.split(char::from(separator)).map(|cell| cell.trim().into()).collect();
        }
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).buffer_capacity(line.len());
        let record = reader.from_reader(line.as_bytes()).into_records().flatten().next();
        // After a space, the library takes a quote for text.
        let bare = |cell: &str| {
            let inner = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            inner.unwrap_or(cell).trim().into()
        };
        record.iter().flatten().map(bare).collect()
    };
    let rows =
        (1..).zip(text.split('\n')).map(move |(line, text)| Row { line, cells: cells(text) });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_of_data_is_never_taken_for_a_comment() {
        let read = |text| Table::under_heading(text, |row| row.column("x_m").is_some()).unwrap();
        for text in ["x_m,t\n#DIV/0!,2\n3,4", "x_m,t\n#N/A,2\n3,4", "x_m,t\n#REF!,2\n3,4"] {
            assert!(read(text).sparse_columns(&[0]).unwrap_err().to_string().contains("line 2"));
        }
        let table = read("label,x_m\n#4 bar,2\n# moved\nduct,4");
        assert_eq!(table.sparse_columns(&[1]).unwrap(), [[Some(2.0), Some(4.0)]]);
        assert_eq!(read("x_m,t\n#1,2\n# CHECK THIS!\n3,4").rows.len(), 1);
    }

    #[test]
    fn named_columns_read_alike_however_they_were_saved() {
        for text in [
            "x_m,label\n1.5,\"6\"\" gas, old\"\n,none\n",
            "Site; day 2\r\n\r\nX M;Label\r\n# moved\r\n1,5;\"6\"\" gas, old\"\r\n;;\r\n;none",
            "x_m\tlabel\r 1.50 \t6\" gas, old\rx_m\tlabel\r\tnone\r",
        ] {
            let table = Table::under_heading(text, |row| row.column("x_m").is_some()).unwrap();
            assert_eq!(table.sparse_columns(&[0]).unwrap(), [[Some(1.5), None]], "{text}");
            assert_eq!(table.rows[0].cell(table.column("label").unwrap()), "6\" gas, old");
        }
    }
}
