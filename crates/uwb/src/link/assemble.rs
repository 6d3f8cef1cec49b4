use std::collections::{BTreeMap, VecDeque};

use super::wire::{CONFIRM, CONTROL, Fragment, Reader, SCAN_INFO};
use super::{Event, Fault};
use crate::scan::{Filtering, Scan};

const DETECTION_LIST: u16 = 0x1201;

/// Puts raw scans together from datagrams by their index, in whatever order they come.
#[derive(Default)]
pub(super) struct Assembler {
    pub events: VecDeque<Event>,
    /// The first datagram to arrive of the scan being put together or last finished.
    current: Option<Fragment>,
    /// The id and samples at each index.
    parts: BTreeMap<usize, (u32, Vec<i32>)>,
    is_finished: bool,
    /// The id that the next scan starts with, unless a loss has been reported already.
    next_id: Option<u32>,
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

    fn add(&mut self, mut fragment: Fragment) {
        let samples = std::mem::take(&mut fragment.part.samples);
        let (id, index, count) = (fragment.part.message_id, fragment.index, fragment.count);
        let current = match self.current.take() {
            Some(current) if is_same_scan(&current, &fragment) => current,
            earlier => {
                if earlier.is_some() && !self.is_finished {
                    self.events.push_back(Event::Fault(Fault::Lost));
                    self.next_id = None;
                }
                self.parts.clear();
                self.is_finished = false;
                fragment
            }
        };
        let header = &self.current.insert(current).part;
        if self.is_finished {
            return;
        }
        self.parts.insert(index, (id, samples));
        if self.parts.len() < count {
            return;
        }
        let (ids, parts): (Vec<u32>, Vec<_>) =
            std::mem::take(&mut self.parts).into_values().unzip();
        if self.next_id.replace((ids[count - 1] + 1) & 0xFFFF).is_some_and(|next| next != ids[0]) {
            self.events.push_back(Event::Fault(Fault::Lost));
        }
        let scan = Scan { message_id: ids[0], samples: parts.concat(), ..header.clone() };
        self.events.push_back(Event::Scan(scan));
        self.is_finished = true;
    }
}

/// Recorded radars give all of a scan's datagrams one id. By the specification, each has its own.
fn is_same_scan(a: &Fragment, b: &Fragment) -> bool {
    let first_id =
        |fragment: &Fragment| (fragment.part.message_id as u16).wrapping_sub(fragment.index as u16);
    let header =
        |fragment: &Fragment| (Scan { message_id: 0, ..fragment.part.clone() }, fragment.total);
    header(a) == header(b) && (a.part.message_id == b.part.message_id || first_id(a) == first_id(b))
}
