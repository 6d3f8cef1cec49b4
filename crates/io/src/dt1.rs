//! Sensors & Software DT1, with its HD header and GPS or GP2 sidecar.

use std::sync::Arc;

use echolith_core::WarningKind::DoubtfulHeader;
use echolith_core::{Mark, Radargram, Survey};

use crate::error::{InFile, Result};
use crate::facts::Facts;
use crate::gps;
use crate::input::{Blob, Input};
use crate::records::{
    Encoding, Fields, HIGHEST_GROUND_M, Layout, Recording, if_positive, typical_step,
};
use crate::sidecar::{self, Sidecar};
use crate::text::Header;

pub(crate) const TRACE_HEADER_BYTES: usize = 128;

/// A wheel's positions may differ from the step that was set by this share.
const STEP_TOLERANCE: f64 = 0.05;

pub(crate) fn read<'a>(input: &mut Input, blob: &Arc<Blob<'a>>) -> Result<Recording<'a>> {
    let header = Header::read(input, &input.header_of(&blob.path, "HD")?, '=')?;
    let samples = header.count("NUMBER OF PTS/TRC")?;
    let interval_ns = header.positive("TOTAL TIME WINDOW")? / samples as f64;
    let layout = Layout {
        header_bytes: TRACE_HEADER_BYTES,
        ..Layout::plain(samples, encoding(blob, samples, &header)?)
    };
    let count = layout.count(input, blob, header.hint("NUMBER OF TRACES").map(|n| n as usize))?;

    let unit_m = position_unit_m(input, &header)?;
    let length_m = |key| header.number(key).map(|value| value.map(|value| value * unit_m));
    let facts = Facts(&header.whole);
    let [has_map, has_elevations] =
        ["has_map", "has_elevations"].map(|name| facts.number(name) == Some(1.0));
    let (mut positions_m, mut marks, mut map_m, mut elevations_m) =
        (vec![], vec![], vec![], vec![]);
    layout.visit(blob, count, 0, |trace, fields| {
        positions_m.push(fields.decimal(4) * unit_m);
        if fields.f32(96) == 1.0 {
            marks.push(Mark { trace, label: fields.text(100, 28).unwrap_or_default() });
        }
        map_m.extend(has_map.then(|| [fields.f64(32), fields.f64(40)]));
        elevations_m.push(if has_elevations {
            fields.f64(48)
        } else {
            fields.decimal(12) * unit_m
        });
    })?;
    // An instrument that has no elevations leaves the word at 0.
    let are_surveyed = || {
        is_usual(&header, 4)
            && elevations_m.iter().any(|&metres| metres != 0.0)
            && elevations_m.iter().all(|metres| metres.abs() < HIGHEST_GROUND_M)
    };
    if !has_elevations && !are_surveyed() {
        elevations_m.clear();
    }
    if !map_m.as_flattened().iter().chain(&elevations_m).all(|metres| metres.is_finite()) {
        return Err(blob.invalid("a trace's coordinates are damaged"));
    }

    let mut radargram =
        Radargram::new(layout.read(blob, 0..1, 0)?, interval_ns).in_file(&blob.path)?;
    let line = &mut radargram.line;
    let stated_step_m = length_m("STEP SIZE USED")?;
    if header.text("TRIGGER MODE").is_some_and(|mode| mode.to_lowercase().starts_with("free")) {
        line.trace_interval_s = header.hint("TRACE INTERVAL (S)").and_then(if_positive);
    } else if let Some(step_m) = typical_step(&positions_m) {
        let stated_m = stated_step_m.map(f64::abs).and_then(if_positive).unwrap_or(step_m);
        if (stated_m / step_m - 1.0).abs() > STEP_TOLERANCE {
            // In a file of our own only an edit makes the two differ.
            if !facts.are_present() {
                input.warn(DoubtfulHeader, &header.path, format!("STEP SIZE USED is {stated_m} m, which is used, but the traces' own positions are {step_m:.4} m apart"));
            }
            if facts
                .number("trace_spacing_m")
                .is_none_or(|written_m| (written_m / stated_m - 1.0).abs() > 1e-6)
            {
                let (start_m, old_m) =
                    (positions_m[0], facts.number("trace_spacing_m").unwrap_or(step_m));
                positions_m
                    .iter_mut()
                    .for_each(|x_m| *x_m = start_m + (*x_m - start_m) * stated_m / old_m);
            }
        }
        (line.spacing_m, line.positions_m) = (Some(stated_m), positions_m);
    } else if let Some(step_m) = stated_step_m.and_then(if_positive) {
        line.space_evenly(length_m("STARTING POSITION")?.unwrap_or(0.0), step_m, count);
    }
    line.marks = marks;
    let mode = header.text("SURVEY MODE").unwrap_or_default().to_uppercase();
    line.is_gather = mode.contains("CMP") || mode.contains("WARR");
    radargram.antenna.frequency_mhz = header.number("NOMINAL FREQUENCY")?.and_then(if_positive);
    radargram.antenna.separation_m = length_m("ANTENNA SEPARATION")?.and_then(if_positive);
    radargram.hints.time_zero_ns =
        header.hint("TIMEZERO AT POINT").map(|point| (point - 1.0) * interval_ns);
    (radargram.line.map_m, radargram.line.elevations_m) = (map_m, elevations_m);
    facts.restore(&mut radargram, count, 0.0).in_file(&header.path)?;

    let mut survey = Survey::from(radargram);
    // Each reversal adds a line to the header, and leaves the GPS log in recording order.
    let reversals =
        header.remarks.iter().filter(|remark| remark.to_uppercase().contains("PROFILE REVERSED"));
    let is_reversed = reversals.count() % 2 == 1;
    for (extension, parse) in [("GPS", gps::pulse_ekko as fn(&str) -> Sidecar), ("GP2", gps::gp2)] {
        sidecar::attach(input, &blob.path, extension, survey.channels_mut(), count, |text| {
            Ok(if is_reversed { parse(text).reversed(count) } else { parse(text) })
        });
    }
    survey.header = header.into_values();
    Ok(layout.recording(blob, survey, count))
}

