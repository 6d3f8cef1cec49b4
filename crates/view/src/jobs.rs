//! Requests that take long: how far each is, and cancelling it. The page names them.

use std::collections::{BTreeMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use echolith::Progress;

use crate::lock;

/// A cancellation can overtake its request, so the last few are remembered.
const REMEMBERED: usize = 256;

#[derive(Default, Clone)]
pub struct Jobs(Arc<Mutex<Lists>>);

#[derive(Default)]
struct Lists {
    fractions: BTreeMap<String, f64>,
    cancelled: VecDeque<String>,
}

impl Jobs {
    pub fn run<T>(&self, name: Option<String>, work: impl FnOnce(&Progress) -> T) -> T {
        let Some(name) = name else { return work(&Progress::default()) };
        let (jobs, own) = (self.clone(), name.clone());
        lock(&self.0).fractions.insert(name.clone(), 0.0);
        let outcome = work(&Progress::new(move |done, total| {
            let mut lists = lock(&jobs.0);
            if let Some(fraction) = lists.fractions.get_mut(&own) {
                *fraction = done as f64 / total.max(1) as f64;
            }
            match lists.cancelled.contains(&own) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        }));
        lock(&self.0).fractions.remove(&name);
        outcome
    }

    pub fn fractions(&self) -> BTreeMap<String, f64> {
        lock(&self.0).fractions.clone()
    }

    pub fn cancel(&self, name: String) {
        let cancelled = &mut lock(&self.0).cancelled;
        cancelled.push_front(name);
        cancelled.truncate(REMEMBERED);
    }
}
