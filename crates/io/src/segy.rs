//! SEG-Y as radar software writes it: either byte order, and the interval in picoseconds.

use std::sync::Arc;

use echolith_core::statistics::median;
use echolith_core::{Fix, Line, Radargram, Setting, SettingError, Survey, WarningKind};

use crate::ebcdic;
use crate::error::{InFile, Result};
use crate::facts::Facts;
use crate::input::{Blob, Input};
use crate::records::{Encoding, Fields, Layout, Recording, typical_step};

pub(crate) const TEXT_BYTES: usize = 3200;
pub(crate) const HEADER_BYTES: usize = 3600;
pub(crate) const TRACE_HEADER_BYTES: usize = 240;
/// Unassigned bytes of the trace header, in which Echolith keeps the position as an `f64`.
pub(crate) const EXACT_POSITION: usize = 232;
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
pub(crate) fn read<'a>(
    input: &mut Input,
    blob: &Arc<Blob<'a>>,
    interval_ns: Option<f64>,
    spacing_given: bool,
) -> Result<Recording<'a>> {
    let layout = layout(blob)?;
    let count = layout.count(input, blob, None)?;
    let bytes = blob.read(0, HEADER_BYTES)?;
    let header = Fields { bytes: &bytes, big_endian: layout.big_endian };
    let text = match bytes[0] {
        0xc3 => Some(ebcdic::decode(&bytes[..TEXT_BYTES]).trim().into()),
        _ => header.text(0, TEXT_BYTES).filter(|text| text.is_ascii()),
    };
    let facts = Facts(text.as_deref().unwrap_or_default());
    let mut picoseconds = Some(header.u16(3216)).filter(|&ps| ps > 0);
    let mut traces = Vec::new();
    layout.visit(blob, count, 0, |_, fields| {
        picoseconds = picoseconds.or(Some(fields.u16(116)).filter(|&ps| ps > 0));
        traces.push(TraceHeader::new(fields));
    })?;

    let is_revision_2 = bytes[3500].max(bytes[3501]) == 2;
    let exact_ns =
        Some(header.f64(3272) * 1e3).filter(|ns| is_revision_2 && (1e-4..1e3).contains(ns));
    let interval_ns = interval_ns
        .or(exact_ns)
        .or(picoseconds.map(|ps| f64::from(ps) / 1000.0))
        .ok_or_else(|| {
            SettingError::needs(Setting::SampleInterval, "no header gives the sample interval")
        })
        .in_file(&blob.path)?;

    let mut line = match facts.are_present() {
        true => own_line(&traces, &facts),
        false => line(&traces, if header.u16(3254) == 2 { 0.3048 } else { 1.0 }),
    };
    if let Some(spacing_m) = line.spacing_m.filter(|&spacing_m| spacing_m > MAX_SPACING_M) {
        if !spacing_given {
            let setting = Setting::TraceSpacing;
            input.ask(WarningKind::DoubtfulPositions, setting, &blob.path, format!(
                "its coordinates put traces {spacing_m:.0} m apart, which cannot be; give the spacing with {setting}"
            ));
        }
        line = Line { fixes: line.fixes, ..Line::default() };
    }
    let mut radargram =
        Radargram::new(layout.read(blob, 0..1, 0)?, interval_ns).in_file(&blob.path)?;
    radargram.line = line;
    // Intervals beyond the field's range are stored as its limit.
    let rounding_ns = if picoseconds == Some(u16::MAX) { f64::MAX } else { 1e-3 };
    facts.restore(&mut radargram, count, rounding_ns).in_file(&blob.path)?;
    let mut survey = Survey::from(radargram);
    let order = if layout.big_endian { "big" } else { "little" };
    survey.header.insert("byte_order".into(), order.into());
    survey.header.insert("format_code".into(), header.u16(3224).to_string());
    survey.header.extend(text.map(|text| ("text".into(), text)));
    Ok(layout.recording(blob, survey, count))
}

/// What is used of a trace's header, kept small since a line may have millions.
struct TraceHeader {
    /// x and y of the source and of the receiver.
    antennas: [[i32; 2]; 2],
    elevation: i32,
    /// Of the elevation, and of x and y.
    scalars: [i16; 2],
    units: i16,
    exact_position_m: f64,
}

impl TraceHeader {
    fn new(fields: Fields) -> Self {
        Self {
            antennas: [72, 80].map(|at| [fields.i32(at), fields.i32(at + 4)]),
            elevation: fields.i32(40),
            scalars: [fields.i16(68), fields.i16(70)],
            units: fields.i16(88),
            exact_position_m: fields.f64(EXACT_POSITION),
        }
    }

    fn antenna(&self, side: usize) -> [f64; 2] {
        self.antennas[side].map(|value| scaled(value, self.scalars[1]))
    }
}

fn scaled(value: i32, scalar: i16) -> f64 {
    match f64::from(scalar) {
        0.0 => value.into(),
        scalar if scalar < 0.0 => f64::from(value) / -scalar,
        scalar => f64::from(value) * scalar,
    }
}

/// The line of a file that Echolith wrote, whose text header says which fields are filled.
fn own_line(traces: &[TraceHeader], facts: &Facts) -> Line {
    let with =
        |name| traces.iter().take(if facts.number(name) == Some(1.0) { usize::MAX } else { 0 });
    let mut positions_m: Vec<f64> =
        with("has_positions").map(|trace| trace.exact_position_m).collect();
    // Another program may have cleared the unassigned bytes.
    if typical_step(&positions_m).is_none() && positions_m.len() > 1
        || !positions_m.iter().all(|x| x.is_finite())
    {
        positions_m = line(traces, 1.0).positions_m;
    }
    Line {
        positions_m,
        map_m: with("has_map").map(|trace| trace.antenna(0)).collect(),
        elevations_m: with("has_elevations")
            .map(|trace| scaled(trace.elevation, trace.scalars[0]))
            .collect(),
        ..Line::default()
    }
}

fn line(traces: &[TraceHeader], unit_m: f64) -> Line {
    // Many writers fill in only one of the two antennas.
    let used: Vec<usize> =
        (0..2).filter(|&side| traces.iter().any(|trace| trace.antennas[side] != [0; 2])).collect();
    let mut points: Vec<[f64; 2]> = traces
        .iter()
        .map(|trace| {
            [0, 1].map(|axis| {
                used.iter().map(|&side| trace.antenna(side)[axis]).sum::<f64>()
                    / used.len().max(1) as f64
            })
        })
        .collect();

    let mut line = Line::default();
    let per_degree = match median(traces.iter().map(|trace| trace.units)) {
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
