//! The strongest smooth paths through an envelope, by dynamic programming.

use echolith_core::statistics::{median, quantile};
use ndarray::{Array2, s};

use crate::echoes::{Echoes, peak_near};
use crate::error::{Result, require};

/// The most samples by which a path moves from one trace to the next.
const MAX_STEP: usize = 4;
/// An echo is lost where it falls below this share of its usual strength,
const FADED: f32 = 0.25;
/// or stands no higher than this many times the quiet parts of the traces around it.
const ABOVE_NOISE: f32 = 2.5;

/// The fractional sample of `count` boundaries in each trace, from the top. They lie below the
/// sample `clear`, and the ground begins at `surface`.
pub(super) fn boundaries(
    envelope: &Array2<f32>,
    surface: f64,
    clear: f64,
    count: usize,
    seeds: &[f64],
    sigma: f64,
) -> Result<Vec<Vec<Option<f64>>>> {
    let (period, len) = (Echoes::PERIOD, envelope.ncols());
    require(clear + (period as f64) < len as f64, "the traces end before any layer could show")?;
    require(
        seeds.iter().all(|seed| (0.0..len as f64).contains(seed)),
        "a start time lies outside the traces",
    )?;
    // Only peaks score, so that no path rides on the flank of a stronger echo.
    let mut score = Array2::from_shape_fn(envelope.dim(), |(trace, sample)| {
        let around = envelope
            .slice(s![trace, sample.saturating_sub(period / 2)..len.min(sample + period / 2 + 1)]);
        let (own, highest) =
            (envelope[[trace, sample]], around.fold(f32::MIN_POSITIVE, |a, &b| a.max(b)));
        let gain = ((sample as f64 - surface).max(0.0) as f32).sqrt();
        if (sample as f64) < clear && seeds.is_empty() {
            0.0
        } else {
            (own * gain).sqrt() * (own / highest).powi(4)
        }
    });
    let mut paths: Vec<Vec<usize>> = Vec::new();
    for index in 0..count {
        let path = best(&score, seeds.get(index).map(|&seed| seed.round() as usize), sigma);
        for (mut trace, &sample) in score.rows_mut().into_iter().zip(&path) {
            trace
                .slice_mut(s![sample.saturating_sub(period)..len.min(sample + period + 1)])
                .fill(0.0);
        }
        paths.push(path);
    }
    // Paths may cross; the boundaries that they follow do not.
    let sorted = |trace: usize| {
        let mut samples: Vec<usize> = paths.iter().map(|path| path[trace]).collect();
        samples.sort_unstable();
        samples
    };
    let by_trace: Vec<Vec<usize>> = (0..envelope.nrows()).map(sorted).collect();
    Ok((0..count)
        .map(|index| {
            timed(envelope, &Vec::from_iter(by_trace.iter().map(|samples| samples[index])))
        })
        .collect())
}

fn timed(envelope: &Array2<f32>, path: &[usize]) -> Vec<Option<f64>> {
    let usual = median(path.iter().enumerate().map(|(trace, &sample)| envelope[[trace, sample]]))
        .unwrap_or(0.0);
    let reach = 3 * Echoes::PERIOD;
    let around = |trace: usize| {
        envelope.slice(s![
            trace,
            path[trace].saturating_sub(reach)..envelope.ncols().min(path[trace] + reach)
        ])
    };
    let noise =
        median((0..path.len()).filter_map(|trace| quantile(&mut around(trace).to_vec(), 0.25)))
            .unwrap_or(0.0);
    let least =
        (FADED * usual).max(ABOVE_NOISE * noise).max(1e-4 * envelope.fold(0f32, |a, &b| a.max(b)));
    let peak = |(trace, &sample): (usize, &usize)| {
        peak_near(envelope.row(trace), sample, Echoes::PERIOD / 3)
            .filter(|_| envelope[[trace, sample]] > least)
    };
    path.iter().enumerate().map(peak).collect()
}

/// The sample in each trace of the path that gathers most `score`, less a cost for every move
/// that grows with `stiffness`, in traces. It starts near `seed` if there is one.
pub(super) fn best(score: &Array2<f32>, seed: Option<usize>, stiffness: f64) -> Vec<usize> {
    let (traces, len) = score.dim();
    let near_seed =
        |sample: usize| seed.is_none_or(|seed| seed.abs_diff(sample) <= Echoes::PERIOD / 2);
    let highest = |trace: ndarray::ArrayView1<f32>| trace.fold(0f32, |a, &b| a.max(b));
    let typical = f64::from(median(score.rows().into_iter().map(highest)).unwrap_or(0.0));
    // A move of one period costs as much as the strongest echo gathers over four times `stiffness`.
    let cost = 4.0 * typical * stiffness / Echoes::PERIOD as f64;
    let mut totals: Vec<f64> =
        (0..len).map(|sample| if near_seed(sample) { 0.0 } else { f64::MIN }).collect();
    let mut moves = Array2::<i8>::zeros((traces, len));
    for (trace, mut moves) in score.rows().into_iter().zip(moves.rows_mut()) {
        let arrive = |sample: usize| {
            let mut best = (totals[sample], sample);
            for from in sample.saturating_sub(MAX_STEP)..len.min(sample + MAX_STEP + 1) {
                let total = totals[from] - cost * from.abs_diff(sample) as f64;
                best = if total > best.0 { (total, from) } else { best };
            }
            moves[sample] = (best.1 as isize - sample as isize) as i8;
            best.0 + f64::from(trace[sample])
        };
        totals = (0..len).map(arrive).collect();
    }
    let mut path =
        vec![(0..len).max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0); traces];
    for trace in (1..traces).rev() {
        path[trace - 1] = path[trace].saturating_add_signed(moves[[trace, path[trace]]].into());
    }
    path
}
