//! The coarse search: how well phases agree along every possible hyperbola.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::Array2;

use super::curve::{CORE_PERIODS, Curve};
use super::image::{Image, SAMPLES_PER_PERIOD};

/// From wet clay to air, in steps that keep the ends of the core within an eighth of a period.
const SLOWEST: f64 = 0.04;
const VELOCITY_STEP: f64 = 1.1;
const VELOCITIES: i32 = 22;
/// Analytic samples vary slowly in magnitude, so apex times need be no finer than a quarter period.
const ROW_STEP: usize = SAMPLES_PER_PERIOD / 4;
const MAX_OFFSETS: usize = 24;
/// Relative to the gained RMS. Fainter samples count for less than their phase alone would.
const SOFT_FLOOR: f32 = 0.1;
const MIN_AGREEMENT: f32 = 0.45;
/// Nearer the surface than this many periods, an echo is lost in the direct wave.
pub(super) const EARLIEST_PERIODS: f64 = 0.45;
/// The least fall of one limb, in periods, that tells a curve from a layer.
pub(super) const MIN_DROP_PERIODS: f64 = 0.4;

/// Local bests among the curves whose apex lies in `columns`.
pub(super) fn candidates(image: &Image, columns: Range<usize>) -> Vec<Curve> {
    let wide = columns.start.saturating_sub(2)..(columns.end + 2).min(image.columns());
    let rows: Vec<usize> = (image.row(EARLIEST_PERIODS * image.period_ns)..image.row(image.end_ns))
        .step_by(ROW_STEP)
        .collect();
    let phases = Phases::new(image, &wide);
    let mut best = Array2::from_elem((rows.len(), wide.len()), (0.0f32, 0.0));
    let mut agreements = vec![0.0; wide.len()];
    let level = Level::new();
    for (&row, mut best) in rows.iter().zip(best.rows_mut()) {
        for velocity in (0..VELOCITIES).map(|index| SLOWEST * VELOCITY_STEP.powi(index)) {
            let curve = Curve { x_m: 0.0, apex_ns: image.time.at(row as f64), velocity };
            if dispatch!(level, _ => phases.agreement(image, curve, &wide, &mut agreements)) {
                for (best, &agreement) in best
                    .iter_mut()
                    .zip(&agreements)
                    .filter(|(best, agreement)| **agreement > best.0)
                {
                    *best = (agreement, velocity);
                }
            }
        }
    }
    let mut found = Vec::new();
    for ((index, at), &(agreement, velocity)) in best.indexed_iter() {
        let is_best = || {
            let around = ndarray::s![
                index.saturating_sub(1)..(index + 2).min(rows.len()),
                at.saturating_sub(2)..(at + 3).min(wide.len())
            ];
            best.slice(around).iter().all(|other| other.0 <= agreement)
        };
        if agreement > MIN_AGREEMENT && columns.contains(&(wide.start + at)) && is_best() {
            let curve = Curve {
                x_m: (wide.start + at) as f64 * image.column_m,
                apex_ns: image.time.at(rows[index] as f64),
                velocity,
            };
            found.push(curve);
        }
    }
    found
}

/// Samples scaled to unit size, so that a faint limb weighs as much as a bright apex. Stored
/// `[row, column]` with a margin, so that one pass adds a point to the curves of all columns.
struct Phases {
    planes: [Array2<f32>; 2],
    margin: usize,
}

impl Phases {
    fn new(image: &Image, columns: &Range<usize>) -> Self {
        let widest = Curve {
            x_m: 0.0,
            apex_ns: image.end_ns.max(0.0),
            velocity: SLOWEST * VELOCITY_STEP.powi(VELOCITIES),
        };
        let margin = ((widest.reach_m(CORE_PERIODS * image.period_ns) / image.column_m) as usize
            + 1)
        .min(image.columns());
        let mut planes = [0, 1].map(|_| Array2::zeros((image.rows(), columns.len() + 2 * margin)));
        for column in
            columns.start.saturating_sub(margin)..(columns.end + margin).min(image.columns())
        {
            for (row, value) in image.values.row(column).iter().enumerate() {
                let unit = value / (value.norm_sqr() + SOFT_FLOOR * SOFT_FLOOR).sqrt();
                let at = [row, column + margin - columns.start];
                (planes[0][at], planes[1][at]) = (unit.re, unit.im);
            }
        }
        Self { planes, margin }
    }

    /// For `curve` moved to each of `columns`: how well its worst zone agrees with the whole. The
    /// zones are the apex and the two limbs. False if the curve is too narrow or short to judge.
    #[inline(always)]
    fn agreement(
        &self,
        image: &Image,
        curve: Curve,
        columns: &Range<usize>,
        out: &mut [f32],
    ) -> bool {
        let drop_ns = curve.usable_drop_ns(CORE_PERIODS * image.period_ns, image.end_ns);
        let half_line = image.columns() - 1;
        let reach =
            ((curve.reach_m(drop_ns) / image.column_m) as usize).min(self.margin).min(half_line);
        if reach < 2 || drop_ns < MIN_DROP_PERIODS * image.period_ns {
            return false;
        }
        let limb_start = (curve.reach_m(0.2 * drop_ns) / image.column_m) as usize + 1;
        let len = columns.len();
        let mut sums = vec![0.0f32; 9 * len];
        let stride = reach.div_ceil(MAX_OFFSETS);
        let steps = (reach / stride) as isize;
        for offset in (-steps..=steps).map(|step| step * stride as isize) {
            let zone =
                if offset.unsigned_abs() < limb_start { 0 } else { 1 + usize::from(offset > 0) };
            let row = image.row(curve.time_ns(offset as f64 * image.column_m));
            let (zone_sums, counts) = sums[3 * zone * len..][..3 * len].split_at_mut(2 * len);
            for (plane, sums) in self.planes.iter().zip(zone_sums.chunks_exact_mut(len)) {
                let values = &plane.as_slice().expect("built contiguous")
                    [row * plane.ncols() + self.margin.wrapping_add_signed(offset)..][..len];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            }
            let inside = |edge: usize| {
                (edge as isize - offset - columns.start as isize).clamp(0, len as isize) as usize
            };
            counts[inside(0)..inside(image.columns())].iter_mut().for_each(|count| *count += 1.0);
        }
        let part = |index: usize| &sums[index * len..][..len];
        let zones = [0, 1, 2].map(|zone| [part(3 * zone), part(3 * zone + 1), part(3 * zone + 2)]);
        for (at, out) in out[..len].iter_mut().enumerate() {
            let [re, im] =
                [0, 1].map(|side| zones[0][side][at] + zones[1][side][at] + zones[2][side][at]);
            let scale = 1.0 / (re * re + im * im + 1e-12).sqrt();
            // A limb that lies off the end of the line has no say.
            let [apex, left, right] = zones.map(|[zone_re, zone_im, count]| {
                if count[at] > 0.0 {
                    (zone_re[at] * re + zone_im[at] * im) * scale / count[at]
                } else {
                    2.0
                }
            });
            let limbs = left.min(right);
            *out = if limbs < 2.0 { apex.min(limbs) } else { 0.0 };
        }
        true
    }
}
