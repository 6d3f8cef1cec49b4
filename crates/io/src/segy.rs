//! SEG-Y as radar software writes it: either byte order, and the interval in picoseconds.

use echolith_core::statistics::median;
use echolith_core::{Fix, Line, Radargram, Survey};

use crate::error::{InFile, Result};
use crate::input::{Blob, Input};
use crate::records::{Encoding, Fields, Layout, Traces, typical_step};

const TEXT_BYTES: usize = 3200;
const HEADER_BYTES: usize = 3600;
const TRACE_HEADER_BYTES: usize = 240;
/// Wider than the traces of any ground radar; a spacing beyond it means a misused scalar.
const MAX_SPACING_M: f64 = 100.0;
const EARTH_RADIUS_M: f64 = 6_371_000.0;

/// The byte order in which the header makes sense; big-endian, the standard, on a tie.
pub(crate) fn layout(blob: &Blob) -> Result<Layout> {
    let bytes = blob.read(0, HEADER_BYTES + TRACE_HEADER_BYTES)?;
    let in_order = |big_endian| {
        let header = Fields { bytes: &bytes, big_endian };
        let encoding = match header.u16(3224) {
            1 => Encoding::IbmFloat,
            2 => Encoding::I32,
            3 => Encoding::I16,
            5 => Encoding::F32,
            8 => Encoding::I8,
            _ => return None,
        };
        let samples =
            [3220, HEADER_BYTES + 114].map(|at| header.u16(at)).into_iter().find(|&n| n > 0)?;
        let extended = u64::try_from(header.i16(3504)).unwrap_or(0) * TEXT_BYTES as u64;
        // Before revision 1 that field was free for any use.
        let offset = HEADER_BYTES as u64 + if extended < blob.len { extended } else { 0 };
        Some(Layout {
            offset,
            header_bytes: TRACE_HEADER_BYTES,
            big_endian,
            ..Layout::plain(samples.into(), encoding)
        })
    };
    let has_remainder = |layout: &Layout| {
        !blob.len.saturating_sub(layout.offset).is_multiple_of(layout.trace_bytes() as u64)
    };
    [true, false].into_iter().filter_map(in_order).min_by_key(has_remainder).ok_or_else(|| {
        blob.invalid("not a SEG-Y file, or a damaged one: in neither byte order does it give a sample count and a sample format of 1, 2, 3, 5 or 8")
    })
}

/// `interval_ns` is the caller's, and stands in for the file's.
pub(crate) fn read(
    input: &mut Input,
    blob: &Blob,
    interval_ns: Option<f64>,
    spacing_given: bool,
) -> Result<Survey> {
    let layout = layout(blob)?;
    let count = layout.count(input, blob, None)?;
    let traces = layout.read(blob, count, 0)?;
    let bytes = blob.read(0, HEADER_BYTES)?;
    let header = Fields { bytes: &bytes, big_endian: layout.big_endian };

    let is_revision_2 = bytes[3500].max(bytes[3501]) == 2;
    let exact_ns =
        Some(header.f64(3272) * 1e3).filter(|ns| is_revision_2 && (1e-4..1e3).contains(ns));
    let picoseconds = std::iter::once(header.u16(3216))
        .chain(traces.headers().map(|trace| trace.u16(116)))
        .find(|&ps| ps > 0);
    let interval_ns =
        interval_ns.or(exact_ns).or(picoseconds.map(|ps| f64::from(ps) / 1000.0)).ok_or_else(
            || blob.invalid("no header gives the sample interval; give it with --sample-interval"),
        )?;

    let mut line = line(&traces, if header.u16(3254) == 2 { 0.3048 } else { 1.0 });
    if let Some(spacing_m) = line.spacing_m.filter(|&spacing_m| spacing_m > MAX_SPACING_M) {
        if !spacing_given {
            input.warn(&blob.path, format!(
                "its coordinates put traces {spacing_m:.0} m apart, which cannot be; give the spacing with --trace-spacing"
            ));
        }
        line = Line { fixes: line.fixes, ..Line::default() };
    }
    let mut radargram = Radargram::new(traces.samples, interval_ns).in_file(&blob.path)?;
    radargram.line = line;
    let mut survey = Survey::from(radargram);
    let order = if layout.big_endian { "big" } else { "little" };
    survey.header.insert("byte_order".into(), order.into());
    survey.header.insert("format_code".into(), header.u16(3224).to_string());
    survey.header.extend(
        header.text(0, TEXT_BYTES).filter(|text| text.is_ascii()).map(|text| ("text".into(), text)),
    );
    Ok(survey)
}

fn line(traces: &Traces, unit_m: f64) -> Line {
    let antennas = |trace: Fields| {
        let scale = match f64::from(trace.i16(70)) {
            0.0 => 1.0,
            scalar if scalar < 0.0 => -1.0 / scalar,
            scalar => scalar,
        };
        [72, 80].map(|at| [at, at + 4].map(|at| f64::from(trace.i32(at)) * scale))
    };
    let ends: Vec<_> = traces.headers().map(antennas).collect();
    // Many writers fill in only one of the two antennas.
    let used: Vec<usize> =
        (0..2).filter(|&side| ends.iter().any(|pair| pair[side] != [0.0; 2])).collect();
    let mut points: Vec<[f64; 2]> = ends
        .iter()
        .map(|pair| {
            [0, 1].map(|axis| {
                used.iter().map(|&side| pair[side][axis]).sum::<f64>() / used.len().max(1) as f64
            })
        })
        .collect();

    let mut line = Line::default();
    let per_degree = match median(traces.headers().map(|trace| trace.i16(88))) {
        Some(2) => Some(3600.0),
        Some(3) => Some(1.0),
        _ => None,
    };
    if let Some(per_degree) = per_degree {
        let fix = |(trace, [east, north]): (usize, &[f64; 2])| Fix {
            trace,
            latitude_deg: north / per_degree,
            longitude_deg: east / per_degree,
            altitude_m: None,
        };
        line.fixes =
            points.iter().enumerate().filter(|(_, point)| **point != [0.0; 2]).map(fix).collect();
        line.fixes.retain(|fix| fix.latitude_deg.abs() <= 90.0 && fix.longitude_deg.abs() <= 180.0);
        if line.fixes.len() < points.len() {
            return line;
        }
        let shrink = line.fixes[0].latitude_deg.to_radians().cos();
        points = line
            .fixes
            .iter()
            .map(|fix| {
                [fix.longitude_deg * shrink, fix.latitude_deg]
                    .map(|deg| deg.to_radians() * EARTH_RADIUS_M / unit_m)
            })
            .collect();
    }
    let along_x = per_degree.is_none() && points.iter().all(|point| point[1] == points[0][1]);
    let mut travelled = 0.0;
    let mut previous = points[0];
    let positions_m: Vec<f64> = points
        .iter()
        .map(|&point| {
            travelled += (point[0] - previous[0]).hypot(point[1] - previous[1]);
            previous = point;
            unit_m * if along_x { point[0] } else { travelled }
        })
        .collect();
    line.spacing_m = typical_step(&positions_m);
    if line.spacing_m.is_some() {
        line.positions_m = positions_m;
    }
    line
}
