use echolith_core::require;
use ndarray::ArrayViewMut2;

use crate::error::Result;

const MAX_TAPS: usize = 1024;

/// A filter across scans that removes what stands still, fed one scan at a time.
///
/// Each sample is filtered on its own by `a[0] y[n] = Σ b[k] x[n-k] - Σ a[k] y[n-k]`. The filter
/// starts as if the first scan had always been there, so static clutter leaves no transient.
///
/// ```
/// let mut filter = echolith_signal::MotionFilter::second_difference();
/// let mut outputs = Vec::new();
/// for moving in [0.0, 1.0, 4.0, 9.0] {
///     let mut scan = [500.0, moving];
///     filter.push(&mut scan)?;
///     outputs.push(scan);
/// }
/// assert_eq!(outputs, [[0.0, 0.0], [0.0, 1.0], [0.0, 2.0], [0.0, 2.0]]);
/// # Ok::<(), echolith_signal::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct MotionFilter {
    /// `[b[k], a[k]]`, scaled so that `a[0]` is 1.
    taps: Vec<[f64; 2]>,
    /// `taps.len()` values per sample; empty before the first scan.
    state: Vec<f64>,
}

impl MotionFilter {
    /// Taps 1, -2, 1.
    pub fn second_difference() -> Self {
        Self { taps: vec![[1.0, 1.0], [-2.0, 0.0], [1.0, 0.0]], state: Vec::new() }
    }

    /// A filter with no feedback. The first tap weighs the newest scan.
    pub fn fir(taps: &[f64]) -> Result<Self> {
        Self::iir(taps, &[1.0])
    }

    /// A recursive filter, which must be stable.
    pub fn iir(b: &[f64], a: &[f64]) -> Result<Self> {
        let len = b.len().max(a.len());
        require(
            !b.is_empty() && !a.is_empty() && len <= MAX_TAPS,
            &format!("b and a need 1 to {MAX_TAPS} taps each"),
        )?;
        let tap = |taps: &[f64], k: usize| taps.get(k).unwrap_or(&0.0) / a[0];
        let taps: Vec<_> = (0..len).map(|k| [tap(b, k), tap(a, k)]).collect();
        require(
            taps.as_flattened().iter().all(|tap| tap.is_finite()),
            "taps must be finite, and a[0] not 0",
        )?;
        require(
            is_stable(a),
            "the filter is unstable: a has a root on or outside the unit circle",
        )?;
        Ok(Self { taps, state: Vec::new() })
    }

    /// Filters the next scan in place. All scans must be equally long.
    pub fn push<'a>(
        &mut self,
        scan: impl IntoIterator<Item = &'a mut f32, IntoIter: ExactSizeIterator>,
    ) -> Result<()> {
        self.step(scan.into_iter(), |output| output as f32)
    }

    /// As [`push`](Self::push), for counts that an `f32` would round.
    ///
    /// ```
    /// let mut filter = echolith_signal::MotionFilter::fir(&[1.0, -1.0])?;
    /// let mut scans = [[1e9], [1e9 + 1.0], [5.0]];
    /// filter.push_f64(&mut scans[0])?;
    /// filter.push_f64(&mut scans[1])?;
    /// filter.reset();
    /// filter.push_f64(&mut scans[2])?;
    /// assert_eq!(scans, [[0.0], [1.0], [0.0]]);
    /// # Ok::<(), echolith_signal::Error>(())
    /// ```
    pub fn push_f64(&mut self, scan: &mut [f64]) -> Result<()> {
        self.step(scan.iter_mut(), |output| output)
    }

    fn step<'a, T: Copy + Into<f64> + 'a>(
        &mut self,
        scan: impl ExactSizeIterator<Item = &'a mut T>,
        narrow: impl Fn(f64) -> T,
    ) -> Result<()> {
        let order = self.taps.len();
        let is_first = self.state.is_empty();
        if is_first {
            self.state = vec![0.0; scan.len() * order];
        }
        require(
            self.state.len() == scan.len() * order,
            "this scan is not as long as the ones before it",
        )?;
        let [sum_b, sum_a] = [0, 1].map(|side| self.taps.iter().map(|tap| tap[side]).sum::<f64>());
        for (value, state) in scan.zip(self.state.chunks_exact_mut(order)) {
            let input: f64 = (*value).into();
            if is_first {
                for k in (1..order).rev() {
                    state[k - 1] =
                        state[k] + (self.taps[k][0] - self.taps[k][1] * sum_b / sum_a) * input;
                }
            }
            let output = self.taps[0][0] * input + state[0];
            for k in 1..order {
                state[k - 1] = state[k] + self.taps[k][0] * input - self.taps[k][1] * output;
            }
            *value = narrow(output);
        }
        Ok(())
    }

    /// Filters the next scans, `[scan, sample]`, in place.
    pub fn apply(&mut self, mut scans: ArrayViewMut2<f32>) -> Result<()> {
        scans.rows_mut().into_iter().try_for_each(|scan| self.push(scan))
    }

    /// Forgets the scans so far, as after a gap in the recording.
    pub fn reset(&mut self) {
        self.state.clear();
    }
}

/// The Schur-Cohn test: every reflection coefficient lies inside the unit circle.
fn is_stable(a: &[f64]) -> bool {
    let mut a = a.to_vec();
    while let [first, .., last] = a[..] {
        let reflection = last / first;
        if reflection.abs() >= 1.0 {
            return false;
        }
        a = (0..a.len() - 1).map(|k| a[k] - reflection * a[a.len() - 1 - k]).collect();
    }
    true
}
