/// Scores from 0 to 1 with their labels, counted in 65,536 steps.
#[derive(Debug, Clone)]
pub(super) struct PixelScores(Vec<[u64; 2]>);

impl Default for PixelScores {
    fn default() -> Self {
        Self(vec![[0; 2]; 1 << 16])
    }
}

impl Extend<(f32, bool)> for PixelScores {
    fn extend<T: IntoIterator<Item = (f32, bool)>>(&mut self, pixels: T) {
        for (score, is_obstacle) in pixels {
            self.0[usize::from((score * 65535.0) as u16)][usize::from(is_obstacle)] += 1;
        }
    }
}

impl PixelScores {
    /// The mean precision at the score of each obstacle's pixel, as scikit-learn has it; `None` if
    /// there is no such pixel.
    pub fn average_precision(&self) -> Option<f64> {
        let (mut all, mut found, mut sum) = (0, 0, 0.0);
        for [background, obstacle] in self.0.iter().rev() {
            (all, found) = (all + background + obstacle, found + obstacle);
            sum += *obstacle as f64 * found as f64 / all.max(1) as f64;
        }
        (found > 0).then(|| sum / found as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn average_precision_is_scikit_learns() {
        let mut pixels = PixelScores::default();
        pixels.extend([(0.1, false), (0.4, false), (0.35, true), (0.8, true)]);
        assert!((pixels.average_precision().unwrap() - 5.0 / 6.0).abs() < 1e-12);
    }
}