/// Whether a word of the trace header, counted from 1, has its usual meaning.
fn is_usual(header: &Header, word: usize) -> bool {
    header.text(&format!("TRACEHEADERDEF_{word}")).is_none()
}

fn encoding(blob: &Blob, samples: usize, header: &Header) -> Result<Encoding> {
    let bytes = blob.read(0, TRACE_HEADER_BYTES)?;
    let first = Fields::little(&bytes);
    if is_usual(header, 3) && first.f32(8) != samples as f32 && first.f32(8) != 0.0 {
        return Err(blob.invalid(format!(
            "not a DT1 file, or not the one that the HD describes: its first trace has {} samples, and the HD gives {samples}",
            first.f32(8)
        )));
    }
    match first.f32(20) {
        0.0 | 2.0 => Ok(Encoding::I16),
        4.0 => Ok(Encoding::F32),
        bytes => {
            Err(blob.invalid(format!("its first trace gives {bytes} bytes per sample, not 2 or 4")))
        }
    }
}

fn position_unit_m(input: &mut Input, header: &Header) -> Result<f64> {
    let Some(unit) = header.text("POSITION UNITS") else {
        input.warn(
            DoubtfulHeader,
            &header.path,
            "POSITION UNITS is missing, so lengths are taken as metres",
        );
        return Ok(1.0);
    };
    match unit.to_lowercase().trim_end_matches(['s', '.']) {
        "m" | "metre" | "meter" => Ok(1.0),
        "cm" | "centimetre" | "centimeter" => Ok(0.01),
        "mm" | "millimetre" | "millimeter" => Ok(0.001),
        "ft" | "feet" | "foot" => Ok(0.3048),
        "in" | "inch" | "inche" => Ok(0.0254),
        _ => {
            Err(header
                .invalid(format!("POSITION UNITS is {unit:?}; m, cm, mm, ft and in are known")))
        }
    }
}
