//! Traces stored one after another, which is how every instrument writes them.

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use crate::error::Result;
use crate::input::{Blob, Input};
use crate::{MAX_SAMPLES, MAX_SAMPLES_PER_TRACE};

/// Large enough to hide the cost of a read, small enough to decode from cache.
const CHUNK_BYTES: usize = 256 << 10;

/// Numbers at fixed offsets in a binary header.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

macro_rules! field_readers {
    ($($type:ident),*) => {$(
        pub fn $type(self, offset: usize) -> $type {
            let bytes = std::array::from_fn(|index| self.bytes[offset + index]);
            if self.big_endian { $type::from_be_bytes(bytes) } else { $type::from_le_bytes(bytes) }
        }
    )*};
}

impl<'a> Fields<'a> {
    pub fn little(bytes: &'a [u8]) -> Self {
        Self { bytes, big_endian: false }
    }

    field_readers!(u16, i16, u32, i32, f32, f64);

    /// An `f32` as the decimal that was typed: 0.05, not 0.05000000074.
    pub fn decimal(self, offset: usize) -> f64 {
        self.f32(offset).to_string().parse().unwrap_or(f64::NAN)
    }

    /// Text that ends at a NUL or fills its field.
    pub fn text(self, offset: usize, len: usize) -> Option<String> {
        let field = self.bytes.get(offset..offset + len)?.split(|&byte| byte == 0).next()?;
        Some(String::from_utf8_lossy(field).trim().to_owned()).filter(|text| !text.is_empty())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// Zero lies at 128.
    U8,
    /// Zero lies at 32768.
    U16,
    I8,
    I16,
    I32,
    F32,
    IbmFloat,
}

impl Encoding {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::I32 | Self::F32 | Self::IbmFloat => 4,
        }
    }

    fn decode(self, bytes: &[u8], big_endian: bool, out: &mut [f32]) {
        fn each<const N: usize>(
            bytes: &[u8],
            big_endian: bool,
            out: &mut [f32],
            value: impl Fn([u8; N]) -> f32,
        ) {
            let pairs = out.iter_mut().zip(bytes.as_chunks::<N>().0);
            if big_endian {
                pairs
                    .for_each(|(out, word)| *out = value(std::array::from_fn(|i| word[N - 1 - i])));
            } else {
                pairs.for_each(|(out, word)| *out = value(*word));
            }
        }
        match self {
            Self::U8 => each(bytes, big_endian, out, |[b]| f32::from(b) - 128.0),
            Self::U16 => {
                each(bytes, big_endian, out, |b| f32::from(u16::from_le_bytes(b)) - 32768.0)
            }
            Self::I8 => each(bytes, big_endian, out, |b| i8::from_le_bytes(b).into()),
            Self::I16 => each(bytes, big_endian, out, |b| i16::from_le_bytes(b).into()),
            Self::I32 => each(bytes, big_endian, out, |b| i32::from_le_bytes(b) as f32),
            Self::F32 => each(bytes, big_endian, out, f32::from_le_bytes),
            Self::IbmFloat => each(bytes, big_endian, out, |b| ibm_float(u32::from_le_bytes(b))),
        }
    }
}

fn ibm_float(bits: u32) -> f32 {
    let fraction = f64::from(bits & 0x00ff_ffff) / f64::from(1 << 24);
    let magnitude = (fraction * 16f64.powi((bits >> 24 & 0x7f) as i32 - 64)) as f32;
    if bits >> 31 == 1 { -magnitude } else { magnitude }
}

/// Where the traces of a file lie. With several channels, their traces take turns.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub offset: u64,
    pub header_bytes: usize,
    pub samples: usize,
    pub encoding: Encoding,
    pub big_endian: bool,
    pub channels: usize,
}

/// The traces of one channel.
pub(crate) struct Traces {
    pub samples: Array2<f32>,
    headers: Vec<u8>,
    layout: Layout,
}

impl Traces {
    pub fn headers(&self) -> impl Iterator<Item = Fields<'_>> + Clone {
        let big_endian = self.layout.big_endian;
        self.headers
            .chunks_exact(self.layout.header_bytes.max(1))
            .map(move |bytes| Fields { bytes, big_endian })
    }
}

