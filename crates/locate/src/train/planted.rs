//! Tiles of closed-form echoes in clutter. Times are in rows, and amplitudes are relative to the
//! clutter's RMS.

use echolith_features::{Bounds, Label, Labelled};
use ndarray::{Array2, Axis, s};
use rand::Rng;

use super::canvas::{Pulse, wander};
use super::echo::Echo;
use super::scatter::Medium;
use super::tile::{COLUMNS, ROWS};
use super::{Background, Random, Tile, clutter, log_between};
use crate::prepare::filters::{self, Levels};
use crate::{Grid, Ground};

/// An echo is labelled only if both its contrast, and the periods by which a limb falls before it
/// is lost in the clutter, reach these. Fainter ones are left to the network.
const CLEAR_CONTRAST: f32 = 2.2;
const CLEAR_DROP: f32 = 0.55;
/// A bar needs less, since its neighbours bear it out.
const CLEAR_DROP_IN_ROW: f32 = 0.25;

/// A tile in the making.
pub(super) struct Site<'a> {
    samples: Array2<f32>,
    random: &'a mut Random,
    period: f32,
    /// The row of time zero, which may lie above the tile.
    zero: f32,
    slope: f32,
    /// What multiplies every echo's contrast. It is large in a line that is nearly free of clutter.
    clarity: f32,
    /// The peak of the arches that the ground has of its own. An object must stand above them.
    arches: f32,
    /// All that varies along the line before any object is added.
    clutter: Array2<f32>,
    /// The first arrivals, and for a bar the spacing of its row.
    objects: Vec<(Echo, Option<f32>)>,
    /// How uneven ground delays every limb that reaches a column, and scales every echo there.
    unevenness: Vec<(f32, f32)>,
    /// The heads whose ground it could be.
    grounds: &'static [Ground],
}

impl<'a> Site<'a> {
    pub fn random(backgrounds: &[Background], covered: f64, random: &'a mut Random) -> Self {
        let size = [COLUMNS, ROWS].map(|most| {
            if random.random_bool(0.2) { random.random_range(most / 3..most) } else { most }
        });
        let zero = match random.random_bool(0.7) {
            true => random.random_range(0.0..0.3 * size[1] as f32),
            false => -log_between(4.0..250.0, random),
        };
        let mut site = Site {
            samples: clutter::texture(backgrounds, size, random),
            period: Grid::ROWS_PER_PERIOD as f32 * log_between(0.62..1.6, random),
            zero,
            slope: log_between(0.7..3.8, random),
            clarity: if random.random_bool(0.12) { log_between(3.0..300.0, random) } else { 1.0 },
            arches: 0.0,
            clutter: Array2::zeros(size),
            objects: vec![],
            unevenness: vec![(0.0, 1.0); size[0]],
            grounds: &Ground::ALL,
            random,
        };
        if site.clarity == 1.0 && site.random.random_bool(0.5) {
            site.unevenness = clutter::unevenness(size[0], site.period, site.random);
        }
        site.add_ground();
        site.add_decoys();
        site.add_direct_wave();
        site.clutter =
            &site.samples - &site.samples.mean_axis(Axis(0)).expect("a tile has columns");
        match site.random.random_range(0..100) {
            _ if covered > 0.0 && site.random.random_bool(covered) => {
                let bar = site.add_bars();
                site.add_under(bar);
            }
            0..18 => {}
            18..38 => {
                site.add_bars();
            }
            38..54 => site.add_bank(),
            _ => (0..site.random.random_range(1..=5)).for_each(|_| site.add_single()),
        }
        site
    }

    fn size(&self) -> [usize; 2] {
        self.samples.dim().into()
    }

