//! The messages: a type, an id, and big-endian fields with no padding.

use crate::scan::{Config, Filtering, MAX_SAMPLES, Scan};

pub(super) const SET_CONFIG: u16 = 0x1001;
pub(super) const GET_CONFIG: u16 = 0x1002;
pub(super) const CONTROL: u16 = 0x1003;
pub(super) const SET_MODE: u16 = 0xF003;
pub(super) const SET_SLEEP_MODE: u16 = 0xF005;
pub(super) const SCAN_INFO: u16 = 0xF201;
/// Set in the type of a request to make that of its confirmation.
pub(super) const CONFIRM: u16 = 0x0100;
pub(super) const RADAR_MODE: u32 = 1;
/// The sleep mode of a radar that is awake.
pub(super) const ACTIVE: u32 = 0;
pub(super) const ENDLESS: u16 = u16::MAX;
/// Room for any datagram, so that one too long is seen to be.
pub(super) const BUFFER: usize = 2048;

const SAMPLES_PER_DATAGRAM: usize = 350;
const SCAN_INFO_BYTES: usize = 52 + 4 * SAMPLES_PER_DATAGRAM;

/// The bytes of a message that have not been read yet.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*bytes)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.take().map(u16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.take().map(u32::from_be_bytes)
    }

    fn i32(&mut self) -> Option<i32> {
        self.take().map(i32::from_be_bytes)
    }

    pub fn config(&mut self) -> Option<Config> {
        let (node_id, start_ps, stop_ps) = (self.u32()?, self.i32()?, self.i32()?);
        let (step_bins, integration_index) = (self.u16()?, self.u16()?);
        let [.., antenna_mode, transmit_gain, code_channel, _persist] = self.take::<16>()?;
        Some(Config {
            node_id,
            start_ps,
            stop_ps,
            step_bins,
            integration_index,
            antenna_mode,
            transmit_gain,
            code_channel,
        })
    }

    /// What follows the type of a `SCAN_INFO`; `None` unless its counts agree.
    pub fn fragment(&mut self) -> Option<Fragment> {
        let (message_id, source_id, timestamp_ms) = (self.u16()?.into(), self.u32()?, self.u32()?);
        self.take::<16>()?;
        let (start_ps, stop_ps, step_bins) = (self.i32()?, self.i32()?, self.u16()?);
        let [filtering, _, antenna, _mode] = self.take()?;
        let (here, total) = (usize::from(self.u16()?), self.u32()? as usize);
        let (index, count) = (usize::from(self.u16()?), usize::from(self.u16()?));
        let is_sound = total <= MAX_SAMPLES
            && step_bins > 0
            && index < count
            && count == total.div_ceil(SAMPLES_PER_DATAGRAM)
            && here == (total - index * SAMPLES_PER_DATAGRAM).min(SAMPLES_PER_DATAGRAM)
            && self.0.len() <= 4 * SAMPLES_PER_DATAGRAM;
        let samples = is_sound.then(|| (0..here).map(|_| self.i32()).collect::<Option<_>>())??;
        let part = Scan {
            host_time_s: None,
            message_id,
            source_id,
            timestamp_ms,
            start_ps,
            stop_ps,
            step_bins,
            filtering: Filtering::from_code(filtering)?,
            antenna,
            samples,
        };
        Some(Fragment { part, total, index, count })
    }
}

/// One datagram's share of a scan.
pub(super) struct Fragment {
    pub part: Scan,
    /// The samples in the whole scan.
    pub total: usize,
    pub index: usize,
    pub count: usize,
}

pub(super) fn message(kind: u16, id: u16, body: &[u8]) -> Vec<u8> {
    [&kind.to_be_bytes(), &id.to_be_bytes(), body].concat()
}

pub(super) fn config_bytes(config: &Config) -> Vec<u8> {
    [
        &config.node_id.to_be_bytes()[..],
        &config.start_ps.to_be_bytes(),
        &config.stop_ps.to_be_bytes(),
        &config.step_bins.to_be_bytes(),
        &config.integration_index.to_be_bytes(),
        &[0; 12],
        // The last byte would write the settings to the radar's flash memory.
        &[config.antenna_mode, config.transmit_gain, config.code_channel, 0],
    ]
    .concat()
}

/// The datagrams in which a radar sends `scan`.
pub fn scan_datagrams(scan: &Scan) -> Vec<Vec<u8>> {
    let parts = scan.samples.chunks(SAMPLES_PER_DATAGRAM);
    let count = parts.len() as u16;
    let datagram = |(index, samples): (usize, &[i32])| {
        let header = [
            &scan.source_id.to_be_bytes()[..],
            &scan.timestamp_ms.to_be_bytes(),
            &[0; 16],
            &scan.start_ps.to_be_bytes(),
            &scan.stop_ps.to_be_bytes(),
            &scan.step_bins.to_be_bytes(),
            &[scan.filtering as u8, 0, scan.antenna, RADAR_MODE as u8],
            &(samples.len() as u16).to_be_bytes(),
            &(scan.samples.len() as u32).to_be_bytes(),
            &(index as u16).to_be_bytes(),
            &count.to_be_bytes(),
        ];
        let mut bytes = message(SCAN_INFO, scan.message_id as u16, &header.concat());
        bytes.extend(samples.iter().flat_map(|sample| sample.to_be_bytes()));
        bytes.resize(SCAN_INFO_BYTES, 0);
        bytes
    };
    parts.enumerate().map(datagram).collect()
}

pub(super) fn status_text(status: u32) -> &'static str {
    match status {
        1 => "it failed",
        2 => "it is in the wrong mode",
        3 => "a value is not supported",
        4 => "it is asleep",
        5 | 7 => "a size is wrong",
        6 => "the function is disabled",
        8 => "it does not know the message",
        _ => "an internal error",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_have_the_documented_layout() {
        let words: [u32; 8] = [7, 23_342, 58_498, 0x0020_000b, 0, 0, 0, 0x023f_0100];
        let bytes = words.map(u32::to_be_bytes).concat();
        let config = Reader(&bytes).config().unwrap();
        assert_eq!((config.node_id, config.start_ps, config.stop_ps), (7, 23_342, 58_498));
        assert_eq!((config.step_bins, config.integration_index), (32, 11));
        assert_eq!((config.antenna_mode, config.transmit_gain, config.code_channel), (2, 63, 1));
        assert_eq!(config_bytes(&config), bytes);
    }
}
