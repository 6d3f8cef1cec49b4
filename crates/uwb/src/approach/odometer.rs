//! An odometer's speeds, beside a log.

use std::path::Path;

use echolith_core::statistics::interpolate;
use echolith_core::table::Table;

use crate::error::{Result, parse_file};

const SPEED: &str = "speed_m_per_s";

/// The train's speed at some of a log's raw scans. Between them it changes evenly.
#[derive(Debug, Clone, PartialEq)]
pub struct Odometer {
    scans: Vec<f64>,
    speeds_m_per_s: Vec<f64>,
}

impl Odometer {
    /// Reads a table with the columns `scan`, counted from 0 and rising, and `speed_m_per_s`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        parse_file(path.as_ref(), |text| {
            let table = Table::under_heading(text, |row| {
                row.column("scan").and(row.column(SPEED)).is_some()
            })
            .ok_or(format!("no row has the column names scan and {SPEED}"))?;
            let mut columns =
                table.columns(&["scan", SPEED].map(|name| table.column(name).unwrap_or(0)))?;
            let (speeds_m_per_s, scans) = (columns.remove(1), columns.remove(0));
            let is_sound = !scans.is_empty()
                && scans.is_sorted_by(|a, b| a < b)
                && speeds_m_per_s.iter().all(|speed| speed.abs() < 100.0);
            is_sound
                .then_some(Self { scans, speeds_m_per_s })
                .ok_or("it needs rows with rising scans, and speeds under 100 m/s".into())
        })
    }

    /// `None` before its first row and after its last.
    pub fn speed_m_per_s(&self, scan: usize) -> Option<f64> {
        let is_covered =
            (self.scans[0]..=self.scans[self.scans.len() - 1]).contains(&(scan as f64));
        interpolate(&self.scans, &self.speeds_m_per_s, scan as f64).filter(|_| is_covered)
    }
}
