use std::io::{self, Write};

use super::{Dialect, Log, Row};

const CONFIG: &str = "NodeId, ScanStartPs, ScanStopPs, ScanResolutionBins, BaseIntegrationIndex, \
    Segment1NumSamples, Segment2NumSamples, Segment3NumSamples, Segment4NumSamples, \
    Segment1AdditionalIntegration, Segment2AdditionalIntegration, Segment3AdditionalIntegration, \
    Segment4AdditionalIntegration, AntennaMode, TransmitGain, CodeChannel";
const RET_SCAN: &str = "MessageId, SourceId, EmbeddedTimestamp, Reserved, Reserved, Reserved, \
    Reserved, ScanStartPs, ScanStopPs, ScanStepBins, Filtering, AntennaId, Reserved, \
    NumSamplesTotal, ScanData";
const SDK_SCAN: &str = "MessageId, SourceId, Timestamp, ScanStartPs, ScanStopPs, ScanStepBins, \
    Filtering, AntennaId, NumSamplesTotal, ScanData";
const DETECTIONS: &str =
    "MessageId, NumDetections, DetIndex, DetMagnitude, DetIndex, DetMagnitude,...";

pub(super) fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = Writer::new(log.dialect);
    // The C sample puts its headers first, and MRM RET each before the first row of its kind.
    if !writer.is_ret {
        log.rows.iter().try_for_each(|row| writer.head(row, out).map(drop))?;
    }
    log.rows.iter().try_for_each(|row| writer.row(row, out))
}

#[derive(Debug)]
pub(super) struct Writer {
    is_ret: bool,
    headed: Vec<&'static str>,
}

impl Writer {
    pub fn new(dialect: Dialect) -> Self {
        Self { is_ret: dialect == Dialect::Ret, headed: Vec::new() }
    }

    /// Writes the header of the row's kind unless that has been done, and returns the kind.
    fn head(&mut self, row: &Row, out: &mut dyn Write) -> io::Result<&'static str> {
        let is_ret = self.is_ret;
        let (kind, names) = match row {
            Row::Config { .. } => ("Config", CONFIG),
            Row::Control { .. } if is_ret => {
                ("MrmControlRequest", "MessageId, ScanCount, IntervalUs")
            }
            Row::Control { .. } => ("Control", "ScanCount, IntervalUs"),
            Row::Scan(_) => ("MrmFullScanInfo", if is_ret { RET_SCAN } else { SDK_SCAN }),
            Row::Detections { .. } => ("MrmDetectionListInfo", DETECTIONS),
        };
        if !self.headed.contains(&kind) {
            self.headed.push(kind);
            write!(out, "Timestamp, {kind}, {names}\r\n")?;
        }
        Ok(kind)
    }

    pub fn row(&mut self, row: &Row, out: &mut dyn Write) -> io::Result<()> {
        let kind = self.head(row, out)?;
        let (host_time_s, fields) = fields(row, self.is_ret);
        let (time, decimals) = (host_time_s.unwrap_or(0.0), if self.is_ret { 3 } else { 0 });
        write!(out, "{time:.decimals$}, {kind}")?;
        fields.iter().try_for_each(|field| write!(out, ", {field}"))?;
        out.write_all(b"\r\n")
    }
}

fn fields(row: &Row, is_ret: bool) -> (Option<f64>, Vec<i64>) {
    let in_ret = |fields: &'static [i64]| if is_ret { fields } else { &[] };
    match row {
        Row::Config { host_time_s, config } => {
            let mut fields = vec![config.node_id.into(), config.start_ps.into()];
            fields.push(config.stop_ps.into());
            fields.extend([config.step_bins, config.integration_index].map(i64::from));
            fields.extend([0; 8]);
            fields.extend(
                [config.antenna_mode, config.transmit_gain, config.code_channel].map(i64::from),
            );
            (*host_time_s, fields)
        }
        Row::Control { host_time_s, scans, interval_us } => {
            (*host_time_s, [in_ret(&[0]), &[(*scans).into(), (*interval_us).into()]].concat())
        }
        Row::Scan(scan) => {
            let mut fields = [
                &[scan.message_id, scan.source_id, scan.timestamp_ms].map(i64::from),
                in_ret(&[0; 4]),
                &[scan.start_ps.into(), scan.stop_ps.into(), scan.step_bins.into()],
                &[scan.filtering as i64, scan.antenna.into()],
                in_ret(&[1]),
                &[scan.samples.len() as i64],
            ]
            .concat();
            fields.extend(scan.samples.iter().map(|&sample| i64::from(sample)));
            (scan.host_time_s, fields)
        }
        Row::Detections { host_time_s, message_id, detections } => {
            let pairs = detections.iter().flat_map(|hit| [hit.sample.into(), hit.magnitude.into()]);
            let counts = [(*message_id).into(), detections.len() as i64];
            (*host_time_s, counts.into_iter().chain(pairs).collect())
        }
    }
}
