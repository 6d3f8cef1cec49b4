//! The strongest smooth paths through a line, by dynamic programming.

use echolith_core::statistics::{median, quantile};
use ndarray::{Array1, Array2, ArrayView1, Zip, s};

use crate::Complex32;
use crate::echoes::Echoes;

/// The most samples by which a path moves from one column to the next.
const MAX_STEP: usize = 4;
/// What a move of one sample costs, in strongest echoes; it grows with the square.
const STIFFNESS: f64 = 0.07;
/// In columns, which lie about a quarter of the averaging's deviation apart.
const MAX_GAP: usize = 8;
/// An echo is lost where it falls below this share of its usual strength,
const FADED: f32 = 0.25;
/// or stands no higher than this many times the quiet parts of the traces around it.
const ABOVE_NOISE: f32 = 2.2;

/// The envelope at every `step` traces, after averaging over `sigma` traces along the slope that
/// makes it strongest. What runs along the line stays, and the echoes of stones cancel.
pub(super) fn steered_envelope(
    analytic: &Array2<Complex32>,
    sigma: f64,
    step: usize,
) -> Array2<f32> {
    let (traces, len) = analytic.dim();
    let reach = (2.5 * sigma) as usize;
    let mut envelope = Array2::<f32>::zeros((traces.div_ceil(step), len));
    Zip::indexed(envelope.rows_mut()).par_for_each(|column, mut envelope| {
        let middle = column * step;
        for tilt in -2..=2 {
            let (mut sum, mut total) = (Array1::<Complex32>::zeros(len), 0.0);
            for trace in middle.saturating_sub(reach)..traces.min(middle + reach + 1) {
                let away = (trace as f64 - middle as f64) / sigma;
                let shift = (away * f64::from(tilt) * Echoes::PERIOD as f64 / 4.0).round() as isize;
                let (weight, lost) =
                    ((-0.5 * away * away).exp() as f32, shift.unsigned_abs().min(len));
                let (to, from) = if shift < 0 { (lost, 0) } else { (0, lost) };
                let source = analytic.slice(s![trace, from..from + len - lost]);
                sum.slice_mut(s![to..to + len - lost])
                    .zip_mut_with(&source, |sum, value| *sum += value * weight);
                total += weight;
            }
            envelope.zip_mut_with(&sum, |best, sum| *best = best.max(sum.norm() / total));
        }
    });
    envelope
}

/// The sample of `count` boundaries in each column, from the top. The ground begins at the sample
/// `surface`, and without `seeds` they lie below `clear`.
pub(super) fn boundaries(
    envelope: &Array2<f32>,
    [surface, clear]: [f64; 2],
    count: usize,
    seeds: &[f64],
) -> Vec<Vec<usize>> {
    let (period, len) = (Echoes::PERIOD, envelope.ncols());
    let usual = crate::median_trace(envelope.view());
    let floor = |sample: usize| {
        let around =
            usual.slice(s![sample.saturating_sub(2 * period)..len.min(sample + 2 * period)]);
        quantile(&mut around.to_vec(), 0.25).unwrap_or(0.0)
    };
    let floors: Vec<f32> = (0..len).map(floor).collect();
    // Only what stands above the clutter at its depth scores, and peaks score most, so that no path
    // rides on ringing or on the flank of a stronger echo.
    let mut score = Array2::from_shape_fn(envelope.dim(), |(column, sample)| {
        let around = envelope
            .slice(s![column, sample.saturating_sub(period / 2)..len.min(sample + period / 2 + 1)]);
        let (own, gain) =
            (envelope[[column, sample]], ((sample as f64 - surface).max(0.0) as f32).sqrt());
        let is_hidden = (sample as f64) < clear && seeds.is_empty();
        if is_hidden {
            0.0
        } else {
            ((own - 1.5 * floors[sample]).max(0.0) * gain).sqrt() * (own / highest(around)).powi(2)
        }
    });
    let mut paths: Vec<Vec<usize>> = Vec::new();
    for index in 0..count {
        let path = best(&score, seeds.get(index).map(|&seed| seed.round() as usize));
        for (mut column, &sample) in score.rows_mut().into_iter().zip(&path) {
            column
                .slice_mut(s![sample.saturating_sub(period)..len.min(sample + period + 1)])
                .fill(0.0);
        }
        paths.push(path);
    }
    // Paths may cross; the boundaries that they follow do not.
    for column in 0..envelope.nrows() {
        let mut samples: Vec<usize> = paths.iter().map(|path| path[column]).collect();
        samples.sort_unstable();
        paths.iter_mut().zip(samples).for_each(|(path, sample)| path[column] = sample);
    }
    paths
}

