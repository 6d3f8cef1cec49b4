//! An antenna's frequency from the free text that names it.

use echolith_core::Antenna;

/// GSSI model numbers and their centre frequencies in MHz.
const GSSI_MODELS: [(&str, f64); 27] = [
    ("3207", 100.0),
    ("5106", 200.0),
    ("200HS", 200.0),
    ("D200HS", 200.0),
    ("50200HS", 200.0),
    ("50270", 270.0),
    ("50300", 300.0),
    ("D50300", 300.0),
    ("350", 350.0),
    ("D400HS", 350.0),
    ("5103", 400.0),
    ("50400", 400.0),
    ("3102", 500.0),
    ("D50800", 800.0),
    ("800", 800.0),
    ("3101", 900.0),
    ("4108", 1000.0),
    ("41000S", 1000.0),
    ("5100", 1500.0),
    ("51600", 1600.0),
    ("SS MINI", 1600.0),
    ("4105NR", 2000.0),
    ("42000S", 2000.0),
    ("62000", 2000.0),
    ("62300XT", 2700.0),
    ("62300", 2300.0),
    ("52600", 2600.0),
];

/// The first number in the text, and the text after it.
fn first_number(text: &str) -> Option<(f64, &str)> {
    let text = &text[text.find(|c: char| c.is_ascii_digit())?..];
    let end =
        text.find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').unwrap_or(text.len());
    Some((crate::text::number(text[..end].trim_end_matches(['.', ',']))?, &text[end..]))
}

/// The number that stands before `MHz` or `GHz`; of a pair such as `1.5/1.6GHz`, the first.
fn with_unit(text: &str) -> Option<f64> {
    let text = text.to_uppercase();
    let (before, scale) = [("MHZ", 1.0), ("GHZ", 1000.0)]
        .into_iter()
        .find_map(|(unit, scale)| Some((text.split_once(unit)?.0, scale)))?;
    let word = before.trim_end_matches([' ', '-', '_']).rsplit([' ', '_']).next()?;
    Some(first_number(word)?.0 * scale).filter(|&mhz| mhz > 0.0)
}

/// MALÅ and ImpulseRadar: with no unit, the first number is in MHz.
pub(crate) fn frequency_mhz(text: &str) -> Option<f64> {
    with_unit(text)
        .or_else(|| Some(first_number(text)?.0).filter(|mhz| (10.0..=10_000.0).contains(mhz)))
}

/// GSSI: a number with no unit is a model, not a frequency.
pub(crate) fn gssi_frequency_mhz(text: &str, channel: usize) -> Option<f64> {
    let text = text.to_uppercase();
    if text.starts_with("300/800") {
        return [300.0, 800.0].get(channel).copied();
    }
    with_unit(&text).or_else(|| {
        GSSI_MODELS.into_iter().find_map(|(model, mhz)| {
            let suffix = text.strip_prefix(model)?;
            (!suffix.starts_with(|c: char| c.is_ascii_digit())).then_some(mhz)
        })
    })
}

/// The text of at most `max_bytes` from which `parse` takes an antenna's frequency: its own name if that will do.
pub(crate) fn name(
    antenna: &Antenna,
    max_bytes: usize,
    parse: impl Fn(&str) -> Option<f64>,
) -> String {
    let own = antenna
        .name
        .clone()
        .filter(|name| name.len() <= max_bytes && parse(name) == antenna.frequency_mhz);
    let by_frequency = antenna.frequency_mhz.map(|mhz| format!("{}MHz", mhz as f32));
    own.or(by_frequency.filter(|name| name.len() <= max_bytes)).unwrap_or_default()
}
