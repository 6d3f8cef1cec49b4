//! Labels from geometry and travel time.

use echolith_core::LIGHT_M_PER_NS;

use super::Simulator;
use crate::labels::{Label, SLEEPER};
use crate::track::Object;

/// Points down, and along and across, over which the slowness above an echo is averaged.
const PROBES: [usize; 2] = [48, 8];

impl Simulator {
    /// Every sleeper whose middle lies on the track, and every labelled object as the nearest
    /// channel sees it, in order of position.
    pub fn labels(&self) -> Vec<Label> {
        self.gather(|object| {
            let seen = (0..self.track.antenna.channels)
                .filter_map(|channel| self.object_label(object, channel));
            seen.min_by(|a, b| a.t_start_ns.total_cmp(&b.t_start_ns))
        })
    }

    /// Those that one channel, counted from 0, sees: the objects within 45° of the vertical.
    pub(crate) fn labels_in(&self, channel: usize) -> Vec<Label> {
        self.gather(|object| self.object_label(object, channel))
    }

    fn gather(&self, object_label: impl Fn(&Object) -> Option<Label>) -> Vec<Label> {
        let (track, end_m) = (&self.track, (self.positions() - 1) as f64 * self.step_m());
        let spacing_m = track.sleepers.spacing_m;
        let first_m = track.sleepers.first_m.rem_euclid(spacing_m) - spacing_m;
        let sleepers = (0..(end_m / spacing_m) as usize + 3)
            .map(|index| track.nearest_sleeper_m(first_m + index as f64 * spacing_m))
            .filter(|x_m| (0.0..=end_m).contains(x_m))
            .map(|x_m| self.sleeper_label(x_m));
        let mut labels: Vec<Label> =
            sleepers.chain(track.objects.iter().filter_map(object_label)).collect();
        for label in &mut labels {
            (label.x_start_m, label.x_end_m) = (label.x_start_m.max(0.0), label.x_end_m.min(end_m));
        }
        labels.retain(|label| label.x_start_m < label.x_end_m);
        labels.sort_by(|a, b| a.x_m().total_cmp(&b.x_m()));
        labels
    }

    fn period_ns(&self) -> f64 {
        1e3 / self.track.antenna.frequency_mhz
    }

    /// From half a period before the echo of its top to half a period after that of its underside.
    fn sleeper_label(&self, x_m: f64) -> Label {
        let [width_m, _, height_m] = self.track.sleepers.size_m;
        let [top_ns, bottom_ns] = [0.0, height_m]
            .map(|depth_m| self.echo_ns([x_m, 0.0, depth_m], [width_m / 2.0; 2], 0.0));
        let half_ns = self.period_ns() / 2.0;
        Label::new(
            SLEEPER,
            [x_m - width_m / 2.0, x_m + width_m / 2.0],
            [top_ns - half_ns, bottom_ns + half_ns],
        )
    }

    /// From half a period before the echo of its top to a period after it.
    fn object_label(&self, object: &Object, channel: usize) -> Option<Label> {
        let (antenna, reach_m) = (&self.track.antenna, object.reach_m());
        let aside_m = ((antenna.channel_y_m(channel) - object.y_m).abs() - reach_m[1]).max(0.0);
        let top_ns = self.echo_ns([object.x_m, object.y_m, object.top_m], reach_m, aside_m);
        let times_ns = [top_ns - self.period_ns() / 2.0, top_ns + self.period_ns()];
        let label = Label::new(
            object.class()?,
            [-1.0, 1.0].map(|side| object.x_m + side * reach_m[0]),
            times_ns,
        );
        let is_seen = aside_m <= object.top_m + antenna.height_m;
        (is_seen && top_ns < self.track.simulation.window_ns).then_some(label)
    }

    /// When the middle of the pulse returns from a point, along straight rays through the mean of
    /// the bed above a patch around it.
    fn echo_ns(&self, [x_m, y_m, depth_m]: [f64; 3], reach_m: [f64; 2], aside_m: f64) -> f64 {
        let share = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let [down, side] = PROBES;
        let mut index_sum = 0.0;
        for probe in 0..side * side {
            let [u, v] = [probe / side, probe % side].map(|index| 2.0 * share(index, side) - 1.0);
            let column = self.ground.column(x_m + u * reach_m[0], y_m + v * reach_m[1]);
            index_sum +=
                (0..down).map(|k| column.bed_at(depth_m * share(k, down)).index).sum::<f64>();
        }
        let antenna = &self.track.antenna;
        let below_m = antenna.height_m + depth_m;
        let optical_m = antenna.height_m + depth_m * index_sum / (down * side * side) as f64;
        let slant = below_m.hypot(aside_m.hypot(self.track.separation_m() / 2.0)) / below_m;
        antenna.delay_ns() + antenna.lag_ns() + 2.0 * optical_m * slant / LIGHT_M_PER_NS
    }
}
