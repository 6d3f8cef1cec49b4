//! A line after a recipe, cut into the tiles that the page asks for.
//!
//! Where a column stands for several traces it is the strongest of them, since their mean would wipe out
//! the hyperbolas. Of a long line only one trace in sixteen is kept, and closer views are computed again.

use std::sync::atomic::{AtomicU64, Ordering};

use echolith::ndarray::{Array2, ArrayView1, ArrayView2, Axis, CowArray, s};
use echolith::plot::colour_range;
use echolith::signal::{Recipe, Registration};
use echolith::{Progress, Radargram, Result, Stream};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::refusal;

/// Columns and rows.
const TILE: [usize; 2] = [256, 512];
const MOST_WHOLE_SAMPLES: usize = 16 << 20;
const THINNING: usize = 16;
const BLOCK_SAMPLES: usize = 1 << 20;
/// The colour scale rests on about this many samples, and the axes on this many traces.
const SCALE_SAMPLES: usize = 1 << 18;
const MOST_KNOTS: usize = 4096;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

pub struct Section {
    pub id: u64,
    pub recipe: Recipe,
    stream: Stream<'static>,
    /// The strongest of each `step` traces, and its strength.
    kept: Array2<f32>,
    strengths: Vec<f32>,
    step: usize,
    registration: Option<Registration>,
    /// The number of steps that the recording had been through.
    earlier_steps: usize,
}

#[derive(Deserialize)]
pub struct Tile {
    /// A column stands for 2 to the power of the first in traces, and a row for that of the second in samples.
    level: [u8; 2],
    /// Its number across and down.
    at: [u32; 2],
}

fn strength(trace: ArrayView1<f32>) -> f32 {
    let (sum, count) = (f64::from(trace.sum()), trace.len() as f64);
    (f64::from(trace.dot(&trace)) - sum * sum / count) as f32
}

fn strengths(traces: ArrayView2<f32>) -> Vec<f32> {
    traces.outer_iter().into_par_iter().map(strength).collect()
}

/// The index of the largest of each `step` values.
fn strongest(strengths: &[f32], step: usize) -> impl Iterator<Item = usize> {
    (0..strengths.len()).step_by(step).filter_map(move |first| {
        (first..strengths.len().min(first + step))
            .max_by(|&a, &b| strengths[a].total_cmp(&strengths[b]))
    })
}

