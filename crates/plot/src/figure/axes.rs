//! The frame of a figure, and where traces and times lie in it.

use std::error::Error;
use std::ops::Range;

use echolith_core::TimeAxis;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::{Figure, Style};
use crate::canvas::{Canvas, printable, tick};
use crate::depth::Marked;

pub(super) struct Axes {
    /// Where each trace boundary lies along the bottom.
    boundaries: Vec<f64>,
    /// What the bottom spans.
    pub across: Range<f64>,
    pub times_ns: Range<f64>,
    pub time: TimeAxis,
    /// The columns and rows of the page that the samples fill.
    pub pixels: (Range<i32>, Range<i32>),
}

impl Axes {
    pub fn draw<B: DrawingBackend<ErrorType: 'static>>(
        figure: &Figure,
        canvas: &Canvas<B>,
        area: &DrawingArea<B, Shift>,
        has_bar: bool,
    ) -> Result<Self, Box<dyn Error>> {
        let (line, (boundaries, mut across_name)) = (figure.radargram, figure.horizontal_axis());
        let last = boundaries.len() - 1;
        let first = figure.traces.start.min(last - 1);
        let ends = [first, figure.traces.end.clamp(first + 1, last)].map(|edge| boundaries[edge]);
        let mut across = ends[0].min(ends[1])..ends[0].max(ends[1]);
        if let Style::Trace(trace) = figure.style {
            let [low, high] = [f32::min, f32::max].map(|extreme| {
                f64::from(
                    line.samples()
                        .row(trace)
                        .fold(line.samples()[[trace, 0]], |a, &b| extreme(a, b)),
                )
            });
            let margin = if high > low { 0.05 * (high - low) } else { high.abs().max(1.0) };
            (across, across_name) = (low - margin..high + margin, "Amplitude");
        }
        let (time, scale) = (line.time(), line.depth);
        let times_ns = time.at(-0.5)..time.at(line.samples_per_trace() as f64 - 0.5);
        let depth = figure.depth.filter(|depth| {
            scale.is_none()
                && depth.surface_ns.is_finite()
                && (1e-3..1.0).contains(&depth.velocity_m_per_ns)
        });
        let marks =
            depth.map_or(Vec::new(), |depth| depth.marks(figure.antennas_m, times_ns.clone()));

        // The vertical axis is negated, to run downward.
        let has_datum = scale.is_some_and(|scale| scale.datum_m.is_some());
        let sign = if has_datum { 1.0 } else { -1.0 };
        let up = |time_ns: f64| sign * scale.map_or(time_ns, |scale| scale.metres(time_ns));
        let vertical_name = match scale {
            None => "Time (ns)",
            Some(_) if has_datum => "Elevation (m)",
            Some(_) => "Depth (m)",
        };
        let mut builder = ChartBuilder::on(area);
        if !figure.title.is_empty() {
            builder.caption(printable(&figure.title), canvas.font(20));
        }
        let mut chart = builder
            .margin(canvas.px(12))
            .margin_right(canvas.px(if depth.is_some() || has_bar { 12 } else { 28 }))
            .x_label_area_size(canvas.px(44))
            .y_label_area_size(canvas.px(if has_datum { 76 } else { 58 }))
            .right_y_label_area_size(canvas.px(if depth.is_some() { 60 } else { 0 }))
            .build_cartesian_2d(across.clone(), up(times_ns.end)..up(times_ns.start))?
            .set_secondary_coord(across.clone(), Marked { times_ns: times_ns.clone(), marks });
        let pixels = chart.plotting_area().get_pixel_range();
        if pixels.0.len().min(pixels.1.len()) < canvas.px(20) as usize {
            return Err("it is too small for its axes".into());
        }
        let count =
            |pixels: &Range<i32>, each: i32| (pixels.len() / canvas.px(each) as usize + 2).min(11);
        let is_plain = (1e-3..1e7).contains(&(across.end - across.start));
        chart
            .configure_mesh()
            .disable_mesh()
            .axis_style(canvas.stroke(BLACK, 1))
            .set_all_tick_mark_size(canvas.px(5))
            .label_style(canvas.font(16))
            .x_desc(across_name)
            .y_desc(vertical_name)
            .x_labels(count(&pixels.0, 70))
            .y_labels(count(&pixels.1, 30))
            .x_label_formatter(&|&value| {
                if is_plain || value == 0.0 { tick(value) } else { format!("{:e}", value as f32) }
            })
            .y_label_formatter(&|&value| tick(sign * value))
            .draw()?;
        if let Some(depth) = depth {
            chart
                .configure_secondary_axes()
                .axis_style(canvas.stroke(BLACK, 1))
                .set_all_tick_mark_size(canvas.px(5))
                .label_style(canvas.font(16))
                .y_desc(format!("Depth (m) at {:.3} m/ns", depth.velocity_m_per_ns))
                .draw()?;
        }
        Ok(Self { boundaries, across, times_ns, time, pixels })
    }

    /// The fractional trace at a fraction of the width.
    pub fn trace_at(&self, fraction: f64) -> f64 {
        let (boundaries, last) = (&self.boundaries, self.boundaries.len() - 1);
        let x = self.across.start + (self.across.end - self.across.start) * fraction;
        let direction = (boundaries[last] - boundaries[0]).signum();
        let after =
            boundaries.partition_point(|boundary| (x - boundary) * direction >= 0.0).clamp(1, last);
        let share = (x - boundaries[after - 1]) / (boundaries[after] - boundaries[after - 1]);
        after as f64 - 1.5 + if share.is_finite() { share } else { 0.5 }
    }

    /// Where a fractional trace lies along the bottom.
    pub fn across_at(&self, trace: f64) -> f64 {
        let before = ((trace + 0.5) as usize).min(self.boundaries.len() - 2);
        self.boundaries[before]
            + (trace + 0.5 - before as f64)
                * (self.boundaries[before + 1] - self.boundaries[before])
    }

    /// The pixel of a place along the bottom and a time, held within the frame.
    pub fn pixel(&self, across: f64, time_ns: f64) -> (i32, i32) {
        let within = |value: f64, span: &Range<f64>, pixels: &Range<i32>| {
            let fraction = ((value - span.start) / (span.end - span.start)).clamp(0.0, 1.0);
            pixels.start + (fraction * (pixels.len() - 1) as f64).round() as i32
        };
        (
            within(across, &self.across, &self.pixels.0),
            within(time_ns, &self.times_ns, &self.pixels.1),
        )
    }

    /// The pixel of `[trace, time_ns]`, if that is shown.
    pub fn shown(&self, [trace, time_ns]: [f64; 2]) -> Option<(i32, i32)> {
        let across = self.across_at(trace);
        let is_shown = (self.across.start..=self.across.end).contains(&across)
            && (self.times_ns.start..=self.times_ns.end).contains(&time_ns);
        is_shown.then(|| self.pixel(across, time_ns))
    }
}

impl Figure<'_> {
    /// Where each trace boundary lies along the bottom, and that axis's name. Lines with no
    /// positions, or that stop or double back, are drawn by trace.
    fn horizontal_axis(&self) -> (Vec<f64>, &'static str) {
        let boundaries = || (0..=self.radargram.traces()).map(|trace| trace as f64 - 0.5);
        let metres: Option<Vec<f64>> =
            boundaries().map(|trace| self.radargram.line.position_m(trace)).collect();
        let is_usable = |metres: &Vec<f64>| {
            let edge = |index: usize| metres[index.min(metres.len() - 1)];
            let span = edge(self.traces.end) - edge(self.traces.start);
            (1e-6..1e9).contains(&span.abs())
                && metres[0].abs() < 1e9
                && metres.windows(2).all(|pair| (pair[1] - pair[0]) * span >= 0.0)
        };
        match metres.filter(is_usable) {
            Some(metres) if self.radargram.line.is_gather => (metres, "Offset (m)"),
            Some(metres) => (metres, "Position (m)"),
            None => (boundaries().collect(), "Trace"),
        }
    }
}
