//! A search for hyperbolas that needs no training. `docs/locate.md` describes the method.

mod apexes;
mod background;
mod curve;
mod doubts;
mod evidence;
mod follow;
mod height;
mod image;
mod picks;
mod proposals;
mod repeats;
mod scan;
mod search;
mod size;
mod traces;
mod trial;

use std::fmt::Display;

use echolith_core::{Progress, Radargram, Setting, Velocity, Warning, WarningKind, check_finite};
use echolith_signal::{DirectWave, dominant_frequency_mhz};
use rayon::prelude::*;
use serde::Serialize;

pub use self::apexes::Apex;
use self::doubts::Doubts;
use self::evidence::Echo;
use self::image::{Image, TYPICAL_VELOCITY};
use self::picks::Followed;
use self::proposals::Proposed;
pub use self::proposals::{Proposal, Proposer, Regions};
use self::traces::Traces;
use crate::cylinder::Geometry;
use crate::error::{Error, Result};
use crate::target::Target;

/// Fewer traces than this cannot show both limbs of a curve.
const MIN_TRACES: usize = 7;

/// The spacing at which a line that has none is shown to a detector.
const BOXES_TRACES_PER_WAVELENGTH: usize = 24;

/// Finds and measures the objects under a line, from raw or processed traces.
///
/// ```
/// use echolith_core::{Radargram, ndarray::Array2};
/// use echolith_hyperbola::Finder;
///
/// // A direct wave at 2 ns, and a point 0.4 m below x = 1 m in ground of 0.1 m/ns.
/// let ricker = |t: f32| (1.0 - 20.0 * t * t) * (-10.0 * t * t).exp();
/// let samples = Array2::from_shape_fn((101, 400), |(trace, sample)| {
///     let (x_m, time_ns) = (0.02 * trace as f32, 0.05 * sample as f32 - 2.0);
///     ricker(time_ns) - 0.1 * ricker(time_ns - 20.0 * (x_m - 1.0).hypot(0.4))
/// });
/// let mut radargram = Radargram::new(samples, 0.05)?;
/// radargram.line.spacing_m = Some(0.02);
///
/// let targets = Finder::default().find(&radargram)?.targets;
/// assert_eq!((targets.len(), targets[0].trace), (1, 50));
/// assert!((targets[0].top_depth_m.unwrap() - 0.4).abs() < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Finder {
    /// The wave speed in the ground; fitted to each hyperbola if `None`.
    pub velocity: Option<Velocity>,
    /// The least score to report, from 0 to 1.
    pub min_score: f64,
    /// Follows the search.
    pub progress: Progress,
}

/// The targets on a line, and what their depths rest on.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// When the pulse left the transmitter, on the radargram's time axis.
    pub time_zero_ns: Option<f64>,
    /// The frequency that the data centres on.
    pub dominant_mhz: Option<f64>,
    /// The antenna's height above the ground: given, or estimated where the echoes show one. With
    /// `None`, depths take the antenna to be on the ground.
    pub antenna_height_m: Option<f64>,
    /// In order of their trace.
    pub targets: Vec<Target>,
    /// What limits these results.
    #[serde(flatten, serialize_with = "Warning::serialize_all")]
    pub warnings: Vec<Warning>,
    /// The line as the search saw it: filtered, gained and without its background.
    #[serde(skip)]
    pub enhanced: Option<Radargram>,
}

impl Default for Finder {
    fn default() -> Self {
        Self { velocity: None, min_score: Self::DEFAULT_MIN_SCORE, progress: Progress::default() }
    }
}

impl Finder {
    /// The score at which an echo is as likely an object as not.
    pub const DEFAULT_MIN_SCORE: f64 = 0.5;

    /// Searches the line. Time zero, antenna separation and height are taken from the radargram
    /// where it has them.
    pub fn find(&self, radargram: &Radargram) -> Result<Findings> {
        self.find_in(radargram, Regions::Search)
    }

    /// As [`Finder::find`], but a detector's boxes may say where the hyperbolas are.
    pub fn find_in(&self, radargram: &Radargram, regions: Regions) -> Result<Findings> {
        self.find_with(radargram, regions, |_| vec![])
    }

