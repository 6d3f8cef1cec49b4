//! What each step does to a line's [`State`], and which states rule it out.

use echolith_core::{Attribute, ErrorKind, Migration, SettingError, State};

use crate::Step;

impl Step {
    /// The state of a line in `state` once this step has run.
    ///
    /// ```
    /// use echolith_signal::Step;
    ///
    /// assert!("agc".parse::<Step>()?.effect(Default::default()).is_gained);
    /// assert!("reverse".parse::<Step>()?.effect(Default::default()).is_raw());
    /// # Ok::<(), echolith_signal::Error>(())
    /// ```
    pub fn effect(&self, mut state: State) -> State {
        // There is no wildcard, so that a new step must say what it does.
        match self {
            Self::TimeZero { .. }
            | Self::Onset { .. }
            | Self::Align { .. }
            | Self::CropDepth { .. }
            | Self::Resample { .. }
            | Self::Crop { .. }
            | Self::Reverse {}
            | Self::Gps { .. }
            | Self::EqualSpacing { .. }
            | Self::Depth { .. }
            | Self::Topography { .. } => {}
            Self::Dewow { .. } | Self::Bandpass { .. } => state.is_filtered = true,
            Self::Deconvolve { .. } => state.is_deconvolved = true,
            Self::Gaussian { .. }
            | Self::Stack { .. }
            | Self::Despike { .. }
            | Self::Normalize {} => state.is_mixed = true,
            Self::Background { .. }
            | Self::Svd { .. }
            | Self::SubtractReference { .. }
            | Self::Mute { .. } => state.is_background_removed = true,
            Self::SecondDifference {} => {
                (state.is_mixed, state.is_background_removed) = (true, true)
            }
            Self::Motion { b, .. } => {
                state.is_mixed = true;
                // Taps that sum to nothing pass nothing that stands still.
                let size: f64 = b.iter().map(|tap| tap.abs()).sum();
                state.is_background_removed |= b.iter().sum::<f64>().abs() <= 1e-6 * size;
            }
            Self::Fk { low_ns_per_m, high_ns_per_m } => {
                state.is_mixed = true;
                state.is_background_removed |= low_ns_per_m.is_none_or(|low| low <= 0.0)
                    && high_ns_per_m.is_none_or(|high| high >= 0.0);
            }
            Self::PowerGain { .. }
            | Self::SecGain { .. }
            | Self::GainCurve { .. }
            | Self::Agc { .. } => state.is_gained = true,
            Self::Envelope {} => state.attribute = Some(Attribute::Envelope),
            Self::Phase {} => state.attribute = Some(Attribute::Phase),
            Self::Frequency {} => state.attribute = Some(Attribute::Frequency),
            Self::Stolt { velocity } => {
                (state.migration, state.migration_m_per_ns) =
                    (Some(Migration::Stolt), Some(*velocity));
            }
            Self::Kirchhoff { velocity, .. } => {
                (state.migration, state.migration_m_per_ns) =
                    (Some(Migration::Kirchhoff), *velocity);
            }
        }
        state
    }

    /// Whether it makes up for spreading and loss, which must happen only once. `agc` sets the
    /// level whatever it was, and a `gain_curve` may be meant to correct an earlier gain.
    pub(crate) fn compensates(&self) -> bool {
        matches!(self, Self::PowerGain { .. } | Self::SecGain { .. })
    }

    /// Refuses a second migration or gain.
    pub(crate) fn check(&self, state: State) -> Result<(), SettingError> {
        let cause = if state.migration.is_some()
            && self.effect(State::default()).migration.is_some()
        {
            "the line is already migrated; start from the line before its migration"
        } else if state.is_gained && self.compensates() {
            "the line already has a gain; start from the line before it, or adjust it with gain_curve"
        } else {
            return Ok(());
        };
        Err(SettingError::new(ErrorKind::Processed, cause))
    }
}
