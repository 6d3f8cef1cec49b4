//! The media that smoothing makes.

use std::collections::HashMap;

use crate::Medium;
use crate::plan::palette::VACUUM;

/// The arithmetic mean of each property, without poles.
pub(crate) fn mean(media: &[&Medium]) -> Medium {
    let of = |value: fn(&Medium) -> f64| {
        media.iter().map(|m| value(m)).sum::<f64>() / media.len() as f64
    };
    Medium::dielectric(of(|m| m.permittivity), of(|m| m.conductivity))
        .magnetic(of(|m| m.permeability), of(|m| m.magnetic_loss))
}

/// Appends each mix to the media once.
pub(crate) struct Mixer {
    pub media: Vec<Medium>,
    electric: HashMap<[u32; 4], u32>,
    /// The mix asked for last, which along a surface is nearly always the next one too.
    recent: ([u32; 4], u32),
    magnetic: HashMap<[u32; 2], u32>,
}

impl Mixer {
    pub fn new(media: Vec<Medium>) -> Self {
        Self { media, electric: HashMap::new(), recent: ([0; 4], 0), magnetic: HashMap::new() }
    }

    /// For an edge between four cells.
    pub fn electric(&mut self, cells: [u32; 4]) -> u32 {
        if cells == [cells[0]; 4] {
            return cells[0];
        }
        if cells != self.recent.0 {
            let mut key = cells;
            key.sort_unstable();
            let mixed = *self.electric.entry(key).or_insert_with(|| {
                self.media.push(mean(&key.map(|index| &self.media[index as usize])));
                self.media.len() as u32 - 1
            });
            self.recent = (cells, mixed);
        }
        self.recent.1
    }

    /// For a face between two cells. The flux crosses them in series, so the mean is harmonic.
    pub fn magnetic(&mut self, [a, b]: [u32; 2]) -> u32 {
        // Whatever is not magnetic counts as free space, which keeps the rows alike.
        let [a, b] = [a, b].map(|m| if self.media[m as usize].is_magnetic() { m } else { VACUUM });
        if a == b {
            return a;
        }
        *self.magnetic.entry([a.min(b), a.max(b)]).or_insert_with(|| {
            let [a, b] = [a, b].map(|index| &self.media[index as usize]);
            let harmonic = |a: f64, b: f64| if a * b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 };
            let (permeability, loss) = (
                harmonic(a.permeability, b.permeability),
                harmonic(a.magnetic_loss, b.magnetic_loss),
            );
            self.media.push(Medium::default().magnetic(permeability, loss));
            self.media.len() as u32 - 1
        })
    }

    /// `medium` with more conductivity, for the edge of a resistive source.
    pub fn loaded(&mut self, medium: u32, conductivity: f64) -> u32 {
        let mut loaded = self.media[medium as usize].clone();
        loaded.conductivity += conductivity;
        self.media.push(loaded);
        self.media.len() as u32 - 1
    }
}