    fn add_ground(&mut self) {
        let ground = Medium { period: self.period, zero: self.zero, slope: self.slope };
        let natural = match self.random.random_range(0..100) {
            0..20 => ground.gravel(self.size(), self.random),
            20..40 => ground.beds(self.size(), self.random),
            _ => return,
        };
        let rms = log_between(0.4..3.0, self.random);
        self.samples.scaled_add(rms, &natural);
        self.arches = rms * natural.fold(0f32, |peak, value| peak.max(value.abs()));
    }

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
            amplitude: (2.2 * self.clarity).hypot(1.1 * self.arches)
                * 16f32.powf(random.random::<f32>().powf(1.7)),
            beam: log_between(0.7..8.0, random),
            lobe: if random.random_bool(0.15) { log_between(1.0..8.0, random) } else { 0.0 },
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
            let (delay, gain) = self.unevenness[column];
            // The top stays where its label is.
            let delay = delay * (drop / self.period).min(1.0);
            (
                echo.row + drop + delay + shake * jitter[column],
                echo.amplitude * fraction * gain * (1.0 + unrest * ripple[column]),
            )
        });
    }

    fn add_single(&mut self) {
        let mut echo = self.echo();
        if let Some((above, _)) = self.objects.last().filter(|_| self.random.random_bool(0.15)) {
            // One pipe under another, as in a trench.
            echo.column = above.column + self.random.random_range(-4.0..4.0);
            echo.amplitude = above.amplitude * log_between(0.6..2.0, self.random);
        }
        self.add_object(echo);
    }

    /// Unlike pipes on one bed.
    fn add_bank(&mut self) {
        let first = self.echo();
        let closest = (1.3 * (first.centre * self.period).sqrt() / first.slope).max(9.0);
        let spacing = closest * log_between(1.0..2.5, self.random);
        for index in -1..self.random.random_range(1..=3) {
            let place = index as f32 + self.random.random_range(-0.1..0.1);
            let row = first.row + self.period * self.random.random_range(-0.4..0.4);
            let amplitude = first.amplitude * log_between(0.5..2.5, self.random);
            self.add_object(Echo {
                column: first.column + place * spacing,
                row,
                amplitude,
                ..first
            });
        }
    }

    /// A root or a pipe, with its underside and its surface multiple.
    fn add_object(&mut self, echo: Echo) {
        // Soil takes the high frequencies first, so an echo is often slower than the clutter above it.
        let pulse = Pulse::random(self.period * log_between(0.9..1.35, self.random), self.random);
        let hides = |(other, _): &(Echo, Option<f32>)| {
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
            let delay = self.period * log_between(0.6..4.2, self.random);
            let (mut later, pulse) = (
                echo,
                Pulse::random(self.period * log_between(0.9..1.3, self.random), self.random),
            );
            later.amplitude *= log_between(0.3..2.5, self.random);
            // A water-filled pipe or a plate under the antenna rings on for long.
            let decay = if self.random.random_bool(0.25) { 0.7..0.95 } else { -0.7..0.7 };
            for _ in 0..self.random.random_range(1..=7) {
                later.row += delay;
                later.centre += delay * self.random.random_range(0.0..0.4);
                self.draw(&pulse, &later);
                later.amplitude *= self.random.random_range(decay.clone());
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
        self.objects.push((echo, None));
    }

    /// One row of like bars or two, and perhaps something below. Gives the first bar.
    fn add_bars(&mut self) -> Echo {
        let (mut bar, pulse) = (self.echo(), Pulse::random(self.period, self.random));
        let cover = self.period * log_between(0.6..7.0, self.random);
        (bar.row, bar.centre) =
            ((self.zero + cover).max(cover.min(bar.row)), cover + 0.3 * self.period);
        if self.grounds.contains(&Ground::Any) && self.random.random_bool(0.4) {
            // In lossy concrete, and under a long antenna, little more than the tops is seen.
            bar.loss = [log_between(0.7..4.0, self.random) / self.period; 2];
            self.grounds = &[Ground::Any];
        }
        // Closer than this, the tops of neighbours merge.
        let closest = (1.2 * (bar.centre * self.period).sqrt() / bar.slope).max(6.0);
        let spacing = closest * log_between(1.0..4.0, self.random);
        bar.column = self.random.random_range(-spacing..0.0);
        self.add_row(&pulse, bar, spacing, cover);
        if self.random.random_bool(0.25) {
            let gap = self.period * self.random.random_range(2.0..6.0);
            // A bar close under another passes for its echo, so such a row is staggered.
            let stagger = if gap < 3.5 * self.period { 0.35..0.65 } else { 0.0..1.0 };
            let lower = Echo {
                column: bar.column - spacing * self.random.random_range(stagger),
                row: bar.row + gap,
                centre: bar.centre + gap,
                amplitude: bar.amplitude * log_between(0.45..1.0, self.random),
                ..bar
            };
            if spacing > 1.3 * (lower.centre * self.period).sqrt() / bar.slope {
                self.add_row(&pulse, lower, spacing, cover + gap);
            }
        }
        for _ in 0..self.random.random_range(-2..3) {
            let below = Echo {
                amplitude: bar.amplitude * log_between(0.5..1.5, self.random),
                ..self.echo()
            };
            if below.row > bar.row + 2.5 * self.period {
                self.draw(&pulse, &below);
                self.objects.push((below, None));
            }
        }
        bar
    }

    /// One or two objects close under the bars, where their limbs cross.
    fn add_under(&mut self, bar: Echo) {
        let pulse = Pulse::random(self.period, self.random);
        for _ in 0..self.random.random_range(1..=2) {
            let gap = self.period * self.random.random_range(2.5..6.0);
            let echo = self.echo();
            let below = Echo {
                row: bar.row + gap,
                centre: bar.centre + gap,
                amplitude: bar.amplitude * log_between(0.3..1.2, self.random),
                ..echo
            };
            let is_near = |(other, _): &(Echo, Option<f32>)| {
                (other.column - below.column).abs() < 12.0
                    && (other.row - below.row).abs() < 2.0 * self.period
            };
            if !self.objects.iter().any(is_near) {
                self.draw(&pulse, &below);
                self.objects.push((below, None));
            }
        }
    }

    /// Bars from `first` on, with the bounces between them and their multiples.
    fn add_row(&mut self, pulse: &Pulse, first: Echo, spacing: f32, cover: f32) {
        let columns = self.samples.nrows();
        let (sag, care) = (wander(columns, 250.0, self.random), self.random.random::<f32>());
        let depth = 0.3 * cover * self.random.random::<f32>().powi(2);
        let [bounce, multiple] =
            [0.03..0.3, 0.02..0.25].map(|range| log_between(range, self.random));
        let mut column = first.column;
        while column < columns as f32 + spacing {
            let row = first.row
                + depth * sag[(column as usize).min(columns - 1)]
                + care * self.random.random_range(-1.0..1.0);
            let amplitude = first.amplitude * log_between(0.7..1.3, self.random);
            let step = spacing * (1.0 + care * self.random.random_range(-0.2..0.25));
            let one = Echo { column, row, amplitude, ..first };
            if self.random.random_bool(0.94) {
                self.draw(pulse, &one);
                self.objects.push((one, Some(spacing)));
                let between = row + one.at(step / 2.0).0 + one.slope * step / 2.0;
                let column = column + step / 2.0;
                self.draw(
                    pulse,
                    &Echo { column, row: between, amplitude: amplitude * bounce, ..one },
                );
                self.draw(
                    pulse,
                    &Echo { row: row + cover, amplitude: amplitude * multiple, ..one },
                );
            }
            column += step;
        }
    }

    /// The echo's peak over the RMS of the clutter round its top.
    fn contrast(&self, echo: &Echo) -> f32 {
        let reach = [4.0 * echo.flat_top(self.period).min(8.0), 0.7 * self.period];
        let [across, down] = [(0, echo.column), (1, echo.row)].map(|(axis, at)| {
            let last = self.size()[axis] - 1;
            ((at - reach[axis]) as usize).min(last)..=((at + reach[axis]) as usize).min(last)
        });
        let power = self.clutter.slice(s![across, down]).pow2().mean().unwrap_or(0.0);
        echo.amplitude / power.sqrt().max(1.0)
    }

    fn is_inside(&self, echo: &Echo) -> bool {
        (1.0..self.samples.nrows() as f32 - 2.0).contains(&echo.column)
            && (0.0..self.samples.ncols() as f32).contains(&echo.row)
    }

    fn is_clear(&self, (echo, spacing): &(Echo, Option<f32>)) -> bool {
        let least_drop = if spacing.is_some() { CLEAR_DROP_IN_ROW } else { CLEAR_DROP };
        let contrast = self.contrast(echo);
        let reach = Echo { amplitude: contrast, ..*echo }.visible_reach(self.size());
        // Only a row tells an object in the direct wave from what lies on the ground.
        let is_litter = self.grounds == [Ground::Soil]
            && spacing.is_none()
            && echo.row < self.zero + 1.3 * self.period;
        let outshines = |(other, _): &(Echo, Option<f32>)| {
            let (drop, fraction) = other.at(echo.column - other.column);
            (other.row + drop - echo.row).abs() < self.period
                && other.amplitude * fraction > 2.0 * echo.amplitude
        };
        self.is_inside(echo)
            && !self.objects.iter().any(outshines)
            && !is_litter
            && contrast > CLEAR_CONTRAST
            && echo.amplitude > 1.2 * self.arches
            && echo.at(reach).0 > least_drop * self.period
    }

    /// Whether nearly every object is clear. A set of boxes has no way to mark the others.
    pub fn is_plain(&self) -> bool {
        let inside = self.objects.iter().filter(|(echo, _)| self.is_inside(echo));
        self.grounds.contains(&Ground::Any)
            && 8 * inside.clone().filter(|object| !self.is_clear(object)).count() <= inside.count()
    }

    /// Records the line, prepares it as the product would, and labels it. `None` if clipping has
    /// left it blank.
    pub fn tile(mut self) -> Option<Tile> {
        let (mut apexes, mut ignored) = (vec![], vec![]);
        for object @ (echo, _) in &self.objects {
            let (apex, flat) = ([echo.column, echo.row], echo.flat_top(self.period));
            match self.is_clear(object) {
                true => apexes.push(Bounds::around(apex, [flat, 3.0])),
                false => ignored.push(Bounds::around(apex, [flat + 8.0, 1.5 * self.period])),
            }
        }
        self.record();
        filters::bandpass(self.samples.view_mut());
        let echoes = [filters::without_background(self.samples.view())];
        let levels = Levels::new(&echoes)?;
        let mut strip = levels.apply(self.samples.view(), echoes[0].view());
        strip.0 *=
            log_between(0.6..2.0, self.random) * if self.random.random() { 1.0 } else { -1.0 };
        Some(Tile { strip, apexes, ignored, completeness: 1.0, grounds: self.grounds })
    }

    /// Records the line, and shows it as an instrument's screen would.
    pub fn picture(mut self) -> Labelled {
        let (size, mut labels, mut peak) = (self.size(), vec![], 0f32);
        for (echo, spacing) in self.objects.iter().filter(|(echo, _)| self.is_inside(echo)) {
            let reach =
                echo.visible_reach(size).min(spacing.map_or(f32::MAX, |spacing| spacing / 2.0));
            let bounds = echo.bounds(self.period, reach.max(3.0));
            labels.push(Label { class: 0, bounds: bounds.within(&Bounds::whole(size)) });
            peak = peak.max(echo.amplitude);
        }
        let white =
            peak.max(self.arches.hypot(6.0 * self.clarity)) * log_between(0.5..2.0, self.random);
        self.record();
        let pixels = self.samples.t().mapv(|value| (value / white).clamp(-1.0, 1.0));
        Labelled::new(pixels.as_standard_layout().into_owned().insert_axis(Axis(0)), labels)
    }

    fn record(&mut self) {
        if self.random.random_bool(0.3) {
            clutter::ring(&mut self.samples, self.period, self.random);
        }
        if self.random.random_bool(0.2) {
            // An operator's gain, or a screen's, saturates the echoes too.
            let strongest =
                self.objects.iter().fold(5f32, |most, (echo, _)| most.max(echo.amplitude));
            let limit = strongest * log_between(0.4..1.5, self.random);
            self.samples.mapv_inplace(|value| value.clamp(-limit, limit));
        }
        clutter::record(&mut self.samples, self.random);
    }

    /// Stones, ruts and kerbs at the surface. In a wall, echoes like these would be pipes.
    fn add_litter(&mut self, direct_wave: f32) {
        let (pulse, most) =
            (Pulse::random(self.period, self.random), log_between(0.03..0.25, self.random));
        for _ in 0..self.random.random_range(1..10) {
            let below = self.period * self.random.random_range(0.0..0.9);
            let amplitude = direct_wave.min(80.0) * most * self.random.random_range(-1.0..1.0);
            let loss = [(); 2].map(|()| log_between(0.3..4.0, self.random) / self.period);
            let (row, centre) = (self.zero + below, below + 0.3 * self.period);
            let echo = Echo { row, centre, amplitude, loss, ..self.echo() };
            self.draw(&pulse, &echo);
        }
        self.grounds = &[Ground::Soil];
    }

    fn add_direct_wave(&mut self) {
        if self.zero > -self.period {
            let amplitude = self.clarity * log_between(8.0..300.0, self.random);
            let mut wave = Array2::zeros(self.size());
            clutter::direct_wave(&mut wave, self.zero, amplitude, self.period, self.random);
            if self.clarity == 1.0 && self.random.random_bool(0.35) {
                self.add_litter(amplitude);
            }
            // A line without clutter has even coupling too.
            self.samples += &if self.clarity > 1.0 { wave.slice(s![..1, ..]) } else { wave.view() };
        }
    }
}
