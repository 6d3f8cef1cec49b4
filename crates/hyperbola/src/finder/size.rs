//! The diameter of an object that is large enough for its travel times to show it.

use echolith_core::Velocity;

use super::echoes::Echo;
use crate::cylinder::Geometry;
use crate::tpfc::Tpfc;

/// The error of the top's time, from time zero and the pulse's changing shape, in periods.
const TOP_SD_PERIODS: f64 = 0.15;
/// The error of a pick in periods, and how many along one echo are independent.
const PICK_SD_PERIODS: f64 = 0.02;
const INDEPENDENT_PICKS: f64 = 8.0;
/// The pulse's phase turns with angle, which a travel-time fit reads as this much diameter.
const DIAMETER_SD_WAVELENGTHS: f64 = 0.5;
/// How far both limbs must be seen to fall. With one short, position trades against radius.
const SIZING_DROP_PERIODS: f64 = 2.0;

pub(super) struct Sizer {
    pub geometry: Geometry,
    pub velocity: Option<Velocity>,
    pub period_ns: f64,
}

impl Sizer {
    /// With its standard deviation. It is known only if the limbs themselves show it: against a given
    /// velocity alone, a slightly raised antenna would pass for a large pipe.
    pub fn diameter_m(&self, echo: &Echo) -> Option<(f64, f64)> {
        let shorter_limb_ns =
            echo.picks.first()?.time_ns.min(echo.picks.last()?.time_ns) - echo.top_ns;
        if shorter_limb_ns < SIZING_DROP_PERIODS * self.period_ns {
            return None;
        }
        let repeats = (echo.picks.len() as f64 / INDEPENDENT_PICKS).max(1.0);
        let tpfc = Tpfc {
            geometry: self.geometry,
            pick_sd_ns: PICK_SD_PERIODS * self.period_ns * repeats.sqrt(),
            time_zero_sd_ns: TOP_SD_PERIODS * self.period_ns,
            ..Tpfc::default()
        };
        let free = tpfc.fit(&echo.picks).ok()?;
        let velocity = free.cylinder.velocity_m_per_ns;
        let (diameter_m, sd_m) = free.diameter_m()?;
        let sd_m = sd_m.hypot(DIAMETER_SD_WAVELENGTHS * velocity * self.period_ns);
        let is_consistent =
            self.velocity.is_none_or(|given| (velocity / given.m_per_ns() - 1.0).abs() < 0.15);
        (diameter_m > 3.0 * sd_m && is_consistent).then_some((diameter_m, sd_m))
    }
}
