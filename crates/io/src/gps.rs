//! Satellite positions from the sidecar files of each maker.

use echolith_core::table::{Row, Table};
use echolith_core::{Fix, Mark};
use nmea::sentences::rmc::RmcStatusOfFix;
use nmea::sentences::{parse_gga, parse_rmc};

use crate::sidecar::Sidecar;
use crate::text::{lines, number};

impl Sidecar {
    /// Takes one NMEA sentence logged at `trace`. Sentences that carry no position are passed over.
    fn push_sentence(&mut self, trace: usize, line: &str) {
        if !matches!(line.get(3..6), Some("GGA" | "RMC")) {
            return;
        }
        self.last_gps_trace = self.last_gps_trace.max(Some(trace));
        match position(line) {
            None => self.garbled += 1,
            Some(None) => {}
            Some(Some((latitude_deg, longitude_deg, altitude_m))) => {
                self.fixes.push(Fix { trace, latitude_deg, longitude_deg, altitude_m });
            }
        }
    }
}

/// `None` for a garbled sentence, and `Some(None)` for one that says there was no fix.
fn position(line: &str) -> Option<Option<(f64, f64, Option<f64>)>> {
    // Split here, because the library's splitter refuses the long sentences of RTK receivers.
    let (body, checksum) = line.strip_prefix('$')?.split_once('*')?;
    let is_gga = body.get(2..5)? == "GGA";
    let sentence = nmea::NmeaSentence {
        talker_id: body.get(..2)?,
        message_id: if is_gga { nmea::SentenceType::GGA } else { nmea::SentenceType::RMC },
        data: body.get(6..)?,
        checksum: u8::from_str_radix(checksum.get(..2)?, 16).ok()?,
    };
    if sentence.checksum != sentence.calc_checksum() {
        return None;
    }
    let (has_fix, latitude, longitude, altitude) = if is_gga {
        // The library does not know quality 9, SBAS. From 6 to 8 a position was guessed, typed or simulated.
        let mut fields = Vec::from_iter(sentence.data.split(','));
        let has_fix =
            matches!(std::mem::replace(fields.get_mut(5)?, "1"), "1" | "2" | "3" | "4" | "5" | "9");
        let gga = parse_gga(nmea::NmeaSentence { data: &fields.join(","), ..sentence }).ok()?;
        (has_fix, gga.latitude, gga.longitude, gga.altitude)
    } else {
        let rmc = parse_rmc(sentence).ok()?;
        (rmc.status_of_fix != RmcStatusOfFix::Invalid, rmc.lat, rmc.lon, None)
    };
    let altitude = altitude.and_then(|metres| number(&metres.to_string()));
    let on_earth =
        |&(north, east): &(f64, f64)| has_fix && north.abs() <= 90.0 && east.abs() <= 180.0;
    Some(latitude.zip(longitude).filter(on_earth).map(|(north, east)| (north, east, altitude)))
}

/// A trace number that counts from 1, as an index.
pub(crate) fn from_one(text: &str) -> Option<usize> {
    (text.trim().trim_matches('"').trim_end_matches(".0").parse::<u32>().ok()? as usize)
        .checked_sub(1)
}

/// GSSI DZG: `$GSSIS,<scan>,…` and then that scan's sentences.
pub(crate) fn dzg(text: &str) -> Sidecar {
    let mut sidecar = Sidecar::default();
    let mut trace = None;
    for line in lines(text) {
        if let Some(fields) = line.strip_prefix("$GSSIS,") {
            trace = fields.split(',').next().and_then(|scan| scan.trim().parse::<u32>().ok());
            sidecar.garbled += usize::from(trace.is_none());
        } else if let Some(trace) = trace.filter(|_| line.starts_with('$')) {
            sidecar.push_sentence(trace as usize, line);
        } else {
            sidecar.garbled += 1;
        }
    }
    sidecar
}

