use std::ops::Range;

/// Windows of `width` that start `step` apart and cover `0..len`. The last ends with the line, and
/// a shorter line is one window.
///
/// ```
/// let windows: Vec<_> = echolith_features::windows(9, 4, 2).collect();
/// assert_eq!(windows, [0..4, 2..6, 4..8, 5..9]);
/// ```
pub fn windows(len: usize, width: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    let last = len.saturating_sub(width);
    (0..last).step_by(step.max(1)).chain([last]).map(move |start| start..len.min(start + width))
}
