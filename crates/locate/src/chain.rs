//! The main job: the stages in a row.

use echolith_core::{Progress, Radargram, Source, Survey, Velocity};
use echolith_hyperbola::{AntennaModel, Echoes, Finder, KnownDepth, WaveformFit};

use crate::support::about;
use crate::{Network, Report, Result, Scoring, Search};

/// A line that would be more samples than this as the search saw it is not kept in that form.
const MOST_ENHANCED_SAMPLES: usize = 4 << 20;

/// Settings of [`locate`]. The defaults suit any line.
#[derive(Debug, Clone, Default)]
pub struct LocateOptions {
    /// The channel to search, from 0.
    pub channel: usize,
    /// How hyperbolas are found.
    pub search: Search,
    /// The apex network; `None` for the shipped one.
    pub network: Option<Network>,
    /// What turns that network's heat into a score; `None` for the shipped network's.
    pub scoring: Option<Scoring>,
    /// The detector of a trained search; `None` for the shipped one.
    #[cfg(feature = "detect")]
    pub detector: Option<echolith_detect::Detector>,
    /// The wave speed in the ground; fitted to the hyperbolas if `None`. The waveform fit of a
    /// simulated line only starts from it.
    pub velocity: Option<Velocity>,
    /// The standard deviation of that; `None` for 2.5 %.
    pub velocity_sd_m_per_ns: Option<f64>,
    /// Objects whose depth is known. They give the wave speed, so `velocity` must be `None`.
    pub known_depths: Vec<KnownDepth>,
    /// An antenna that was [measured](AntennaModel::calibrate); with `None`, that which the line names.
    pub antenna: Option<AntennaModel>,
    /// The least score to report, from 0 to 1; `None` for [`Finder::DEFAULT_MIN_SCORE`].
    pub min_score: Option<f64>,
    /// Leaves out the fits of whole echoes, which size small objects. On a simulated line they take most
    /// of the time.
    pub travel_time_only: bool,
    /// Follows the search.
    pub progress: Progress,
}

/// Finds and measures the buried objects in one channel of a survey.
pub fn locate<'a>(survey: &'a Survey, options: &LocateOptions) -> Result<Report<'a>> {
    let radargram = survey.channel(options.channel).map_err(about(survey))?;
    // The fit of a simulated line finds its own velocity, and would leave a known depth.
    let is_fitted = !options.travel_time_only
        && options.known_depths.is_empty()
        && radargram.source.kind != Source::Antenna;
    let parts = if is_fitted { 2 } else { 1 };
    let finder = Finder {
        velocity: options.velocity,
        velocity_sd_m_per_ns: options.velocity_sd_m_per_ns,
        known_depths: options.known_depths.clone(),
        antenna: options.antenna,
        travel_time_only: options.travel_time_only,
        min_score: options.min_score.unwrap_or(Finder::DEFAULT_MIN_SCORE),
        progress: options.progress.part(0, parts),
    };
    let echoes = echoes(radargram, &finder, options).map_err(about(survey))?;
    let mut findings = finder.conclude(radargram, echoes);
    let fit = WaveformFit {
        velocity: options.velocity,
        progress: options.progress.part(1, 2),
        ..WaveformFit::default()
    };
    let comparison = match is_fitted {
        true => fit.measure(radargram, &mut findings).map_err(about(survey))?,
        false => None,
    };
    Ok(Report::new(survey, options.channel, findings, comparison))
}

/// The stages up to the scored echoes.
fn echoes(line: &Radargram, finder: &Finder, options: &LocateOptions) -> Result<Echoes> {
    if let Some(searched) = crate::propose::without_network(line, finder, options) {
        return Ok(searched?);
    }
    finder.check(line)?;
    let network = options.network.clone().unwrap_or_else(Network::shipped);
    let Some((prepared, mut apexes)) =
        network.propose_at_best_width(line, &finder.progress.part(0, 2))?
    else {
        // A line that cannot be prepared still has its time zero and its warnings.
        return Ok(finder.measure(line, &[], &vec![0.0; line.traces()], None)?);
    };
    let grid = prepared.grid();
    let scoring = options.scoring.unwrap_or(Scoring::SHIPPED);
    apexes.retain(|apex| scoring.could_reach(apex, prepared.ground(), finder.min_score));
    let measurer = Finder { progress: finder.progress.part(1, 2), ..finder.clone() };
    let mut echoes =
        measurer.measure(line, &apexes, &grid.distances_m(), Some(grid.period_ns()))?;
    echoes = scoring.apply(line, echoes);
    if line.traces() * grid.rows() <= MOST_ENHANCED_SAMPLES {
        echoes.enhanced = Some(prepared.to_radargram()?);
    }
    Ok(echoes)
}
