//! Filters that treat each trace alone wait here, to run together while the traces are in cache.

use echolith_core::{Radargram, check_finite};
use ndarray::{ArrayViewMut2, Axis};
use rayon::prelude::*;

use crate::error::Result;
use crate::lanes::cached_traces;

type Filter = Box<dyn Fn(ArrayViewMut2<f32>) + Sync>;

#[derive(Default)]
pub(crate) struct Queue(Vec<Filter>);

impl Queue {
    pub fn push(&mut self, filter: impl Fn(ArrayViewMut2<f32>) + Sync + 'static) {
        self.0.push(Box::new(filter));
    }

    /// Runs what waits, and refuses a result that is not finite.
    pub fn flush(&mut self, radargram: &mut Radargram) -> Result<()> {
        let filters = std::mem::take(&mut self.0);
        if filters.is_empty() {
            return Ok(());
        }
        let traces = cached_traces(radargram.samples_per_trace());
        let run = |mut chunk: ArrayViewMut2<f32>| {
            filters.iter().for_each(|filter| filter(chunk.view_mut()));
            check_finite(chunk.view()).is_ok()
        };
        if !radargram
            .samples_mut()
            .axis_chunks_iter_mut(Axis(0), traces)
            .into_par_iter()
            .map(run)
            .reduce(|| true, |a, b| a && b)
        {
            check_finite(radargram.samples())?;
        }
        Ok(())
    }
}
