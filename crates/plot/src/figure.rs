use std::ops::Range;

use echolith_core::Radargram;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::Error;
use crate::canvas::{self, Area, Drawn, FONT, tick};
use crate::depth::{DepthAxis, Marked};
use crate::shading::shade;

/// Yellow on a dark outline shows on black, white and grey alike.
const HIGHLIGHT: RGBColor = RGBColor(255, 214, 0);

/// A radargram with position along the bottom and time down the side: or depth or elevation, once
/// it is converted to them.
#[derive(Debug, Clone)]
pub struct Figure<'a> {
    /// What to show, as it is: no filter or gain is applied.
    pub radargram: &'a Radargram,
    /// The traces that are shown.
    pub traces: Range<usize>,
    /// Written above it.
    pub title: String,
    /// Width and height in pixels.
    pub size: (u32, u32),
    /// Drawn over it.
    pub curves: Vec<Curve>,
    /// A second vertical axis.
    pub depth: Option<DepthAxis>,
    /// The separation and the height of the antennas, which bend that axis near the surface. Its
    /// `surface_ns` stays that of an echo that goes straight down and back.
    pub antennas_m: [f64; 2],
    /// The amplitude that is drawn white; `None` to suit the samples.
    pub clip: Option<f32>,
}

/// A fitted hyperbola, or the boundary of a layer.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// `[trace, time_ns]`; the earliest is the apex.
    pub points: Vec<[f64; 2]>,
    /// Written above the apex, unless it is empty.
    pub label: String,
}

impl<'a> Figure<'a> {
    /// A figure of 1200 by 600 pixels, with no title or curves.
    pub fn new(radargram: &'a Radargram) -> Self {
        Self {
            radargram,
            traces: 0..usize::MAX,
            title: String::new(),
            size: (1200, 600),
            curves: Vec::new(),
            depth: None,
            antennas_m: [0.0; 2],
            clip: None,
        }
    }

