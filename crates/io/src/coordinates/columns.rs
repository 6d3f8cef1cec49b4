//! What the columns of a coordinate file mean.

use super::table::{Row, Table};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Column {
    Trace,
    Distance,
    Easting,
    Northing,
    Latitude,
    Longitude,
    Elevation,
}
use Column::*;

/// A name that ends in `*` stands for every word that begins so.
const NAMES: [(Column, &str); 7] = [
    (Trace, "trace* scan*"),
    (Distance, "dist* position pos chainage station offset abstand"),
    (Easting, "e x east* ost rechtswert"),
    (Northing, "n y north* nord hochwert"),
    (Latitude, "lat latitude"),
    (Longitude, "lon long lng longitude"),
    (Elevation, "z h elev* alt* height level topo* höhe hoehe"),
];
const UNITS: [(&str, f64); 5] =
    [("cm", 0.01), ("mm", 0.001), ("km", 1000.0), ("ft", 0.3048), ("feet", 0.3048)];

/// A column's place in a row, its meaning, and the metres in its unit.
pub(super) type Meaning = (usize, Column, f64);

fn meaning(name: &str) -> Option<(Column, f64)> {
    let name = name.to_lowercase();
    let words = || name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let named = |word: &str| {
        let matches = |known: &str| {
            known.strip_suffix('*').map_or(known == word, |stem| word.starts_with(stem))
        };
        NAMES.iter().find(|(_, names)| names.split(' ').any(matches)).map(|entry| entry.0)
    };
    // In `position_x` and `x_pos` alike, the axis says more.
    let column = words().filter_map(named).min_by_key(|&column| column == Distance)?;
    let unit = UNITS.iter().find(|unit| words().any(|word| word == unit.0));
    Some((
        column,
        unit.filter(|_| ![Trace, Latitude, Longitude].contains(&column)).map_or(1.0, |unit| unit.1),
    ))
}

/// A heading's cells, less comment signs, and with units that a space parted from their name put back.
fn names(heading: &Row) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for cell in heading.cells.iter().filter(|cell| !["#", "%", "//"].contains(&cell.as_str())) {
        match names.last_mut() {
            Some(name) if cell.starts_with(['(', '[']) => name.push_str(cell),
            _ => names.push(cell.clone()),
        }
    }
    names
}

/// From the columns' names, or else from how many there are.
pub(super) fn meanings(table: &Table) -> Result<Vec<Meaning>, String> {
    let of_heading = |heading: &Row| -> Vec<Meaning> {
        let names = names(heading);
        let known =
            names.iter().enumerate().filter(|(index, _)| table.numeric.get(*index) == Some(&true));
        let known = known
            .filter_map(|(index, name)| meaning(name).map(|(column, unit)| (index, column, unit)));
        known.filter(|_| names.len() >= table.numeric.len()).collect()
    };
    let mut named = table.headings.iter().map(of_heading).max_by_key(Vec::len).unwrap_or_default();
    let has = |named: &[Meaning], column| named.iter().any(|meaning| meaning.1 == column);
    // With no second axis, `x` is the distance along the line.
    if !has(&named, Northing) && !has(&named, Distance) {
        named
            .iter_mut()
            .filter(|meaning| meaning.1 == Easting)
            .for_each(|meaning| meaning.1 = Distance);
    }
    let is_paired = has(&named, Easting) == has(&named, Northing)
        && has(&named, Latitude) == has(&named, Longitude);
    let is_unique = named.iter().all(|a| named.iter().filter(|b| a.1 == b.1).count() == 1);
    let places = has(&named, Easting) || has(&named, Latitude);
    let numeric: Vec<usize> =
        (0..table.numeric.len()).filter(|&index| table.numeric[index]).collect();
    if is_paired && is_unique && (places || has(&named, Elevation) && named.len() > 1) {
        return Ok(named);
    }
    let usual: &[Column] = match numeric.len() {
        2 => &[Distance, Elevation],
        3 => &[Easting, Northing, Elevation],
        _ => &[],
    };
    let unit =
        |index| named.iter().find(|meaning| meaning.0 == index).map_or(1.0, |meaning| meaning.2);
    let by_count: Vec<Meaning> =
        numeric.iter().zip(usual).map(|(&index, &column)| (index, column, unit(index))).collect();
    if by_count.is_empty() || !named.iter().all(|meaning| by_count.contains(meaning)) {
        return Err(format!(
            "the meaning of its {} columns of numbers is unclear; name them in a first row, with no meaning twice: easting, northing, latitude, longitude, elevation, distance or trace",
            numeric.len()
        ));
    }
    Ok(by_count)
}
