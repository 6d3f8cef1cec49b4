//! Optional mark and GPS files. Nothing in them can stop a line from loading.

use std::path::Path;

use echolith_core::WarningKind::{DamagedData, DoubtfulPositions};
use echolith_core::{Fix, Line, Mark, Radargram, Utm, Warning, distances_along};

use crate::input::Input;

/// What one sidecar adds to a line.
#[derive(Default)]
pub(crate) struct Sidecar {
    pub fixes: Vec<Fix>,
    pub marks: Vec<Mark>,
    /// The last trace that the receiver logged, with or without a fix.
    pub last_gps_trace: Option<usize>,
    /// How many rows made no sense.
    pub garbled: usize,
    /// What it says that limits its positions.
    pub doubt: Option<String>,
}

/// A line may be this many times as long as its GPS path, and these metres more.
const OTHER_LENGTH: (f64, f64) = (3.0, 15.0);

impl Sidecar {
    /// Older headers do not say that a line was triggered by time, and give it a spacing.
    fn other_length(&self, line: &Line, traces: usize) -> Option<String> {
        let fixes = &self.fixes[..self.fixes.partition_point(|fix| fix.trace < traces)];
        let degrees = |fix: &Fix| [fix.latitude_deg, fix.longitude_deg];
        let zone = Utm::around(degrees(fixes.first()?));
        let path_m = *distances_along(
            &Vec::from_iter(fixes.iter().map(|fix| zone.project(degrees(fix)))),
            OTHER_LENGTH.1 / 3.0,
        )
        .last()?;
        let length_m = (line.position_m(fixes.last()?.trace as f64)?
            - line.position_m(fixes[0].trace as f64)?)
        .abs();
        (length_m > OTHER_LENGTH.0 * path_m + OTHER_LENGTH.1).then(|| {
        format!("its path is {path_m:.1} m long where the line's positions span {length_m:.1} m; if the line was triggered by time, run the step gps")
    })
    }

    /// Renumbers a log kept in recording order for a line that was turned round afterwards.
    pub fn reversed(mut self, traces: usize) -> Self {
        let mirror = |trace: &mut usize| {
            (traces - 1).checked_sub(*trace).map(|other| *trace = other).is_some()
        };
        self.fixes.retain_mut(|fix| mirror(&mut fix.trace));
        self.marks.retain_mut(|mark| mirror(&mut mark.trace));
        self
    }
}

/// Adds the sidecar of `path` with this extension, if there is one, to every channel.
pub(crate) fn attach(
    input: &mut Input,
    path: &Path,
    extension: &str,
    channels: &mut [Radargram],
    traces: usize,
    parse: impl FnOnce(&str) -> Result<Sidecar, String>,
) {
    let Some(path) = input.companion(path, extension) else {
        return;
    };
    let parsed = match input.text(&path) {
        Ok(text) => parse(&text).map_err(|cause| format!("{}: {cause}", path.display())),
        Err(error) => Err(error.to_string()),
    };
    let mut sidecar = match parsed {
        Ok(sidecar) => sidecar,
        Err(cause) => {
            return input
                .warnings
                .push(Warning::new(DamagedData, format!("{cause}; going on without it")));
        }
    };
    if sidecar.garbled > 0 {
        input.warn(
            DamagedData,
            &path,
            format!("{} unreadable line(s) were skipped", sidecar.garbled),
        );
    }
    if let Some(last) = sidecar.last_gps_trace {
        if sidecar.fixes.is_empty() {
            input.warn(
                DoubtfulPositions,
                &path,
                "the GPS never had a fix, so the line has no coordinates",
            );
        } else if last > traces {
            input.warn(DoubtfulPositions, &path, format!("the GPS log runs to trace {last} on a line of {traces}, so its positions may have drifted"));
        }
    }
    if let Some(doubt) =
        sidecar.doubt.take().or_else(|| sidecar.other_length(&channels[0].line, traces))
    {
        input.warn(DoubtfulPositions, &path, doubt);
    }
    sidecar.marks.retain(|mark| mark.trace < traces);
    for line in channels.iter_mut().map(|channel| &mut channel.line) {
        // Of several records for one trace, the first that says most is kept.
        line.fixes.extend(&sidecar.fixes);
        line.fixes.sort_by_key(|fix| (fix.trace, fix.altitude_m.is_none()));
        line.fixes.dedup_by_key(|fix| fix.trace);
        line.marks.extend_from_slice(&sidecar.marks);
        line.marks.sort_by_key(|mark| (mark.trace, mark.label.is_empty()));
        line.marks.dedup_by_key(|mark| mark.trace);
    }
}
