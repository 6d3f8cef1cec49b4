//! From any picture to what the network sees, in training and in use alike.

use echolith_core::statistics::median;
use echolith_features::{Bounds, resize, size_of};
use ndarray::{Array3, ArrayView2, Axis, CowArray, concatenate, s};
use serde::{Deserialize, Serialize};

use crate::picture::amplitude;
use crate::{Error, Picture, Result};

/// A picture is enlarged by no more than this.
const MAX_ZOOM: f32 = 4.0;
const MAX_PREPARED_PIXELS: f32 = 2e8;

/// How pictures are sized for the network. Their proportions are kept.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// So that a period of the radar's pulse, as measured in the picture, spans this many rows.
    PulseRows(f32),
    /// To this many rows.
    Height(usize),
    /// Not at all.
    Native,
}

/// What is done to a picture before the network sees it. A model carries its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Preprocessing {
    /// The channels of a picture. Colour is turned into one, and grey is repeated to fill several.
    pub channels: usize,
    /// Whether to leave out a screenshot's axes and bars.
    pub crop_margins: bool,
    /// The size.
    pub scale: Scale,
    /// Whether each channel also comes without what its rows have in common, such as the direct wave.
    pub background_removed: bool,
}

impl Default for Preprocessing {
    fn default() -> Self {
        Self {
            channels: 1,
            crop_margins: true,
            scale: Scale::PulseRows(10.0),
            background_removed: true,
        }
    }
}

/// A picture at the network's scale, with a median of 0 and an RMS of 1.
#[derive(Debug, Clone)]
pub(crate) struct Prepared {
    pub planes: Array3<f32>,
    /// The part of the picture that it shows.
    pub area: Bounds,
}

impl Prepared {
    pub fn whole(&self) -> Bounds {
        Bounds::whole(size_of(self.planes.view()))
    }
}

impl Preprocessing {
    pub(crate) fn check(&self) -> Result<()> {
        Error::check("the number of channels", self.channels, 1..=64)?;
        match self.scale {
            Scale::PulseRows(rows) => Error::check("the rows to a pulse", rows, 4.0..=64.0),
            Scale::Height(rows) => Error::check("the height", rows, 16..=8192),
            Scale::Native => Ok(()),
        }
    }

    /// The channels of the network's input.
    pub(crate) fn planes(&self) -> usize {
        self.channels * (1 + usize::from(self.background_removed))
    }

    pub(crate) fn apply(&self, picture: &Picture) -> Result<Prepared> {
        let area =
            if self.crop_margins { picture.plot_area() } else { Bounds::whole(picture.size()) };
        let [x0, y0, x1, y1] = [area.x0, area.y0, area.x1, area.y1].map(|edge| edge as usize);
        let shown = picture.pixels().slice_move(s![.., y0..y1, x0..x1]);
        let pixels: CowArray<f32, _> = match (shown.dim().0, self.channels) {
            (has, needs) if has == needs => shown.into(),
            (3, 1) => amplitude(shown).insert_axis(Axis(0)).into(),
            (1, needs) => shown.select(Axis(0), &vec![0; needs]).into(),
            (has, needs) => {
                let cause = format!("the picture has {has} channels, but the model takes {needs}");
                return Err(Error::Invalid(cause));
            }
        };
        let height = area.size()[1];
        let zoom = match self.scale {
            Scale::PulseRows(rows) => {
                let period = pulse_rows(pixels.index_axis(Axis(0), 0)).unwrap_or(height / 10.0);
                (rows / period).min(MAX_ZOOM)
            }
            Scale::Height(rows) => rows as f32 / height,
            Scale::Native => 1.0,
        };
        let zoom = zoom.min((MAX_PREPARED_PIXELS / area.area()).sqrt());
        let mut planes =
            resize(pixels.view(), area.size().map(|side| ((side * zoom).round() as usize).max(1)));

        for mut plane in planes.outer_iter_mut() {
            let level = median(plane.iter().copied()).unwrap_or(0.0);
            plane -= level;
            let power = plane.fold(0.0, |sum, &value| sum + f64::from(value).powi(2));
            let rms = (power / plane.len() as f64).sqrt() as f32;
            // What is left of a blank picture is rounding.
            plane.mapv_inplace(|value| if rms > 1e-5 * level.abs() { value / rms } else { 0.0 });
        }
        if self.background_removed {
            let mut echoes = planes.clone();
            for mut row in echoes.rows_mut() {
                row -= median(row.iter().copied()).unwrap_or(0.0);
            }
            planes = concatenate![Axis(0), planes, echoes];
        }
        Ok(Prepared { planes, area })
    }
}

/// The last step, after any augmentation: faint echoes are lifted, and strong ones held back.
pub(crate) fn compress(planes: &mut Array3<f32>) {
    planes.mapv_inplace(|value| 2.0 * value / (0.5 + value.abs()).sqrt());
}

/// The rows in one period of the pulse, from how each column correlates with itself further down.
/// `None` if nothing in the picture, `[row, column]`, oscillates.
pub fn pulse_rows(plane: ArrayView2<f32>) -> Option<f32> {
    let step = plane.ncols().div_ceil(400).max(1) as isize;
    let mut echoes = plane.slice(s![.., ..;step]).as_standard_layout().into_owned();
    // Levels across are the direct wave or grid lines, and levels down are markers.
    for mut row in echoes.rows_mut() {
        row -= median(row.iter().copied())?;
    }
    echoes -= &echoes.mean_axis(Axis(0))?;
    let power = echoes.fold(0.0, |sum, &value| sum + f64::from(value).powi(2));
    let limit = 3.0 * (power / echoes.len() as f64).sqrt() as f32;
    if !limit.is_normal() {
        return None;
    }
    echoes.mapv_inplace(|value| (value / limit).clamp(-1.0, 1.0));

    let ((rows, columns), flat) = (echoes.dim(), echoes.flatten());
    let at =
        |lag: usize| flat.slice(s![lag * columns..]).dot(&flat.slice(s![..(rows - lag) * columns]));
    // White noise shows at lag 0 alone, so it is left out where the pulse is long enough.
    let first = usize::from(rows > 1 && at(1) > 0.0);
    let (mut previous, half) = (at(first), at(first) / 2.0);
    for lag in first + 1..(rows / 4).min(200) {
        let value = at(lag);
        if value < half {
            // A cosine halves in a sixth of its period.
            let crossing = lag as f32 - (half - value) / (previous - value);
            let angle = |period: f32| std::f32::consts::TAU * first as f32 / period;
            let period =
                |guess: f32| crossing * std::f32::consts::TAU / (angle(guess).cos() / 2.0).acos();
            return Some(period(period(6.0 * crossing)));
        }
        previous = value;
    }
    None
}
