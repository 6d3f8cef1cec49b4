//! Obstacle detection with ultra-wideband radar: all of `echolith-uwb`, and its pictures.

use echolith_plot::RangeTime;
use echolith_signal::MotionFilter;
pub use echolith_uwb::*;

/// A PNG of a log's raw, baseband and motion-filtered signals over range and time, with the range
/// that a [`Watch`] reports.
pub fn range_time_png(log: &Log, options: WatchOptions) -> crate::Result<Vec<u8>> {
    let span_m = log.window()?.span_m(options.delay_ns);
    let raw = signals::raw(log)?;
    let baseband = signals::baseband(log)?.mapv(|iq| iq.norm());
    let mut motion = signals::motion(log, MotionFilter::second_difference())?;
    echolith_signal::envelope(motion.view_mut());
    let mut watch = Watch::new(options)?;
    let panels = [
        ("Raw", &raw),
        ("Baseband: the magnitude of I and Q", &baseband),
        ("Motion-filtered (envelope), and the nearest person", &motion),
    ];
    let panels =
        panels.iter().map(|(title, samples)| (title.to_string(), samples.view())).collect();
    let track_m = log.raw().map(|scan| watch.push(scan).range_m).collect();
    Ok(RangeTime { panels, span_m, track_m }.png()?)
}
