//! A channel's single numbers and words by name: attributes of the survey file, and extra header lines in the
//! formats that have no field for them.

use echolith_core::{DepthScale, Radargram, RecordedGain, SourceModel, State, TimeAxis};
use serde::Serialize;
use serde::de::DeserializeOwned;

const PREFIX: &str = "ECHOLITH_";
/// A point to a name, since a line of SEG-Y's header is short.
const GAIN_POINTS: [&str; RecordedGain::MOST_POINTS] =
    ["gain_1", "gain_2", "gain_3", "gain_4", "gain_5", "gain_6", "gain_7", "gain_8"];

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
        ("recorded_from_m", channel.line.recorded_from_m),
        ("migration_m_per_ns", channel.state.migration_m_per_ns),
        ("cell_m", channel.source.cell_m),
    ];
    numbers.into_iter().filter_map(|(name, value)| Some((name, value?)))
}

fn flags<'a>(
    state: &'a mut State,
    source: &'a mut SourceModel,
) -> [(&'static str, &'static str, &'a mut bool); 6] {
    [
        ("state", "filtered", &mut state.is_filtered),
        ("state", "deconvolved", &mut state.is_deconvolved),
        ("state", "mixed", &mut state.is_mixed),
        ("state", "background_removed", &mut state.is_background_removed),
        ("state", "gained", &mut state.is_gained),
        ("field", "other", &mut source.is_other_field),
    ]
}

/// The processing state, the recorded gain and the source. A raw line from an antenna has no words.
pub(crate) fn words(channel: &Radargram) -> Vec<(&'static str, String)> {
    fn name(value: impl Serialize) -> String {
        serde_json::json!(value).as_str().unwrap_or_default().into()
    }
    let (mut state, mut source) = (channel.state, channel.source);
    let flags = flags(&mut state, &mut source);
    let list = |key: &'static str| {
        let set = flags.iter().filter(|flag| flag.0 == key && *flag.2);
        (key, Vec::from_iter(set.map(|flag| flag.1)).join(","))
    };
    let kind = Some(channel.source.kind).filter(|&kind| kind != Default::default());

    let mut words = vec![
        ("migration", name(channel.state.migration)),
        ("attribute", name(channel.state.attribute)),
        list("state"),
        ("source", name(kind)),
        list("field"),
    ];
    let points = channel.recorded_gain.iter().flat_map(RecordedGain::points);
    words.extend(
        GAIN_POINTS
            .into_iter()
            .zip(points.map(|[time_ns, gain_db]| format!("{time_ns:?}/{gain_db:?}"))),
    );
    words.retain(|(_, word)| !word.is_empty());
    words
}

/// Sets what [`words`] gives. An unknown word is refused, since it may tell of a migration.
pub(crate) fn set_words<'a>(
    channel: &mut Radargram,
    text: impl Fn(&str) -> Option<&'a str>,
) -> Result<(), String> {
    fn unknown(key: &str, word: &str) -> String {
        format!("its {key} is {word:?}, which this release does not know; update Echolith")
    }
    fn named<T: DeserializeOwned>(key: &str, word: Option<String>) -> Result<Option<T>, String> {
        let parse = |word: String| {
            serde_json::from_value(word.as_str().into()).map_err(|_| unknown(key, &word))
        };
        word.map(parse).transpose()
    }
    let text = |key| text(key).map(str::to_lowercase).filter(|text| !text.is_empty());
    channel.state.migration = named("migration", text("migration"))?;
    channel.state.attribute = named("attribute", text("attribute"))?;
    channel.source.kind = named("source", text("source"))?.unwrap_or_default();
    let points = Vec::from_iter(GAIN_POINTS.into_iter().map_while(text));
    if !points.is_empty() {
        let point = |point: &String| {
            let (time_ns, gain_db) = point.split_once('/')?;
            Some([time_ns.parse().ok()?, gain_db.parse().ok()?])
        };
        let gain = points.iter().map(point).collect::<Option<Vec<_>>>().and_then(RecordedGain::new);
        channel.recorded_gain =
            Some(gain.ok_or_else(|| unknown("recorded gain", &points.join(" ")))?);
    }
    let mut flags = flags(&mut channel.state, &mut channel.source);
    for key in ["state", "field"] {
        for word in text(key).iter().flat_map(|list| list.split(',')) {
            let flag = flags.iter_mut().find(|flag| (flag.0, flag.1) == (key, word));
            *flag.ok_or_else(|| unknown(key, word))?.2 = true;
        }
    }
    Ok(())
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
    channel.line.recorded_from_m = number("recorded_from_m");
    channel.state.migration_m_per_ns = positive("migration_m_per_ns");
    channel.source.cell_m = positive("cell_m");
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
    let numbers = list(channel).chain(flags).chain(more.iter().copied());
    let numbers = numbers.map(|(name, value)| (name, format!("{value:?}")));
    let line = |(name, value)| format!("{PREFIX}{name}{separator}{value}").to_uppercase();
    words(channel).into_iter().chain(numbers).map(line).collect()
}

/// The line for the antenna's name, by which its separation and delay are known, unless the format's own
/// `field` holds it.
pub(crate) fn antenna_line(channel: &Radargram, field: &str) -> Option<String> {
    let name = channel.antenna.name.as_deref().filter(|&name| name != field)?;
    let word = |c: char| if c.is_ascii_graphic() { c } else { '_' };
    let name = String::from_iter(name.trim().chars().take(48).map(word));
    (!name.is_empty() && !name.contains(PREFIX)).then(|| format!("{PREFIX}ANTENNA_NAME={name}"))
}

/// What a header's text holds of [`lines`].
pub(crate) struct Facts<'a>(pub &'a str);

impl Facts<'_> {
    fn word(&self, name: &str) -> Option<&str> {
        let mut afters = self.0.split(PREFIX).skip(1);
        let name = name.to_uppercase();
        let value = afters.find_map(|after| after.strip_prefix(&name)?.strip_prefix(['=', ':']));
        value?.split_whitespace().next()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.word(name)?.parse().ok().filter(|value: &f64| value.is_finite())
    }

    pub fn are_present(&self) -> bool {
        self.number("start_ns").is_some()
    }

    /// Completes a channel that was read from its format's own fields. Where one of those was edited
    /// since, it wins. `rounding_ns` is how coarsely the format holds the sample interval.
    pub fn restore(
        &self,
        channel: &mut Radargram,
        traces: usize,
        rounding_ns: f64,
    ) -> Result<(), String> {
        let Some(start_ns) = self.number("start_ns") else {
            return Ok(());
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
        let name = self.word("antenna_name").map(|name| name.replace('_', " "));
        channel.antenna.name = name.or(channel.antenna.name.take());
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
        set_words(channel, |name| self.word(name))
    }
}
