use serde::Serialize;

/// A buried object. What the data cannot tell is `None`.
#[derive(Debug, Clone, PartialEq, Serialize)]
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
    /// Its diameter, if the curve shows one well beyond its error.
    pub diameter_m: Option<f64>,
    /// The standard deviation of the diameter.
    pub diameter_sd_m: Option<f64>,
    /// The wave speed that the depth rests on, given or fitted.
    pub velocity_m_per_ns: Option<f64>,
    /// How clearly it is a hyperbola, from 0 to 1. It ranks targets, and is not a probability.
    pub score: f64,
    /// The standard deviation of the depth of its top.
    pub top_depth_sd_m: Option<f64>,
    /// The fitted curve as `[trace, time_ns]` points, as far as the fit used it.
    #[serde(skip)]
    pub curve: Vec<[f64; 2]>,
}
