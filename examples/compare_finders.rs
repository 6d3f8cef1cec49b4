//! Scores `locate`'s three finders on the pictures that training holds out of each label set. A
//! target is right when its apex lies in a labelled box.
//!
//!     cargo run --release --example compare_finders -- SET...

use echolith::detect::{
    Bounds, Detection, Hit, Label, LabelSet, Metrics, Outcome, Picture, Source, labels::Entry,
};
use echolith::hyperbola::Target;
use echolith::ndarray::Axis;
use echolith::{LocateOptions, Radargram, Search, locate};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The picture becomes a line without a spacing, with a nanosecond to a row.
fn outcome(entry: &Entry, search: Search) -> Result<Outcome> {
    let grey = Picture::open(&entry.picture)?.pixels().sum_axis(Axis(0));
    let samples = (&grey - grey.mean().unwrap_or(0.0)).reversed_axes();
    let survey = Radargram::new(samples, 1.0)?.into();
    let targets =
        locate(&survey, &LocateOptions { search, ..LocateOptions::default() })?.findings.targets;
    let detection = |target: &Target| {
        let apex = [target.trace as f32 + 0.5, target.time_ns as f32 + 0.5];
        let (bounds, score) = (Bounds::around(apex, [2.0; 2]), target.score as f32);
        Detection { class: String::new(), class_index: 0, score, bounds, apex }
    };
    let labels = entry.labels.iter().map(|label| Label { class: 0, ..*label }).collect();
    Ok(Outcome { detections: targets.iter().map(detection).collect(), labels })
}

fn main() -> Result<()> {
    for folder in std::env::args().skip(1) {
        let entries = Source::new(&LabelSet::open(&folder)?).validation.entries;
        println!("{folder}, {} pictures", entries.len());
        for search in [Search::Untrained, Search::Trained, Search::Both] {
            let outcomes: Vec<Outcome> =
                entries.iter().map(|entry| outcome(entry, search)).collect::<Result<_>>()?;
            let Metrics { found, missed, false_alarms, f1, .. } =
                Metrics::new(&outcomes, &["hyperbola".into()], 0.0, Hit::Apex);
            let f1 = f1.unwrap_or(f64::NAN);
            println!(
                "  {search:?}: {found} found, {missed} missed, {false_alarms} false, F1 {f1:.2}"
            );
        }
    }
    Ok(())
}
