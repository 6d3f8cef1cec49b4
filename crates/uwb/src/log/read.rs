use echolith_core::{Warning, WarningKind};

use super::{Detection, Dialect, Log, Row};
use crate::scan::{Config, Filtering, MAX_SAMPLES, Scan};

/// An unknown line with more fields than this is a damaged scan, not a title or a remark.
const MAX_REMARK_FIELDS: usize = 24;

type Parsed<T> = Result<T, String>;

pub(super) fn parse(text: &str) -> Parsed<Log> {
    let mut log = Log::default();
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    let mut lines = lines.filter(|line| line.0.contains(char::is_alphanumeric)).peekable();
    let mut is_first = true;
    while let Some((line, number)) = lines.next() {
        let is_last = lines.peek().is_none();
        let mut warn = |text| {
            log.warnings
                .push(Warning::new(WarningKind::DamagedData, format!("line {number} {text}")))
        };
        match row(line, &mut log.dialect) {
            Ok(None) if is_last && !text.ends_with(['\n', '\r']) => {
                warn("is no whole row, and is left out".into());
            }
            Ok(row) => {
                if is_last && matches!(row, Some(Row::Scan(_))) && text.ends_with(char::is_numeric)
                {
                    warn("has no line end, so its last sample may be cut short".into());
                }
                log.rows.extend(row);
            }
            Err(cause) if is_last && !log.rows.is_empty() || is_first && !is_last => {
                warn(format!("is cut short or damaged, and is left out: {cause}"));
            }
            Err(cause) => return Err(format!("line {number}: {cause}")),
        }
        is_first = false;
    }
    if !log.rows.iter().any(|row| matches!(row, Row::Scan(_))) {
        let cut = log.warnings.last().map_or(String::new(), |warning| format!("; {warning}"));
        return Err(format!("there is no whole MrmFullScanInfo row, as an MRM RET log has{cut}"));
    }
    Ok(log)
}

/// `None` for headers, remarks and confirmations.
fn row(line: &str, dialect: &mut Dialect) -> Parsed<Option<Row>> {
    // Decimal commas are at most as many as the true separators, and the last of equals wins.
    let count = |&mark: &u8| line.bytes().filter(|&byte| byte == mark).count();
    let separator = char::from([b',', b'\t', b';'].into_iter().max_by_key(count).unwrap_or(b','));
    let is_padding = |mark: char| mark.is_whitespace() || ['"', '\'', ','].contains(&mark);
    let mut cells: Vec<&str> =
        line.split(separator).map(|cell| cell.trim_matches(is_padding)).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    let is_kind = |cell: &&str| {
        let cell = cell.to_ascii_lowercase();
        cell.starts_with("mrm") || cell == "config" || cell == "control"
    };
    let at = cells.iter().take(4).skip(1).position(is_kind).map(|at| at + 1);
    let kind = at.map_or(String::new(), |at| cells[at].to_ascii_lowercase());
    let (time, fields) =
        at.map_or(("", Fields(&[])), |at| (cells[at - 1], Fields(&cells[at + 1..])));
    if time.eq_ignore_ascii_case("timestamp") {
        if kind == "mrmfullscaninfo" {
            *dialect = if fields.0.len() > 12 { Dialect::Ret } else { Dialect::Sdk };
        }
        return Ok(None);
    }
    let host_time_s = time.replace(',', ".").parse().ok().filter(|time: &f64| time.is_finite());
    Ok(Some(match kind.as_str() {
        "mrmfullscaninfo" => Row::Scan(fields.scan(host_time_s, dialect)?),
        "config" | "mrmconfig" => Row::Config { host_time_s, config: fields.config()? },
        "control" | "mrmcontrolrequest" => {
            // A message id may come first.
            let at = fields.0.len().saturating_sub(2);
            let scans = fields.get(at, "ScanCount")?;
            Row::Control { host_time_s, scans, interval_us: fields.get(at + 1, "the interval")? }
        }
        "mrmdetectionlistinfo" => {
            let detection = |pair: usize| {
                let sample = fields.get(2 + 2 * pair, "DetIndex")?;
                Ok(Detection { sample, magnitude: fields.get(3 + 2 * pair, "DetMagnitude")? })
            };
            let detections =
                (0..fields.get(1, "NumDetections")?).map(detection).collect::<Parsed<_>>()?;
            Row::Detections { host_time_s, message_id: fields.get(0, "MessageId")?, detections }
        }
        _ if cells.len() > MAX_REMARK_FIELDS => {
            return Err("the second field is not MrmFullScanInfo, or another kind of row".into());
        }
        _ if cells.len() == 1 && cells[0].contains("MrmFullScanInfo") => {
            return Err("fields must be parted by commas, semicolons or tabs".into());
        }
        _ => return Ok(None),
    }))
}

