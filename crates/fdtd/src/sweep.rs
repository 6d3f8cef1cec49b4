//! One trace under way: its fields, and the threads that step them.
#![allow(
    unsafe_code,
    reason = "threads share one field array, which the schedule divides between them"
)]

use std::collections::HashMap;

use echolith_core::Cancelled;
use fearless_simd::{dispatch, prelude::*};

use crate::cone::Cone;
use crate::error::Result;
use crate::kernel::{self, FlushSubnormals, Row};
use crate::layout::{X, Y, Z};
use crate::memory::Pages;
use crate::probes::Probe;
use crate::schedule::{Schedule, Tile};
use crate::snapshot::Exposure;
use crate::solver::Solver;
use crate::sources::Injection;

/// What happens in a trace besides the plain update.
pub(crate) struct Events<'a> {
    pub injections: Vec<Injection<'a>>,
    pub probes: Vec<Probe>,
    pub exposures: Vec<Exposure<'a>>,
    pub cone: Cone,
}

/// All that changes in a trace.
pub(crate) struct State {
    fields: Pages,
    /// Of absorbers and poles, row after row.
    extras: Pages,
}

#[derive(Default)]
struct RowEvents<'a> {
    injections: Vec<&'a Injection<'a>>,
    probes: Vec<&'a Probe>,
}

struct Sweep<'a> {
    solver: &'a Solver<'a>,
    events: &'a Events<'a>,
    by_row: Vec<Option<Box<RowEvents<'a>>>>,
    schedule: Schedule,
    fields: *mut f32,
    extras: *mut f32,
}

// SAFETY: the pointers are followed only for the rows that the schedule hands to each thread.
unsafe impl Sync for Sweep<'_> {}

impl State {
    pub fn new(solver: &Solver) -> Result<Self> {
        Ok(Self {
            fields: Pages::zeroed(solver.layout.fields_len())?,
            extras: Pages::zeroed(solver.extras_len())?,
        })
    }

    /// Runs `events.cone.steps` steps on `threads` threads, and passes `report` the number of cell
    /// updates as they are done.
    pub fn advance(
        &mut self,
        solver: &Solver,
        events: &Events,
        threads: usize,
        report: &(dyn Fn(u64) -> Result<(), Cancelled> + Sync),
    ) -> Result<()> {
        let layout = &solver.layout;
        let mut busy: HashMap<usize, Box<RowEvents>> = HashMap::new();
        events.injections.iter().for_each(|injection| {
            busy.entry(layout.row_index(injection.site.row)).or_default().injections.push(injection)
        });
        events.probes.iter().for_each(|probe| {
            busy.entry(layout.row_index(probe.site.row)).or_default().probes.push(probe)
        });
        let mut by_row: Vec<_> = std::iter::repeat_with(|| None).take(layout.rows()).collect();
        busy.into_iter().for_each(|(row, events)| by_row[row] = Some(events));
        let sweep = Sweep {
            solver,
            events,
            by_row,
            schedule: Schedule::new(layout, solver.row_bytes(), events.cone.steps),
            fields: self.fields.as_mut_ptr(),
            extras: self.extras.as_mut_ptr(),
        };
        for injection in &events.injections {
            // SAFETY: a site lies within the fields, and no other thread has started.
            unsafe { *sweep.fields.add(injection.site.offset) += injection.initial() };
        }
        let work = || {
            while let Some(tile) = sweep.schedule.claim() {
                let updates = dispatch!(solver.level, simd => if layout.is_2d { sweep.run::<_, true>(simd, &tile) } else { sweep.run::<_, false>(simd, &tile) });
                report(updates).inspect_err(|_| sweep.schedule.stop())?;
            }
            Ok(())
        };
        // Threads of their own: these wait on each other, which a shared pool's must not.
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            let own = work();
            helpers
                .into_iter()
                .map(|helper| {
                    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .fold(own, Result::and)
        })
    }
}

