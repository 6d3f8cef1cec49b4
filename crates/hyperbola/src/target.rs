use serde::Serialize;

/// How a target was measured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// From the time of its top, and the velocity at which hyperbolas focus.
    #[default]
    TravelTime,
    /// From its whole echo: by the [`Finder`](crate::Finder) under a shielded antenna, and by
    /// [`WaveformFit`](crate::WaveformFit) in a simulation.
    Waveform,
}

/// What a target is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Material {
    /// A conductor.
    Metal,
    /// Wood, water, air or plastic.
    Dielectric,
}

/// A buried object. What the data cannot tell is `None`.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Target {
    /// The trace nearest its apex, from 0.
    pub trace: usize,
    /// The antennas' midpoint above it, in the file's own coordinates.
    pub x_m: Option<f64>,
    /// When the echo from its top peaks at the apex, on the radargram's time axis.
    pub time_ns: f64,
    /// Depth of its top below the ground surface.
    pub top_depth_m: Option<f64>,
    /// Depth of its centre; known only with the diameter.
    pub centre_depth_m: Option<f64>,
    /// Its diameter, if the echo shows one well beyond its error.
    pub diameter_m: Option<f64>,
    /// The standard deviation of the diameter.
    pub diameter_sd_m: Option<f64>,
    /// The wave speed that the depth rests on, given or fitted.
    pub velocity_m_per_ns: Option<f64>,
    /// From 0 to 1. From the apex network it is about the chance that it is real; from the other
    /// finders it only ranks targets.
    pub score: f64,
    /// The standard deviation of the depth of its top.
    pub top_depth_sd_m: Option<f64>,
    /// What the depths, the diameter and the velocity come from.
    pub method: Method,
    /// The share of its echo's energy that the best cylinder explains, if that is at least half.
    pub explained: Option<f64>,
    /// What it is made of.
    pub material: Option<Material>,
    /// Its own relative permittivity: about 1 for a void, 10 to 35 for a live root, 80 for water.
    pub permittivity: Option<f64>,
    /// The conductivity of the soil above it. `None` for field data: an uncalibrated gain cannot
    /// be separated from attenuation.
    pub soil_conductivity_s_per_m: Option<f64>,
    /// Its echo came through the air, as from a wall, a tree or a wire. It has no depth.
    pub above_ground: bool,
    /// The wave speed at which its own hyperbola focuses. An oblique crossing makes that too high.
    pub hyperbola_velocity_m_per_ns: Option<f64>,
    /// How obliquely its depth takes it to cross the line: 1 at a right angle. `None` if the depth
    /// does not rest on that, as with a given velocity.
    #[serde(skip)]
    pub assumed_cosine: Option<f64>,
    /// The fitted curve as `[trace, time_ns]` points, as far as the fit used it.
    #[serde(skip)]
    pub curve: Vec<[f64; 2]>,
}
