use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use echolith_classify::MAX_CLASSES;
use echolith_core::FileError;
use serde::{Deserialize, Serialize};

use super::Recording;
use echolith_core::table;

use crate::error::{Error, Result, parse_file};
use crate::log::Log;

/// What a label means. With both, 0 is nobody.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Labelling {
    /// 1, 2 and 3 are high, medium and low risk.
    Risk,
    /// 1 to 9 are the cells of a [`Grid`](crate::Grid).
    Cell,
}

impl Labelling {
    /// The name of its column.
    pub fn name(self) -> &'static str {
        match self {
            Self::Risk => "risk",
            Self::Cell => "cell",
        }
    }
}

/// A CSV table of labels: `scan`, and `risk` or `cell`; with several radars also `radar`, which is
/// the source id in each log.
#[derive(Debug, Clone, PartialEq)]
pub struct Labels {
    path: PathBuf,
    /// By radar and scan.
    labels: BTreeMap<(Option<usize>, usize), usize>,
}

impl Labels {
    /// Reads one labelling. With a `phase`, only the rows that have it in their `phase` column.
    pub fn open(path: impl AsRef<Path>, labelling: Labelling, phase: Option<&str>) -> Result<Self> {
        let labels = parse_file(path.as_ref(), |text| parse(text, labelling, phase))?;
        Ok(Self { path: path.as_ref().into(), labels })
    }

    /// Whether the table says which radar each row is for. If not, it fits only one log.
    pub(crate) fn names_radars(&self) -> bool {
        self.labels.keys().all(|key| key.0.is_some())
    }

    /// Gives each log its labels.
    pub fn attach(&self, logs: Vec<Log>) -> Result<Vec<Recording>> {
        let refuse = |cause: String| Err(Error::File(FileError::new(&self.path, cause)));
        let (mut recordings, mut radars) = (Vec::new(), Vec::new());
        for log in logs {
            let source = log.first_raw()?.source_id;
            let radar = self.names_radars().then_some(source as usize);
            if radars.contains(&radar) {
                return refuse("it cannot tell two logs apart; give each its own table".into());
            }
            radars.push(radar);
            let mut labels = vec![None; log.raw().count()];
            for (&(_, scan), &label) in self.labels.range((radar, 0)..=(radar, usize::MAX)) {
                let Some(place) = labels.get_mut(scan) else {
                    return refuse(format!(
                        "it labels scan {scan}, past the end of radar {source}'s log"
                    ));
                };
                *place = Some(label);
            }
            if labels.iter().all(Option::is_none) {
                return refuse(format!("it has no label for radar {source}"));
            }
            recordings.push(Recording { log, labels });
        }
        Ok(recordings)
    }
}

type Table = BTreeMap<(Option<usize>, usize), usize>;

fn parse(text: &str, labelling: Labelling, phase: Option<&str>) -> Result<Table, String> {
    let name = labelling.name();
    let table =
        table::Table::under_heading(text, |row| row.column("scan").and(row.column(name)).is_some())
            .ok_or(format!("no row has the column names scan and {name}"))?;
    let phases =
        phase.map(|_| table.column("phase").ok_or("there is no phase column")).transpose()?;
    let mut labels = Table::new();
    for row in &table.rows {
        let line = row.line;
        let cell = |at: Option<usize>| at.map_or("", |at| row.cell(at));
        let is_wanted = phase.is_none_or(|phase| cell(phases).eq_ignore_ascii_case(phase));
        if !is_wanted || cell(table.column(name)).is_empty() {
            continue;
        }
        let number = |name: &str, below: usize| {
            let text = cell(table.column(name));
            let number = crate::log::whole_number::<usize>(text).filter(|&number| number < below);
            number.ok_or(format!(
                "line {line}: {name} is {text:?}, which is not a whole number in its range"
            ))
        };
        let radar = table.column("radar").map(|_| number("radar", usize::MAX)).transpose()?;
        let (scan, label) = (number("scan", usize::MAX)?, number(name, MAX_CLASSES)?);
        if labels.insert((radar, scan), label).is_some_and(|earlier| earlier != label) {
            return Err(format!("line {line}: scan {scan} already has another label"));
        }
    }
    if labels.is_empty() {
        return Err(phase
            .map_or("no row has a label".into(), |name| format!("no row has the phase {name}")));
    }
    Ok(labels)
}
