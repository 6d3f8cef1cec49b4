/// Where along the ground the traces were recorded.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Line {
    /// Distance between traces; `None` on a time-triggered line.
    pub spacing_m: Option<f64>,
    /// The antenna midpoint of each trace in the file's own coordinates. Empty where the file
    /// gives none: the line then starts at 0.
    pub positions_m: Vec<f64>,
    /// Time between traces on a time-triggered line.
    pub trace_interval_s: Option<f64>,
    /// The antennas moved apart (CMP or WARR), so positions are offsets and not places.
    pub is_gather: bool,
    /// The position nearest 0 that was recorded, once a step has dropped that trace. A gather
    /// that was recorded from 0 counts its offsets from the antenna separation.
    pub recorded_from_m: Option<f64>,
    /// Traces that the operator marked, in order.
    pub marks: Vec<Mark>,
    /// Satellite positions, in trace order. They are sparse and may lie past the last trace.
    pub fixes: Vec<Fix>,
    /// Easting and northing of each trace. Empty where none were surveyed.
    pub map_m: Vec<[f64; 2]>,
    /// The EPSG code of the coordinate system of `map_m`.
    pub epsg: Option<u32>,
    /// The elevation of the ground at each trace. Empty where it is unknown.
    pub elevations_m: Vec<f64>,
}

/// A trace that the operator marked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    /// The trace, from 0.
    pub trace: usize,
    /// Its label, empty if it has none.
    pub label: String,
}

/// A satellite position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fix {
    /// The trace, from 0.
    pub trace: usize,
    /// Degrees north.
    pub latitude_deg: f64,
    /// Degrees east.
    pub longitude_deg: f64,
    /// Height as the receiver gave it.
    pub altitude_m: Option<f64>,
}

impl Line {
    /// The position of a trace, which may be fractional; `None` where distances are unknown.
    pub fn position_m(&self, trace: f64) -> Option<f64> {
        match self.positions_m[..] {
            [] => Some(trace * self.spacing_m?),
            [only] => Some(only + trace * self.spacing_m.unwrap_or(0.0)),
            ref positions => {
                let index = (trace as usize).min(positions.len() - 2);
                let step = positions[index + 1] - positions[index];
                Some(positions[index] + (trace - index as f64) * step)
            }
        }
    }

    /// How far from 0 the nearest position lies.
    pub fn least_position_m(&self) -> Option<f64> {
        let least = self.positions_m.iter().map(|x| x.abs()).reduce(f64::min);
        least.or(self.position_m(0.0))
    }

    /// Lays `traces` traces out evenly from `start_m`.
    pub fn space_evenly(&mut self, start_m: f64, spacing_m: f64, traces: usize) {
        self.spacing_m = Some(spacing_m);
        self.positions_m = (0..traces).map(|trace| start_m + trace as f64 * spacing_m).collect();
    }

    /// The satellite position of a trace, interpolated between the fixes on either side of it.
    pub fn fix_at(&self, trace: usize) -> Option<Fix> {
        let index = self.fixes.partition_point(|fix| fix.trace < trace);
        let after = *self.fixes.get(index)?;
        if after.trace == trace {
            return Some(after);
        }
        let before = self.fixes[index.checked_sub(1)?];
        let share = (trace - before.trace) as f64 / (after.trace - before.trace) as f64;
        Some(Fix { trace, ..before.towards(after, share) })
    }
}

impl Fix {
    /// The position a `share` of the way to `other`, the short way round the Earth.
    pub(crate) fn towards(self, other: Self, share: f64) -> Self {
        let between = |from: f64, to: f64| from + share * (to - from);
        let wrap = |degrees: f64| (degrees + 180.0).rem_euclid(360.0) - 180.0;
        let eastward = wrap(other.longitude_deg - self.longitude_deg);
        Self {
            trace: self.trace,
            latitude_deg: between(self.latitude_deg, other.latitude_deg),
            longitude_deg: wrap(self.longitude_deg + share * eastward),
            altitude_m: self.altitude_m.zip(other.altitude_m).map(|(from, to)| between(from, to)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_interpolated_and_never_invented() {
        let line = Line { positions_m: vec![4.0, 3.0, 1.0], ..Line::default() };
        assert_eq!(line.position_m(1.5), Some(2.0));
        assert_eq!(Line::default().position_m(3.0), None);
    }

    #[test]
    fn fixes_are_interpolated_the_short_way_round_and_not_extrapolated() {
        let fix = |trace, longitude_deg| Fix {
            trace,
            latitude_deg: -17.0,
            longitude_deg,
            altitude_m: None,
        };
        let line = Line { fixes: vec![fix(2, 179.5), fix(6, -179.5)], ..Line::default() };
        assert_eq!(line.fix_at(5), Some(fix(5, -179.75)));
        assert_eq!(line.fix_at(1), None);
        assert_eq!(line.fix_at(7), None);
    }
}
