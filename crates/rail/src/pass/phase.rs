//! Which half of a rhythm is the sleepers, and which the cribs between them.
//!
//! A sleeper's echo comes first, bends down on both sides, and is alike from one to the next. Each
//! cue below changes its sign when the rhythm is moved by half a turn.

use echolith_signal::Complex32;
use ndarray::{Array2, ArrayView1, s};

use super::rhythm::first_above;
use super::{PERIOD, Pass};

/// The weights of the cues, from a logistic regression on 196 simulated passes of 200 to 1000 MHz, in
/// 2D and 3D: for a surface whose echo comes clear of the direct wave, and for any other.
const CLEAR: [f32; 7] = [0.0, 2.73, 0.0, 3.34, 0.0, 0.0, -5.22];
const ANY: [f32; 7] = [-2.31, -3.04, -0.25, 5.17, 3.85, 7.65, -5.21];
/// The periods after the direct wave begins, and the frequency, from which an echo is clear of it.
const CLEAR_FROM: (f64, f64) = (1.4, 350.0);
/// With less evidence than this, as the logarithm of the odds, neither half is chosen.
pub(super) const LEAST_EVIDENCE: f32 = 0.5;

/// Analytic signals of a stretch. All but the first start at `first_row`.
pub(super) struct Cues {
    /// The mean trace.
    pub common: Array2<Complex32>,
    /// What repeats once, twice and three times in a turn.
    pub harmonics: Array2<Complex32>,
    /// What does not repeat, in each column.
    pub rest: Array2<Complex32>,
    pub first_row: usize,
    /// The row, from there, at which the harmonics begin.
    pub front: usize,
}

impl Cues {
    /// The logarithm of the odds that sleepers lie at whole turns of `phase`.
    pub fn for_sleepers(&self, phase: &[f64], pass: &Pass) -> f32 {
        let until = |rows: usize| {
            (self.front + 1).saturating_sub(PERIOD / 2)..self.rest.ncols().min(self.front + rows)
        };
        let top = until(PERIOD / 2);
        let common = self.common.slice(s![0, self.first_row..]);
        let [common, first, second] = [common, self.harmonics.row(0), self.harmonics.row(1)]
            .map(|wave| wave.slice_move(s![top.clone()]));
        let product = |a: ArrayView1<Complex32>, b: ArrayView1<Complex32>| {
            a.iter().zip(b).map(|(a, b)| a * b.conj()).sum::<Complex32>()
        };
        let size = |wave| product(wave, wave).re.sqrt().max(1e-12);
        let lead = product(first, common) / (size(first) * size(common));
        let shift = lead * (size(first) / size(common)).min(1.0);
        let bend = product(second, first) / (size(first) * (size(second) + 0.05 * size(first)));

        let stones =
            self.rest.slice(s![.., until(PERIOD / 2 + pass.time.interval_ns().recip() as usize)]);
        let scatter = stones.rows().into_iter().map(|column| product(column, column).re.sqrt());
        let (on_sleepers, all) =
            scatter.zip(phase).fold((0.0, 1e-12), |(on, all), (size, phase)| {
                (on + size * phase.cos() as f32, all + size)
            });

        let direct =
            first_above(self.common.row(0).mapv(Complex32::norm).view(), 0.05).unwrap_or(0);
        let periods = ((self.first_row + self.front) as f64 - direct as f64) / PERIOD as f64;
        let is_clear = periods > CLEAR_FROM.0 && pass.frequency_mhz() > CLEAR_FROM.1;
        let cues = [lead.re, lead.im, bend.re, bend.im, shift.re, shift.im, on_sleepers / all];
        cues.iter().zip(if is_clear { CLEAR } else { ANY }).map(|(cue, weight)| cue * weight).sum()
    }
}
