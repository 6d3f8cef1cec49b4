//! From an image to the echoes in it.

use std::sync::atomic::{AtomicU64, Ordering};

use echolith_core::{Cancelled, Progress};
use rayon::prelude::*;

use super::curve::Curve;
use super::evidence::{Echo, best_echo};
use super::image::Image;
use super::repeats::ROW_LIKENESS;
use super::scan;

/// Few enough for the scan's sums to stay in cache.
const TILE_COLUMNS: usize = 256;
/// Echoes that score less are not taken out of the image.
const LEAST_SCORE: f64 = 0.08;
/// A curve that scores less among the other echoes will not pass once they are gone.
const HOPELESS_SCORE: f64 = 0.002;
/// Limbs are taken out until they have fallen this many periods.
const SUBTRACTED_PERIODS: f64 = 10.0;
/// The clearest echoes go first, so that a doubtful one is judged with its neighbours out of the way.
const ROUNDS: [f64; 3] = [0.6, 0.6, LEAST_SCORE];

/// Works from the surface down. Each echo found is taken out of the image before deeper ones are
/// judged, so the crossing of two limbs is gone by the time it would pass for an apex.
pub(super) fn echoes(image: &Image, progress: &Progress) -> Result<Vec<Echo>, Cancelled> {
    let tiles = image.columns().div_ceil(TILE_COLUMNS);
    let done = AtomicU64::new(0);
    let scan_tile = |tile: usize| {
        let columns = tile * TILE_COLUMNS..((tile + 1) * TILE_COLUMNS).min(image.columns());
        let hopeful =
            |curve| best_echo(image, image, curve).filter(|echo| echo.score() > HOPELESS_SCORE);
        let echoes: Vec<Echo> =
            scan::candidates(image, columns).into_par_iter().filter_map(hopeful).collect();
        progress
            .report(done.fetch_add(1, Ordering::Relaxed) + 1, tiles as u64)
            .map(|()| distinct(echoes, image))
    };
    let mut curves =
        (0..tiles).into_par_iter().map(scan_tile).collect::<Result<Vec<_>, _>>()?.concat();
    curves.sort_by(|a, b| a.apex_ns.total_cmp(&b.apex_ns));

    let mut rest = image.clone();
    let mut found = Vec::new();
    for least in ROUNDS {
        curves.retain(|&curve| {
            let Some(echo) = best_echo(&rest, image, curve) else { return false };
            let is_taken = echo.score() >= least;
            if is_taken {
                rest.subtract(&echo.curve, SUBTRACTED_PERIODS);
            }
            // A doubtful echo of good shape may yet prove to be one of a row.
            if is_taken || (least == LEAST_SCORE && echo.likeness > ROW_LIKENESS) {
                found.push(echo);
            }
            !is_taken
        });
    }
    Ok(found)
}

/// Many rough curves settle on one echo; the best of them stands for it.
fn distinct(mut echoes: Vec<Echo>, image: &Image) -> Vec<Curve> {
    echoes.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    let mut kept: Vec<Curve> = Vec::new();
    for Echo { curve, .. } in echoes {
        let is_same = |other: &Curve| {
            (other.apex_ns - curve.apex_ns).abs() < 0.7 * image.period_ns
                && (other.x_m - curve.x_m).abs() < other.reach_m(0.1 * image.period_ns)
        };
        if !kept.iter().any(is_same) {
            kept.push(curve);
        }
    }
    kept
}
