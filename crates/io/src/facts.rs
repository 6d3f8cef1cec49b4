//! A channel's single numbers by name: attributes of the survey file, and extra header lines in the
//! formats that have no field for them.

use echolith_core::{DepthScale, Radargram, TimeAxis};

const PREFIX: &str = "ECHOLITH_";

/// The numbers that are known.
pub(crate) fn list(channel: &Radargram) -> impl Iterator<Item = (&'static str, f64)> + use<> {
    let numbers = [
        ("start_ns", Some(channel.time().start_ns())),
        ("sample_interval_ns", Some(channel.time().interval_ns())),
        ("time_zero_ns", channel.time_zero_ns),
        ("trace_spacing_m", channel.line.spacing_m),
        ("trace_interval_s", channel.line.trace_interval_s),
        ("antenna_mhz", channel.antenna.frequency_mhz),
        ("antenna_separation_m", channel.antenna.separation_m),
        ("antenna_height_m", channel.antenna.height_m),
        ("header_time_zero_ns", channel.hints.time_zero_ns),
        ("header_permittivity", channel.hints.permittivity),
        ("depth_velocity_m_per_ns", channel.depth.map(|depth| depth.velocity_m_per_ns)),
        ("datum_m", channel.depth.and_then(|depth| depth.datum_m)),
        ("epsg", channel.line.epsg.map(f64::from)),
    ];
    numbers.into_iter().filter_map(|(name, value)| Some((name, value?)))
}

/// Sets all that [`list`] gives, but for the time axis.
pub(crate) fn set(channel: &mut Radargram, number: impl Fn(&str) -> Option<f64>) {
    let positive = |name| number(name).filter(|&value| value > 0.0);
    channel.time_zero_ns = number("time_zero_ns");
    channel.line.spacing_m = positive("trace_spacing_m");
    channel.line.trace_interval_s = positive("trace_interval_s");
    channel.antenna.frequency_mhz = positive("antenna_mhz");
    channel.antenna.separation_m = number("antenna_separation_m");
    channel.antenna.height_m = number("antenna_height_m");
    channel.hints.time_zero_ns = number("header_time_zero_ns");
    channel.hints.permittivity = number("header_permittivity");
    channel.depth = positive("depth_velocity_m_per_ns")
        .map(|velocity_m_per_ns| DepthScale { velocity_m_per_ns, datum_m: number("datum_m") });
    channel.line.epsg = number("epsg").map(|code| code as u32);
}

/// Header lines such as `ECHOLITH_START_NS=0.0`, with the numbers in `more`.
pub(crate) fn lines(
    channel: &Radargram,
    separator: char,
    more: &[(&'static str, f64)],
) -> Vec<String> {
    let flags = [
        ("bookkeeping_samples", channel.bookkeeping_samples as f64),
        ("is_gather", f64::from(channel.line.is_gather)),
    ];
    let line =
        |(name, value): (&str, f64)| format!("{PREFIX}{name}{separator}{value:?}").to_uppercase();
    list(channel).chain(flags).chain(more.iter().copied()).map(line).collect()
}

/// What a header's text holds of [`lines`].
pub(crate) struct Facts<'a>(pub &'a str);

impl Facts<'_> {
    pub fn number(&self, name: &str) -> Option<f64> {
        let after = self.0.split_once(&format!("{PREFIX}{}", name.to_uppercase()))?.1;
        after
            .get(1..)?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
    }

    pub fn are_present(&self) -> bool {
        self.number("start_ns").is_some()
    }

    /// Completes a channel that was read from its format's own fields. Where one of those was edited
    /// since, it wins. `rounding_ns` is how coarsely the format holds the sample interval.
    pub fn restore(&self, channel: &mut Radargram, traces: usize, rounding_ns: f64) {
        let Some(start_ns) = self.number("start_ns") else {
            return;
        };
        let own: Vec<_> = list(channel).filter(|(name, _)| !name.starts_with("header")).collect();
        let number = |name: &str| {
            let own = own.iter().find(|fact| fact.0 == name).map(|fact| fact.1);
            let rounding = if name == "sample_interval_ns" { rounding_ns } else { 0.0 };
            let agrees =
                |exact: &f64| own.is_none_or(|own| (own - exact).abs() <= rounding + 1e-6 * own);
            self.number(name).filter(agrees).or(own)
        };
        set(channel, number);
        if let Some(Ok(time)) = number("sample_interval_ns").map(|ns| TimeAxis::new(start_ns, ns)) {
            channel.set_time(time);
        }
        channel.bookkeeping_samples = self.number("bookkeeping_samples").unwrap_or(0.0) as usize;
        channel.line.is_gather |= self.number("is_gather") == Some(1.0);
        if let Some((first_m, spacing_m)) =
            self.number("first_position_m").zip(channel.line.spacing_m)
        {
            channel.line.space_evenly(first_m, spacing_m, traces);
        }
    }
}
