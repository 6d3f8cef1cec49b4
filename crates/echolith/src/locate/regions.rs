//! Which finder `locate` takes its hyperbolas from.

use std::str::FromStr;

use echolith_core::Radargram;
use echolith_hyperbola::{Error, Finder, Findings};
use echolith_locate::Network;

/// How [`locate`](super::locate) finds hyperbolas. All are then measured alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Search {
    /// The search that needs no training. The default without the feature `detect`.
    #[cfg_attr(not(feature = "detect"), default)]
    Untrained,
    /// The boxes of the trained detector.
    #[cfg(feature = "detect")]
    Trained,
    /// All that the untrained search finds, and what the boxes add to it.
    #[cfg(feature = "detect")]
    Both,
    /// The apexes of [the apex network](echolith_locate::Network). It is quicker and finds more,
    /// but more of that is false in natural ground.
    Apex,
    /// All that [`Both`](Self::Both) finds, and the other apexes that the network is sure of.
    #[cfg(feature = "detect")]
    #[default]
    All,
}

impl FromStr for Search {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.trim().to_lowercase().as_str() {
            "apex" => Ok(Self::Apex),
            "untrained" => Ok(Self::Untrained),
            #[cfg(feature = "detect")]
            "trained" => Ok(Self::Trained),
            #[cfg(feature = "detect")]
            "both" => Ok(Self::Both),
            #[cfg(feature = "detect")]
            "all" => Ok(Self::All),
            _ => Err("expected all, apex, trained, untrained or both"),
        }
    }
}

pub(super) fn find(
    finder: &Finder,
    radargram: &Radargram,
    options: &super::LocateOptions,
) -> Result<Findings, Error> {
    #[cfg(feature = "detect")]
    use {echolith_hyperbola::Regions, trained::proposer};
    match options.search {
        Search::Apex => Network::shipped().find(radargram, finder),
        Search::Untrained => finder.find(radargram),
        #[cfg(feature = "detect")]
        Search::Trained => finder.find_in(radargram, Regions::Boxes(&proposer(options, finder))),
        #[cfg(feature = "detect")]
        Search::Both => finder.find_in(radargram, Regions::Both(&proposer(options, finder))),
        #[cfg(feature = "detect")]
        Search::All => {
            Network::shipped().add_to(radargram, finder, Regions::Both(&proposer(options, finder)))
        }
    }
}

#[cfg(feature = "detect")]
mod trained {
    use std::sync::LazyLock;

    use echolith_core::Cancelled;
    use echolith_core::ndarray::{ArrayView2, Axis};
    use echolith_detect::{Detection, Detector, Error, Picture};
    use echolith_hyperbola::{Finder, Proposal};

    use crate::LocateOptions;

    static SHIPPED: LazyLock<Detector> = LazyLock::new(Detector::shipped);

    /// Fainter boxes would change no verdict.
    const LEAST_SCORE: f32 = 0.02;
    /// A box's score includes how well it fits, so even a sure one stays under 1.
    const SUREST: f64 = 0.9;

    pub fn proposer(
        options: &LocateOptions,
        finder: &Finder,
    ) -> impl Fn(ArrayView2<f32>) -> Result<Vec<Proposal>, Cancelled> {
        let mut detector = options.detector.as_ref().unwrap_or_else(|| &SHIPPED).clone();
        let odds = |score: f32| f64::from(score).max(1e-3) / (SUREST - f64::from(score)).max(1e-3);
        let even = odds(detector.min_score);
        detector.min_score = LEAST_SCORE.min(detector.min_score).max(0.0);
        detector.progress = finder.progress.clone();
        move |pixels| {
            let picture =
                Picture::new(pixels.as_standard_layout().into_owned().insert_axis(Axis(0)));
            let proposal = |Detection { score, bounds, apex, .. }| Proposal {
                columns: bounds.x0.into()..bounds.x1.into(),
                rows: bounds.y0.into()..bounds.y1.into(),
                apex: apex.map(f64::from),
                score: odds(score) / (odds(score) + even),
            };
            match picture.and_then(|picture| detector.detect(&picture)) {
                Ok(found) => Ok(found.into_iter().map(proposal).collect()),
                Err(Error::Cancelled(cancelled)) => Err(cancelled),
                // Grey suits every model, so only a picture with nothing finite in it is refused.
                Err(_) => Ok(vec![]),
            }
        }
    }
}