impl Sweep<'_> {
    /// Returns the number of cell updates.
    #[inline(always)]
    fn run<S: Simd, const IS_2D: bool>(&self, simd: S, tile: &Tile) -> u64 {
        let _flush = FlushSubnormals::new();
        let Solver { layout, absorbers, coefficients, .. } = self.solver;
        let (row_len, plane_len) = (layout.row_len(), layout.plane_len());
        let mut updates = 0;
        self.schedule.run(
            tile,
            #[inline(always)]
            |step, along_x, along_y| {
                let section = self.events.cone.at(step);
                for i in section.along(X, along_x) {
                    let plane = section.through(X, i);
                    for j in if IS_2D { 0..1 } else { plane.along(Y, along_y.clone()) } {
                        let cells = if IS_2D { plane } else { plane.through(Y, j) }
                            .along(Z, 0..layout.cells[Z]);
                        let index = layout.row_index([i, j]);
                        let kind = coefficients.kind(index);
                        let start = i * plane_len + j * row_len;
                        let [after, before] = [
                            [start + plane_len, start + row_len * usize::from(!layout.is_te)],
                            [start - plane_len * i.min(1), start - row_len * j.min(1)],
                        ];
                        // SAFETY: the offsets are this row's and its neighbours', by the layout and the width
                        // that the state was allocated for. The schedule has given the row to this thread.
                        unsafe {
                            let row = Row {
                                own: self.fields.add(start),
                                after: after.map(|offset| self.fields.add(offset).cast_const()),
                                before: before.map(|offset| self.fields.add(offset).cast_const()),
                                states: self.solver.extras[index]
                                    .map(|offset| self.extras.add(offset)),
                                is_absorbed: [absorbers.covers(X, i), absorbers.covers(Y, j)],
                                across: [(X, i), (Y, j)].map(|(axis, index)| {
                                    absorbers.across[axis].as_ptr().add(2 * absorbers.len * index)
                                }),
                                stages: absorbers.stages,
                                along: absorbers.along.as_ptr(),
                                interior: absorbers.interior.clone(),
                                blocks: cells.start / S::f32s::LEN
                                    ..cells.end.div_ceil(S::f32s::LEN),
                                kind,
                                values: coefficients.values.as_slice().as_ptr().add(kind.start),
                                plain_drive: coefficients.plain_drive,
                            };
                            for exposure in self
                                .events
                                .exposures
                                .iter()
                                .filter(|exposure| exposure.step() == step)
                            {
                                exposure
                                    .take(self.solver, [i, j], |offset| *self.fields.add(offset));
                            }
                            let events = self.by_row[index].as_deref();
                            if let Some(events) = events {
                                events.probes.iter().for_each(|probe| {
                                    probe.record(step, *self.fields.add(probe.site.offset))
                                });
                                self.inject(events, true, step, row.states[3]);
                            }
                            kernel::step::<S, IS_2D>(simd, &row);
                            if let Some(events) = events {
                                self.inject(events, false, step, row.states[3]);
                            }
                        }
                        updates += cells.len() as u64;
                    }
                }
            },
        );
        updates
    }

    /// # Safety
    ///
    /// This thread must hold the row that `events` and `pole_states` belong to.
    unsafe fn inject(
        &self,
        events: &RowEvents,
        magnetic: bool,
        step: usize,
        pole_states: *mut f32,
    ) {
        for injection in
            events.injections.iter().filter(|injection| injection.is_magnetic() == magnetic)
        {
            // SAFETY: the site and its poles lie in that row, and the H round it there or just before.
            unsafe {
                let value = self.fields.add(injection.site.offset);
                let change = injection.change(step, *value)
                    + injection.fed(step, *value, |site| *self.fields.add(site.offset));
                *value += change;
                injection
                    .poles
                    .iter()
                    .for_each(|&(offset, gain)| *pole_states.add(offset) += gain * change);
            }
        }
    }
}
