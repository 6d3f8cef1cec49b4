//! The second stage: where hyperbolas may be.

#[cfg(feature = "detect")]
mod boxes;
mod heat;

use std::str::FromStr;

use echolith_core::Radargram;
use echolith_hyperbola::{Echoes, Finder, Regions};

use crate::LocateOptions;

/// How [`locate`](crate::locate) finds hyperbolas. All are then associated and measured alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Search {
    /// The apex network; or `Both`, if the options hold a detector of your own.
    #[default]
    Auto,
    /// The apexes of [the apex network](crate::Network).
    Apex,
    /// The search that needs no training.
    Untrained,
    /// The boxes of the trained detector.
    #[cfg(feature = "detect")]
    Trained,
    /// All that the untrained search finds, and what the boxes add to it.
    #[cfg(feature = "detect")]
    Both,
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
            _ => Err("expected apex, trained, untrained or both"),
        }
    }
}

impl LocateOptions {
    /// The search, or what `Auto` stands for.
    pub(crate) fn chosen_search(&self) -> Search {
        match self.search {
            #[cfg(feature = "detect")]
            Search::Auto if self.detector.is_some() => Search::Both,
            Search::Auto => Search::Apex,
            named => named,
        }
    }
}

/// The echoes of the finder that the options choose; `None` if that is the apex network.
pub(crate) fn without_network(
    line: &Radargram,
    finder: &Finder,
    options: &LocateOptions,
) -> Option<echolith_hyperbola::Result<Echoes>> {
    Some(match options.chosen_search() {
        Search::Auto | Search::Apex => return None,
        Search::Untrained => finder.search(line, Regions::Search),
        #[cfg(feature = "detect")]
        Search::Trained => finder.search(line, Regions::Boxes(&boxes::proposer(options, finder))),
        #[cfg(feature = "detect")]
        Search::Both => finder.search(line, Regions::Both(&boxes::proposer(options, finder))),
    })
}
