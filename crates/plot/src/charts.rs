use plotters::prelude::*;

use crate::canvas::{self, Area, Drawn, Error, FONT, tick};

/// Line and bar charts in rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Charts {
    /// Row by row.
    pub charts: Vec<Panel>,
    /// How many stand side by side.
    pub columns: usize,
    /// The width and height of each, in pixels.
    pub size: (u32, u32),
}

/// Series of values over a common axis.
#[derive(Debug, Clone, PartialEq)]
pub struct Panel {
    /// Written above it.
    pub title: String,
    /// What the values lie along.
    pub along: Along,
    /// The name of the vertical axis.
    pub y_label: String,
    /// Each with its name. The legend leaves out empty names.
    pub series: Vec<(String, Vec<f64>)>,
}

/// The horizontal axis of a [`Panel`].
#[derive(Debug, Clone, PartialEq)]
pub enum Along {
    /// Named groups of bars.
    Groups(Vec<String>),
    /// Lines over an axis with this name, whose values run evenly from a first to a last.
    Axis(String, [f64; 2]),
}

impl Charts {
    /// Draws them, and returns the bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let columns = self.columns.max(1);
        let rows = self.charts.len().div_ceil(columns);
        let size =
            (self.size.0.saturating_mul(columns as u32), self.size.1.saturating_mul(rows as u32));
        canvas::png(size, |area| {
            let areas = area.split_evenly((rows, columns));
            self.charts.iter().zip(&areas).try_for_each(|(chart, area)| chart.draw(area))?;
            Ok(area.present()?)
        })
    }
}

impl Panel {
    fn draw(&self, area: &Area) -> Drawn {
        let values = || self.series.iter().flat_map(|series| &series.1).copied();
        let (low, high) = (values().fold(0.0, f64::min), values().fold(0.0, f64::max));
        let (x_label, [left, right], groups) = match &self.along {
            Along::Groups(names) => ("", [-0.5, names.len() as f64 - 0.5], &names[..]),
            Along::Axis(name, ends) => (name.as_str(), *ends, &[][..]),
        };
        if !values().all(f64::is_finite) || !(1e-9..1e15).contains(&(right - left)) {
            return Err("a chart needs finite values, and an axis with a length".into());
        }
        let has_legend = self.series.iter().any(|series| !series.0.is_empty());
        let room = (high - low).max(1e-9) * if has_legend { 0.25 } else { 0.03 };
        let mut chart = ChartBuilder::on(area)
            .caption(&self.title, (FONT, 18))
            .margin(10)
            .x_label_area_size(40)
            .y_label_area_size(if high.max(-low) < 1e3 { 52 } else { 84 })
            .build_cartesian_2d(left..right, low..high + room)?;
        let x_tick = |&x: &f64| match groups.get(x as usize) {
            None if groups.is_empty() => tick(x),
            name => name.filter(|_| x.fract() == 0.0).cloned().unwrap_or_default(),
        };
        let y_tick = |&y: &f64| if y > high + room / 2.0 { String::new() } else { tick(y) };
        let mut axes = chart.configure_mesh();
        axes.disable_x_mesh().max_light_lines(0).label_style((FONT, 14)).y_labels(7);
        axes.x_labels(groups.len().max(8)).x_desc(x_label).y_desc(&self.y_label);
        axes.x_label_formatter(&x_tick).y_label_formatter(&y_tick).draw()?;

        for (at, (name, values)) in self.series.iter().enumerate() {
            let (red, green, blue) = colorous::TABLEAU10[at % 10].into_tuple();
            let colour = RGBColor(red, green, blue);
            let drawn = if groups.is_empty() {
                let step = (right - left) / (values.len().max(2) - 1) as f64;
                let points = values.iter().enumerate().map(|(at, &y)| (left + at as f64 * step, y));
                chart.draw_series(LineSeries::new(points, colour))?
            } else {
                let width = 0.8 / self.series.len() as f64;
                chart.draw_series(values.iter().enumerate().map(|(group, &y)| {
                    let x = group as f64 - 0.4 + at as f64 * width;
                    Rectangle::new([(x, 0.0), (x + width, y)], colour.filled())
                }))?
            };
            if !name.is_empty() {
                let key =
                    move |(x, y)| Rectangle::new([(x, y - 4), (x + 14, y + 4)], colour.filled());
                drawn.label(name).legend(key);
            }
        }
        if has_legend {
            let mut legend = chart.configure_series_labels();
            legend
                .position(SeriesLabelPosition::UpperLeft)
                .margin(2)
                .background_style(WHITE)
                .label_font((FONT, 13))
                .draw()?;
        }
        Ok(())
    }
}
