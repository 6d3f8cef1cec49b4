//! Recordings, from `open` on through `locate`, its picture and the writers.

use std::collections::BTreeSet;
use std::sync::Mutex;

use echolith::io::{Coordinates, OpenOptions};
use echolith::ndarray::Array2;
use echolith::{Fix, LocateOptions, Mark, Radargram, Search, Survey};

use super::{Target, if_time_allows, scenes};
use crate::case::{Case, scratch, written};
use crate::listing;

const GGA: &str = "$GPGGA,123519,4807.038,N,01131.000,E,1,08,0.9,545.4,M,46.9,M,,*47";
const RMC: &str = "$GPRMC,123519,A,4807.038,N,01131.000,E,022.4,084.4,230394,003.1,W*6A";
const OUTPUTS: [&str; 7] = ["h5", "dzt", "dt1", "rd3", "sgy", "npy", "csv"];

pub const GSSI: Target = Target {
    name: "gssi",
    files: "a.dzt a.DZG a.DZX a.bin",
    seeds: || {
        let log = format!("$GSSIS,1,-1\n{GGA}\n$GSSIS,9,-1\n{RMC}\n");
        let marks = "<DZX><File><WayPt><scan>2</scan><mark>kerb</mark></WayPt></File></DZX>";
        let two = Survey::new(vec![line(4, 8), line(4, 8)]).unwrap();
        vec![
            saved(&["a.dzt"], line(24, 48)),
            saved(&["a.dzt"], two),
            saved(&["a.dzt"], line(10, 4)).with("a.DZG", log).with("a.DZX", marks),
        ]
    },
    run,
};

pub const PULSE_EKKO: Target = Target {
    name: "pulse_ekko",
    files: "a.dt1 a.hd a.GPS a.GP2",
    seeds: || {
        let log = format!("Trace #1 at position 0\n{GGA}\nFiducial at trace #3 at 1\nkerb\n");
        let table = format!(";GPS\ntraces,odo,GPS\n1,0,\"{GGA}\"\n3,1,\"{RMC}\"\n");
        let names = ["a.dt1", "a.hd"];
        vec![
            saved(&names, line(24, 48)),
            saved(&names, placed()).with("a.GPS", log).with("a.GP2", table),
        ]
    },
    run,
};

pub const MALA: Target = Target {
    name: "mala",
    files: "a.rd3 a.rd7 a.rad a.cor a.mrk a.iprb a.iprh",
    seeds: || {
        let plain = saved(&["a.rd3", "a.rad"], line(24, 48));
        let header = "DATA VERSION: 16\nSAMPLES: 48\nFREQUENCY: 4000\nTRIG SOURCE: wheel\nZERO LEVEL: 6\n\
            DISTANCE INTERVAL: 0.03\nANTENNA: 800 MHz\nANTENNA SEPARATION: 0.1\nSOIL VELOCITY: 100\n";
        vec![
            Case::of("a.iprb", plain.first().1).with("a.iprh", header),
            saved(&["a.rd7", "a.rad", "a.cor", "a.mrk"], placed()),
            plain,
        ]
    },
    run,
};

pub const SEGY_AND_IDS: Target = Target {
    name: "segy_ids",
    files: "a.sgy a.dt a.hdr_dt",
    seeds: || vec![saved(&["a.sgy"], line(24, 48)), saved(&["a.sgy"], placed()), ids()],
    run,
};

pub const SEG2: Target = Target {
    name: "seg2",
    files: "a.RAD a.RA1",
    seeds: || {
        let mut bytes = vec![0x55, 0x3a, 1, 0, 4, 0, 1, 0];
        bytes.resize(32, 0);
        bytes.extend(
            b"\x3c\0\0\0\x18\0SAMPLE_INTERVAL 1e-10\0\x22\x44\x20\0\x08\0\0\0\x04\0\0\0\x01",
        );
        bytes.resize(100, 1);
        vec![Case::of("a.RAD", &bytes).with("a.RA1", &bytes)]
    },
    run,
};

pub const MATRICES: Target = Target {
    name: "matrices",
    files: "a.npy a.mat a.csv a.gpx",
    seeds: || {
        let track = r#"<gpx><trk><trkpt lat="48" lon="11"><ele>5</ele></trkpt><trkpt lat="48.1" lon="11"/></trk></gpx>"#;
        vec![
            saved(&["a.npy"], line(4, 8)),
            saved(&["a.csv"], line(4, 8)),
            Case::of("a.mat", include_bytes!("../seeds/plain.mat")),
            Case::of("a.mat", include_bytes!("../../crates/io/tests/formats/matrices/scipy.mat")),
            Case::of("a.gpx", track),
        ]
    },
    run: |case| match case.first() {
        ("a.gpx", bytes) => Coordinates::parse("a.gpx", &String::from_utf8_lossy(bytes)).is_ok(),
        file => {
            let options = OpenOptions { sample_interval_ns: Some(0.25), ..OpenOptions::default() };
            options.open_bytes(&[file]).map(|survey| go_on(&survey)).is_ok()
        }
    },
};

