//! Laying lines side by side, and reading them on one grid.

use echolith_core::ndarray::{Array3, s};
use echolith_core::statistics::{at_fraction, fraction_of, median};
use echolith_core::{Place, Radargram, Setting, SettingError, positive};

use super::{Vertical, Volume};
use crate::{Error, Result};

const MAX_CELLS: f64 = (1 << 29) as f64;
/// A line may turn from the first by this many degrees.
const MAX_TURN_DEG: f64 = 15.0;

/// A line where it lies.
struct Laid<'a> {
    line: &'a Radargram,
    /// Rising, so the traces are counted from the other end if `is_turned`.
    along_m: Vec<f64>,
    is_turned: bool,
    across_m: f64,
    /// The vertical of the first sample, and of the step to the next.
    down: [f64; 2],
}

fn vertical(line: &Radargram) -> (Vertical, [f64; 2]) {
    let (start_ns, interval_ns) =
        (line.time().start_ns() - line.time_zero_ns.unwrap_or(0.0), line.time().interval_ns());
    let Some(depth) = line.depth else {
        return (Vertical::Time, [start_ns, interval_ns]);
    };
    let [start_m, step_m] = [start_ns, interval_ns].map(|ns| ns * depth.velocity_m_per_ns / 2.0);
    (
        depth.datum_m.map_or(Vertical::Depth, |_| Vertical::Elevation),
        [start_m - depth.datum_m.unwrap_or(0.0), step_m],
    )
}

fn lay_out(
    lines: &[(String, Radargram)],
    spacing_m: Option<f64>,
    is_zigzag: bool,
) -> Result<Vec<Laid<'_>>> {
    let positions = |line: &Radargram| {
        (0..line.traces())
            .map(|trace| line.line.position_m(trace as f64))
            .collect::<Option<Vec<f64>>>()
    };
    let far_m =
        lines.iter().filter_map(|(_, line)| positions(line)).flatten().fold(f64::MIN, f64::max);
    let near_m =
        lines.iter().filter_map(|(_, line)| positions(line)).flatten().fold(f64::MAX, f64::min);
    let mut frame = None;
    let mut laid = Vec::new();
    for (index, (name, line)) in lines.iter().enumerate() {
        let named = |cause: SettingError| {
            Error::Setting(SettingError::new(cause.kind(), format_args!("{name}: {cause}")))
        };
        let refusal = |cause: &str| named(cause.into());
        if vertical(line).0 != vertical(&lines[0].1).0 {
            return Err(refusal("its vertical axis is not that of the first line"));
        }
        let mut along_m = positions(line).ok_or(named(SettingError::needs(
            Setting::TraceSpacing,
            "the trace spacing is unknown",
        )))?;
        let across_m = if let Some(spacing_m) = spacing_m {
            if is_zigzag && index % 2 == 1 {
                along_m.iter_mut().for_each(|x| *x = near_m + far_m - *x);
            }
            index as f64 * positive("the line spacing", spacing_m)?
        } else {
            by_coordinates(line, &mut along_m, &mut frame).map_err(named)?
        };
        let is_turned = along_m[0] > along_m[along_m.len() - 1];
        if is_turned {
            along_m.reverse();
        }
        if along_m.len() < 2 || !along_m.is_sorted() {
            return Err(refusal(
                "the line has one trace, or turns back; run the step equal_spacing",
            ));
        }
        laid.push(Laid { line, along_m, is_turned, across_m, down: vertical(line).1 });
    }
    laid.sort_by(|a, b| a.across_m.total_cmp(&b.across_m));
    Ok(laid)
}

/// Moves `along_m` into the `frame` of the first line's start and heading, and gives the distance
/// to the left of that line.
fn by_coordinates(
    line: &Radargram,
    along_m: &mut [f64],
    frame: &mut Option<([f64; 2], f64, Option<u32>)>,
) -> Result<f64, SettingError> {
    let in_frame =
        |place: Place| frame.and_then(|(.., epsg)| place.in_system(epsg)).unwrap_or(place);
    let placed: Vec<_> = (0..line.traces())
        .filter_map(|trace| Some((along_m[trace], in_frame(line.line.place(trace as f64)?))))
        .collect();
    let [(from_m, first), .., (to_m, last)] = placed[..] else {
        return Err(SettingError::needs(Setting::LineSpacing, "the line has no coordinates"));
    };
    let heading = (last.map_m[1] - first.map_m[1]).atan2(last.map_m[0] - first.map_m[0]);
    // The first line keeps its own positions.
    let bearing = if to_m < from_m { heading + std::f64::consts::PI } else { heading };
    let start_m =
        [first.map_m[0] - from_m * bearing.cos(), first.map_m[1] - from_m * bearing.sin()];
    let (start_m, bearing, epsg) = *frame.get_or_insert((start_m, bearing, first.epsg));
    if epsg != first.epsg || (heading - bearing).sin().abs() > MAX_TURN_DEG.to_radians().sin() {
        return Err("by its coordinates it is not parallel to the first line".into());
    }
    let (direction, (sine, cosine)) =
        (((heading - bearing).cos() * (to_m - from_m)).signum(), bearing.sin_cos());
    let mut means = [0.0; 2];
    for (position_m, place) in &placed {
        let [east, north] = [0, 1].map(|axis| place.map_m[axis] - start_m[axis]);
        means[0] += (east * cosine + north * sine - direction * position_m) / placed.len() as f64;
        means[1] += (north * cosine - east * sine) / placed.len() as f64;
    }
    along_m.iter_mut().for_each(|x| *x = means[0] + direction * *x);
    Ok(means[1])
}

