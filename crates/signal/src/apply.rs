//! Running a [`Step`]: its defaults, its checks, and the conversion of its units to samples.

use echolith_core::{HistoryEntry, Radargram, TimeAxis, check_finite, positive};
use ndarray::{Axis, s};

use crate::background::mean_trace;
use crate::error::{Error, Result, require};
use crate::queue::Queue;
use crate::{Bandpass, DirectWave, MotionFilter, Step, dominant_frequency_mhz, resample};

/// The dominant frequency, measured once so that every step of a recipe sees the same one.
#[derive(Clone, Copy)]
pub(crate) struct Defaults(Option<f64>);

impl Defaults {
    pub fn of(radargram: &Radargram) -> Self {
        Self(dominant_frequency_mhz(radargram))
    }

    /// Fills `setting` from the period in ns, unless it is set.
    fn fill(
        self,
        setting: &mut Option<f64>,
        option: &'static str,
        default: impl Fn(f64) -> f64,
    ) -> Result<f64> {
        *setting = setting.or(self.0.map(|mhz| default(1000.0 / mhz)));
        not_negative(
            option,
            setting.ok_or(Error::Unknown { what: "the dominant frequency", option })?,
        )
    }

    fn time_zero_ns(self, radargram: &Radargram) -> Option<f64> {
        radargram.time_zero_ns.or_else(|| Some(DirectWave::pick(radargram, self.0?)?.time_zero_ns))
    }
}

impl Step {
    /// Runs the step and adds it, defaults filled in, to the radargram's history.
    pub fn apply(&self, radargram: &mut Radargram) -> Result<()> {
        crate::Recipe { steps: vec![self.clone()] }.apply(radargram)
    }

    pub(crate) fn apply_with(
        &self,
        radargram: &mut Radargram,
        defaults: Defaults,
        queue: &mut Queue,
    ) -> Result<()> {
        let mut filled = self.clone();
        let outcome = filled.run(radargram, defaults, queue);
        let (step, parameters) = filled.parts();
        if let Err(cause) = outcome {
            return Err(Error::Step { step, cause: cause.into() });
        }
        radargram.history.push(HistoryEntry {
            step,
            parameters,
            version: env!("CARGO_PKG_VERSION").into(),
        });
        Ok(())
    }

    fn run(
        &mut self,
        radargram: &mut Radargram,
        defaults: Defaults,
        queue: &mut Queue,
    ) -> Result<()> {
        let time = radargram.time();
        let interval_ns = time.interval_ns();
        let zero_ns = radargram.time_zero_ns.unwrap_or(0.0);
        let is_queued = matches!(
            self,
            Self::Dewow { .. }
                | Self::Agc { .. }
                | Self::Bandpass { .. }
                | Self::Envelope {}
                | Self::Phase {}
        );
        if !is_queued {
            queue.flush(radargram)?;
        }
        match self {
            Self::TimeZero { time_ns } => {
                *time_ns = time_ns.or_else(|| defaults.time_zero_ns(radargram));
                move_time_zero(
                    radargram,
                    time_ns.ok_or(Error::Unknown {
                        what: "with no direct wave to pick, time zero",
                        option: "time_ns",
                    })?,
                )?;
            }
            Self::Dewow { window_ns } => {
                let window_ns = defaults.fill(window_ns, "window_ns", |period| 2.0 * period)?;
                let window = window(window_ns / interval_ns, "samples")?;
                queue.push(move |samples| crate::dewow(samples, window));
            }
            Self::Background { window_traces, window_m } => {
                let traces = match (*window_traces, *window_m) {
                    (Some(_), Some(_)) => {
                        return Err(Error::Setting(
                            "give window_traces or window_m, not both".into(),
                        ));
                    }
                    (None, Some(metres)) => Some(metres / spacing_m(radargram)?),
                    (traces, None) => traces.map(|traces| traces as f64),
                };
                let traces = traces.map(|traces| window(traces, "traces")).transpose()?;
                // This step erases the direct wave, so what it tells is kept first.
                radargram.time_zero_ns = defaults.time_zero_ns(radargram);
                match traces {
                    Some(traces) => {
                        crate::remove_sliding_background(radargram.samples_mut(), traces)
                    }
                    None => {
                        let mean = mean_trace(radargram.samples());
                        queue.push(move |mut samples| samples -= &mean);
                    }
                }
            }
            Self::PowerGain { exponent } => {
                let exponent = not_negative("exponent", *exponent.get_or_insert(1.0))?;
                amplify(radargram, |time_ns| (time_ns - zero_ns).max(0.0).powf(exponent))?;
            }
            Self::SecGain { spreading_ns, db_per_ns, max_db } => {
                let spreading_ns = positive(
                    "spreading_ns",
                    defaults.fill(spreading_ns, "spreading_ns", |period| period)?,
                )?;
                let db_per_ns = defaults.fill(db_per_ns, "db_per_ns", |period| 0.2 / period)?;
                let ceiling = from_db(positive("max_db", *max_db.get_or_insert(80.0))?);
                let gain = |after_ns: f64| {
                    ((1.0 + after_ns / spreading_ns) * from_db(db_per_ns * after_ns)).min(ceiling)
                };
                amplify(radargram, |time_ns| gain((time_ns - zero_ns).max(0.0)))?;
            }
            Self::GainCurve { times_ns, gains_db } => {
                require(
                    !times_ns.is_empty() && times_ns.len() == gains_db.len(),
                    "times_ns and gains_db must be lists of one length",
                )?;
                require(
                    times_ns.iter().chain(&*gains_db).all(|value| value.is_finite()),
                    "times_ns and gains_db must be finite",
                )?;
                require(times_ns.is_sorted_by(|a, b| a < b), "times_ns must rise")?;
                amplify(radargram, |time_ns| from_db(interpolate(times_ns, gains_db, time_ns)))?;
            }
            Self::Agc { window_ns } => {
                let window_ns = defaults.fill(window_ns, "window_ns", |period| 5.0 * period)?;
                let window = window(window_ns / interval_ns, "samples")?;
                queue.push(move |samples| crate::agc(samples, window));
            }
            Self::Bandpass { low_mhz, high_mhz, order } => {
                let low_mhz = defaults.fill(low_mhz, "low_mhz", |period| 1000.0 / period / 3.0)?;
                let high_mhz = defaults.fill(high_mhz, "high_mhz", |period| {
                    (2500.0 / period).min(0.9 * time.nyquist_mhz())
                })?;
                let bandpass =
                    Bandpass::new(low_mhz, high_mhz, interval_ns, *order.get_or_insert(4))?;
                queue.push(move |samples| bandpass.apply(samples));
            }
            Self::Gaussian { sigma_ns, sigma_traces } => {
                let sigma_ns = defaults.fill(sigma_ns, "sigma_ns", |period| period / 16.0)?;
                let sigma_traces = not_negative("sigma_traces", *sigma_traces.get_or_insert(1.0))?;
                crate::gaussian(radargram.samples_mut(), sigma_traces, sigma_ns / interval_ns);
            }
            Self::Resample { interval_ns: new_ns, spacing_m: new_m } => {
                if let Some(new_m) = *new_m {
                    respace(radargram, new_m)?;
                }
                if new_ns.is_some() || new_m.is_none() {
                    let new_ns = defaults.fill(new_ns, "interval_ns", |period| period / 16.0)?;
                    let axis = TimeAxis::new(time.start_ns(), new_ns)?;
                    radargram.replace_samples(
                        resample(radargram.samples(), Axis(1), new_ns / interval_ns)?,
                        axis,
                    )?;
                }
            }
            Self::Envelope {} => queue.push(crate::envelope),
            Self::Phase {} => queue.push(crate::phase),
            Self::Frequency {} => {
                crate::instantaneous_frequency(radargram.samples_mut(), interval_ns)
            }
            Self::SecondDifference {} => {
                MotionFilter::second_difference().apply(radargram.samples_mut())?
            }
            Self::Motion { b, a } => {
                MotionFilter::iir(b, a.get_or_insert(vec![1.0]))?.apply(radargram.samples_mut())?
            }
        }
        Ok(())
    }
}

