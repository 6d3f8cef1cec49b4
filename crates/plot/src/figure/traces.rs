//! The samples of a figure: as an image, as wiggles, or one trace alone.

use std::error::Error;

use ndarray::Axis;
use plotters::prelude::*;

use super::Figure;
use super::axes::Axes;
use crate::canvas::{Canvas, Drawn};
use crate::colormap::Scale;
use crate::shading::to_pixels;

/// The least room for a wiggle trace, and how many such rooms a clipped amplitude swings.
const WIGGLE_WIDTH: i32 = 9;
const WIGGLE_SWING: f64 = 1.5;

pub(super) fn image<B: DrawingBackend>(
    figure: &Figure,
    canvas: &Canvas<B>,
    axes: &Axes,
) -> Result<Scale, Box<dyn Error>> {
    let (line, width, height) = (figure.radargram, axes.pixels.0.len(), axes.pixels.1.len());
    let edges =
        Vec::from_iter((0..=width).map(|column| axes.trace_at(column as f64 / width as f64)));
    let shown = to_pixels(line.samples(), &edges, height);
    let scale = figure.shading().scale(line.samples(), shown.view());
    let mut pixels = scale.pixels(&shown);
    if let Some(depth) = line.depth.filter(|depth| depth.datum_m.is_some()) {
        let [top_m, bottom_m] =
            [axes.times_ns.start, axes.times_ns.end].map(|time_ns| depth.metres(time_ns));
        for (column, pair) in edges.windows(2).enumerate() {
            let ground_m = line.line.elevation_m((pair[0] + pair[1]) / 2.0);
            let sky = ground_m.map_or(0.0, |ground_m| (top_m - ground_m) / (top_m - bottom_m));
            for row in 0..(sky.min(1.0) * height as f64) as usize {
                pixels[3 * (row * width + column)..][..3].fill(u8::MAX);
            }
        }
    }
    canvas.paint(
        (axes.pixels.0.start, axes.pixels.1.start),
        (width as u32, height as u32),
        pixels,
    )?;
    Ok(scale)
}

pub(super) fn wiggles<B: DrawingBackend<ErrorType: 'static>>(
    figure: &Figure,
    canvas: &Canvas<B>,
    axes: &Axes,
) -> Drawn {
    let samples = figure.radargram.samples();
    let wanted =
        figure.traces.start.min(samples.nrows() - 1)..figure.traces.end.min(samples.nrows());
    let stride = wanted
        .len()
        .div_ceil((axes.pixels.0.len() / canvas.px(WIGGLE_WIDTH) as usize).max(1))
        .max(1);
    let traces = Vec::from_iter(wanted.step_by(stride));
    let shown = samples.select(Axis(0), &traces);
    let [low, high] = figure.shading().scale(samples, shown.view()).ends;
    let centre = if low == 0.0 { 0.0 } else { (low + high) / 2.0 };
    let swing = WIGGLE_SWING * (axes.across.end - axes.across.start) / traces.len() as f64;
    for (&trace, values) in traces.iter().zip(shown.rows()) {
        let base = axes.across_at(trace as f64);
        let mut points = Vec::from_iter(values.iter().enumerate().map(|(sample, value)| {
            let level = f64::from((value - centre) / (high - centre)).clamp(-1.0, 1.0);
            axes.pixel(base + swing * level, axes.time.at(sample as f64))
        }));
        points.dedup();
        let column = axes.pixel(base, 0.0).0;
        for lobe in points.split(|point| point.0 <= column).filter(|lobe| !lobe.is_empty()) {
            let feet = [(column, lobe[lobe.len() - 1].1), (column, lobe[0].1)];
            canvas.root.draw(&Polygon::new([lobe, &feet].concat(), BLACK.filled()))?;
        }
        canvas.root.draw(&PathElement::new(
            points,
            BLACK.stroke_width((canvas.px(1) as u32 / 2).max(1)),
        ))?;
    }
    Ok(())
}

pub(super) fn single<B: DrawingBackend<ErrorType: 'static>>(
    figure: &Figure,
    trace: usize,
    canvas: &Canvas<B>,
    axes: &Axes,
) -> Drawn {
    let samples = figure.radargram.samples();
    if axes.across.contains(&0.0) {
        let zero = [axes.times_ns.start, axes.times_ns.end].map(|time_ns| axes.pixel(0.0, time_ns));
        canvas.root.draw(&PathElement::new(zero, canvas.stroke(RGBColor(190, 190, 190), 1)))?;
    }
    let point =
        |(sample, &value): (usize, &f32)| axes.pixel(value.into(), axes.time.at(sample as f64));
    let mut points = Vec::from_iter(samples.row(trace).iter().enumerate().map(point));
    points.dedup();
    Ok(canvas.root.draw(&PathElement::new(points, canvas.stroke(BLACK, 1)))?)
}
