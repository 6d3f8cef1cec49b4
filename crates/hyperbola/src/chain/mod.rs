//! From a box round one hyperbola to points on it: Otsu's threshold, C3 clustering, edges, picks.
//!
//! This is the chain of *Root Location and Root Diameter Estimation of Trees Based on Deep Learning
//! and Ground-Penetrating Radar*, section 2.4. Remove the background over the whole line first:
//! inside a box, that would take the flat apex with it.
//!
//! ```
//! use echolith_core::{Radargram, Region, ndarray::Array2};
//! use echolith_hyperbola::{Tpfc, chain::Chain};
//!
//! // A point 0.4 m deep below x = 0.6 m, at 0.1 m/ns.
//! let echo = |(trace, sample): (usize, usize)| {
//!     let arrival_ns = 2.0 * (0.02 * trace as f32 - 0.6).hypot(0.4) / 0.1;
//!     (-(3.0 * (0.05 * sample as f32 - arrival_ns)).powi(2)).exp()
//! };
//! let mut radargram = Radargram::new(Array2::from_shape_fn((61, 400), echo), 0.05)?;
//! radargram.line.spacing_m = Some(0.02);
//! radargram.time_zero_ns = Some(0.0);
//!
//! let picks = Chain::default().picks(&radargram, &Region { traces: 5..56, samples: 120..300 })?;
//! let point = Tpfc { radius_m: Some(0.0), ..Tpfc::default() }.fit(&picks)?.cylinder;
//! assert!((point.top_depth_m - 0.4).abs() < 0.005);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod c3;
mod picture;

use echolith_core::{Radargram, Region};
use ndarray::{Array2, s};

pub use c3::{C3, Cluster};
pub use picture::{EdgeOperator, edges, otsu};

use crate::error::{Error, Result};
use crate::tpfc::Pick;

/// Settings of the chain.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Chain {
    /// How foreground pixels are joined into curves.
    pub c3: C3,
    /// How a curve's outline is found.
    pub edges: EdgeOperator,
}

impl Chain {
    /// Points along the strongest hyperbola in `region`, of either polarity, one per trace.
    ///
    /// The radargram needs its time zero and its trace positions.
    pub fn picks(&self, radargram: &Radargram, region: &Region) -> Result<Vec<Pick>> {
        let Region { traces, samples } = region.clone();
        if traces.len() < 3
            || samples.len() < 3
            || traces.end > radargram.traces()
            || samples.end > radargram.samples_per_trace()
        {
            return Err(Error::BadRegion);
        }
        let zero_ns = radargram.time_zero_ns.ok_or(Error::Unknown("time zero"))?;
        let window = radargram.samples().slice_move(s![traces, samples]);
        let mut best: Option<(f32, Cluster)> = None;
        for polarity in [1.0, -1.0] {
            let lobes = window.mapv(|value| (polarity * value).max(0.0));
            for cluster in self
                .c3
                .clusters(otsu(lobes.view()).view())
                .iter()
                .flat_map(|cluster| self.c3.arches(cluster))
            {
                let strength: f32 = cluster.pixels().map(|pixel| lobes[pixel]).sum();
                if best.as_ref().is_none_or(|(most, _)| strength > *most) {
                    best = Some((strength, cluster));
                }
            }
        }
        let (_, cluster) = best.ok_or(Error::NoCurve)?;
        let pick = |(trace, sample): (usize, f64)| {
            let x_m = radargram
                .line
                .position_m((region.traces.start + trace) as f64)
                .ok_or(Error::Unknown("the trace spacing"))?;
            Ok(Pick::new(x_m, radargram.time().at(region.samples.start as f64 + sample) - zero_ns))
        };
        self.midline(&cluster, window.dim()).into_iter().map(pick).collect()
    }

    /// Halfway between the cluster's upper and lower edge, in each trace that shows both.
    fn midline(&self, cluster: &Cluster, (traces, samples): (usize, usize)) -> Vec<(usize, f64)> {
        let mut mask = Array2::from_elem((traces, samples), false);
        cluster.pixels().for_each(|pixel| mask[pixel] = true);
        let outline = edges(mask.view(), self.edges);
        let middle = |(index, segment): (usize, &std::ops::Range<usize>)| {
            let trace = cluster.first_trace + index;
            let is_edge = |&sample: &usize| outline[[trace, sample]];
            let centre = (segment.start + segment.end) / 2;
            let (upper, lower) = ((0..centre).find(is_edge)?, (centre..samples).rfind(is_edge)?);
            // A lobe that the box cuts has no true middle.
            (segment.start > 0 && segment.end < samples)
                .then_some((trace, (upper + lower) as f64 / 2.0))
        };
        cluster.segments.iter().enumerate().filter_map(middle).collect()
    }
}
