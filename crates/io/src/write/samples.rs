//! Fitting samples into integers.

use ndarray::ArrayView1;

use super::{Job, encoded};
use crate::error::{Error, Result};
use crate::records::Encoding;

/// The span of a survey's samples.
#[derive(Clone, Copy)]
pub(super) struct Span {
    least: f32,
    most: f32,
    is_whole: bool,
}

/// How samples become integers.
#[derive(Clone, Copy)]
pub(super) struct Integers {
    encoding: Encoding,
    factor: f64,
}

impl Span {
    pub fn of(job: &Job) -> Result<Self> {
        let mut span = Self { least: 0.0, most: 0.0, is_whole: true };
        for channel in job.survey.channels() {
            let widen = |span: Self, &sample: &f32| Self {
                least: span.least.min(sample),
                most: span.most.max(sample),
                is_whole: span.is_whole & (sample as i32 as f32 == sample),
            };
            channel.for_each_block(job.progress, |_, block| {
                span = block.fold(span, widen);
                Ok::<_, Error>(())
            })?;
        }
        Ok(span)
    }

    pub fn fits(self, encoding: Encoding) -> bool {
        let limit = limit(encoding) as f32;
        self.is_whole && self.least >= -limit - 1.0 && self.most <= limit
    }

    /// Unchanged if they fit, and otherwise scaled to the full range, with a warning.
    pub fn integers(self, encoding: Encoding, job: &mut Job) -> Integers {
        if self.fits(encoding) {
            return Integers { encoding, factor: 1.0 };
        }
        let factor = limit(encoding) / f64::from(self.most.max(-self.least));
        job.warn(format!(
            "the samples were rescaled: multiplied by {factor:.6e} and rounded, to fit {}-bit integers",
            8 * encoding.bytes()
        ));
        Integers { encoding, factor }
    }
}

fn limit(encoding: Encoding) -> f64 {
    if encoding.bytes() == 2 { i16::MAX.into() } else { i32::MAX.into() }
}

impl Integers {
    /// For the header.
    pub fn fact(self) -> (&'static str, f64) {
        ("sample_factor", self.factor)
    }

    pub fn append(self, bytes: &mut Vec<u8>, samples: ArrayView1<f32>) {
        let whole =
            |sample: f32| (f64::from(sample) * self.factor + 0.5f64.copysign(sample.into())) as i32;
        match self.encoding {
            Encoding::U16 => {
                encoded(bytes, samples, |sample| ((whole(sample) + 32768) as u16).to_le_bytes())
            }
            Encoding::I16 => encoded(bytes, samples, |sample| (whole(sample) as i16).to_le_bytes()),
            _ => encoded(bytes, samples, |sample| whole(sample).to_le_bytes()),
        }
    }
}
