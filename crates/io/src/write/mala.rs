//! MALÅ RD3 and RD7, with their RAD header, COR positions and MRK marks.

use echolith_core::Fix;

use super::samples::Span;
use super::{Job, one_line, records};
use crate::error::Result;
use crate::records::Encoding;
use crate::{antenna, facts};

pub(super) fn write(job: &mut Job, encoding: Encoding) -> Result<()> {
    let (channel, progress) = (job.only_channel()?, job.progress);
    let (head, line, traces) = (&channel.head, &channel.head.line, channel.traces());
    let is_uneven = line.spacing_m.is_some()
        && !line.even_step_m(traces, 0.25).is_some_and(|step_m| step_m > 0.0);
    job.leave_out(&[
        ("uneven or falling positions", is_uneven),
        ("coordinates", !line.map_m.is_empty()),
        ("elevations", !line.elevations_m.is_empty()),
    ]);
    job.check_alone(&["rd3", "rd7", "iprb"])?;
    let integers = Span::of(job)?.integers(encoding, job);

    let (len, interval_ns) = (head.samples_per_trace() as f64, head.time().interval_ns());
    let (start_m, spacing_m) = (line.position_m(0.0).unwrap_or(0.0), line.spacing_m.unwrap_or(0.0));
    let (by_distance, separation_m) =
        (u8::from(spacing_m > 0.0), head.antenna.separation_m.unwrap_or(0.0));
    // Some readers go by line number, so the keys stand in an instrument's order.
    let name = antenna::name(&head.antenna, usize::MAX, antenna::frequency_mhz);
    let text = format!(
        "SAMPLES:{len}\nFREQUENCY:{}\nFREQUENCY STEPS:1\nSIGNAL POSITION:0\nRAW SIGNAL POSITION:0\n\
         DISTANCE FLAG:{by_distance}\nTIME FLAG:{}\nPROGRAM FLAG:0\nEXTERNAL FLAG:0\nTIME INTERVAL:{}\n\
         DISTANCE INTERVAL:{spacing_m}\nOPERATOR:_\nCUSTOMER:_\nSITE:_\nANTENNAS:{}\n\
         ANTENNA ORIENTATION:NOT VALID FIELD\nANTENNA SEPARATION:{separation_m}\nCOMMENT:Written by Echolith\n\
         TIMEWINDOW:{}\nSTACKS:1\nSTACK EXPONENT:0\nSTACKING TIME:0\nLAST TRACE:{traces}\nSTOP POSITION:{}\n\
         SYSTEM CALIBRATION:{}\nSTART POSITION:{start_m}",
        1000.0 / interval_ns,
        1 - by_distance,
        line.trace_interval_s.unwrap_or(0.0),
        one_line(&name),
        len * interval_ns,
        start_m + (traces - 1) as f64 * spacing_m,
        interval_ns / 1000.0,
    );
    let header = text.lines().map(String::from).chain(facts::lines(head, ':', &[integers.fact()]));
    let header = header.chain(facts::antenna_line(head, &name));
    job.beside("rad", &Vec::from_iter(header))?;
    job.beside("cor", &Vec::from_iter(line.fixes.iter().map(cor)))?;
    let marks =
        line.marks.iter().map(|mark| format!("{}\t{}", mark.trace + 1, one_line(&mark.label)));
    job.beside("mrk", &Vec::from_iter(marks))?;
    job.fill(|out| {
        records(out, channel, progress, |bytes, _, samples| integers.append(bytes, samples))
    })
}

/// The date and time of a fix are not kept.
fn cor(fix: &Fix) -> String {
    let angle = |degrees: f64, sides: [char; 2]| {
        format!("{:.11}\t{}", degrees.abs(), sides[usize::from(degrees < 0.0)])
    };
    let (north, east) = (angle(fix.latitude_deg, ['N', 'S']), angle(fix.longitude_deg, ['E', 'W']));
    format!(
        "{}\t1980-01-01\t00:00:00\t{north}\t{east}\t{}\tM\t0",
        fix.trace + 1,
        fix.altitude_m.unwrap_or(f64::NAN)
    )
}