impl Layout {
    /// One little-endian channel that fills its file.
    pub fn plain(samples: usize, encoding: Encoding) -> Self {
        Self { offset: 0, header_bytes: 0, samples, encoding, big_endian: false, channels: 1 }
    }

    pub fn trace_bytes(&self) -> usize {
        self.header_bytes + self.samples * self.encoding.bytes()
    }

    /// The number of whole traces per channel, by the file's size. `stated` is the header's count.
    pub fn count(&self, input: &mut Input, blob: &Blob, stated: Option<usize>) -> Result<usize> {
        if !(1..=MAX_SAMPLES_PER_TRACE).contains(&self.samples) {
            return Err(blob.invalid(format!(
                "the header gives {} samples per trace; 1 to {MAX_SAMPLES_PER_TRACE} are possible",
                self.samples
            )));
        }
        let scan_bytes = (self.trace_bytes() * self.channels) as u64;
        let data_bytes = blob.len.saturating_sub(self.offset);
        let (traces, left) = (data_bytes / scan_bytes, data_bytes % scan_bytes);
        if traces == 0 {
            return Err(blob.invalid(format!(
                "there is no whole trace: one takes {scan_bytes} bytes from byte {}, and the file has {}",
                self.offset, blob.len
            )));
        }
        if traces.saturating_mul((self.samples * self.channels) as u64) > MAX_SAMPLES {
            return Err(
                blob.invalid(format!("it holds more than the limit of {MAX_SAMPLES} samples"))
            );
        }
        if left > 0 {
            input.warn(&blob.path, format!("a partial last trace of {left} bytes was left out"));
        }
        if let Some(stated) = stated.filter(|&stated| stated as u64 != traces) {
            input.warn(
                &blob.path,
                format!("the header counts {stated} traces, but the file holds {traces}"),
            );
        }
        Ok(traces as usize)
    }

    /// Decodes the first `traces` traces of a channel.
    pub fn read(&self, blob: &Blob, traces: usize, channel: usize) -> Result<Traces> {
        let trace_bytes = self.trace_bytes();
        let scan_bytes = trace_bytes * self.channels;
        let chunk_traces = CHUNK_BYTES.div_ceil(scan_bytes);
        let mut samples = Array2::zeros((traces, self.samples));
        let headers: Vec<Vec<u8>> = samples
            .axis_chunks_iter_mut(Axis(0), chunk_traces)
            .into_par_iter()
            .enumerate()
            .map(|(index, mut chunk)| {
                let offset = self.offset + (index * chunk_traces) as u64 * scan_bytes as u64;
                let bytes = blob.read(offset, chunk.nrows() * scan_bytes)?;
                let mut headers = Vec::new();
                for (scan, mut out) in bytes.chunks_exact(scan_bytes).zip(chunk.rows_mut()) {
                    let (header, data) =
                        scan[channel * trace_bytes..][..trace_bytes].split_at(self.header_bytes);
                    headers.extend_from_slice(header);
                    self.encoding.decode(
                        data,
                        self.big_endian,
                        out.as_slice_mut().expect("rows are contiguous"),
                    );
                }
                Ok(headers)
            })
            .collect::<Result<_>>()?;
        Ok(Traces { samples, headers: headers.concat(), layout: *self })
    }
}

/// A header's value where 0, a negative number or rubbish means "not set".
pub(crate) fn if_positive(value: f64) -> Option<f64> {
    (value.is_finite() && value > 0.0).then_some(value)
}

/// The usual distance between neighbouring positions; `None` if they stand still or are rubbish.
pub(crate) fn typical_step(positions: &[f64]) -> Option<f64> {
    let steps = || positions.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    let mean = if_positive(steps().sum::<f64>() / steps().len() as f64)?;
    let median = echolith_core::statistics::median(steps())?;
    // Positions rounded coarser than the step bias the median; a jump in them biases the mean.
    Some(if median > 0.0 && mean > 2.0 * median { median } else { mean })
}
