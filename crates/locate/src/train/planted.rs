//! Tiles of closed-form echoes in clutter. Times are in rows, and amplitudes are relative to the
//! clutter's RMS.

use echolith_features::Bounds;
use ndarray::{Array2, s};
use rand::Rng;

use super::canvas::{Pulse, wander};
use super::tile::{COLUMNS, ROWS};
use super::{Example, Random, Tile, clutter, log_between};
use crate::Grid;
use crate::prepare::filters::{self, Levels};

/// An echo is labelled only if both its contrast, and the periods by which a limb falls before it
/// is lost in the clutter, reach these. Fainter ones are left to the network.
const CLEAR_CONTRAST: f32 = 2.0;
const CLEAR_DROP: f32 = 0.65;

/// The echo of a cylinder.
#[derive(Clone, Copy)]
struct Echo {
    column: f32,
    row: f32,
    /// The two-way time from the surface to its centre.
    centre: f32,
    /// That of the asymptotes, in rows per column.
    slope: f32,
    amplitude: f32,
    /// The power of the cosine in the antenna's pattern.
    beam: f32,
    /// Along the left limb and the right, in nepers per row.
    loss: [f32; 2],
}

impl Echo {
    /// How far it has fallen, and what is left of its amplitude, so many columns from the apex.
    fn at(&self, offset: f32) -> (f32, f32) {
        let range = self.centre.hypot(self.slope * offset);
        let (drop, loss) = (range - self.centre, self.loss[usize::from(offset > 0.0)]);
        (drop, (self.centre / range).powf(self.beam) * (-loss * drop).exp())
    }
}

/// A tile in the making.
struct Site<'a> {
    samples: Array2<f32>,
    random: &'a mut Random,
    period: f32,
    /// The row of time zero, which may lie above the tile.
    zero: f32,
    slope: f32,
    /// What multiplies every echo's contrast. It is large in a line that is nearly free of clutter.
    clarity: f32,
    /// The first arrivals.
    objects: Vec<Echo>,
}

pub(super) fn tile(backgrounds: &[(Example, u32)], random: &mut Random) -> Tile {
    let size = [COLUMNS, ROWS].map(|most| {
        if random.random_bool(0.2) { random.random_range(most / 3..most) } else { most }
    });
    let zero = match random.random_bool(0.75) {
        true => random.random_range(0.0..0.3 * size[1] as f32),
        false => -log_between(4.0..250.0, random),
    };
    let mut site = Site {
        samples: clutter::texture(backgrounds, size, random),
        period: Grid::ROWS_PER_PERIOD as f32 * log_between(0.7..1.45, random),
        zero,
        slope: log_between(0.75..3.5, random),
        clarity: if random.random_bool(0.12) { log_between(3.0..300.0, random) } else { 1.0 },
        objects: vec![],
        random,
    };
    site.add_decoys();
    match site.random.random_range(0..100) {
        0..15 => {}
        15..35 => site.add_bars(),
        _ => (0..site.random.random_range(1..=6)).for_each(|_| site.add_object()),
    }
    site.finish()
}