fn highest(values: ArrayView1<f32>) -> f32 {
    values.fold(f32::MIN_POSITIVE, |highest, &value| highest.max(value))
}

/// Whether a path is on an echo in each column.
pub(super) fn is_seen(envelope: &Array2<f32>, path: &[usize]) -> Vec<bool> {
    let around = |column: usize, reach: usize| {
        envelope.slice(s![
            column,
            path[column].saturating_sub(reach)..envelope.ncols().min(path[column] + reach + 1)
        ])
    };
    let columns = || 0..path.len();
    let usual = median(columns().map(|column| envelope[[column, path[column]]])).unwrap_or(0.0);
    let noise = median(
        columns()
            .filter_map(|column| quantile(&mut around(column, 3 * Echoes::PERIOD).to_vec(), 0.25)),
    );
    let least = (FADED * usual).max(ABOVE_NOISE * noise.unwrap_or(0.0));
    let is_seen = |column: usize| {
        let own = envelope[[column, path[column]]];
        own > least.max(1e-4 * highest(envelope.row(column)))
            && own > 0.7 * highest(around(column, Echoes::PERIOD / 2))
    };
    let mut seen: Vec<bool> = columns().map(is_seen).collect();
    let runs: Vec<(bool, usize)> =
        seen.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
    // A gap that the averaging spans is no gap, if the echo is sure on both sides.
    let mut first = runs[0].1;
    for around in runs.windows(3) {
        let (is_seen, len) = around[1];
        if !is_seen && len <= MAX_GAP.min(around[0].1).min(around[2].1) {
            seen[first..first + len].fill(true);
        }
        first += len;
    }
    seen
}

/// The sample in each column of the path that gathers most `score`, less the cost of its moves.
/// It starts near `seed` if there is one.
pub(super) fn best(score: &Array2<f32>, seed: Option<usize>) -> Vec<usize> {
    let (columns, len) = score.dim();
    let near_seed =
        |sample: usize| seed.is_none_or(|seed| seed.abs_diff(sample) <= Echoes::PERIOD / 2);
    let cost = STIFFNESS * f64::from(median(score.rows().into_iter().map(highest)).unwrap_or(0.0));
    let mut totals: Vec<f64> =
        (0..len).map(|sample| if near_seed(sample) { 0.0 } else { f64::MIN }).collect();
    let mut moves = Array2::<i8>::zeros((columns, len));
    for (column, mut moves) in score.rows().into_iter().zip(moves.rows_mut()) {
        let arrive = |sample: usize| {
            let mut best = (totals[sample], sample);
            let sources = totals.iter().enumerate().take(sample + MAX_STEP + 1);
            for (from, total) in sources.skip(sample.saturating_sub(MAX_STEP)) {
                let total = total - cost * from.abs_diff(sample).pow(2) as f64;
                best = if total > best.0 { (total, from) } else { best };
            }
            moves[sample] = (best.1 as isize - sample as isize) as i8;
            best.0 + f64::from(column[sample])
        };
        totals = (0..len).map(arrive).collect();
    }
    let mut path =
        vec![(0..len).max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0); columns];
    for column in (1..columns).rev() {
        path[column - 1] = path[column].saturating_add_signed(moves[[column, path[column]]].into());
    }
    path
}
