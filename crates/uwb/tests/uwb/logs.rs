use echolith_signal::MotionFilter;
use echolith_uwb::simulate::{Place, Scene};
use echolith_uwb::{Dialect, Error, Log, Row, signals};

const RET: &str = "\
Timestamp, MrmFullScanInfo, MessageId, SourceId, EmbeddedTimestamp, Reserved, Reserved, Reserved, \
Reserved, ScanStartPs, ScanStopPs, ScanStepBins, Filtering, AntennaId, Reserved, NumSamplesTotal, ScanData\r
17.250, MrmFullScanInfo, 5, 3000000000, 900, 0, 0, 0, 0, -100, 83, 32, 1, 2, 1, 3, 1000, -20, 0\r
17.375, MrmFullScanInfo, 6, 3000000000, 1025, 0, 0, 0, 0, -100, 83, 32, 1, 2, 1, 3, 1100, -21, 345\r
";
const SDK: &str = "\
Timestamp, Control, ScanCount, IntervalUs\r
Timestamp, MrmFullScanInfo, MessageId, SourceId, Timestamp, ScanStartPs, ScanStopPs, ScanStepBins, \
Filtering, AntennaId, NumSamplesTotal, ScanData\r
17, Control, 65535, 125000\r
17, MrmFullScanInfo, 5, 3000000000, 900, -100, 83, 32, 1, 2, 3, 1000, -20, 0\r
17, MrmFullScanInfo, 6, 3000000000, 1025, -100, 83, 32, 1, 2, 3, 1100, -21, 345\r
";

fn read(text: &str) -> Result<Log, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Log::open(&file)
}

fn samples(log: &Log) -> Vec<Vec<i32>> {
    log.raw().map(|scan| scan.samples.clone()).collect()
}

#[test]
fn both_dialects_are_read_and_written_back() {
    for (text, dialect) in [(RET, Dialect::Ret), (SDK, Dialect::Sdk)] {
        let log = read(text).unwrap();
        let info = log.info(0.0);
        assert_eq!((info.dialect, info.source_id), (dialect, Some(3_000_000_000)));
        assert_eq!((info.scan_start_ps, info.scan_interval_ms), (Some(-100), Some(125.0)));
        assert_eq!(samples(&log), [[1000, -20, 0], [1100, -21, 345]]);

        let folder = tempfile::tempdir().unwrap();
        log.save(folder.path().join("copy"), &[]).unwrap();
        assert_eq!(std::fs::read_to_string(folder.path().join("copy")).unwrap(), text);

        let headless: Vec<&str> =
            text.split_inclusive('\n').filter(|line| !line.starts_with('T')).collect();
        assert_eq!(read(&headless.concat()).unwrap(), log);
    }
}

#[test]
fn a_log_saved_by_a_spreadsheet_is_the_same_log() {
    let tight = RET.replace(", ", ",");
    let variants = [
        tight.replace("\r\n", ",,,\n"),
        tight.replace(',', ";").replace('.', ","),
        tight.replace(',', "\t").to_uppercase(),
        format!("\u{feff}Yard trial; day 2,,\r\n2025\r\n,,,\r\n{tight}"),
        format!("\"{}\"\n", RET.trim().replace(',', "\",\"").replace("\r\n", "\"\n\"")),
        RET.replace("\r\n", "\r").replace("345", "345.00"),
    ];
    for text in variants {
        assert_eq!(read(&text).unwrap().rows, read(RET).unwrap().rows, "{text}");
    }
}

#[test]
fn a_log_cut_anywhere_keeps_its_whole_rows_and_names_the_line() {
    let last_line = RET.find("17.375").unwrap();
    for end in last_line + 1..RET.len() - 2 {
        let log = read(&RET[..end]).unwrap();
        assert_eq!(samples(&log)[0], [1000, -20, 0]);
        assert!(log.warnings[0].0.starts_with("line 3 "), "{end}");
    }
    assert!((0..last_line - 5).all(|end| read(&RET[..end]).is_err()));
    let log = read(&RET[last_line - 30..]).unwrap();
    assert_eq!(log.rows.iter().filter(|row| matches!(row, Row::Scan(_))).count(), 1);
}

#[test]
fn a_bad_line_in_the_middle_is_named() {
    for (from, to, cause) in [
        ("1000, ", "", "line 2: the scan has 2 samples, but should have 3"),
        ("1000, ", "1.000, ", "line 2: a sample is \"1.000\""),
        ("1000, ", "1E+03, ", "line 2: a sample is \"1E+03\""),
        ("1000, ", "3000000000, ", "line 2: a sample is"),
        ("32, 1, 2, 1, 3, 1000", "0, 1, 2, 1, 3, 1000", "line 2: a scan needs"),
    ] {
        let error = read(&RET.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_gap_leaves_no_mark_in_the_motion_signal() {
    let sites =
        [1, 2].map(|seed| Scene { noise: 0.0, ..Scene::new(Place::Outdoor, seed, 1.0) }.log());
    let log: Log = sites[0].raw().take(10).chain(sites[1].raw().skip(15)).cloned().collect();
    let motion = signals::motion(&log, MotionFilter::second_difference()).unwrap();
    assert!(motion.row(10).iter().all(|&value| value == 0.0));
    assert_eq!(log.info(0.0).gaps, 1);
}
