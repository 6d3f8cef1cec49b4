//! What is drawn over a figure's samples.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axes::Axes;
use super::{Curve, Figure};
use crate::canvas::{Canvas, Drawn, printable};

/// Yellow on a dark outline shows on black, white and grey alike.
const HIGHLIGHT: RGBColor = RGBColor(255, 214, 0);
const MARK: RGBColor = RGBColor(90, 215, 255);

pub(super) fn curve<B: DrawingBackend<ErrorType: 'static>>(
    curve: &Curve,
    canvas: &Canvas<B>,
    axes: &Axes,
) -> Drawn {
    let mut points = Vec::from_iter(curve.points.iter().filter_map(|&point| axes.shown(point)));
    points.dedup();
    for style in [canvas.stroke(BLACK, 4), canvas.stroke(HIGHLIGHT, 2)] {
        canvas.root.draw(&PathElement::new(points.clone(), style))?;
    }
    // A curve that runs in from the side is labelled where its apex is shown.
    let apex = curve.points.iter().min_by(|a, b| a[1].total_cmp(&b[1]));
    let apex =
        apex.and_then(|&[trace, time_ns]| axes.shown([trace, time_ns.max(axes.times_ns.start)]));
    apex.map_or(Ok(()), |(column, row)| {
        tag(&curve.label, (column, row - canvas.px(30)), HIGHLIGHT, canvas, axes)
    })
}

pub(super) fn marks<B: DrawingBackend<ErrorType: 'static>>(
    figure: &Figure,
    canvas: &Canvas<B>,
    axes: &Axes,
) -> Drawn {
    for mark in &figure.radargram.line.marks {
        let Some((column, top)) = axes.shown([mark.trace as f64, axes.times_ns.start]) else {
            continue;
        };
        let stroke =
            [(column, top), (column, top + canvas.px(26).min(axes.pixels.1.len() as i32 / 8))];
        for style in [canvas.stroke(BLACK, 3), canvas.stroke(MARK, 1)] {
            canvas.root.draw(&PathElement::new(stroke, style))?;
        }
        tag(&mark.label, (column, top), MARK, canvas, axes)?;
    }
    Ok(())
}

/// Text on a patch of colour, moved into the frame if need be.
fn tag<B: DrawingBackend<ErrorType: 'static>>(
    text: &str,
    (column, row): (i32, i32),
    colour: RGBColor,
    canvas: &Canvas<B>,
    axes: &Axes,
) -> Drawn {
    if text.is_empty() {
        return Ok(());
    }
    let (text, style) =
        (printable(text), canvas.font(15).color(&BLACK).pos(Pos::new(HPos::Center, VPos::Center)));
    let (wide, high) =
        (canvas.root.estimate_text_size(&text, &style)?.0 as i32 / 2 + canvas.px(4), canvas.px(8));
    let (column, row) = (
        column.min(axes.pixels.0.end - wide).max(axes.pixels.0.start + wide),
        row.max(axes.pixels.1.start + high),
    );
    canvas.root.draw(&Rectangle::new(
        [(column - wide, row - high), (column + wide, row + high)],
        colour.filled(),
    ))?;
    Ok(canvas.root.draw_text(&text, &style, (column, row))?)
}
