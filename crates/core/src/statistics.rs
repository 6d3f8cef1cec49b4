//! Small statistics of samples.

/// The value that a `share` of `values` lies below; `None` if there are none. Reorders them.
pub fn quantile<T: Copy + Into<f64>>(values: &mut [T], share: f64) -> Option<T> {
    let last = values.len().checked_sub(1)?;
    let rank = ((last as f64 * share).round() as usize).min(last);
    Some(*values.select_nth_unstable_by(rank, |a, b| (*a).into().total_cmp(&(*b).into())).1)
}

/// The middle value, or the upper of the middle two; `None` if there are none.
///
/// ```
/// assert_eq!(echolith_core::statistics::median([9.0, 1.0, 4.0]), Some(4.0));
/// ```
pub fn median<T: Copy + Into<f64>>(values: impl IntoIterator<Item = T>) -> Option<T> {
    quantile(&mut values.into_iter().collect::<Vec<_>>(), 0.5)
}

/// How far from the middle of three samples their parabola peaks, within half a sample; 0 if it
/// has no peak.
///
/// ```
/// assert_eq!(echolith_core::statistics::peak_offset([1.0, 4.0, 3.0]), 0.25);
/// ```
pub fn peak_offset([before, middle, after]: [f32; 3]) -> f64 {
    let bend = before - 2.0 * middle + after;
    if bend < 0.0 { f64::from(0.5 * (before - after) / bend).clamp(-0.5, 0.5) } else { 0.0 }
}
