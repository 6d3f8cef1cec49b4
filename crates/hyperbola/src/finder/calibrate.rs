//! What holds for a whole line: its time zero, and how high the antenna was carried.

use echolith_core::statistics::peak_offset;
use echolith_core::{LIGHT_M_PER_NS, Radargram, Velocity};
use rayon::prelude::*;

use super::Finder;
use super::echoes::{Echo, Echoes};
use super::image::TYPICAL_VELOCITY;
use super::ramp;
use super::size::TYPICAL_RADIUS_WAVELENGTHS;
use crate::cylinder::Geometry;
use crate::tpfc::{Pick, Tpfc};

/// The clearest few targets settle it.
const TARGETS_USED: usize = 6;
const PICKS_USED: usize = 32;
/// The least echo from the surface, relative to the direct wave.
const FAINTEST_SURFACE: f32 = 0.04;
/// Few soils are faster than this, so hyperbolas that are have been partly in air.
const FASTEST_SOIL: f64 = 0.18;
/// Only a drone or a boom holds an antenna higher, which is too rare for curves alone to show.
const HIGHEST_CARRIED_M: f64 = 1.0;
/// Air has nothing to scatter, so the level before a far surface's echo is under this share of it.
const QUIET: f32 = 0.25;

/// What the depths of a line rest on, besides the wave speed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Calibration {
    /// When the pulse left the transmitter, on the line's time axis.
    pub time_zero_ns: Option<f64>,
    /// Given, or estimated where the echoes show one.
    pub antenna_height_m: Option<f64>,
}

impl Finder {
    /// Takes time zero and the antenna's height from the line where it has them, and otherwise from
    /// its direct wave and its `objects`.
    pub fn calibrate(&self, radargram: &Radargram, objects: &Echoes) -> Calibration {
        let Some(pulse) = objects.pulse else { return Calibration::default() };
        let can_fit = pulse.is_timed && radargram.distances_m().is_some();
        let separation_m = radargram.antenna.separation_m.unwrap_or(0.0);
        Calibration {
            time_zero_ns: pulse.is_timed.then_some(pulse.zero_ns),
            antenna_height_m: match radargram.antenna.height_m {
                None if can_fit => height_m(objects, separation_m, self.velocity),
                given => given,
            },
        }
    }
}

/// The height in metres, or `None` if nothing shows that the antenna was off the ground.
///
/// A layer of air flattens every hyperbola towards the speed of light. With the ground's velocity
/// known, that flattening gives the height. Without it, only the far limbs tell air from fast
/// ground, so they must fit clearly better, or the hyperbolas be too flat for any soil.
fn height_m(objects: &Echoes, separation_m: f64, velocity: Option<Velocity>) -> Option<f64> {
    let (period_ns, background) = (objects.period_ns()?, objects.background.as_ref()?);
    // An arch without limbs is flat in any ground.
    let mut targets: Vec<&Echo> =
        objects.echoes.iter().filter(|echo| echo.score >= 0.5 && echo.shape > 0.0).collect();
    targets.sort_by(|a, b| b.score.total_cmp(&a.score));
    targets.truncate(TARGETS_USED);
    let thinned = |target: &&Echo| {
        target
            .picks
            .iter()
            .step_by(target.picks.len().div_ceil(PICKS_USED).max(1))
            .copied()
            .collect()
    };
    let picks: Vec<Vec<Pick>> = targets.iter().map(thinned).collect();
    let shallowest = targets.iter().min_by(|a, b| a.top_ns.total_cmp(&b.top_ns))?;

    let radius_m = TYPICAL_RADIUS_WAVELENGTHS
        * velocity.map_or(TYPICAL_VELOCITY, Velocity::m_per_ns)
        * period_ns;
    // A geometric mean, so that one badly followed echo does not decide.
    let misfit = |height_m: f64, radius_m: Option<f64>, velocity: Option<Velocity>| {
        let tpfc = Tpfc {
            geometry: Geometry { separation_m, height_m },
            velocity,
            radius_m,
            robust: false,
            ..Tpfc::default()
        };
        let rms = |picks: &Vec<Pick>| {
            tpfc.fit(picks).map_or(period_ns, |fit| fit.rms_ns).hypot(0.004 * period_ns)
        };
        (picks.iter().map(rms).map(f64::ln).sum::<f64>() / targets.len() as f64).exp()
    };
    let raised = |height_m: f64| misfit(height_m, Some(radius_m), velocity);
    let level = |row: usize| background.values[row].norm();
    let envelope = |time_ns: f64| level(background.row(time_ns));
    let surface_ns = |height_m: f64| 2.0 * height_m.hypot(separation_m / 2.0) / LIGHT_M_PER_NS;
    let surface =
        |height_m: f64| envelope(surface_ns(height_m)) / envelope(separation_m / LIGHT_M_PER_NS);
    let period_m = LIGHT_M_PER_NS * period_ns / 2.0;

    let grounded = misfit(0.0, None, velocity);
    let heights_m = std::iter::successors(Some(0.04 * period_m), |height_m| Some(height_m * 1.1));
    let possible_m: Vec<f64> =
        heights_m.take_while(|&height_m| surface_ns(height_m) < shallowest.top_ns).collect();
    let (best_m, best) = possible_m
        .into_par_iter()
        .map(|height_m| (height_m, raised(height_m)))
        .min_by(|a, b| a.1.total_cmp(&b.1))?;
    let is_fast = shallowest.curve.velocity > FASTEST_SOIL;
    // Below these heights the antenna couples into the ground directly, and rays do not describe it.
    let (least_periods, most_misfit) = match velocity {
        Some(_) => (0.2, 1.6),
        None => (
            0.8 - 0.3 * ramp(shallowest.curve.velocity, FASTEST_SOIL, 0.22),
            if is_fast { 1.2 } else { 0.8 },
        ),
    };
    let has_quiet_before = |height_m: f64| {
        let mut before =
            background.row(separation_m / LIGHT_M_PER_NS)..background.row(surface_ns(height_m));
        before.any(|row| level(row) < QUIET * envelope(surface_ns(height_m)))
    };
    let is_credible = |height_m: f64, misfit: f64| {
        height_m > least_periods * period_m
            && (height_m < HIGHEST_CARRIED_M || has_quiet_before(height_m))
            && misfit < most_misfit * grounded
            && surface(height_m) > FAINTEST_SURFACE
    };

    // An echo from the surface that stands clear of the direct wave gives the height best.
    let rows = background.row(separation_m / LIGHT_M_PER_NS + 1.5 * period_ns).max(1)
        ..background.row(shallowest.top_ns);
    let peaks = rows.filter(|&row| level(row) > level(row - 1) && level(row) >= level(row + 1));
    let echoed_m = peaks.max_by(|&a, &b| level(a).total_cmp(&level(b))).map(|row| {
        let time_ns =
            background.time.at(row as f64 + peak_offset([row - 1, row, row + 1].map(level)));
        ((LIGHT_M_PER_NS * time_ns).powi(2) - separation_m.powi(2)).sqrt() / 2.0
    });
    let is_surface = |&height_m: &f64| {
        let misfit = raised(height_m);
        misfit < 1.5 * best && is_credible(height_m, misfit)
    };
    echoed_m.filter(is_surface).or(is_credible(best_m, best).then_some(best_m))
}
