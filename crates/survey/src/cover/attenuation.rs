//! Taking the effect of cover out of the bars' amplitudes.
//!
//! A deeper bar is weaker even in sound concrete. The strongest bars at each depth are taken to lie in
//! sound concrete, so a line is fitted to the 90th percentile of amplitude against cover.

use echolith_core::statistics::quantile;

use super::Bar;

const SOUND: f64 = 0.9;
/// The steepest loss that is looked for, in dB per metre of cover. A gain can make it a rise.
const STEEPEST: f64 = 1000.0;
/// Fewer bars have no strongest tenth.
const LEAST_BARS: usize = 10;

/// Sets each bar's corrected amplitude, and returns the line's slope in dB per metre.
pub(super) fn correct(bars: &mut [Bar]) -> Option<f64> {
    let points =
        Vec::from_iter(bars.iter().filter_map(|bar| Some([bar.cover_m, bar.amplitude_db?])));
    if points.len() < LEAST_BARS {
        return None;
    }
    // The quantile regression's loss, and its intercept.
    let fit = |slope: f64| {
        let mut rests = Vec::from_iter(points.iter().map(|[cover_m, db]| db - slope * cover_m));
        let level = quantile(&mut rests, SOUND).unwrap_or(0.0);
        (
            rests
                .iter()
                .map(|rest| (SOUND * (rest - level)).max((SOUND - 1.0) * (rest - level)))
                .sum::<f64>(),
            level,
        )
    };
    // The loss is convex in the slope.
    let (mut low, mut high) = (-STEEPEST, STEEPEST);
    while high - low > 0.01 {
        let third = (high - low) / 3.0;
        if fit(low + third).0 < fit(high - third).0 { high -= third } else { low += third }
    }
    let (slope, level) = (low, fit(low).1);
    for bar in bars {
        bar.corrected_db = bar.amplitude_db.map(|db| db - level - slope * bar.cover_m);
    }
    Some(slope)
}
