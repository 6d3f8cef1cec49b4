//! What the columns of a coordinate file mean.

use crate::records::HIGHEST_GROUND_M;
use echolith_core::table::{Row, Table};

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
    (Elevation, "z h elev* alt* height level topo* ortho* höhe hoehe"),
];
/// The survey foot comes first, since its names hold those of the other.
const UNITS: [(&str, f64); 5] = [
    ("ftus usft usfeet sft", 1200.0 / 3937.0),
    ("ft feet foot", 0.3048),
    ("cm", 0.01),
    ("mm", 0.001),
    ("km", 1000.0),
];
/// With one of these words a height is not the ground's.
const NOT_GROUND: [&str; 8] =
    ["antenna", "ant", "rod", "pole", "instrument", "target", "geoid", "agl"];
/// With one of these a column is not a value, but its error.
const ERRORS: [&str; 8] = ["sd", "std", "sigma", "rms", "error", "err", "accuracy", "precision"];

/// A column's place in a row, its meaning, and the metres in its unit, or -1 for degrees south or west.
pub(super) type Meaning = (usize, Column, f64);

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// The metres in the unit that a name in small letters gives.
fn unit_m(name: &str) -> Option<f64> {
    let has = |known: &str| words(name).any(|word| word == known);
    let unit = UNITS.iter().find(|unit| unit.0.split(' ').any(has))?.1;
    Some(if unit == UNITS[1].1 && (has("us") || has("survey")) { UNITS[0].1 } else { unit })
}

/// How a table gives its eastings: whether as `x`, and the metres in the unit if it names one.
pub(super) fn easting(table: &Table, &(index, _, factor): &Meaning) -> (bool, Option<f64>) {
    let cells = table.headings.iter().filter_map(|row| Some(names(row).get(index)?.to_lowercase()));
    let cells = Vec::from_iter(cells);
    let has =
        |wanted: &[&str]| cells.iter().any(|cell| words(cell).any(|word| wanted.contains(&word)));
    (
        has(&["x"]),
        (factor != 1.0 || has(&["m", "metre", "metres", "meter", "meters"])).then_some(factor),
    )
}

/// The sign of degrees on a side of the equator or the meridian.
pub(super) fn hemisphere(word: &str, column: Column) -> Option<f64> {
    match (column, word.to_lowercase().as_str()) {
        (Latitude, "n" | "north") | (Longitude, "e" | "east") => Some(1.0),
        (Latitude, "s" | "south") | (Longitude, "w" | "west") => Some(-1.0),
        _ => None,
    }
}

/// With what its values are multiplied by.
fn meaning(name: &str) -> Option<(Column, f64)> {
    let name = name.to_lowercase();
    let named = |word: &str| {
        let matches = |known: &str| {
            known.strip_suffix('*').map_or(known == word, |stem| word.starts_with(stem))
        };
        NAMES.iter().find(|(_, names)| names.split(' ').any(matches)).map(|entry| entry.0)
    };
    // In `position_x` and `x_pos` alike the axis says more, and in `N latitude` the angle.
    let rank = |&column: &Column| (column == Distance, ![Latitude, Longitude].contains(&column));
    let column = words(&name).filter_map(named).min_by_key(rank)?;
    if words(&name)
        .any(|word| ERRORS.contains(&word) || column == Elevation && NOT_GROUND.contains(&word))
    {
        return None;
    }
    let factor = match column {
        Trace => None,
        Latitude | Longitude => {
            // `N/S` names no side.
            let signs = Vec::from_iter(words(&name).filter_map(|word| hemisphere(word, column)));
            (signs == [-1.0]).then_some(-1.0)
        }
        _ => unit_m(&name),
    };
    Some((column, factor.unwrap_or(1.0)))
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
pub(super) fn meanings(table: &Table, warnings: &mut Vec<String>) -> Result<Vec<Meaning>, String> {
    let of_heading = |heading: &Row| -> Vec<Meaning> {
        let names = names(heading);
        let known =
            names.iter().enumerate().filter(|(index, _)| table.numeric.get(*index) == Some(&true));
        let known = known
            .filter_map(|(index, name)| meaning(name).map(|(column, unit)| (index, column, unit)));
        known.filter(|_| names.len() >= table.numeric.len()).collect()
    };
    let mut named = table.headings.iter().map(of_heading).max_by_key(Vec::len).unwrap_or_default();
    // Units may have a row of their own.
    for row in
        table.headings.iter().filter(|row| of_heading(row).len() < named.len()).collect::<Vec<_>>()
    {
        let cells = names(row);
        for meaning in
            named.iter_mut().filter(|meaning| ![Trace, Latitude, Longitude].contains(&meaning.1))
        {
            let unit = cells.get(meaning.0).filter(|_| cells.len() >= table.numeric.len());
            meaning.2 = unit.and_then(|unit| unit_m(&unit.to_lowercase())).unwrap_or(meaning.2);
        }
    }
    let count =
        |named: &[Meaning], column| named.iter().filter(|meaning| meaning.1 == column).count();
    if count(&named, Elevation) > 1 && count(&named, Northing) + count(&named, Latitude) > 0 {
        warnings.push("several columns could be the ground's elevation, so none is used; leave the others out, or rename them".into());
        named.retain(|meaning| meaning.1 != Elevation);
    }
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
    let counts_rows = |&index: &usize| {
        let numbers = table.rows.iter().map(|row| row.cells.get(index)?.parse::<u32>().ok());
        numbers
            .collect::<Option<Vec<_>>>()
            .is_some_and(|all| all[0] <= 1 && all.windows(2).all(|pair| pair[0] + 1 == pair[1]))
    };
    let is_high = |&index: &usize| {
        table
            .columns(&[index])
            .is_ok_and(|values| values[0].iter().any(|value| value.abs() > HIGHEST_GROUND_M))
    };
    // A point's number, easting and northing are three columns too.
    let are_points =
        named.is_empty() && numeric.len() == 3 && counts_rows(&numeric[0]) && is_high(&numeric[2]);
    if by_count.is_empty() || are_points || !named.iter().all(|meaning| by_count.contains(meaning))
    {
        return Err(format!(
            "the meaning of its {} columns of numbers is unclear; name them in a first row, with no meaning twice: easting, northing, latitude, longitude, elevation, distance or trace",
            numeric.len()
        ));
    }
    Ok(by_count)
}
