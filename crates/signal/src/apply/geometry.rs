//! The steps that choose, move or merge samples and traces.

use std::ops::Range;
use std::sync::Arc;

use echolith_core::statistics::{fraction_of, interpolate, median};
use echolith_core::{
    ErrorKind, Line, Radargram, Setting, SettingError, TimeAxis, distances_along, positive, require,
};
use ndarray::{Axis, s};

use super::filters::note_time_zero;
use super::{Defaults, no_spacing, spacing_m};
use crate::error::{Error, Result};
use crate::resample;
use crate::taps::Taps;
use crate::work::Work;

/// Longer than a receiver's jitter between fixes, and shorter than the bends of a walked line.
const CHORD_M: f64 = 1.0;

pub(super) fn time_zero(
    work: &mut Work,
    defaults: Defaults,
    time_ns: &mut Option<f64>,
) -> Result<()> {
    require(work.head().depth.is_none(), "the line is already in depth")?;
    if time_ns.is_none() {
        *time_ns = defaults.time_zero_ns(work)?;
    }
    let time_ns = time_ns.ok_or(Error::Unknown {
        what: "with no direct wave to pick, time zero",
        option: "time_ns",
    })?;
    let dropped = (work.head().time().sample_at(time_ns) + 1e-9).floor().max(0.0) as usize;
    let len = work.dim().1;
    require(dropped < len, &format!("time zero at {time_ns} ns lies past the end of the traces"))?;
    keep_samples(work, dropped..len, time_ns)?;
    work.head().time_zero_ns = Some(time_ns);
    count_from(work.head(), time_ns);
    Ok(())
}

pub(super) fn onset(work: &mut Work, share: f64) -> Result<()> {
    require(work.head().depth.is_none(), "the line is already in depth")?;
    require(share > 0.0 && share < 1.0, "share must lie between 0 and 1")?;
    let first = crate::onset(work.sample(crate::onset::TRACES_USED)?.samples(), share as f32)
        .ok_or(Error::Setting(
            "the traces share no direct wave; run it before background".into(),
        ))?;
    let len = (work.dim().1 as f64 - first) as usize;
    let places: Vec<f64> = (0..len.max(1)).map(|sample| first + sample as f64).collect();
    let time = work.head().time();
    work.reshape(places.len(), TimeAxis::new(0.0, time.interval_ns())?, move |block, _| {
        resample::resample_at(block, Axis(1), &places, 1.0)
    })?;
    count_from(work.head(), time.at(first));
    Ok(())
}

/// Moves what is noted on the time axis to one whose 0 was at `origin_ns`.
fn count_from(head: &mut Radargram, origin_ns: f64) {
    let shift = |time_ns: f64| time_ns - origin_ns;
    head.time_zero_ns = head.time_zero_ns.map(shift);
    head.hints.time_zero_ns = head.hints.time_zero_ns.map(shift);
    head.recorded_gain = head.recorded_gain.as_ref().and_then(|gain| gain.moved(shift));
}

/// `origin_ns` becomes the axis's 0.
fn keep_samples(work: &mut Work, kept: Range<usize>, origin_ns: f64) -> Result<()> {
    let time = work.head().time();
    let axis = TimeAxis::new(time.at(kept.start as f64) - origin_ns, time.interval_ns())?;
    work.reshape(kept.len(), axis, move |block, _| block.slice(s![.., kept.clone()]).to_owned())
}

/// The indices from the first to the last whose `value` lies within the bounds.
fn within(
    len: usize,
    bounds: [Option<f64>; 2],
    value: impl Fn(usize) -> f64,
) -> Result<Range<usize>> {
    let (low, high) = (bounds[0].unwrap_or(f64::MIN), bounds[1].unwrap_or(f64::MAX));
    let is_inside = |&index: &usize| (low - 1e-9..=high + 1e-9).contains(&value(index));
    match (0..len).find(is_inside).zip((0..len).rfind(is_inside)) {
        Some((first, last)) => Ok(first..last + 1),
        None => Err(Error::Setting(
            format!(
                "nothing would be left: the data runs from {} to {}",
                value(0) as f32,
                value(len - 1) as f32
            )
            .into(),
        )),
    }
}

pub(super) fn crop_time(
    work: &mut Work,
    defaults: Defaults,
    bounds_ns: [Option<f64>; 2],
) -> Result<()> {
    if bounds_ns == [None; 2] {
        return Ok(());
    }
    let time = work.head().time();
    let kept = within(work.dim().1, bounds_ns, |sample| time.at(sample as f64))?;
    if kept.start > 0 {
        note_time_zero(work, defaults)?;
    }
    keep_samples(work, kept, 0.0)
}

