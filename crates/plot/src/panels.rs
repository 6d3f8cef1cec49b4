use plotters::prelude::*;

use crate::canvas::{self, Area, Drawn, Error, FONT, tick};

/// Line charts side by side, whose axes start at zero.
#[derive(Debug, Clone)]
pub struct Panels {
    /// The name of the horizontal axes.
    pub x_name: String,
    /// Each chart's title and lines.
    pub charts: Vec<(String, Vec<Series>)>,
}

/// One line of a chart.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// Shown in the legend.
    pub name: String,
    /// As x and y. Those that are not finite are left out.
    pub points: Vec<(f64, f64)>,
}

impl Panels {
    /// Draws it, and returns the bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        canvas::png((560 * self.charts.len().min(100) as u32, 420), |area| {
            for (area, (title, lines)) in
                area.split_evenly((1, self.charts.len())).iter().zip(&self.charts)
            {
                self.draw(area, title, lines)?;
            }
            Ok(area.present()?)
        })
    }

    fn draw(&self, area: &Area, title: &str, lines: &[Series]) -> Drawn {
        let finite = |line: &Series| -> Vec<(f64, f64)> {
            line.points.iter().copied().filter(|(x, y)| x.is_finite() && y.is_finite()).collect()
        };
        let grow = |(right, top): (f64, f64), (x, y): (f64, f64)| (right.max(x), top.max(y));
        let (right, top) = lines.iter().flat_map(finite).fold((1.0, 1.0), grow);
        let mut chart = ChartBuilder::on(area)
            .caption(title, (FONT, 20))
            .margin(12)
            .margin_right(28)
            .x_label_area_size(48)
            .y_label_area_size(48)
            .build_cartesian_2d(0.0..right, 0.0..top)?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .x_labels(6)
            .label_style((FONT, 16))
            .x_desc(&self.x_name)
            .x_label_formatter(&|&value| tick(value))
            .y_label_formatter(&|&value| tick(value))
            .draw()?;
        for (line, colour) in lines.iter().zip(colorous::CATEGORY10.into_iter().cycle()) {
            let colour = RGBColor(colour.r, colour.g, colour.b);
            chart.draw_series(
                finite(line).into_iter().map(|point| Circle::new(point, 3, colour.filled())),
            )?;
            chart
                .draw_series(LineSeries::new(finite(line), colour.stroke_width(2)))?
                .label(&line.name)
                .legend(move |(x, y)| {
                    PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2))
                });
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::LowerLeft).background_style(WHITE.mix(0.8));
        Ok(legend.label_font((FONT, 16)).draw()?)
    }
}
