//! Tables of waveforms: a header of names, then a column for each.

use std::io::{self, Write};
use std::path::Path;

use super::lines::read_text;
use crate::error::Result;
use crate::located::Origin;
use crate::{Samples, Signal, Waveform};

pub(super) fn read(
    path: &Path,
    interpolation: &str,
    outside: Option<f64>,
) -> Result<Vec<Waveform>> {
    let text = read_text(path)?;
    let at = |index: usize| Origin(Some((path.into(), index + 1)));
    let mut rows = text
        .lines()
        .map(|row| row.split('#').next().unwrap_or_default())
        .enumerate()
        .filter(|(_, row)| !row.trim().is_empty());
    let header = rows.next().unwrap_or_default().1;
    let last = rows.clone().last().unwrap_or_default().1;
    let separator =
        [';', ','].into_iter().find(|&mark| header.contains(mark) && last.contains(mark));
    let names = cells(header, separator);
    let has_times = names.first().is_some_and(|name| name.eq_ignore_ascii_case("time"));
    at(0).require(
        names.len() > usize::from(has_times) && names[0].parse::<f64>().is_err(),
        "the first line must name the waveforms",
    )?;
    let mut columns = vec![Vec::new(); names.len()];
    for (index, row) in rows {
        let words = cells(row, separator);
        if words.len() != names.len() {
            let cause = format!("{} values stand under {} names", words.len(), names.len());
            return Err(at(index).invalid(cause));
        }
        for (column, word) in columns.iter_mut().zip(words) {
            let value = word.parse().ok().filter(|value: &f64| value.is_finite());
            column.push(
                value.ok_or_else(|| at(index).invalid(format!("{word} is not a finite number")))?,
            );
        }
    }
    let mut columns = names.into_iter().zip(columns);
    let times_s = has_times.then(|| columns.next().unwrap_or_default().1);
    let waveform = |(name, values): (&str, _)| {
        let (times_s, interpolation) = (times_s.clone(), interpolation.into());
        let signal = Signal::Sampled(Samples { times_s, values, interpolation, outside });
        Waveform { name: name.into(), signal }
    };
    Ok(columns.map(waveform).collect())
}

/// gprMax parts them by spaces, and a spreadsheet by its `separator`.
fn cells(row: &str, separator: Option<char>) -> Vec<&str> {
    let parts = row.split(|mark: char| separator.map_or(mark.is_whitespace(), |own| mark == own));
    parts.map(|cell| cell.trim().trim_matches('"')).filter(|cell| !cell.is_empty()).collect()
}

pub(super) fn write(out: &mut dyn Write, name: &str, samples: &Samples) -> io::Result<()> {
    let Some(times_s) = &samples.times_s else {
        writeln!(out, "{name}")?;
        return samples.values.iter().try_for_each(|value| writeln!(out, "{value:?}"));
    };
    writeln!(out, "time {name}")?;
    let mut rows = times_s.iter().zip(&samples.values);
    rows.try_for_each(|(time_s, value)| writeln!(out, "{time_s:?} {value:?}"))
}
