use std::path::Path;

use echolith_core::{
    FileError, HistoryEntry, Progress, Radargram, Stream, Survey, blank_header_words, input,
    positive, require,
};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::Step;
use crate::apply::Defaults;
use crate::error::{Error, Result};
use crate::queue::Queue;
use crate::work::Work;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Steps to run in order.
///
/// ```
/// let recipe = echolith_signal::Recipe::from_toml(r#"
///     version = 1
///
///     [[step]]
///     name = "dewow"
///     window_ns = 2.0
///
///     [[step]]
///     name = "background"
/// "#)?;
/// assert_eq!(recipe.steps.len(), 2);
/// # Ok::<(), echolith_signal::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recipe {
    /// The steps.
    pub steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<T> {
    version: Option<u32>,
    #[serde(default = "Vec::new", alias = "steps")]
    step: Vec<T>,
}

impl Recipe {
    /// The default recipe, for a first look at any line: dewow, band-pass, background and gain.
    /// A line that has a gain already gets no second one from it.
    pub fn standard() -> Self {
        Self::from_steps(["dewow", "bandpass", "background", "sec_gain"]).expect("the steps exist")
    }

    /// From steps spelled `NAME` or `NAME:key=value,…`.
    pub fn from_steps(steps: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        Ok(Self {
            steps: steps.into_iter().map(|step| step.as_ref().parse()).collect::<Result<_>>()?,
        })
    }

    /// The steps that a radargram went through, to run again on other data.
    pub fn from_history(history: &[HistoryEntry]) -> Result<Self> {
        let step = |entry: &HistoryEntry| {
            let mut table = toml::Table::try_from(&entry.parameters)
                .map_err(|cause| Error::Setting(cause.to_string().into()))?;
            table.insert("name".into(), entry.step.as_str().into());
            Step::from_table(table)
        };
        Ok(Self { steps: history.iter().map(step).collect::<Result<_>>()? })
    }

    /// From the text of a recipe file.
    pub fn from_toml(text: &str) -> Result<Self> {
        let line =
            |offset: usize| text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let stored: Stored<Spanned<toml::Table>> = toml::from_str(text).map_err(|cause| {
            Error::Setting(
                format!(
                    "line {}: {}",
                    line(cause.span().map_or(0, |span| span.start)),
                    cause.message()
                )
                .into(),
            )
        })?;
        let version = stored.version.unwrap_or(VERSION);
        require(
            version == VERSION,
            &format!(
                "the recipe has format version {version}, and this release reads version {VERSION}"
            ),
        )?;
        require(!stored.step.is_empty(), "the recipe has no [[step]]")?;
        let step = |table: Spanned<toml::Table>| {
            let start = table.span().start;
            Step::from_table(table.into_inner()).map_err(|cause| {
                Error::Setting(format!("the step at line {}: {cause}", line(start)).into())
            })
        };
        Ok(Self { steps: stored.step.into_iter().map(step).collect::<Result<_>>()? })
    }

    /// Reads a recipe file of at most 1 MiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = input::read_text(path, MAX_FILE_BYTES)?;
        Ok(Self::from_toml(&text).map_err(|cause| FileError::caused(path, cause))?)
    }

    /// The text of a recipe file.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(&Stored { version: Some(VERSION), step: self.steps.clone() })
            .map_err(|cause| Error::Setting(cause.to_string().into()))
    }

    /// Runs the steps in place, and records them in the history. On an error, the steps before
    /// the one that failed have run.
    pub fn apply(&self, radargram: &mut Radargram) -> Result<()> {
        radargram.blank_bookkeeping();
        self.run(Work::Memory(radargram, Queue::default()), None)
    }

    /// As [`Self::apply`], with the defaults that suit this dominant frequency. Lines that will be
    /// compared then get the same settings.
    pub fn apply_at(&self, radargram: &mut Radargram, dominant_mhz: f64) -> Result<()> {
        let mhz = positive("the dominant frequency", dominant_mhz)?;
        radargram.blank_bookkeeping();
        self.run(Work::Memory(radargram, Queue::default()), Some(mhz))
    }

    /// Makes a stream give the numbers that [`Self::apply`] would. Only steps that depend on the
    /// whole line, such as `background`, read it through now; `progress` follows each such pass.
    pub fn apply_to_stream(&self, stream: &mut Stream, progress: &Progress) -> Result<()> {
        let count = std::mem::take(&mut stream.head.bookkeeping_samples);
        let mut work = Work::Streamed(stream, progress);
        if count > 0 {
            work.each_trace(move |samples| blank_header_words(samples, count))?;
        }
        self.run(work, None)
    }

    fn run(&self, mut work: Work, dominant_mhz: Option<f64>) -> Result<()> {
        let defaults =
            dominant_mhz.map_or_else(|| Defaults::of(&mut work), |mhz| Ok(Defaults(Some(mhz))))?;
        let keeps_its_gain = work.head().state.is_gained && *self == Self::standard();
        let mut steps = self.steps.iter().filter(|step| !(keeps_its_gain && step.compensates()));
        let outcome = steps.try_for_each(|step| step.apply_with(&mut work, defaults));
        outcome.and(work.flush())
    }

    /// Runs the steps on every channel, each with its own defaults.
    pub fn apply_to_survey(&self, survey: &mut Survey) -> Result<()> {
        survey.channels_mut().iter_mut().try_for_each(|channel| self.apply(channel))
    }
}