pub const PROJECTS: Target = Target {
    name: "projects",
    files: "a.gpz",
    seeds: || {
        let project = |method| {
            let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
            for (name, bytes) in saved(&["a.dt1", "a.hd"], line(4, 8)).0 {
                let options = zip::write::SimpleFileOptions::default().compression_method(method);
                zip.start_file(format!("Grid/a/{name}"), options).unwrap();
                std::io::Write::write_all(&mut zip, &bytes).unwrap();
            }
            Case::of("a.gpz", zip.finish().unwrap().into_inner())
        };
        [zip::CompressionMethod::Stored, zip::CompressionMethod::Deflated].map(project).into()
    },
    run: |case| echolith::open(case.write().join("a.gpz")).is_ok(),
};

pub const PICKS: Target = Target {
    name: "picks",
    files: "a.csv",
    seeds: || {
        let tables = [
            "trace,x_m,time_ns,label\n11,0.34,6.5,\"'=a, b\"\n,0.1,9,\n",
            "Picks\r\nX m;Time ns\r\n0,3;6\r\n",
        ];
        tables.map(|table| Case::of("a.csv", table)).into()
    },
    run: |case| {
        let Ok(picks) = echolith::Picks::parse(&String::from_utf8_lossy(case.first().1)) else {
            return false;
        };
        if_time_allows(|| {
            let (survey, options) = (
                line(24, 48).into(),
                LocateOptions { picks: Some(picks), ..LocateOptions::default() },
            );
            let exports = [echolith::Export::Dxf, echolith::Export::Html, echolith::Export::Tiff];
            _ = echolith::locate(&survey, &options)
                .and_then(|report| echolith::save_report(&report, scratch().join("out"), &exports));
        });
        true
    },
};

/// A `.list` is a [`listing`] of the `.h5` of its name.
pub const HDF5: Target = Target {
    name: "hdf5",
    files: "a.h5 a.list a1.list a2.list",
    seeds: || {
        let survey = |line: Radargram| saved(&["a.h5"], line).first().1.to_vec();
        let files = [survey(line(24, 48)), survey(placed()), scenes::output(12), scenes::output(1)];
        let lists = files.clone().map(listing::from_hdf5);
        let series = Case::of("a1.list", &lists[3]).with("a2.list", &lists[3]);
        // The same output as h5py writes it, with no checksums.
        let foreign = Case::of("a.h5", include_bytes!("../seeds/compressed.h5"));
        let whole = files.map(|file| Case::of("a.h5", file));
        [&whole[1..3], &lists.map(|list| Case::of("a.list", list)), &[series, foreign]].concat()
    },
    run: |case| {
        let file = |(name, bytes): &(&'static str, Vec<u8>)| {
            let built = || listing::to_hdf5(&String::from_utf8_lossy(bytes));
            Some(match *name {
                "a.list" => ("a.h5", built()?),
                "a1.list" => ("a1.h5", built()?),
                "a2.list" => ("a2.h5", built()?),
                _ => (*name, bytes.clone()),
            })
        };
        let case = Case(case.0.iter().filter_map(file).collect());
        // From the disk, since the library reads a file in another way than bytes.
        let name = if case.first().0 == "a1.h5" { "a" } else { "a.h5" };
        echolith::open(case.write().join(name)).map(|survey| go_on(&survey)).is_ok()
    },
};

fn run(case: &Case) -> bool {
    let files = Vec::from_iter(case.0.iter().map(|(name, bytes)| (*name, &bytes[..])));
    echolith::io::from_bytes(&files).map(|survey| go_on(&survey)).is_ok()
}

fn go_on(survey: &Survey) {
    let work = || {
        // The two finders prepare a line in their own ways.
        let search = [Search::Apex, Search::Untrained][survey.channels()[0].traces() % 2];
        let options = LocateOptions { search, ..LocateOptions::default() };
        let _ = match echolith::locate(survey, &options) {
            Ok(report) => report.png().is_ok(),
            Err(_) => echolith::plot::Figure::new(&survey.channels()[0]).png().is_ok(),
        };
        let path = scratch().join("out");
        OUTPUTS.iter().for_each(|ending| _ = echolith::save(survey, path.with_extension(ending)));
    };
    if has_new_magnitude(&survey.channels()[0]) { work() } else { if_time_allows(work) }
}

