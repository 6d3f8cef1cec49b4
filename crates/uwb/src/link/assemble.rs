use std::collections::{BTreeMap, VecDeque};

use super::wire::{CONFIRM, CONTROL, Fragment, Reader, SCAN_INFO};
use super::{Event, Fault};
use crate::scan::{Filtering, Scan};

const DETECTION_LIST: u16 = 0x1201;

/// Puts raw scans together from datagrams, whose order within a scan does not matter.
#[derive(Default)]
pub(super) struct Assembler {
    pub events: VecDeque<Event>,
    /// The scan being put together or last finished, without samples, and its length.
    current: Option<(Scan, usize)>,
    parts: BTreeMap<usize, Vec<i32>>,
    is_finished: bool,
}

impl Assembler {
    pub fn push(&mut self, datagram: &[u8]) {
        let mut reader = Reader(datagram);
        match reader.u16() {
            Some(SCAN_INFO) => match reader.fragment() {
                Some(fragment) if fragment.part.filtering == Filtering::Raw => self.add(fragment),
                Some(_) => {}
                None => self.events.push_back(Event::Fault(Fault::Malformed)),
            },
            // A request that was sent twice is confirmed twice.
            Some(kind) if kind == CONTROL | CONFIRM || kind == DETECTION_LIST => {}
            _ => self.events.push_back(Event::Fault(Fault::Malformed)),
        }
    }

    fn add(&mut self, Fragment { mut part, total, index, count }: Fragment) {
        let samples = std::mem::take(&mut part.samples);
        if !self.current.as_ref().is_some_and(|current| (&current.0, current.1) == (&part, total)) {
            let is_next =
                |last: &Scan| self.is_finished && part.message_id == (last.message_id + 1) & 0xFFFF;
            if self.current.as_ref().is_some_and(|current| !is_next(&current.0)) {
                self.events.push_back(Event::Fault(Fault::Lost));
            }
            self.parts.clear();
            (self.current, self.is_finished) = (Some((part.clone(), total)), false);
        }
        if self.is_finished {
            return;
        }
        self.parts.insert(index, samples);
        if self.parts.len() == count {
            let samples = std::mem::take(&mut self.parts).into_values().flatten().collect();
            self.events.push_back(Event::Scan(Scan { samples, ..part }));
            self.is_finished = true;
        }
    }
}
