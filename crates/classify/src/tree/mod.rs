//! Binary trees: one way to grow them, and the ensembles built from it.

mod boosted;
mod forest;
mod grow;

use serde::{Deserialize, Serialize};

pub(crate) use boosted::Boosted;
pub(crate) use forest::{Forest, Randomness};

/// The root comes first, and children after their parent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Tree<L>(Vec<Node<L>>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Node<L> {
    Leaf(L),
    /// Rows at or below the threshold go to the next node, and the others to `above`.
    Split {
        feature: usize,
        threshold: f32,
        above: usize,
    },
}

impl<L> Tree<L> {
    fn leaf(&self, row: &[f32]) -> &L {
        let mut at = 0;
        loop {
            match self.0[at] {
                Node::Leaf(ref leaf) => return leaf,
                Node::Split { feature, threshold, above } => {
                    at = if row[feature] <= threshold { at + 1 } else { above };
                }
            }
        }
    }

    /// Whether every path ends in a usable leaf.
    fn is_sound(&self, width: usize, is_usable: impl Fn(&L) -> bool) -> bool {
        !self.0.is_empty()
            && self.0.iter().enumerate().all(|(at, node)| match node {
                Node::Leaf(leaf) => is_usable(leaf),
                Node::Split { feature, above, .. } => {
                    *feature < width && (at + 1..self.0.len()).contains(above)
                }
            })
    }
}