fn not_negative(option: &str, value: f64) -> Result<f64> {
    require(
        value.is_finite() && value >= 0.0,
        &format!("{option} is {value}, but must be a number of 0 or more"),
    )?;
    Ok(value)
}

/// The nearest odd count to `width`, so that the window is centred.
fn window(width: f64, unit: &str) -> Result<usize> {
    require(width >= 2.0, &format!("the window spans {width:.1} {unit}, and needs at least 2"))?;
    Ok((width + 1e-9) as usize | 1)
}

fn spacing_m(radargram: &Radargram) -> Result<f64> {
    radargram
        .line
        .spacing_m
        .ok_or(Error::Unknown { what: "the trace spacing", option: "--trace-spacing" })
}

fn from_db(decibels: f64) -> f64 {
    10f64.powf(decibels / 20.0)
}

fn interpolate(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    let after = xs.partition_point(|&knot| knot <= x);
    if after == 0 || after == xs.len() {
        return ys[after.saturating_sub(1)];
    }
    ys[after - 1] + (ys[after] - ys[after - 1]) * (x - xs[after - 1]) / (xs[after] - xs[after - 1])
}

fn amplify(radargram: &mut Radargram, gain: impl Fn(f64) -> f64) -> Result<()> {
    let time = radargram.time();
    crate::apply_gain(radargram.samples_mut(), |sample| gain(time.at(sample as f64)) as f32);
    require(check_finite(radargram.samples()).is_ok(), "the gain is so large that samples overflow")
}

fn move_time_zero(radargram: &mut Radargram, time_ns: f64) -> Result<()> {
    let time = radargram.time();
    let dropped = (time.sample_at(time_ns) + 1e-9).floor().max(0.0);
    require(
        dropped < radargram.samples_per_trace() as f64,
        &format!("time zero at {time_ns} ns lies past the end of the traces"),
    )?;
    let axis = TimeAxis::new(time.at(dropped) - time_ns, time.interval_ns())?;
    radargram
        .replace_samples(radargram.samples().slice(s![.., dropped as usize..]).to_owned(), axis)?;
    radargram.time_zero_ns = Some(0.0);
    radargram.hints.time_zero_ns = radargram.hints.time_zero_ns.map(|hint_ns| hint_ns - time_ns);
    Ok(())
}

fn respace(radargram: &mut Radargram, new_m: f64) -> Result<()> {
    let step = new_m / spacing_m(radargram)?;
    let traces = crate::resample::positions(radargram.samples(), Axis(0), step)?;
    radargram.replace_samples(
        crate::resample_at(radargram.samples(), Axis(0), &traces, step),
        radargram.time(),
    )?;
    let line = &mut radargram.line;
    line.positions_m = traces.iter().filter_map(|&trace| line.position_m(trace)).collect();
    line.spacing_m = Some(new_m);
    let renumber = |trace: usize| (trace as f64 / step).round() as usize;
    line.marks.iter_mut().for_each(|mark| mark.trace = renumber(mark.trace).min(traces.len() - 1));
    line.fixes.iter_mut().for_each(|fix| fix.trace = renumber(fix.trace));
    line.fixes.dedup_by_key(|fix| fix.trace);
    Ok(())
}
