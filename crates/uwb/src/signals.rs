//! A log's raw scans as arrays `[scan, sample]`.

use echolith_core::require;
use echolith_signal::{Complex32, MotionFilter};
use ndarray::Array2;

use crate::cadence::Cadence;
use crate::error::Result;
use crate::log::Log;
use crate::scan::CARRIER_GHZ;

/// The samples as recorded. All scans must have the same window.
pub fn raw(log: &Log) -> Result<Array2<f32>> {
    let window = log.window()?;
    let values: Vec<f32> = log.raw().flat_map(|scan| scan.values()).collect();
    require(!values.is_empty(), "the scans have no samples")?;
    let shape = (values.len() / window.samples, window.samples);
    Ok(Array2::from_shape_vec(shape, values).expect("the scans are equally long"))
}

/// I and Q by the Hilbert transform, around 4.2 GHz.
pub fn baseband(log: &Log) -> Result<Array2<Complex32>> {
    Ok(echolith_signal::baseband(raw(log)?.view(), CARRIER_GHZ * log.window()?.interval_ns()))
}

/// The raw scans through `filter`, which starts afresh after each gap.
pub fn motion(log: &Log, mut filter: MotionFilter) -> Result<Array2<f32>> {
    let (mut samples, mut cadence) = (raw(log)?, Cadence::default());
    for (scan, row) in log.raw().zip(samples.rows_mut()) {
        if cadence.step_s(scan).is_none() {
            filter.reset();
        }
        filter.push(row)?;
    }
    Ok(samples)
}