pub(super) fn crop_line(
    work: &mut Work,
    metres: [Option<f64>; 2],
    traces: [Option<usize>; 2],
) -> Result<()> {
    let count = work.dim().0;
    let kept = match (metres, traces) {
        ([None, None], [None, None]) => return Ok(()),
        ([None, None], _) => within(count, traces.map(|trace| Some(trace? as f64)), |k| k as f64)?,
        (_, [None, None]) => {
            let positions_m = positions_m(&work.head().line, count).ok_or_else(no_spacing)?;
            within(count, metres, |trace| positions_m[trace])?
        }
        _ => return Err(Error::Setting("give the ends in metres or in traces, not both".into())),
    };
    let first = kept.start;
    work.mix(kept.len(), move |trace| Taps::mean(first + trace..first + trace + 1))?;
    follow(work, kept.map(|trace| trace as f64), 0.0, 1.0);
    Ok(())
}

/// Brings the line up to date with traces that lie at the old `sources`, `step` traces apart.
fn follow(work: &mut Work, sources: impl IntoIterator<Item = f64>, reach: f64, step: f64) {
    let line = &mut work.head().line;
    let least_m = line.least_position_m();
    *line = line.resampled(&Vec::from_iter(sources), reach);
    if line.least_position_m() != least_m {
        line.recorded_from_m = line.recorded_from_m.or(least_m);
    }
    line.spacing_m = line.spacing_m.map(|spacing_m| spacing_m * step);
    line.trace_interval_s = line.trace_interval_s.map(|interval_s| interval_s * step);
}

pub(super) fn positions_m(line: &Line, traces: usize) -> Option<Vec<f64>> {
    (0..traces).map(|trace| line.position_m(trace as f64)).collect()
}

pub(super) fn stack(work: &mut Work, count: usize) -> Result<()> {
    let traces = work.dim().0;
    require((1..=traces).contains(&count), &format!("traces must be 1 to {traces}"))?;
    work.mix(traces / count, move |trace| Taps::mean(trace * count..(trace + 1) * count))?;
    let middle = |trace: usize| (trace * count) as f64 + (count - 1) as f64 / 2.0;
    follow(work, (0..traces / count).map(middle), f64::INFINITY, count as f64);
    Ok(())
}

pub(super) fn reverse(work: &mut Work) -> Result<()> {
    let traces = work.dim().0;
    work.mix(traces, move |trace| Taps::mean(traces - 1 - trace..traces - trace))?;
    follow(work, (0..traces).rev().map(|trace| trace as f64), 0.0, 1.0);
    // Offsets belong to their traces. Positions are counted from the new start.
    let line = &mut work.head().line;
    if let ([first, .., last], false) = (&line.positions_m[..], line.is_gather) {
        let sum = first + last;
        line.positions_m.iter_mut().for_each(|x| *x = sum - *x);
    }
    Ok(())
}

pub(super) fn change_sampling(
    work: &mut Work,
    defaults: Defaults,
    interval_ns: &mut Option<f64>,
    new_m: Option<f64>,
) -> Result<()> {
    if let Some(new_m) = new_m {
        let (step, (traces, len)) = (new_m / spacing_m(work)?, work.dim());
        let sources = resample::positions(traces, len, step)?;
        work.mix(sources.len(), move |trace| resample::taps(trace as f64 * step, step, traces))?;
        follow(work, sources, f64::INFINITY, step);
        work.head().line.spacing_m = Some(new_m);
    }
    if interval_ns.is_some() || new_m.is_none() {
        let new_ns = defaults.fill(interval_ns, "interval_ns", |period| period / 16.0)?;
        let time = work.head().time();
        let (axis, step) = (TimeAxis::new(time.start_ns(), new_ns)?, new_ns / time.interval_ns());
        let sources = resample::positions(work.dim().1, 1, step)?;
        work.reshape(sources.len(), axis, move |block, _| {
            crate::resample_at(block, Axis(1), &sources, step)
        })?;
    }
    Ok(())
}

pub(super) fn gps(work: &mut Work, chord_m: &mut Option<f64>) -> Result<()> {
    let chord_m = positive("chord_m", *chord_m.get_or_insert(CHORD_M))?;
    let traces = work.dim().0;
    let line = &mut work.head().line;
    measure_on_map(line, traces, chord_m)?;
    let elevations_m: Option<_> = (0..traces).map(|k| line.place(k as f64)?.elevation_m).collect();
    line.elevations_m = elevations_m.unwrap_or_default();
    Ok(())
}

