//! The cues as one map, and its peaks, at which masks are sought.

use ndarray::{Array2, Zip};
use serde::Serialize;

use super::Maps;
use crate::Bounds;
use crate::mask::neighbours;

/// Which cues count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cues {
    /// Minima of depth.
    Depth,
    /// Those, and features that are rare in the corridor.
    DepthAndRarity,
    /// Both, and the head's own map of objects.
    #[default]
    All,
}

const WEAKEST_SEED: f32 = 0.08;
/// That of a clear way.
const USUAL_RARITY: f32 = 0.2;

pub struct Evidence {
    /// That something stands here, from 0 to 1.
    pub strength: Array2<f32>,
    /// The same, less away from the corridor.
    pub urgency: Array2<f32>,
}

impl Evidence {
    pub fn new(maps: &Maps, cues: Cues) -> Self {
        let [relief, rarity, object] = match cues {
            Cues::Depth => [1.0, 0.0, 0.0],
            Cues::DepthAndRarity => [0.4, 0.6, 0.0],
            Cues::All => [0.15, 0.4, 0.45],
        };
        let rare = maps.rarity.mapv(|rarity| (2.0 * (rarity - USUAL_RARITY)).clamp(0.0, 1.0));
        // Off the corridor everything is rare, so there it counts only where something stands.
        let standing = if cues == Cues::All { &maps.object } else { &maps.relief };
        let rare = Zip::from(&rare)
            .and(&maps.corridor)
            .and(standing)
            .map_collect(|rare, way, standing| rare * way.max(*standing));
        let strength = relief * &maps.relief + rarity * rare + object * &maps.object;
        let urgency = &strength * (0.4 + 0.6 * &maps.corridor);
        Self { strength, urgency }
    }

    /// The peaks, strongest first.
    pub fn seeds(&self) -> Vec<[usize; 2]> {
        let (map, size) = (&self.urgency, self.urgency.dim().into());
        let is_peak = |&cell: &[usize; 2]| {
            map[cell] > WEAKEST_SEED && neighbours(cell, size).all(|other| map[other] <= map[cell])
        };
        let mut peaks: Vec<_> = Bounds::whole(size).pixels().filter(is_peak).collect();
        peaks.sort_by(|&a, &b| map[b].total_cmp(&map[a]));
        peaks
    }
}