impl Laid<'_> {
    /// NaN beyond the line, and above its ground.
    fn value(&self, trace: f64, down: f64) -> f64 {
        let (samples, len) = (self.line.samples(), self.line.samples_per_trace());
        let sample = (down - self.down[0]) / self.down[1];
        let has_datum = self.line.depth.is_some_and(|depth| depth.datum_m.is_some());
        if !(-0.5..len as f64 - 0.5).contains(&sample)
            || has_datum && Some(-down) > self.line.line.elevation_m(trace)
        {
            return f64::NAN;
        }
        let in_trace = |trace: usize| {
            at_fraction(len, sample, |k| samples[[trace, k]].into()).unwrap_or(f64::NAN)
        };
        at_fraction(samples.nrows(), trace, in_trace).unwrap_or(f64::NAN)
    }

    fn trace_at(&self, x_m: f64, margin_m: f64) -> Option<f64> {
        let (last, index) = (self.along_m.len() - 1, fraction_of(&self.along_m, x_m));
        let is_inside = (self.along_m[0] - margin_m..=self.along_m[last] + margin_m).contains(&x_m);
        is_inside.then_some(if self.is_turned { last as f64 - index } else { index })
    }
}

pub(super) fn volume(
    lines: &[(String, Radargram)],
    spacing_m: Option<f64>,
    is_zigzag: bool,
) -> Result<Volume> {
    let (laid, vertical) = (lay_out(lines, spacing_m, is_zigzag)?, vertical(&lines[0].1).0);
    let across_m: Vec<f64> = laid.iter().map(|laid| laid.across_m).collect();
    let extents = |laid: &Laid| {
        let bottom = laid.down[0] + laid.down[1] * (laid.line.samples_per_trace() - 1) as f64;
        let top =
            if vertical == Vertical::Elevation { laid.down[0] } else { laid.down[0].max(0.0) };
        [[laid.along_m[0], laid.along_m[laid.along_m.len() - 1]], [laid.across_m; 2], [top, bottom]]
    };
    let origin = [0, 1, 2]
        .map(|axis| laid.iter().map(|laid| extents(laid)[axis][0]).fold(f64::MAX, f64::min));
    let end = [0, 1, 2]
        .map(|axis| laid.iter().map(|laid| extents(laid)[axis][1]).fold(f64::MIN, f64::max));
    let step_m = |laid: &Laid| {
        (laid.along_m[laid.along_m.len() - 1] - laid.along_m[0]) / (laid.along_m.len() - 1) as f64
    };
    let gap_m = spacing_m.or(median(across_m.windows(2).map(|pair| pair[1] - pair[0])));
    let cell =
        [median(laid.iter().map(step_m)), gap_m, median(laid.iter().map(|laid| laid.down[1]))]
            .map(|size| size.unwrap_or(0.0));
    let counts = [0, 1, 2].map(|axis| ((end[axis] - origin[axis]) / cell[axis]).round() + 1.0);
    if !counts.iter().all(|&count| count >= 1.0) || counts.iter().product::<f64>() > MAX_CELLS {
        return Err(Error::Setting("the lines span no volume, or one of more than 2^29 cells; check their positions, or stack and crop them".into()));
    }
    let mut values = Array3::from_elem(counts.map(|count| count as usize), f32::NAN);
    let middle = |axis: usize, index: usize| origin[axis] + index as f64 * cell[axis];
    for (along, across) in echolith_core::ndarray::indices((values.dim().0, values.dim().1)) {
        // The lines on either side count by how near they are, as far as one cell.
        let between = fraction_of(&across_m, middle(1, across));
        let neighbour = |index: f64| {
            let laid = &laid[index as usize];
            let weight = 1.0 - (laid.across_m - middle(1, across)).abs() / cell[1];
            Some((laid, laid.trace_at(middle(0, along), cell[0] / 2.0)?, weight))
                .filter(|_| weight > 1e-6)
        };
        let neighbours: Vec<_> =
            [between.floor(), between.ceil()].into_iter().filter_map(neighbour).collect();
        let total: f64 = neighbours.iter().map(|neighbour| neighbour.2).sum();
        for (down, value) in values.slice_mut(s![along, across, ..]).iter_mut().enumerate() {
            let weighed = neighbours
                .iter()
                .map(|(laid, trace, weight)| weight * laid.value(*trace, middle(2, down)));
            *value = (weighed.sum::<f64>() / total) as f32;
        }
    }
    Ok(Volume {
        values,
        origin,
        cell,
        vertical,
        period: None,
        warnings: Vec::new(),
        sources: Vec::new(),
    })
}