impl Site<'_> {
    fn add_decoys(&mut self) {
        for _ in 0..self.random.random_range(-1..4) {
            clutter::layer(&mut self.samples, self.period, self.random);
        }
        if self.random.random_bool(0.2) {
            clutter::ringing_column(&mut self.samples, self.period, self.random);
        }
        if self.random.random_bool(0.25) {
            // Only a limb, whose apex lies beyond the tile.
            let (beyond, columns) =
                (self.random.random_range(8.0..50.0), self.samples.nrows() as f32);
            let column = if self.random.random() { -beyond } else { columns + beyond };
            let (echo, pulse) = (self.echo(), Pulse::random(self.period, self.random));
            self.draw(&pulse, &Echo { column, beam: 1.0, ..echo });
        }
        // Nothing arrives before time zero.
        let (zero, period) = (self.zero, self.period);
        echolith_signal::apply_gain(self.samples.view_mut(), |row| {
            ((row as f32 - zero) / period + 0.5).clamp(0.03, 1.0)
        });
    }

    /// An echo anywhere in the tile.
    fn echo(&mut self) -> Echo {
        let ((columns, rows), random) = (self.samples.dim(), &mut *self.random);
        let earliest = (self.zero + 0.7 * self.period).max(4.0);
        let row =
            earliest + (rows as f32 - 6.0 - earliest).max(1.0) * random.random::<f32>().powf(1.4);
        let radius = self.period
            * if random.random_bool(0.25) {
                random.random_range(1.0..6.0)
            } else {
                random.random()
            };
        let (centre, loss) =
            (row - self.zero + radius, log_between(0.02..0.6, random) / self.period);
        Echo {
            column: random.random_range(0.0..columns as f32 - 1.0),
            row,
            centre,
            slope: self.slope * log_between(0.85..1.15, random),
            amplitude: self.clarity * 1.8 * 20f32.powf(random.random::<f32>().powf(1.4)),
            beam: log_between(0.7..8.0, random),
            loss: [(); 2].map(|()| loss * log_between(0.4..2.5, random)),
        }
    }

    fn draw(&mut self, pulse: &Pulse, echo: &Echo) {
        let columns = self.samples.nrows();
        let [ripple, jitter] =
            [(); 2].map(|()| wander(columns, log_between(12.0..70.0, self.random), self.random));
        let [unrest, shake] = [0.35, 0.08 * self.period]
            .map(|most| most * self.random.random::<f32>() / self.clarity);
        pulse.draw(&mut self.samples, |column| {
            let (drop, fraction) = echo.at(column as f32 - echo.column);
            (
                echo.row + drop + shake * jitter[column],
                echo.amplitude * fraction * (1.0 + unrest * ripple[column]),
            )
        });
    }

    /// A root or a pipe, with its underside and its surface multiple.
    fn add_object(&mut self) {
        let (mut echo, pulse) = (self.echo(), Pulse::random(self.period, self.random));
        if let Some(above) = self.objects.last().filter(|_| self.random.random_bool(0.15)) {
            // One pipe under another, as in a trench.
            echo.column = above.column + self.random.random_range(-4.0..4.0);
            echo.amplitude = above.amplitude * log_between(0.6..2.0, self.random);
        }
        let hides = |other: &Echo| {
            (other.column - echo.column).abs() < 8.0
                && (other.row - echo.row).abs() < 3.5 * self.period
        };
        if self.objects.iter().any(hides) {
            return;
        }
        self.draw(&pulse, &echo);
        if self.random.random_bool(0.25) {
            // An uneven object scatters from more than one point.
            let column = echo.column + self.random.random_range(-8.0..8.0);
            let row = echo.row + self.period * self.random.random_range(0.3..2.0);
            let amplitude = echo.amplitude * self.random.random_range(-0.8..0.8);
            self.draw(&pulse, &Echo { column, row, amplitude, ..echo });
        }
        if self.random.random_bool(0.4) {
            let delay = self.period * log_between(0.6..3.5, self.random);
            let (mut later, pulse) = (
                echo,
                Pulse::random(self.period * log_between(0.9..1.3, self.random), self.random),
            );
            later.amplitude *= log_between(0.3..2.5, self.random);
            for _ in 0..self.random.random_range(1..=5) {
                later.row += delay;
                later.centre += delay * self.random.random_range(0.0..0.4);
                self.draw(&pulse, &later);
                later.amplitude *= self.random.random_range(-0.7..0.7);
            }
        }
        if self.random.random_bool(0.35) {
            let amplitude = echo.amplitude * log_between(0.03..0.4, self.random);
            let slope = echo.slope * self.random.random_range(1.0..2.0);
            self.draw(
                &pulse,
                &Echo {
                    row: 2.0 * echo.row - self.zero,
                    centre: 2.0 * echo.centre,
                    slope,
                    amplitude,
                    ..echo
                },
            );
        }
        self.objects.push(echo);
    }

    /// A row of like bars with the bounces between them, and perhaps something below.
    fn add_bars(&mut self) {
        let (mut bar, pulse) = (self.echo(), Pulse::random(self.period, self.random));
        let columns = self.samples.nrows();
        let cover = self.period * log_between(0.6..5.0, self.random);
        (bar.row, bar.centre) =
            ((self.zero + cover).max(cover.min(bar.row)), cover + 0.3 * self.period);
        // Closer than this, the tops of neighbours merge.
        let closest = (1.5 * (bar.centre * self.period).sqrt() / bar.slope).max(7.0);
        let spacing = closest * log_between(1.0..3.5, self.random);
        let (sag, care) = (wander(columns, 250.0, self.random), self.random.random::<f32>());
        let depth = 0.3 * cover * self.random.random::<f32>().powi(2);
        let (bounce, multiple) =
            (log_between(0.03..0.35, self.random), log_between(0.02..0.3, self.random));
        let mut column = self.random.random_range(-spacing..0.0);
        while column < columns as f32 + spacing {
            let row = bar.row
                + depth * sag[(column as usize).min(columns - 1)]
                + care * self.random.random_range(-1.0..1.0);
            let amplitude = bar.amplitude * log_between(0.7..1.3, self.random);
            let (one, step) = (
                Echo { column, row, amplitude, ..bar },
                spacing * (1.0 + care * self.random.random_range(-0.2..0.25)),
            );
            if self.random.random_bool(0.94) {
                self.draw(&pulse, &one);
                self.objects.push(one);
                let between = row + one.at(step / 2.0).0 + one.slope * step / 2.0;
                self.draw(
                    &pulse,
                    &Echo {
                        column: column + step / 2.0,
                        row: between,
                        amplitude: amplitude * bounce,
                        ..one
                    },
                );
                self.draw(
                    &pulse,
                    &Echo { row: row + cover, amplitude: amplitude * multiple, ..one },
                );
            }
            column += step;
        }
        for _ in 0..self.random.random_range(-2..3) {
            let below = Echo {
                amplitude: bar.amplitude * log_between(0.5..1.5, self.random),
                ..self.echo()
            };
            if below.row > bar.row + 2.5 * self.period {
                self.draw(&pulse, &below);
                self.objects.push(below);
            }
        }
    }

    /// Records the line, prepares it as the product would, and labels it.
    fn finish(mut self) -> Tile {
        let (mut apexes, mut ignored) = (vec![], vec![]);
        let (columns, rows) = self.samples.dim();
        for echo in &self.objects {
            let is_seen = |offset: &f32| {
                let (drop, fraction) = echo.at(*offset);
                (0.0..columns as f32).contains(&(echo.column + offset))
                    && echo.row + drop < rows as f32
                    && fraction > (1.0 / echo.amplitude).max(0.08)
            };
            let drop = |side: f32| {
                (0..)
                    .map(|step| side * step as f32)
                    .take_while(is_seen)
                    .last()
                    .map_or(0.0, |end| echo.at(end).0)
            };
            let is_inside = (1.0..columns as f32 - 2.0).contains(&echo.column);
            let is_clear = echo.amplitude > CLEAR_CONTRAST
                && drop(-1.0).max(drop(1.0)) > CLEAR_DROP * self.period;
            // The top is flat to within a hundredth of a period over this width.
            let flat = (2.0 * (0.02 * self.period * echo.centre).sqrt() / echo.slope).max(2.0);
            match is_inside && is_clear {
                true => apexes.push(Bounds::around([echo.column, echo.row], [flat, 3.0])),
                false => ignored
                    .push(Bounds::around([echo.column, echo.row], [flat + 8.0, 1.5 * self.period])),
            }
        }
        if self.zero > -self.period {
            let amplitude = self.clarity * log_between(8.0..300.0, self.random);
            let mut wave = Array2::zeros((columns, rows));
            clutter::direct_wave(&mut wave, self.zero, amplitude, self.period, self.random);
            // A line without clutter has even coupling too.
            self.samples += &if self.clarity > 1.0 { wave.slice(s![..1, ..]) } else { wave.view() };
        }
        clutter::record(&mut self.samples, self.random);
        filters::bandpass(self.samples.view_mut());
        let echoes = [filters::without_background(self.samples.view())];
        let levels = Levels::new(&echoes).expect("clutter is never blank");
        let mut strip = levels.apply(self.samples.view(), echoes[0].view());
        strip.0 *=
            log_between(0.6..2.0, self.random) * if self.random.random() { 1.0 } else { -1.0 };
        Tile { strip, apexes, ignored, completeness: 1.0 }
    }
}