    /// Draws it, and returns the bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        canvas::png(self.size, |area| self.draw(area))
    }

    /// Draws several one above the other, as wide as the widest.
    pub fn stack(figures: &[Self]) -> Result<Vec<u8>, Error> {
        let size = figures.iter().fold((0, 0u32), |(width, height), one| {
            (one.size.0.max(width), height.saturating_add(one.size.1))
        });
        canvas::png(size, |area| {
            let mut rest = area.clone();
            figures.iter().try_for_each(|figure| {
                let top;
                (top, rest) = rest.split_vertically(figure.size.1);
                figure.draw(&top)
            })
        })
    }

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

    fn draw(&self, area: &Area) -> Drawn {
        let (boundaries, axis_name) = self.horizontal_axis();
        let last = boundaries.len() - 1;
        let first = self.traces.start.min(last - 1);
        let ends = [first, self.traces.end.clamp(first + 1, last)].map(|edge| boundaries[edge]);
        let (left, right) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let time = self.radargram.time();
        let (top_ns, bottom_ns) =
            (time.at(-0.5), time.at(self.radargram.samples_per_trace() as f64 - 0.5));
        let scale = self.radargram.depth;
        let depth = self.depth.filter(|depth| {
            scale.is_none()
                && depth.surface_ns.is_finite()
                && (1e-3..1.0).contains(&depth.velocity_m_per_ns)
        });
        let marks =
            depth.map_or(Vec::new(), |depth| depth.marks(self.antennas_m, top_ns..bottom_ns));

        // The vertical axis is negated, to run downward.
        let has_datum = scale.is_some_and(|scale| scale.datum_m.is_some());
        let sign = if has_datum { 1.0 } else { -1.0 };
        let up = |time_ns: f64| sign * scale.map_or(time_ns, |scale| scale.metres(time_ns));
        let vertical_name = match scale {
            None => "Time (ns)",
            Some(_) if has_datum => "Elevation (m)",
            Some(_) => "Depth (m)",
        };
        let mut chart = ChartBuilder::on(area)
            .caption(&self.title, (FONT, 20))
            .margin(12)
            .margin_right(if depth.is_some() { 12 } else { 28 })
            .x_label_area_size(48)
            .y_label_area_size(68)
            .right_y_label_area_size(if depth.is_some() { 68 } else { 0 })
            .build_cartesian_2d(left..right, up(bottom_ns)..up(top_ns))?
            .set_secondary_coord(left..right, Marked { times_ns: top_ns..bottom_ns, marks });
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style((FONT, 16))
            .x_desc(axis_name)
            .y_desc(vertical_name)
            .x_label_formatter(&|&value| tick(value))
            .y_label_formatter(&|&value| tick(sign * value))
            .draw()?;
        if let Some(depth) = depth {
            chart
                .configure_secondary_axes()
                .label_style((FONT, 16))
                .y_desc(format!("Depth (m) at {:.3} m/ns", depth.velocity_m_per_ns))
                .draw()?;
        }

        let (width, height) = chart.plotting_area().dim_in_pixel();
        let direction = (boundaries[last] - boundaries[0]).signum();
        let trace_at = |x: f64| {
            let after = boundaries
                .partition_point(|boundary| (x - boundary) * direction >= 0.0)
                .clamp(1, last);
            let share = (x - boundaries[after - 1]) / (boundaries[after] - boundaries[after - 1]);
            after as f64 - 1.5 + if share.is_finite() { share } else { 0.5 }
        };
        let edges: Vec<f64> = (0..=width)
            .map(|column| trace_at(left + (right - left) * f64::from(column) / f64::from(width)))
            .collect();
        let mut pixels = shade(self.radargram.samples(), &edges, height as usize, self.clip);
        for (column, pair) in edges.windows(2).enumerate().filter(|_| has_datum) {
            let ground_m = self.radargram.line.elevation_m((pair[0] + pair[1]) / 2.0);
            let sky = ground_m
                .map_or(0.0, |ground_m| (up(top_ns) - ground_m) / (up(top_ns) - up(bottom_ns)));
            for row in 0..(sky.min(1.0) * f64::from(height)) as usize {
                pixels[3 * (row * width as usize + column)..][..3].fill(u8::MAX);
            }
        }
        let bitmap = BitMapElement::with_owned_buffer((left, up(top_ns)), (width, height), pixels)
            .ok_or("the picture has no room")?;
        chart.draw_series([bitmap])?;

        let place = |&[trace, time_ns]: &[f64; 2]| {
            let before = ((trace + 0.5) as usize).min(last - 1);
            let x = boundaries[before]
                + (trace + 0.5 - before as f64) * (boundaries[before + 1] - boundaries[before]);
            ((left..=right).contains(&x) && (top_ns..=bottom_ns).contains(&time_ns))
                .then_some((x, up(time_ns)))
        };
        for curve in &self.curves {
            let points: Vec<(f64, f64)> = curve.points.iter().filter_map(place).collect();
            chart.draw_series(
                [BLACK.stroke_width(4), HIGHLIGHT.stroke_width(2)]
                    .map(|style| PathElement::new(points.clone(), style)),
            )?;
            // A curve that runs in from the side is labelled where its apex is shown.
            let apex = curve.points.iter().min_by(|a, b| a[1].total_cmp(&b[1]));
            let apex = apex.and_then(|&[trace, ns]| place(&[trace, ns.max(top_ns)]));
            let Some(apex) = apex.filter(|_| !curve.label.is_empty()) else {
                continue;
            };
            let half = 4 + 4 * curve.label.chars().count() as i32;
            let style =
                (FONT, 15).into_font().color(&BLACK).pos(Pos::new(HPos::Center, VPos::Center));
            let tag = Rectangle::new([(-half, -38), (half, -22)], HIGHLIGHT.filled());
            chart.draw_series([EmptyElement::at(apex)
                + tag
                + Text::new(curve.label.clone(), (0, -30), style)])?;
        }
        Ok(area.present()?)
    }
}
