//! The filters of the maker's logging program, which give its rows to the last digit.

use echolith_signal::MotionFilter;

use crate::error::Result;
use crate::scan::{Filtering, Scan};

/// The taps of the FIR4 motion filter, newest scan first.
pub const FIR4: [f64; 4] = [1.0, -0.6, -0.3, -0.1];

const B: [f64; 7] = [
    0.058918593549,
    0.003704122993,
    -0.130605206968,
    0.0,
    0.130605206968,
    -0.003704122993,
    -0.058918593549,
];
const A: [f64; 7] = [
    1.0,
    0.339893240317,
    1.247471159638,
    0.315004577848,
    0.752494992039,
    0.094346011045,
    0.145214408359,
];

/// Passes 3.1 to 5.5 GHz at the usual step of 32 bins. The first six outputs are 0.
pub fn bandpass(samples: &[i32]) -> Vec<f64> {
    let mut out = vec![0.0; samples.len()];
    for at in B.len() - 1..samples.len() {
        let fed: f64 = (0..B.len()).map(|k| B[k] * f64::from(samples[at - k])).sum();
        out[at] = fed - (1..A.len()).map(|k| A[k] * out[at - k]).sum::<f64>();
    }
    out
}

/// Makes the band-pass and FIR4 rows of consecutive raw scans.
#[derive(Debug, Clone)]
pub struct Filters(MotionFilter);

impl Default for Filters {
    fn default() -> Self {
        Self(MotionFilter::fir(&FIR4).expect("the taps are finite"))
    }
}

impl Filters {
    /// The two rows of the next scan. FIR4 is settled from the fourth scan on.
    pub fn push(&mut self, raw: &Scan) -> Result<[Scan; 2]> {
        let row = |filtering, values: &[f64]| {
            // The maker rounds so: negative values do not go to the nearest count.
            let samples = values.iter().map(|value| (value + 0.5) as i32).collect();
            Scan { filtering, samples, ..*raw }
        };
        let mut values = bandpass(&raw.samples);
        let passed = row(Filtering::Bandpass, &values);
        self.0.push_f64(&mut values)?;
        Ok([passed, row(Filtering::Motion, &values)])
    }

    /// Forgets the scans so far, as after a gap.
    pub fn reset(&mut self) {
        self.0.reset();
    }
}