/// Whether one of the numbers that size the search has a power of ten that it has not had.
/// Coverage does not show that.
fn has_new_magnitude(line: &Radargram) -> bool {
    static SEEN: Mutex<BTreeSet<(usize, bool, i32)>> = Mutex::new(BTreeSet::new());
    let numbers = [
        Some(line.traces() as f64),
        Some(line.samples_per_trace() as f64),
        Some(line.samples().fold(0.0f32, |peak, sample| peak.max(sample.abs())).into()),
        Some(line.time().start_ns()),
        Some(line.time().interval_ns()),
        line.time_zero_ns,
        line.hints.time_zero_ns,
        line.hints.permittivity,
        line.antenna.frequency_mhz,
        line.antenna.separation_m,
        line.antenna.height_m,
        line.line.spacing_m,
        line.line.positions_m.iter().copied().reduce(f64::min),
        line.line.positions_m.iter().copied().reduce(f64::max),
        line.line.elevations_m.iter().copied().reduce(f64::max),
    ];
    // Only a line of some size reaches the later stages.
    let is_sizeable = line.traces() >= 12 && line.samples_per_trace() >= 32;
    let magnitude = |(which, number): (usize, Option<f64>)| {
        let power = number?.abs().log10().clamp(-40.0, 40.0).floor() as i32;
        Some((2 * which + usize::from(is_sizeable), number? < 0.0, power))
    };
    let mut seen = SEEN.lock().unwrap();
    numbers.into_iter().enumerate().filter_map(magnitude).filter(|&one| seen.insert(one)).count()
        > 0
}

/// A direct wave and one hyperbola.
pub fn line(traces: usize, samples: usize) -> Radargram {
    let ricker = |ns: f32| (1.0 - 12.6 * ns * ns) * (-6.3 * ns * ns).exp();
    let echoes = Array2::from_shape_fn((traces, samples), |(trace, sample)| {
        let (time_ns, aside_m) = (0.25 * sample as f32 - 1.5, 0.03 * (trace as f32 - 11.5));
        (9000.0 * ricker(time_ns) - 3000.0 * ricker(time_ns - 20.0 * aside_m.hypot(0.25))).round()
    });
    let mut line = Radargram::new(echoes, 0.25).unwrap();
    line.line.space_evenly(0.0, 0.03, traces);
    (line.antenna.frequency_mhz, line.antenna.separation_m) = (Some(800.0), Some(0.05));
    line
}

/// A short line with all that says where it lies.
fn placed() -> Radargram {
    let mut placed = line(4, 8);
    let fix =
        |trace| Fix { trace, latitude_deg: 48.1, longitude_deg: 11.5, altitude_m: Some(545.0) };
    placed.line.fixes = vec![fix(0), fix(3)];
    placed.line.marks = vec![Mark { trace: 1, label: "kerb".into() }];
    placed.line.map_m = Vec::from_iter((0..4).map(|trace| [5e5 + 0.03 * f64::from(trace), 53e5]));
    (placed.line.elevations_m, placed.line.epsg) = (vec![5.0, 5.1, 5.2, 5.1], Some(32632));
    (placed.time_zero_ns, placed.antenna.height_m) = (Some(0.5), Some(0.1));
    placed
}

fn saved(names: &[&'static str], survey: impl Into<Survey>) -> Case {
    let survey = survey.into();
    let file = |name| written(name, |path| echolith::save(&survey, path.with_file_name(names[0])));
    Case(names.iter().map(|&name| (name, file(name))).collect())
}

/// IDS has no writer.
fn ids() -> Case {
    let record = |code: &[u8], payload: &[u8]| {
        let mut record = [code, &[0; 4][code.len()..], payload].concat();
        record.resize(260, 0);
        record
    };
    let numbers = |values: &[f64]| String::from_iter(values.iter().map(|n| format!("{n:16.6E}")));
    let antenna = format!("{}  800", numbers(&[0.0, 0.25, 0.0]));
    let axes = numbers(&[9.0, 1e8, 32e-9, 0.0, 9.0, 0.0, 0.03]);
    let mut records = vec![
        record(b"V\x03", &260u16.to_le_bytes()),
        record(b"H\x15\x04", &[&[0; 44], axes.as_bytes()].concat()),
        record(b"AC", &[1i32; 4].map(i32::to_le_bytes).concat()),
        record(b"ATX", antenna.as_bytes()),
        record(b"ARX", antenna.as_bytes()),
    ];
    for trace in line(20, 128).samples().rows() {
        records.push(record(
            b"R",
            &Vec::from_iter(trace.iter().flat_map(|&n| (n as i16).to_le_bytes())),
        ));
    }
    Case::of("a.dt", records.concat()).with("a.hdr_dt", "<MARKER>\n 1 7\n")
}
