//! The place of every trace of a site, from coordinates or from a line spacing.

use echolith_core::{Line, Setting, SettingError, positive};
use echolith_hyperbola::plan::{Point, length, minus, unit};
use echolith_locate::support::naming;

use crate::Result;

/// A line's name, where it lies, and its number of traces.
pub(crate) type Named<'a> = (&'a str, &'a Line, usize);

/// Lines in one frame.
#[derive(Debug, Clone, Default)]
pub(crate) struct Placement {
    /// The place of each trace of each line.
    pub tracks: Vec<Vec<Point>>,
    /// The places are eastings and northings, in the system of the first line.
    pub is_mapped: bool,
    pub epsg: Option<u32>,
}

pub(crate) fn positions_m(line: &Line, traces: usize) -> Result<Vec<f64>, SettingError> {
    let all: Option<_> = (0..traces).map(|trace| line.position_m(trace as f64)).collect();
    all.ok_or_else(|| SettingError::needs(Setting::TraceSpacing, "the trace spacing is unknown"))
}

/// For parallel lines, `[offset_m, sense]`: a position `p` lies at `x = offset_m + sense * p`.
///
/// In a zigzag, every second line runs back from where the longest ends, as between two tapes.
pub(crate) fn along_parallel(lines: &[Named], is_zigzag: bool) -> Result<Vec<[f64; 2]>> {
    let ends = |&(name, line, traces): &Named| {
        let all = positions_m(line, traces).map_err(naming(name.into()))?;
        Ok([all[0], all[traces - 1]])
    };
    let ends_m = lines.iter().map(ends).collect::<Result<Vec<_>>>()?;
    // A file's positions may count down as its traces go on.
    let sense = |[first_m, last_m]: [f64; 2]| if last_m < first_m { -1.0 } else { 1.0 };
    let forward = ends_m.first().map_or(1.0, |&ends| sense(ends));
    let alike =
        || ends_m.iter().filter(|&&ends| sense(ends) == forward).flatten().map(|x_m| forward * x_m);
    let [near_m, far_m] = [alike().fold(f64::MAX, f64::min), alike().fold(f64::MIN, f64::max)]
        .map(|x_m| forward * x_m);
    let along = |(index, &ends): (usize, &[f64; 2])| match is_zigzag && index % 2 == 1 {
        false => [0.0, 1.0],
        true if sense(ends) == forward => [near_m + far_m, -1.0],
        true => [far_m - ends[0], 1.0],
    };
    Ok(ends_m.iter().enumerate().map(along).collect())
}

impl Placement {
    /// Lines along x, the first at y = 0.
    pub fn parallel(lines: &[Named], spacing_m: f64, is_zigzag: bool) -> Result<Self> {
        let spacing_m = positive("the spacing of the lines", spacing_m)?;
        let mut tracks = Vec::new();
        for (&(_, line, traces), [offset_m, sense]) in
            lines.iter().zip(along_parallel(lines, is_zigzag)?)
        {
            let y_m = tracks.len() as f64 * spacing_m;
            tracks.push(
                positions_m(line, traces)?
                    .into_iter()
                    .map(|x_m| [offset_m + sense * x_m, y_m])
                    .collect(),
            );
        }
        Ok(Self { tracks, ..Self::default() })
    }

    pub fn has_coordinates(line: &Line) -> bool {
        !line.map_m.is_empty() || line.fixes.len() > 1
    }

    /// Refuses a line that has no coordinates, by what else would place it.
    pub fn check(line: &Line) -> Result<(), SettingError> {
        if Self::has_coordinates(line) {
            return Ok(());
        }
        positions_m(line, 1)?;
        Err(SettingError::needs(Setting::LineSpacing, "the line has no coordinates"))
    }

    pub fn by_coordinates(lines: &[Named]) -> Result<Self> {
        let mut placement = Self { is_mapped: true, ..Self::default() };
        for &(name, line, traces) in lines {
            let track = placement.track(line, traces).map_err(naming(name.into()))?;
            placement.tracks.push(track);
        }
        Ok(placement)
    }

    fn track(&mut self, line: &Line, traces: usize) -> Result<Vec<Point>, SettingError> {
        Self::check(line)?;
        let own_epsg = line
            .place(line.fixes.first().map_or(0.0, |fix| fix.trace as f64))
            .and_then(|place| place.epsg);
        if self.tracks.is_empty() {
            self.epsg = own_epsg;
        }
        if line.map_m.len() == traces && own_epsg == self.epsg {
            return Ok(line.map_m.clone());
        }
        let (mut first, mut known) = (None, Vec::new());
        for (trace, place) in
            (0..traces).filter_map(|trace| Some((trace, line.place(trace as f64)?)))
        {
            let untied = "its coordinate system cannot be tied to that of the first line";
            known.push(place.in_system(self.epsg).ok_or(untied)?.map_m);
            first.get_or_insert(trace);
        }
        let first =
            first.filter(|_| known.len() > 1).ok_or("its GPS covers fewer than two traces")?;
        // Beyond its GPS, a line goes straight on as it did over its last traces.
        let (last, stretch) = (known.len() - 1, (known.len() - 1).min(50));
        let beyond = |end: usize, inner: usize, trace: usize| {
            let (way, [from, to]) =
                (minus(known[end], known[inner]), [first + end, trace].map(|at| at as f64));
            let by_wheel = line
                .position_m(from)
                .zip(line.position_m(to))
                .map(|(from_m, to_m)| (to_m - from_m).abs());
            let distance_m = by_wheel.unwrap_or((to - from).abs() * length(way) / stretch as f64);
            minus(known[end], unit(way).map(|part| -part * distance_m))
        };
        let place = |trace: usize| match trace.checked_sub(first) {
            None => beyond(0, stretch, trace),
            Some(index) => {
                known.get(index).copied().unwrap_or_else(|| beyond(last, last - stretch, trace))
            }
        };
        Ok((0..traces).map(place).collect())
    }

    /// The place of a fractional trace.
    pub fn at(&self, line: usize, trace: f64) -> Point {
        let track = &self.tracks[line];
        [0, 1].map(|axis| {
            echolith_core::statistics::at_fraction(track.len(), trace, |at| track[at][axis])
                .unwrap_or(0.0)
        })
    }

    /// The names of the frame's axes.
    pub fn axes(is_mapped: bool) -> [&'static str; 2] {
        if is_mapped { ["Easting (m)", "Northing (m)"] } else { ["x (m)", "y (m)"] }
    }
}
