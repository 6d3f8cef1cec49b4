//! Warnings about what the depths rest on.

use echolith_core::Setting::AntennaHeight;
use echolith_core::statistics::median;
use echolith_core::{LIGHT_M_PER_NS, Radargram, Setting, Velocity, Warning, WarningKind};

use super::Findings;
use super::echoes::Echo;
use super::size::Size;
use crate::cylinder::Geometry;

pub(super) struct Doubts<'a> {
    pub radargram: &'a Radargram,
    /// The given one.
    pub velocity: Option<Velocity>,
    pub period_ns: f64,
    pub is_scaled: bool,
    /// `None` where times have no origin.
    pub geometry: Option<Geometry>,
}

impl Doubts<'_> {
    pub fn add_to(&self, findings: &mut Findings, echoes: &[Echo], sizes: &[Size]) {
        let antenna = &self.radargram.antenna;
        let velocities = || sizes.iter().filter_map(|size| size.fitted_velocity);
        if let (None, Some(height_m)) = (antenna.height_m, findings.antenna_height_m) {
            let other = if self.velocity.is_some() { ", and check the given speed" } else { "" };
            let message = format!(
                "by travel time, depths rest on an antenna height of {height_m:.3} m, estimated from the echoes; if it was on the ground, give {AntennaHeight} = 0{other}"
            );
            findings
                .warnings
                .push(Warning::new(WarningKind::EstimatedHeight, message).needs(AntennaHeight));
        } else if let Some((given, fitted)) = self.velocity.zip(median(velocities()))
            && !(0.8..1.3).contains(&(fitted / given.m_per_ns()))
        {
            findings.warn(WarningKind::VelocityMismatch, format!(
"by travel time, depths use the given {:.3} m/ns, but the hyperbolas suggest {fitted:.3} m/ns",
                given.m_per_ns()
            ));
        }
        if self.is_scaled
            && antenna.separation_m.is_none()
            && echoes.iter().any(|echo| echo.top_ns < 3.0 * self.period_ns)
        {
            findings.ask(WarningKind::UnknownSeparation, Setting::AntennaSeparation, "the antenna separation is unknown, which makes fitted velocities of shallow targets too high");
        }
        if self.velocity.is_none()
            && findings.antenna_height_m.is_none()
            && velocities().any(|velocity| velocity > 0.21)
        {
            let message = format!(
                "by travel time, some hyperbolas are too flat for soil; if the antenna was off the ground, give {AntennaHeight} or {}",
                Setting::Velocity
            );
            findings
                .warnings
                .push(Warning::new(WarningKind::ImplausibleVelocity, message).needs(AntennaHeight));
        }
        if let Some(Geometry { separation_m, height_m }) = self.geometry
            && let surface_ns = (2.0 * height_m).hypot(separation_m) / LIGHT_M_PER_NS
            && echoes.iter().any(|echo| echo.top_ns < surface_ns - self.period_ns)
        {
            findings.warn(WarningKind::ImplausibleGeometry, format!(
"some echoes come before any wave could return from the ground, with antennas {separation_m} m apart and {height_m} m up; check both, which are in metres"
            ));
        }
    }
}