/// Sensors & Software GPS: `Trace #<n> …` or `Fiducial at trace #<n> …`, and then sentences.
pub(crate) fn pulse_ekko(text: &str) -> Sidecar {
    let mut sidecar = Sidecar::default();
    let mut trace = None;
    let mut awaits_label = false;
    for line in lines(text) {
        let folded = line.to_lowercase();
        let is_label = std::mem::take(&mut awaits_label);
        if let Some((before, after)) = folded.split_once("trace #") {
            trace = after.split_whitespace().next().and_then(from_one);
            sidecar.garbled += usize::from(trace.is_none());
            if let Some(trace) = trace.filter(|_| before.starts_with("fiducial")) {
                sidecar.marks.push(Mark { trace, label: String::new() });
                awaits_label = true;
            }
        } else if let Some(trace) = trace.filter(|_| line.starts_with('$')) {
            sidecar.push_sentence(trace, line);
        } else if let Some(mark) = sidecar.marks.last_mut().filter(|_| is_label) {
            mark.label = line.into();
        } else {
            sidecar.garbled += 1;
        }
    }
    sidecar
}

/// Sensors & Software GP2: comments, a title row, then `trace,…,"<sentence>"`.
pub(crate) fn gp2(text: &str) -> Sidecar {
    let mut sidecar = Sidecar::default();
    let offsets = lines(text).find_map(|line| line.strip_prefix(";Offset_m="));
    sidecar.doubt = offsets.filter(|offsets| offsets.split(',').take(2).any(|metres| number(metres) != Some(0.0))).map(|offsets| {
    format!("the GPS receiver sat {offsets} m from the antennas, and the positions are the receiver's")
});
    let rows = lines(text).filter(|line| !line.starts_with(';'));
    for (index, row) in rows.enumerate() {
        match (row.split(',').next().and_then(from_one), row.find('$')) {
            (Some(trace), Some(start)) => sidecar.push_sentence(trace, &row[start..]),
            _ => sidecar.garbled += usize::from(index > 0),
        }
    }
    sidecar
}

/// MALÅ and ImpulseRadar COR: trace, date, time, latitude, N or S, longitude, E or W, elevation.
pub(crate) fn cor(text: &str) -> Sidecar {
    let is_north_or_south = |cell: &String| matches!(&**cell, "N" | "S" | "n" | "s");
    let table = Table::without_heading(text, |row| {
        row.cells.iter().filter(|cell| !cell.is_empty()).nth(4).is_some_and(is_north_or_south)
    });
    let parse = |row: &Row| {
        let fields = Vec::from_iter(row.cells.iter().flat_map(|cell| cell.split_whitespace()));
        let degrees = |at: usize, signs: [&str; 2], limit: f64| {
            let side = signs.iter().position(|sign| {
                fields.get(at + 1).is_some_and(|field| field.eq_ignore_ascii_case(sign))
            })?;
            // Some units write degrees, minutes and seconds between colons.
            let parts = fields[at].splitn(3, ':').map(number).collect::<Option<Vec<_>>>()?;
            let value = parts.iter().rfold(0.0, |finer, part| part.abs() + finer / 60.0);
            (value <= limit).then_some(if side == 0 { value } else { -value })
        };
        Some(Fix {
            trace: from_one(fields.first()?)?,
            latitude_deg: degrees(3, ["N", "S"], 90.0)?,
            longitude_deg: degrees(5, ["E", "W"], 180.0)?,
            altitude_m: fields
                .get(7)
                .and_then(|field| field.trim_end_matches(['M', 'm']).replace(',', ".").parse().ok())
                .filter(|metres: &f64| metres.is_finite()),
        })
    };
    let fixes: Vec<_> = table.rows.iter().filter_map(parse).collect();
    Sidecar {
        garbled: table.rows.len() - fixes.len(),
        last_gps_trace: fixes.iter().map(|fix| fix.trace).max(),
        fixes,
        ..Sidecar::default()
    }
}