    /// As [`Finder::find_in`]. `more` is shown the apexes that were found, and returns others, which
    /// are [measured](Finder::measure) with them.
    pub fn find_with(
        &self,
        radargram: &Radargram,
        regions: Regions,
        more: impl FnOnce(&[Apex]) -> Vec<Apex>,
    ) -> Result<Findings> {
        self.findings(radargram, |traces, distances_m| {
            let (image, echoes) = match distances_m {
                Some(distances_m) => {
                    let image = Image::new(traces, distances_m);
                    let proposed = regions.propose(&image)?;
                    self.search(image, self.velocity, &proposed)?
                }
                None => self.search_every_scale(traces, radargram.traces(), regions)?,
            };
            let rise_rows = traces.rise_rows(&image);
            let follow = |echo: Echo| Followed::new(&image, echo.curve, echo.score(), rise_rows);
            let mut followed: Vec<_> = echoes.into_par_iter().map(follow).collect();
            let found = Vec::from_iter(followed.iter().map(|echo| Apex::of(echo, &image, traces)));
            let others = more(&found);
            apexes::check(&others, radargram)?;
            let even =
                || apexes::evenly(radargram, image.length_m() / (radargram.traces() - 1) as f64);
            let distances_m = distances_m.map_or_else(even, <[f64]>::to_vec);
            followed.extend(self.follow(&others, &distances_m, &image, traces));
            Ok((image, followed))
        })
    }

    /// Measures the echoes that `follow` picks, from the traces and their distances along the line.
    fn findings(
        &self,
        radargram: &Radargram,
        follow: impl FnOnce(&Traces, Option<&[f64]>) -> Result<(Image, Vec<Followed>)>,
    ) -> Result<Findings> {
        self.check(radargram)?;
        let mut findings =
            Findings { dominant_mhz: dominant_frequency_mhz(radargram), ..Findings::default() };
        let Some(mhz) = findings.dominant_mhz.filter(|_| radargram.traces() >= MIN_TRACES) else {
            findings.warn(WarningKind::TooLittleSignal, format!("nothing was searched: that takes at least {MIN_TRACES} traces with a signal in them"));
            return Ok(findings);
        };
        let direct_wave = DirectWave::pick(radargram, mhz);
        findings.time_zero_ns =
            radargram.time_zero_ns.or(direct_wave.as_ref().map(|wave| wave.time_zero_ns));
        let zero_ns = findings.time_zero_ns.unwrap_or(radargram.time().start_ns());
        let traces = Traces::new(radargram, mhz, zero_ns, direct_wave.map(|wave| wave.peak_ns))?;

        let distances_m = radargram.distances_m();
        let (image, followed) = follow(&traces, distances_m.as_deref())?;
        drop(traces);
        if image.column_m > TYPICAL_VELOCITY * image.period_ns {
            findings.warn(
                WarningKind::Undersampled,
                "the traces are over a wavelength apart, so small objects can fall between them",
            );
        }

        // Depths and speeds need a scale along the line and an origin in time.
        let is_scaled = distances_m.is_some();
        let is_timed = findings.time_zero_ns.is_some();
        if !is_scaled {
            findings.ask(
                WarningKind::UnknownSpacing,
                Setting::TraceSpacing,
                "the line has no trace spacing, so positions and fitted depths are unknown",
            );
        }
        if !is_timed {
            findings.ask(
                WarningKind::UnknownTimeZero,
                Setting::TimeZero,
                "there is no direct wave to take time zero from, so depths are unknown",
            );
        }
        let separation_m = radargram.antenna.separation_m.unwrap_or(0.0);
        let can_fit = is_scaled && is_timed;
        findings.antenna_height_m = match radargram.antenna.height_m {
            None if can_fit => height::estimate(&image, &followed, separation_m, self.velocity),
            given => given,
        };
        let sizer = size::Sizer {
            geometry: Geometry { separation_m, height_m: findings.antenna_height_m.unwrap_or(0.0) },
            velocity: self.velocity,
            period_ns: image.period_ns,
            can_fit,
            is_height_estimated: findings.antenna_height_m != radargram.antenna.height_m,
        };
        let sizes: Vec<_> = followed.par_iter().map(|echo| sizer.size(echo)).collect();
        for (echo, size) in followed.iter().zip(&sizes) {
            let trace = image.trace_at(echo.curve.x_m);
            let top_depth_m = size.top_depth_m.filter(|_| is_timed);
            findings.targets.push(Target {
                trace: trace.round() as usize,
                x_m: radargram.line.position_m(trace).filter(|_| is_scaled),
                time_ns: echo.top_ns + zero_ns,
                top_depth_m: top_depth_m.map(|(depth_m, _)| depth_m),
                centre_depth_m: top_depth_m
                    .zip(size.diameter_m)
                    .map(|(top, diameter)| top.0 + diameter.0 / 2.0),
                diameter_m: size.diameter_m.map(|(diameter_m, _)| diameter_m),
                diameter_sd_m: size.diameter_m.map(|(_, sd_m)| sd_m),
                velocity_m_per_ns: self.velocity.map(Velocity::m_per_ns).or(size.fitted_velocity),
                score: echo.score,
                top_depth_sd_m: top_depth_m.map(|(_, sd_m)| sd_m),
                curve: size
                    .curve
                    .iter()
                    .map(|&[x_m, time_ns]| [image.trace_at(x_m), time_ns + zero_ns])
                    .collect(),
                assumed_cosine: self.velocity.is_none().then_some(1.0),
                ..Target::default()
            });
        }
        findings
            .targets
            .sort_by(|a, b| a.trace.cmp(&b.trace).then(a.time_ns.total_cmp(&b.time_ns)));
        let geometry = is_timed.then_some(sizer.geometry);
        let doubts = Doubts {
            radargram,
            velocity: self.velocity,
            period_ns: image.period_ns,
            is_scaled,
            geometry,
        };
        doubts.add_to(&mut findings, &followed, &sizes);
        findings.enhanced = image.to_radargram(radargram, zero_ns);
        Ok(findings)
    }

