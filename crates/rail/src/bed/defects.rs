//! Wet spots and ballast pockets, as what departs from the track around it.

use echolith_core::statistics::median;

use super::{Section, rounded};

/// What is usual is the median within this distance, of this many sections or more.
const REACH_M: f64 = 25.0;
const LEAST_SECTIONS: usize = 3;
/// Under clean ballast, wet fines of permittivity 16 reflect 7 dB more than dry gravel of 6.5.
const WET_DB: f64 = 5.0;
/// A pocket is deeper by more than a bed wanders, and than the error of a thickness.
const POCKET_M: f64 = 0.12;

/// Marks the sections, whose `echo_db` is on any one scale, and makes that relative.
pub(super) fn mark(sections: &mut [Section], section_m: f64) {
    let reach = ((REACH_M / section_m) as usize).max(LEAST_SECTIONS);
    let excess = |value: fn(&Section) -> Option<f64>| {
        let one = |index: usize| {
            let around =
                &sections[index.saturating_sub(reach)..sections.len().min(index + reach + 1)];
            let known = Vec::from_iter(around.iter().filter_map(value));
            (known.len() >= LEAST_SECTIONS)
                .then(|| Some(value(&sections[index])? - median(known)?))?
        };
        Vec::from_iter((0..sections.len()).map(one))
    };
    let (louder_db, deeper_m) = (excess(|one| one.echo_db), excess(|one| one.thickness_m));
    for ((section, louder_db), deeper_m) in sections.iter_mut().zip(louder_db).zip(deeper_m) {
        section.echo_db = louder_db.map(|decibels| rounded(decibels, 1));
        section.is_wet = louder_db.map(|decibels| decibels >= WET_DB);
        section.is_pocket = deeper_m.map(|metres| metres >= POCKET_M);
    }
}
