//! Where a SEG-Y file's traces were recorded.

use echolith_core::statistics::median;
use echolith_core::{Fix, Line, Mark, Utm};

use super::EXACT_POSITION;
use crate::facts::Facts;
use crate::records::{Fields, HIGHEST_GROUND_M, typical_step};

/// What Radar Systems' programs put into the header of a marked trace.
const MARK_FLAG: u16 = 0x5555;

/// Antennas that move apart by this factor record a gather.
const PARTING: f64 = 1.5;
/// Positions that differ by more than this were edited, and not only rounded.
const EDITED_M: f64 = 0.002;

/// What is used of a trace's header, kept small since a line may have millions.
pub(super) struct TraceHeader {
    /// x and y of the source and of the receiver.
    antennas: [[i32; 2]; 2],
    elevation: i32,
    offset: i32,
    /// Of the elevation, and of x and y.
    scalars: [i16; 2],
    units: i16,
    is_marked: bool,
    exact_position_m: f64,
    /// Longitude and latitude as degrees and minutes, where Radar Systems' programs keep them whole.
    exact_place: [f64; 2],
}

impl TraceHeader {
    pub fn new(fields: Fields) -> Self {
        Self {
            antennas: [72, 80].map(|at| [fields.i32(at), fields.i32(at + 4)]),
            elevation: Some(fields.i32(40)).filter(|&word| word != 0).unwrap_or(fields.i32(44)),
            offset: fields.i32(36),
            scalars: [fields.i16(68), fields.i16(70)],
            units: fields.i16(88),
            is_marked: fields.u16(236) == MARK_FLAG,
            exact_position_m: fields.f64(EXACT_POSITION),
            exact_place: [fields.f64(182), fields.f64(190)],
        }
    }

    fn antenna(&self, side: usize) -> [f64; 2] {
        self.antennas[side].map(|value| scaled(value, self.scalars[1]))
    }
}

pub(super) fn scaled(value: i32, scalar: i16) -> f64 {
    match f64::from(scalar) {
        0.0 => value.into(),
        scalar if scalar < 0.0 => f64::from(value) / -scalar,
        scalar => f64::from(value) * scalar,
    }
}

fn as_float(word: i32) -> f64 {
    f32::from_bits(word.cast_unsigned()).to_string().parse().unwrap_or(f64::NAN)
}

/// Whether `words`, each with its scalar, hold floats where the standard has integers. As integers
/// they would all be larger than any coordinate.
fn are_floats(mut words: impl Iterator<Item = (i32, i16)> + Clone) -> bool {
    let is_float = |(word, scalar): (i32, i16)| {
        word == 0
            || (0..=1).contains(&scalar)
                && (1e-6..1e8).contains(&f32::from_bits(word.cast_unsigned()).abs())
    };
    words.clone().any(|(word, _)| word != 0) && words.all(is_float)
}

/// The line of a file that Echolith wrote, whose text header says which fields are filled.
pub(super) fn own_line(traces: &[TraceHeader], facts: &Facts) -> Line {
    let has = |name| facts.number(name) == Some(1.0);
    let with = |name| traces.iter().take(if has(name) { usize::MAX } else { 0 });
    let mut line = Line {
        positions_m: with("has_positions").map(|trace| trace.exact_position_m).collect(),
        map_m: with("has_map").map(|trace| trace.antenna(0)).collect(),
        elevations_m: with("has_elevations")
            .map(|trace| scaled(trace.elevation, trace.scalars[0]))
            .collect(),
        ..Line::default()
    };
    // Another program may have cleared the unassigned bytes, or changed the coordinates.
    let (theirs, _) = other_line(traces, 1.0, None);
    let is_cleared = typical_step(&line.positions_m).is_none() && line.positions_m.len() > 1
        || !line.positions_m.iter().all(|x| x.is_finite());
    let step_m = EDITED_M.max(scaled(2, traces[0].scalars[1]));
    let is_edited = !has("has_map")
        && line
            .positions_m
            .iter()
            .zip(&theirs.positions_m)
            .any(|(own, other)| (own.abs() - other.abs()).abs() > step_m);
    if is_cleared || is_edited {
        line.positions_m = theirs.positions_m;
        line.spacing_m = theirs.spacing_m.filter(|_| is_edited && !is_cleared);
    }
    line
}