/// A spreadsheet may write 12 as 12.0 or 12,00. Three zeros could be thousands, and are refused.
pub(crate) fn whole_number<T: TryFrom<i64>>(cell: &str) -> Option<T> {
    let whole = || [".0", ",0", ".00", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros));
    cell.parse::<i64>().ok().or_else(|| whole()?.parse().ok())?.try_into().ok()
}

/// What follows a row's kind.
struct Fields<'a>(&'a [&'a str]);

impl Fields<'_> {
    fn get<T: TryFrom<i64>>(&self, at: usize, name: &str) -> Parsed<T> {
        let cell = *self.0.get(at).ok_or_else(|| format!("the row ends before {name}"))?;
        whole_number(cell).ok_or_else(|| {
            let shown: String = cell.chars().take(24).collect();
            format!("{name} is {shown:?}, which is not a whole number in its range")
        })
    }

    fn config(&self) -> Parsed<Config> {
        Ok(Config {
            node_id: self.get(0, "NodeId")?,
            start_ps: self.get(1, "ScanStartPs")?,
            stop_ps: self.get(2, "ScanStopPs")?,
            step_bins: self.get(3, "ScanResolutionBins")?,
            integration_index: self.get(4, "BaseIntegrationIndex")?,
            antenna_mode: self.get(13, "AntennaMode")?,
            transmit_gain: self.get(14, "TransmitGain")?,
            code_channel: self.get(15, "CodeChannel")?,
        })
    }

    /// The row's own count tells its dialect, so a log needs no header.
    fn scan(&self, host_time_s: Option<f64>, dialect: &mut Dialect) -> Parsed<Scan> {
        let counts_the_rest = |at: usize| {
            self.get::<usize>(at, "").is_ok_and(|n| n > 0 && n == self.0.len() - at - 1)
        };
        if counts_the_rest(8) {
            *dialect = Dialect::Sdk;
        } else if counts_the_rest(13) {
            *dialect = Dialect::Ret;
        }
        let (start, count) = if *dialect == Dialect::Ret { (7, 13) } else { (3, 8) };
        let (promised, found) =
            (self.get::<usize>(count, "NumSamplesTotal")?, self.0.len() - count - 1);
        if promised != found {
            return Err(format!("the scan has {found} samples, but should have {promised}"));
        }
        let step_bins = self.get(start + 2, "ScanStepBins")?;
        if !(1..=MAX_SAMPLES).contains(&found) || step_bins == 0 {
            return Err(format!("a scan needs 1 to {MAX_SAMPLES} samples, and a step above 0"));
        }
        let samples = (count + 1..self.0.len()).map(|at| self.get(at, "a sample"));
        Ok(Scan {
            host_time_s,
            message_id: self.get(0, "MessageId")?,
            source_id: self.get(1, "SourceId")?,
            timestamp_ms: self.get(2, "EmbeddedTimestamp")?,
            start_ps: self.get(start, "ScanStartPs")?,
            stop_ps: self.get(start + 1, "ScanStopPs")?,
            step_bins,
            filtering: Filtering::from_code(self.get(start + 3, "Filtering")?)
                .ok_or("Filtering is not 1, 2 or 4")?,
            antenna: self.get(start + 4, "AntennaId")?,
            samples: samples.collect::<Parsed<_>>()?,
        })
    }
}