impl Section {
    pub fn new(
        recorded: &Radargram,
        mut stream: Stream<'static>,
        recipe: Recipe,
        progress: &Progress,
    ) -> Result<Self> {
        stream.block_samples = BLOCK_SAMPLES;
        recipe.apply_to_stream(&mut stream, &progress.part(0, 2))?;
        let (traces, len) = (stream.traces(), stream.head.samples_per_trace());
        let step = if traces * len <= MOST_WHOLE_SAMPLES { 1 } else { THINNING };
        let (mut kept, mut all) = (Array2::zeros((traces.div_ceil(step), len)), Vec::new());
        stream.for_each_block(&progress.part(1, 2), |_, block| {
            let own = strengths(block);
            for index in strongest(&own, step) {
                kept.row_mut(all.len()).assign(&block.row(index));
                all.push(own[index]);
            }
            Ok::<_, echolith::Error>(())
        })?;
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            registration: Registration::new(recorded, &stream.head.history),
            earlier_steps: recorded.history.len(),
            recipe,
            stream,
            kept,
            strengths: all,
            step,
        })
    }

    /// What the page needs to draw its axes.
    pub fn describe(&self) -> Value {
        let (head, traces) = (&self.stream.head, self.stream.traces());
        let mut knots = Vec::from_iter((0..traces).step_by(traces.div_ceil(MOST_KNOTS)));
        knots.extend((knots.last() != Some(&(traces - 1))).then_some(traces - 1));
        let positions_m: Option<Vec<f64>> =
            knots.iter().map(|&trace| head.line.position_m(trace as f64)).collect();
        let tie = self.registration.as_ref().map(|tie| {
            let traces = Vec::from_iter(knots.iter().map(|&trace| tie.traces[trace]));
            json!({ "traces": traces, "delay_ns": tie.delay_ns })
        });
        let depth = head.depth.map(|scale| {
            let [at_zero_m, later_m] = [0.0, 1.0].map(|time_ns| scale.metres(time_ns));
            json!({ "at_zero_m": at_zero_m, "m_per_ns": later_m - at_zero_m, "is_elevation": scale.datum_m.is_some() })
        });
        let applied = head.history[self.earlier_steps..].iter();
        let some = self.kept.len().div_ceil(SCALE_SAMPLES);
        json!({
            "id": self.id,
            "traces": traces,
            "samples": head.samples_per_trace(),
            "start_ns": head.time().start_ns(),
            "interval_ns": head.time().interval_ns(),
            "range": colour_range(self.kept.slice(s![..;some, ..])),
            "tile": TILE,
            "knots": knots,
            "positions_m": positions_m,
            "recorded": tie,
            "depth": depth,
            "marks": Vec::from_iter(head.line.marks.iter().map(|mark| json!([mark.trace, mark.label]))),
            "applied": Vec::from_iter(applied.map(|entry| json!([entry.step, entry.parameters]))),
        })
    }

    /// Its samples, a column after another. It is smaller at the line's edges.
    pub fn tile(&self, Tile { level, at }: Tile) -> Result<Vec<f32>> {
        let [across, down] = level.map(|power| 1usize << power.min(30));
        let (traces, len) = (self.stream.traces(), self.stream.head.samples_per_trace());
        let span = |axis: usize, step: usize, end: usize| {
            let first = (at[axis] as usize).saturating_mul(TILE[axis] * step);
            (first < end).then(|| first..end.min(first + TILE[axis] * step))
        };
        let (traces, samples) = span(0, across, traces)
            .zip(span(1, down, len))
            .ok_or_else(|| refusal("the tile lies outside the line"))?;
        let (block, columns): (CowArray<_, _>, Vec<usize>) = if across < self.step {
            let block = self.stream.read(traces)?;
            let columns = strongest(&strengths(block.view()), across).collect();
            (block.into(), columns)
        } else {
            let kept = traces.start / self.step..traces.end.div_ceil(self.step);
            let columns = strongest(&self.strengths[kept.clone()], across / self.step).collect();
            (self.kept.slice(s![kept, ..]).into(), columns)
        };
        let mut values = Vec::new();
        for column in columns {
            let trace = block.slice(s![column, samples.clone()]);
            match down {
                1 => values.extend(trace),
                _ => values
                    .extend(trace.axis_chunks_iter(Axis(0), down).filter_map(|run| run.mean())),
            }
        }
        Ok(values)
    }

    /// One A-scan, and where it was recorded.
    pub fn trace(&self, trace: usize) -> Result<Value> {
        let trace = trace.min(self.stream.traces() - 1);
        let samples = match self.step {
            1 => self.kept.row(trace).to_vec(),
            _ => self.stream.read(trace..trace + 1)?.row(0).to_vec(),
        };
        let line = &self.stream.head.line;
        let place = line.place(trace as f64);
        Ok(json!({
            "trace": trace,
            "samples": samples,
            "x_m": line.position_m(trace as f64),
            "map_m": place.map(|place| place.map_m),
            "degrees": place.and_then(|place| place.degrees),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_trace_shows_at_every_level_of_a_long_line() {
        let mut samples = Array2::zeros((MOST_WHOLE_SAMPLES / 64 + 5, 64));
        samples[[200_003, 7]] = 8.0;
        let line = Radargram::new(samples, 0.1).unwrap();
        let section =
            Section::new(&line, line.clone().into(), Recipe::default(), &Progress::default());
        let section = section.unwrap();
        assert_eq!(section.step, THINNING);
        for power in 0..12 {
            let column = 200_003 >> power;
            let tile = section.tile(Tile { level: [power, 1], at: [column / 256, 0] }).unwrap();
            assert_eq!(
                (tile[column as usize % 256 * 32 + 3], tile.iter().sum::<f32>()),
                (4.0, 4.0)
            );
        }
        assert!(section.tile(Tile { level: [255, 0], at: [u32::MAX, 0] }).is_err());
    }
}