/// The line of any other file, and its antenna separation. `is_gather` is the caller's word.
pub(super) fn other_line(
    traces: &[TraceHeader],
    unit_m: f64,
    is_gather: Option<bool>,
) -> (Line, Option<f64>) {
    let words = traces.iter().flat_map(|trace| {
        trace.antennas.as_flattened().iter().map(|&word| (word, trace.scalars[1]))
    });
    let (in_floats, units) = (are_floats(words), median(traces.iter().map(|trace| trace.units)));
    let antenna = |trace: &TraceHeader, side: usize| {
        if in_floats { trace.antennas[side].map(as_float) } else { trace.antenna(side) }
    };
    // Many writers fill in only one of the two antennas.
    let used = Vec::from_iter(
        (0..2).filter(|&side| traces.iter().any(|trace| trace.antennas[side] != [0; 2])),
    );
    let middle = |trace: &TraceHeader| {
        [0, 1].map(|axis| {
            used.iter().map(|&side| antenna(trace, side)[axis]).sum::<f64>()
                / used.len().max(1) as f64
        })
    };
    let marked = traces.iter().enumerate().filter(|(_, trace)| trace.is_marked);
    let mut line = Line {
        marks: marked.map(|(trace, _)| Mark { trace, label: String::new() }).collect(),
        elevations_m: elevations_m(traces, unit_m),
        ..Line::default()
    };

    if let Some(units @ 2..=4) = units {
        let fix = |(trace, header): (usize, &TraceHeader)| {
            let point = Some(middle(header)).filter(|point| *point != [0.0; 2])?;
            let [east, north] = [0, 1].map(|axis| match units {
                2 if in_floats => {
                    let exact = Some(header.exact_place[axis])
                        .filter(|exact| (exact - point[axis]).abs() < 0.01);
                    from_sixtieths(exact.unwrap_or(point[axis]))
                }
                2 => point[axis] / 3600.0,
                3 => point[axis],
                _ => from_sixtieths(from_sixtieths(point[axis])),
            });
            (north.abs() <= 90.0 && east.abs() <= 180.0).then_some(Fix {
                trace,
                latitude_deg: north,
                longitude_deg: east,
                altitude_m: None,
            })
        };
        line.fixes = traces.iter().enumerate().filter_map(fix).collect();
        if line.fixes.len() == traces.len() {
            let degrees = |fix: &Fix| [fix.latitude_deg, fix.longitude_deg];
            let zone = Utm::around(degrees(&line.fixes[0]));
            let points_m = Vec::from_iter(line.fixes.iter().map(|fix| zone.project(degrees(fix))));
            lay(&mut line, travelled_m(&points_m));
        }
        return (line, None);
    }

    let apart_m = |trace: &TraceHeader| {
        let [source, receiver] = [0, 1].map(|side| antenna(trace, side));
        unit_m
            * if used.is_empty() {
                f64::from(trace.offset).abs()
            } else {
                (receiver[0] - source[0]).hypot(receiver[1] - source[1])
            }
    };
    let offsets_m = Vec::from_iter(traces.iter().map(apart_m));
    let [first_m, last_m] = [offsets_m[0], offsets_m[offsets_m.len() - 1]];
    let do_part = offsets_m.is_sorted() && last_m > PARTING * first_m
        || offsets_m.iter().rev().is_sorted() && first_m > PARTING * last_m;
    if is_gather.map_or(do_part && used.len() == 2, |is_gather| is_gather && first_m != last_m) {
        line.is_gather = true;
        lay(&mut line, offsets_m);
        return (line, None);
    }
    let points_m =
        Vec::from_iter(traces.iter().map(|trace| middle(trace).map(|value| unit_m * value)));
    let is_along_x = points_m.iter().all(|point| point[1] == points_m[0][1]);
    lay(
        &mut line,
        if is_along_x {
            points_m.iter().map(|point| point[0]).collect()
        } else {
            travelled_m(&points_m)
        },
    );
    // A float holds an easting to a few centimetres, which would make the steps uneven.
    if let Some(step_m) =
        line.even_step_m(traces.len(), 1.0).filter(|&step_m| in_floats && step_m > 0.0)
    {
        line.space_evenly(line.positions_m[0], step_m, traces.len());
    }
    if line.spacing_m.is_some() && points_m.iter().any(|point| point[1] != 0.0) {
        line.map_m = points_m;
    }
    (line, median(offsets_m).filter(|&metres| used.len() == 2 && !do_part && metres > 0.0))
}

/// From a number whose last two whole digits and fraction count sixtieths.
fn from_sixtieths(value: f64) -> f64 {
    (value / 100.0).trunc() + value % 100.0 / 60.0
}

fn elevations_m(traces: &[TraceHeader], unit_m: f64) -> Vec<f64> {
    let in_floats = are_floats(traces.iter().map(|trace| (trace.elevation, trace.scalars[0])));
    let elevation_m = |trace: &TraceHeader| {
        unit_m
            * if in_floats {
                as_float(trace.elevation)
            } else {
                scaled(trace.elevation, trace.scalars[0])
            }
    };
    let all = Vec::from_iter(traces.iter().map(elevation_m));
    if all.iter().any(|&metres| metres != 0.0)
        && all.iter().all(|metres| metres.abs() < HIGHEST_GROUND_M)
    {
        all
    } else {
        Vec::new()
    }
}

fn travelled_m(points_m: &[[f64; 2]]) -> Vec<f64> {
    let mut travelled_m = vec![0.0];
    for pair in points_m.windows(2) {
        travelled_m.push(
            travelled_m[travelled_m.len() - 1]
                + (pair[1][0] - pair[0][0]).hypot(pair[1][1] - pair[0][1]),
        );
    }
    travelled_m
}

/// Gives the line these positions, unless they stand still.
fn lay(line: &mut Line, positions_m: Vec<f64>) {
    line.spacing_m = typical_step(&positions_m);
    if line.spacing_m.is_some() {
        line.positions_m = positions_m;
    }
}