/// Sets the positions from the line's coordinates or GPS.
fn measure_on_map(line: &mut Line, traces: usize, chord_m: f64) -> Result<()> {
    let placed = |trace: usize| Some(line.place(trace as f64)?.map_m);
    let Some(points) = (0..traces).map(placed).collect::<Option<Vec<_>>>() else {
        let mut covered = (0..traces).filter(|&trace| placed(trace).is_some());
        return Err(Error::Setting(match covered.next().zip(covered.next_back()) {
            Some((first, last)) => {
                format!("the GPS covers only traces {first} to {last}; crop the line to them first")
                    .into()
            }
            None => SettingError::needs(Setting::Coordinates, "the line has no GPS or coordinates"),
        }));
    };
    let positions_m = distances_along(&points, chord_m);
    require(positions_m[traces - 1] > 0.0, "by its coordinates the antenna never moved")?;
    line.spacing_m = Some(positions_m[traces - 1] / (traces - 1) as f64);
    (line.positions_m, line.recorded_from_m) = (positions_m, None);
    Ok(())
}

/// Marks lie `apart_m` from each other, and the pace beyond the end marks is that next to them.
fn measure_by_marks(line: &mut Line, traces: usize, apart_m: f64) -> Result<()> {
    let mut marked: Vec<f64> = line.marks.iter().map(|mark| mark.trace as f64).collect();
    marked.dedup();
    let count = marked.len();
    require(count >= 2, &format!("the line has {count} mark(s), and needs 2 or more"))?;
    let mut counts: Vec<f64> = (0..count).map(|mark| mark as f64).collect();
    let beyond = traces as f64;
    counts.push(counts[count - 1] + beyond / (marked[count - 1] - marked[count - 2]));
    counts.insert(0, -beyond / (marked[1] - marked[0]));
    marked.push(marked[count - 1] + beyond);
    marked.insert(0, marked[0] - beyond);
    let position = |trace| Some(apart_m * interpolate(&marked, &counts, trace as f64)?);
    line.positions_m = (0..traces).filter_map(position).collect();
    line.recorded_from_m = None;
    Ok(())
}

pub(super) fn equal_spacing(
    work: &mut Work,
    spacing_m: &mut Option<f64>,
    marks_m: Option<f64>,
) -> Result<()> {
    let (traces, len) = work.dim();
    let line = &mut work.head().line;
    match marks_m {
        Some(apart_m) => measure_by_marks(line, traces, positive("mark_spacing_m", apart_m)?)?,
        None if line.position_m(0.0).is_some() => {}
        None if line.fixes.is_empty() && line.map_m.is_empty() => {
            let message = format!(
                "with no GPS, the distance is unknown; give mark_spacing_m, {} or {}",
                Setting::Coordinates,
                Setting::TraceSpacing
            );
            return Err(SettingError::new(ErrorKind::Needs(Setting::TraceSpacing), message).into());
        }
        None => measure_on_map(line, traces, CHORD_M)?,
    }
    let mut along = positions_m(line, traces).ok_or_else(no_spacing)?;
    let direction = (along[traces - 1] - along[0]).signum();
    // Traces recorded while going back count as recorded at the furthest point reached.
    let mut furthest = f64::MIN;
    for x in &mut along {
        furthest = furthest.max(*x * direction);
        *x = furthest;
    }
    let (start, length) = (along[0], along[traces - 1] - along[0]);
    let steps = along.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0);
    let usual = median(steps).ok_or(Error::Setting("the antenna never moved".into()))?;
    let step_m =
        positive("spacing_m", *spacing_m.get_or_insert(usual.max(length / traces as f64)))?;
    let count = (length / step_m + 1e-6).floor() + 1.0;
    resample::positions(traces, len, traces as f64 / count)?;

    let along = Arc::new(along);
    let place = move |trace: usize| start + trace as f64 * step_m;
    let sources: Vec<f64> = (0..count as usize).map(|k| fraction_of(&along, place(k))).collect();
    work.mix(sources.len(), move |trace| {
        let before = |edge: f64| along.partition_point(|&x| x < place(trace) + edge * step_m);
        let inside = before(-0.5)..before(0.5);
        if inside.len() > 2 {
            Taps::mean(inside)
        } else {
            Taps::between(fraction_of(&along, place(trace)))
        }
    })?;
    follow(work, sources, f64::INFINITY, 1.0);
    let line = &mut work.head().line;
    line.positions_m = (0..count as usize).map(|trace| direction * place(trace)).collect();
    (line.spacing_m, line.trace_interval_s) = (Some(step_m), None);
    Ok(())
}