    /// Refuses a line that cannot be searched, or settings that make no sense.
    pub fn check(&self, radargram: &Radargram) -> Result<()> {
        if radargram.line.is_gather {
            return Err(Error::Gather);
        }
        if let Some(step) = radargram.state.erasing_step().or(radargram.depth.map(|_| "depth")) {
            return Err(Error::NoWaveform(step.into()));
        }
        if !(0.0..=1.0).contains(&self.min_score) {
            return Err(echolith_core::Error::OutOfRange {
                name: "the least score",
                value: self.min_score,
                expected: "between 0 and 1",
            }
            .into());
        }
        let lengths = [radargram.antenna.separation_m, radargram.antenna.height_m];
        if !lengths.into_iter().flatten().all(|metres| metres.is_finite() && metres >= 0.0) {
            return Err(Error::Setting(
                "the antenna's separation and height must be finite and not negative".into(),
            ));
        }
        let time = radargram.time();
        if let Some(value) = radargram.time_zero_ns.filter(|&zero_ns| {
            !(time.sample_at(zero_ns) / radargram.samples_per_trace() as f64).abs().lt(&1.0)
        }) {
            return Err(echolith_core::Error::OutOfRange {
                name: "time zero",
                value,
                expected: "within one time window of the first sample",
            }
            .into());
        }
        Ok(check_finite(radargram.samples())?)
    }

    fn search(
        &self,
        image: Image,
        velocity: Option<Velocity>,
        regions: &Proposed,
    ) -> Result<(Image, Vec<Echo>)> {
        let first =
            |echoes| repeats::first_echoes(echoes, &image, velocity.map(Velocity::m_per_ns));
        let searched = || search::echoes(&image, &self.progress).map(first);
        let mut echoes = match regions {
            Proposed::Nothing => searched()?,
            Proposed::Only(boxes) => first(boxes.iter().map(|one| one.echo(&image)).collect()),
            Proposed::Also(boxes) => proposals::combine(searched()?, boxes, &image),
        };
        echoes.retain(|echo| echo.score() >= self.min_score);
        Ok((image, echoes))
    }

    /// Tries spacings from the coarsest that shows a curve down to the finest that leaves room for
    /// one, and keeps that with the most evidence.
    fn search_every_scale(
        &self,
        traces: &Traces,
        count: usize,
        regions: Regions,
    ) -> Result<(Image, Vec<Echo>)> {
        let wavelength_m = TYPICAL_VELOCITY * traces.period_ns;
        let image = |traces_per_wavelength: usize| {
            let distances_m: Vec<f64> = (0..count)
                .map(|trace| trace as f64 * wavelength_m / traces_per_wavelength as f64)
                .collect();
            Image::new(traces, &distances_m)
        };
        // A detector suits the picture to itself, so one spacing serves it.
        let proposed = regions.propose(&image(BOXES_TRACES_PER_WAVELENGTH))?;
        let at_scale = |traces_per_wavelength: usize| {
            let proposed = proposed
                .stretched(BOXES_TRACES_PER_WAVELENGTH as f64 / traces_per_wavelength as f64);
            self.search(image(traces_per_wavelength), None, &proposed)
        };
        let worth = |(_, echoes): &(Image, Vec<Echo>)| {
            echoes.iter().map(|echo| echo.evidence.max(0.1)).sum::<f64>()
        };
        let mut best = at_scale(3)?;
        for traces_per_wavelength in
            (1..).map(|doublings| 3 << doublings).take_while(|&traces| 6 * traces <= count)
        {
            let next = at_scale(traces_per_wavelength)?;
            if worth(&next) > worth(&best) {
                best = next;
            }
        }
        Ok(best)
    }
}

impl Findings {
    pub(crate) fn warn(&mut self, kind: WarningKind, message: impl Display) {
        self.warnings.push(Warning::new(kind, message));
    }

    /// Warns of `cause`, and asks for `setting`.
    pub(crate) fn ask(&mut self, kind: WarningKind, setting: Setting, cause: &str) {
        self.warnings
            .push(Warning::new(kind, format_args!("{cause}; give {setting}")).needs(setting));
    }
}

/// 0 at `low`, 1 at `high`, and straight between.
fn ramp(value: f64, low: f64, high: f64) -> f64 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}
