//! Random fields that depend on the place alone, so that segments agree where they meet.

#[derive(Clone, Copy)]
pub(crate) struct Noise(u64);

/// SplitMix64's finaliser.
fn mix(state: u64, value: u64) -> u64 {
    let z = (state ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

impl Noise {
    /// Each `purpose` gives another field.
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self(purpose.bytes().map(u64::from).fold(mix(0, seed), mix))
    }

    pub fn bits(self, node: [i64; 3]) -> u64 {
        node.map(i64::cast_unsigned).into_iter().fold(self.0, mix)
    }

    /// Even from −1 to 1.
    pub fn at_node(self, node: [i64; 3]) -> f64 {
        (self.bits(node) >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }

    /// Smooth between the nodes, which lie 1 apart.
    pub fn at(self, point: [f64; 3]) -> f64 {
        let shares = point.map(|at| at - at.floor()).map(|t| t * t * (3.0 - 2.0 * t));
        let corner = |corner: usize| {
            let is_high = [0, 1, 2].map(|axis| corner >> axis & 1 == 1);
            let share = |axis: usize| if is_high[axis] { shares[axis] } else { 1.0 - shares[axis] };
            let node = [0, 1, 2].map(|axis| point[axis].floor() as i64 + i64::from(is_high[axis]));
            share(0) * share(1) * share(2) * self.at_node(node)
        };
        (0..8).map(corner).sum()
    }
}
