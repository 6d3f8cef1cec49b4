//! From a line's times to depths, for any velocity.

use echolith_core::LIGHT_M_PER_NS;
use echolith_signal::{AntennaKind, AntennaModel, FirstBreak};

use crate::cylinder::{Cylinder, Geometry};

/// A shielded antenna is no point. Its near field flattens a hyperbola as if the ground went
/// on for this many wavelengths in air above the surface.
const NEAR_FIELD: f64 = 0.07;
/// The error of time zero in periods: by the first break, by a peak or as given, and with no word
/// of the antenna.
const ZERO_SD_PERIODS: [f64; 3] = [0.06, 0.1, 0.2];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Timing {
    pub antenna: AntennaModel,
    /// The direct wave's, if the antenna is shielded and on the ground.
    pub first: Option<FirstBreak>,
    /// Time zero on the line's axis. With `None` it follows from the first break and the velocity.
    pub fixed_zero_ns: Option<f64>,
    /// The rays that go with a fixed time zero.
    pub geometry: Geometry,
    /// Of the echoes.
    pub period_ns: f64,
    /// The spread of the logarithm of a shielded antenna's separation.
    pub separation_sd: f64,
}

impl Timing {
    pub fn separation_m(&self) -> f64 {
        self.antenna.likely_separation_m(self.period_ns)
    }

    pub fn zero_ns(&self, velocity: f64) -> f64 {
        let by_first_break = || self.first.map(|first| self.antenna.surface_ns(first, velocity));
        self.fixed_zero_ns.or_else(by_first_break).unwrap_or(0.0)
    }

    pub fn zero_sd_ns(&self, velocity: f64) -> f64 {
        let is_modelled = self.fixed_zero_ns.is_none();
        let periods = match self.antenna.kind {
            _ if is_modelled => ZERO_SD_PERIODS[0],
            AntennaKind::Unknown | AntennaKind::Shielded => ZERO_SD_PERIODS[2],
            _ => ZERO_SD_PERIODS[1],
        };
        let mut wider = *self;
        wider.antenna.separation_m = Some(self.separation_m() * (1.0 + self.separation_sd));
        (periods * self.period_ns).hypot(wider.zero_ns(velocity) - self.zero_ns(velocity))
    }

    /// The rays along which depths are measured.
    pub fn rays(&self) -> Geometry {
        if self.fixed_zero_ns.is_some() { self.geometry } else { Geometry::default() }
    }

    /// Of a top that echoes at `time_ns` on the line's axis; `None` if that is too early.
    pub fn depth_m(&self, time_ns: f64, radius_m: f64, velocity: f64) -> Option<f64> {
        self.rays().top_depth_m(time_ns - self.zero_ns(velocity), radius_m, velocity)
    }

    /// How far above the ground the antenna seems to send from.
    pub fn near_field_m(&self) -> f64 {
        match self.antenna.kind {
            AntennaKind::Shielded => {
                (NEAR_FIELD * LIGHT_M_PER_NS * self.period_ns - self.geometry.height_m).max(0.0)
            }
            _ => 0.0,
        }
    }

    /// How a hyperbola falls away from its apex: at each distance from it, the delay, and the length
    /// of the way to the axis beside the shortest.
    pub fn moveout(
        &self,
        time_ns: f64,
        radius_m: f64,
        velocity: f64,
    ) -> impl Fn(f64) -> (f64, f64) + use<> {
        let top_depth_m = self.depth_m(time_ns, radius_m, velocity).unwrap_or(0.0)
            + radius_m
            + self.near_field_m();
        let axis = Cylinder { x_m: 0.0, top_depth_m, radius_m: 0.0, velocity_m_per_ns: velocity };
        let geometry = Geometry { separation_m: self.separation_m(), ..self.geometry };
        let apex_ns = axis.travel_time_ns(0.0, geometry);
        move |away_m| {
            let time_ns = axis.travel_time_ns(away_m, geometry);
            (time_ns - apex_ns, time_ns / apex_ns)
        }
    }
}
