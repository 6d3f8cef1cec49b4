//! From picks to a velocity, a depth and, where they allow it, a diameter.

use echolith_core::Velocity;

use super::echoes::Echo;
use crate::cylinder::{Cylinder, Geometry};
use crate::tpfc::{Fit, Pick, Tpfc};

/// What the radius is taken to be until the picks say otherwise, and how firmly.
pub(super) const TYPICAL_RADIUS_WAVELENGTHS: f64 = 0.15;
const RADIUS_SD_WAVELENGTHS: f64 = 0.25;
/// The error of the top's time, from time zero and the pulse's changing shape, in periods.
const TOP_SD_PERIODS: f64 = 0.15;
/// The error of a pick in periods, and how many along one echo are independent.
const PICK_SD_PERIODS: f64 = 0.02;
const INDEPENDENT_PICKS: f64 = 8.0;
/// A given velocity is seldom better than this share.
const GIVEN_VELOCITY_SD: f64 = 0.03;
/// The pulse's phase turns with angle, which a travel-time fit reads as this much diameter.
const DIAMETER_SD_WAVELENGTHS: f64 = 0.5;
/// How far both limbs must be seen to fall. With one short, position trades against radius.
const SIZING_DROP_PERIODS: f64 = 2.0;

pub(super) struct Sizer {
    pub geometry: Geometry,
    pub velocity: Option<Velocity>,
    pub period_ns: f64,
    /// Whether positions are in true metres and times count from a true zero.
    pub can_fit: bool,
    /// An estimated height has used up what the picks say about the radius.
    pub is_height_estimated: bool,
}

/// Lengths come with their standard deviation.
pub(super) struct Size {
    pub fitted_velocity: Option<f64>,
    pub top_depth_m: Option<(f64, f64)>,
    pub diameter_m: Option<(f64, f64)>,
    /// `[x_m, time_ns]`.
    pub curve: Vec<[f64; 2]>,
}

/// The cylinder that best balances the picks against a typical radius.
struct Balanced {
    cylinder: Cylinder,
    velocity_sd: f64,
    /// The fit with nothing held.
    free: Option<Fit>,
}

impl Sizer {
    pub fn size(&self, echo: &Echo) -> Size {
        let balanced = if self.can_fit { self.balanced(echo) } else { None };
        let given =
            self.velocity.map(|given| (given.m_per_ns(), GIVEN_VELOCITY_SD * given.m_per_ns()));
        let velocity = given
            .or(balanced.as_ref().map(|fit| (fit.cylinder.velocity_m_per_ns, fit.velocity_sd)));
        let top_depth_m = velocity.and_then(|(velocity, velocity_sd)| {
            let radius_m = balanced.as_ref().map_or(0.0, |fit| fit.cylinder.radius_m);
            let depth_m = self.geometry.top_depth_m(echo.top_ns, radius_m, velocity)?;
            Some((
                depth_m,
                (TOP_SD_PERIODS * self.period_ns * velocity / 2.0)
                    .hypot(depth_m * velocity_sd / velocity),
            ))
        });
        let time_ns = |x_m: f64| match &balanced {
            Some(fit) => fit.cylinder.travel_time_ns(x_m, self.geometry),
            None => echo.curve.time_ns(x_m) + echo.top_ns - echo.curve.apex_ns,
        };
        let top = [-1.0, -0.5, 0.0, 0.5, 1.0]
            .map(|share| echo.curve.x_m + share * echo.curve.reach_m(0.3 * self.period_ns));
        let mut places: Vec<f64> = echo.picks.iter().map(|pick| pick.x_m).chain(top).collect();
        places.sort_by(f64::total_cmp);
        Size {
            fitted_velocity: balanced.as_ref().map(|fit| fit.cylinder.velocity_m_per_ns),
            top_depth_m,
            diameter_m: balanced.as_ref().and_then(|fit| self.diameter_m(echo, fit.free?)),
            curve: places.into_iter().map(|x_m| [x_m, time_ns(x_m)]).collect(),
        }
    }

    fn fit(&self, picks: &[Pick], radius_m: Option<f64>) -> Option<Fit> {
        let pick_sd_ns = PICK_SD_PERIODS
            * self.period_ns
            * (picks.len() as f64 / INDEPENDENT_PICKS).max(1.0).sqrt();
        let time_zero_sd_ns = TOP_SD_PERIODS * self.period_ns;
        Tpfc {
            geometry: self.geometry,
            velocity: None,
            radius_m,
            robust: true,
            pick_sd_ns,
            time_zero_sd_ns,
        }
        .fit(picks)
        .ok()
    }

    /// Radius and velocity flatten a curve alike. Only long, clean limbs can part them, so the
    /// radius leaves its typical value only as far as the picks insist.
    fn balanced(&self, echo: &Echo) -> Option<Balanced> {
        let wavelength_m = echo.curve.velocity * self.period_ns;
        let (mut radius_m, mut radius_sd_m) =
            (TYPICAL_RADIUS_WAVELENGTHS * wavelength_m, RADIUS_SD_WAVELENGTHS * wavelength_m);
        let free = self.fit(&echo.picks, None).filter(|_| !self.is_height_estimated);
        if let Some((fit, sd)) = free.and_then(|fit| Some((fit, fit.uncertainty?.radius_m))) {
            let excess_m = fit.cylinder.radius_m - radius_m;
            // A radius far beyond its own error is no small object, and the typical one gives way.
            let prior = radius_sd_m.powi(2).max(excess_m.max(0.0).powi(2) - (2.0 * sd).powi(2));
            let trust = prior / (prior + sd * sd);
            radius_m = (radius_m + trust * excess_m).max(0.0);
            radius_sd_m = (prior * (1.0 - trust)).sqrt();
        }
        let fit = self.fit(&echo.picks, Some(radius_m))?;
        let velocity = fit.cylinder.velocity_m_per_ns;
        let larger = self
            .fit(&echo.picks, Some(radius_m + radius_sd_m))
            .map_or(0.0, |larger| larger.cylinder.velocity_m_per_ns);
        Some(Balanced {
            cylinder: fit.cylinder,
            velocity_sd: fit.uncertainty?.velocity_m_per_ns.hypot(larger - velocity),
            free,
        })
    }

    /// Known only if the limbs themselves show it: against a given velocity alone, a slightly
    /// raised antenna would pass for a large pipe.
    fn diameter_m(&self, echo: &Echo, free: Fit) -> Option<(f64, f64)> {
        let shorter_limb_ns =
            echo.picks.first()?.time_ns.min(echo.picks.last()?.time_ns) - echo.top_ns;
        if shorter_limb_ns < SIZING_DROP_PERIODS * self.period_ns {
            return None;
        }
        let velocity = free.cylinder.velocity_m_per_ns;
        let (diameter_m, sd_m) = free.diameter_m()?;
        let sd_m = sd_m.hypot(DIAMETER_SD_WAVELENGTHS * velocity * self.period_ns);
        let is_consistent =
            self.velocity.is_none_or(|given| (velocity / given.m_per_ns() - 1.0).abs() < 0.15);
        (diameter_m > 3.0 * sd_m && is_consistent).then_some((diameter_m, sd_m))
    }
}
