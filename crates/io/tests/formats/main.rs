//! Files built from each format's layout, among them the kinds that break other readers.

mod archives;
mod bad_input;
mod coordinates;
mod dt1;
mod dzt;
mod ids;
mod mala;
mod matrices;
mod misreads;
mod segy;
mod survey_file;
mod writers;

use echolith_core::{Radargram, Survey};

fn put(bytes: &mut [u8], offset: usize, value: &[u8]) {
    bytes[offset..offset + value.len()].copy_from_slice(value);
}

fn open(files: &[(&str, &[u8])]) -> Survey {
    echolith_io::from_bytes(files).unwrap()
}

fn first(files: &[(&str, &[u8])]) -> Radargram {
    open(files).channels()[0].clone()
}

fn refusal(files: &[(&str, &[u8])]) -> String {
    echolith_io::from_bytes(files).unwrap_err().to_string()
}

fn warnings(survey: &Survey) -> String {
    survey.warnings.iter().map(|warning| format!("{warning}\n")).collect()
}

fn marks(radargram: &Radargram) -> Vec<(usize, &str)> {
    radargram.line.marks.iter().map(|mark| (mark.trace, mark.label.as_str())).collect()
}

fn nmea(body: &str) -> String {
    format!("${body}*{:02X}", body.bytes().fold(0, |sum, byte| sum ^ byte))
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}
