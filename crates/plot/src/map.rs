use echolith_core::statistics::quantile;
use ndarray::ArrayView2;
use plotters::prelude::*;

use crate::Error;
use crate::canvas::{self, Area, Drawn, FONT, tick};

/// Room for the longer side of the map, in pixels.
const SIDE: f64 = 1000.0;
const MAX_LEGEND_ROWS: usize = 10;

/// A plane through a model, to scale, with its second axis pointing up.
#[derive(Debug, Clone)]
pub struct Map<'a> {
    /// What lies in each cell, indexed `[across, up]`.
    pub content: MapContent<'a>,
    /// The names of the two axes.
    pub axes: [&'a str; 2],
    /// The lower corner.
    pub origin_m: [f64; 2],
    /// The size of a cell.
    pub cell_m: [f64; 2],
    /// Written above it.
    pub title: String,
    /// Points to mark, with their labels.
    pub markers: Vec<([f64; 2], &'a str)>,
}

/// What a [`Map`] shows.
#[derive(Debug, Clone, Copy)]
pub enum MapContent<'a> {
    /// A signed quantity: red above zero and blue below.
    Field(ArrayView2<'a, f32>),
    /// Indices into a list of names.
    Materials(ArrayView2<'a, u32>, &'a [String]),
}

impl Map<'_> {
    /// Draws it, and returns the bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let (cells, legend_width) = match self.content {
            MapContent::Field(values) => (values.dim(), 20),
            MapContent::Materials(indices, _) => (indices.dim(), 190),
        };
        let size_m = [cells.0 as f64 * self.cell_m[0], cells.1 as f64 * self.cell_m[1]];
        if !size_m.iter().chain(&self.origin_m).all(|metres| metres.abs() < 1e9)
            || size_m.iter().any(|&metres| metres < 1e-9)
        {
            return Err(Error::Draw("the map has no extent".into()));
        }
        let [width, height] =
            size_m.map(|metres| (SIDE * metres / size_m[0].max(size_m[1])).max(120.0) as u32);
        canvas::png((width + 92 + legend_width, height + 104), |area| {
            self.draw(area, cells, size_m, legend_width)
        })
    }

    fn draw(
        &self,
        area: &Area,
        cells: (usize, usize),
        size_m: [f64; 2],
        legend_width: u32,
    ) -> Drawn {
        let (area, legend) = area.split_horizontally(area.dim_in_pixel().0 - legend_width);
        let [across, up] =
            [0, 1].map(|axis| self.origin_m[axis]..self.origin_m[axis] + size_m[axis]);
        let corner = (across.start, up.end);
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, (FONT, 20))
            .margin(12)
            .x_label_area_size(48)
            .y_label_area_size(68)
            .build_cartesian_2d(across, up)?;
        let [x_name, y_name] = self.axes.map(|name| format!("{name} (m)"));
        let (width, height) = chart.plotting_area().dim_in_pixel();
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style((FONT, 16))
            .x_desc(x_name)
            .y_desc(y_name)
            .x_labels(width as usize / 90 + 2)
            .y_labels(height as usize / 60 + 2)
            .x_label_formatter(&|&value| tick(value))
            .y_label_formatter(&|&value| tick(value))
            .draw()?;

        let cell = |pixel: usize| {
            let (column, row) =
                (pixel % width as usize, height as usize - 1 - pixel / width as usize);
            [column * cells.0 / width as usize, row * cells.1 / height as usize]
        };
        let shown = (0..(width * height) as usize).map(cell);
        let pixels: Vec<u8> = match self.content {
            MapContent::Field(values) => {
                let mut sizes: Vec<f32> =
                    values.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
                let clip = f64::from(quantile(&mut sizes, 0.995).unwrap_or(1.0));
                shown
                    .flat_map(|cell| {
                        colorous::RED_BLUE
                            .eval_continuous(0.5 - 0.5 * f64::from(values[cell]) / clip)
                            .into_array()
                    })
                    .collect()
            }
            MapContent::Materials(indices, names) => {
                let present: Vec<u32> = indices
                    .iter()
                    .copied()
                    .collect::<std::collections::BTreeSet<_>>()
                    .into_iter()
                    .collect();
                let colour = |rank: usize| match present.len() {
                    ..=MAX_LEGEND_ROWS => colorous::TABLEAU10[rank],
                    count => colorous::VIRIDIS.eval_rational(count - 1 - rank, count),
                };
                for (row, rank) in
                    (0..present.len()).step_by(present.len().div_ceil(MAX_LEGEND_ROWS)).enumerate()
                {
                    let ((r, g, b), top) = (colour(rank).into_tuple(), 46 + 20 * row as i32);
                    legend.draw(&Rectangle::new(
                        [(4, top), (18, top + 14)],
                        RGBColor(r, g, b).filled(),
                    ))?;
                    legend.draw(&Text::new(
                        names.get(present[rank] as usize).map_or("", String::as_str),
                        (24, top),
                        (FONT, 16),
                    ))?;
                }
                shown
                    .flat_map(|cell| {
                        colour(present.partition_point(|&other| other < indices[cell])).into_array()
                    })
                    .collect()
            }
        };
        chart.draw_series(BitMapElement::with_owned_buffer(corner, (width, height), pixels))?;
        for (index, &([x, y], label)) in self.markers.iter().enumerate() {
            // Labels take turns above and below, since antennas stand close together.
            let text =
                Text::new(label.to_owned(), (-8, if index % 2 == 0 { -22 } else { 8 }), (FONT, 16));
            chart.draw_series([EmptyElement::at((x, y))
                + Circle::new((0, 0), 3, BLACK.filled())
                + text])?;
        }
        Ok(area.present()?)
    }
}
