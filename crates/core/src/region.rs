use std::ops::Range;

/// A box on a radargram, in indices.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    /// The traces inside it.
    pub traces: Range<usize>,
    /// The samples inside it.
    pub samples: Range<usize>,
}
