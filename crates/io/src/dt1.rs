//! Sensors & Software DT1, with its HD header and GPS or GP2 sidecar.

use std::sync::Arc;

use echolith_core::WarningKind::DoubtfulHeader;
use echolith_core::{Mark, Radargram, Survey};

use crate::error::{InFile, Result};
use crate::facts::Facts;
use crate::gps;
use crate::input::{Blob, Input};
use crate::records::{Encoding, Fields, Layout, Recording, if_positive, typical_step};
use crate::sidecar::{self, Sidecar};
use crate::text::Header;

pub(crate) const TRACE_HEADER_BYTES: usize = 128;

pub(crate) fn read<'a>(input: &mut Input, blob: &Arc<Blob<'a>>) -> Result<Recording<'a>> {
    let header = Header::read(input, &input.header_of(&blob.path, "HD")?, '=')?;
    let samples = header.count("NUMBER OF PTS/TRC")?;
    let interval_ns = header.positive("TOTAL TIME WINDOW")? / samples as f64;
    let layout = Layout {
        header_bytes: TRACE_HEADER_BYTES,
        ..Layout::plain(samples, encoding(blob, samples)?)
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
        elevations_m.extend(has_elevations.then(|| fields.f64(48)));
    })?;
    if !map_m.as_flattened().iter().chain(&elevations_m).all(|metres| metres.is_finite()) {
        return Err(blob.invalid("a trace's coordinates are damaged"));
    }

    let mut radargram =
        Radargram::new(layout.read(blob, 0..1, 0)?, interval_ns).in_file(&blob.path)?;
    let line = &mut radargram.line;
    let stated_step_m = length_m("STEP SIZE USED")?;
    if let Some(step_m) = typical_step(&positions_m) {
        line.spacing_m = stated_step_m.map(f64::abs).and_then(if_positive).or(Some(step_m));
        line.positions_m = positions_m;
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

fn encoding(blob: &Blob, samples: usize) -> Result<Encoding> {
    let bytes = blob.read(0, TRACE_HEADER_BYTES)?;
    let first = Fields::little(&bytes);
    if first.f32(8) != samples as f32 && first.f32(8) != 0.0 {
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
