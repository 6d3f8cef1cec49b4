//! Following objects from frame to frame.

use super::Object;
use crate::Bounds;

/// For so many frames an object may go unseen, and an alarm outlasts a low score.
const PATIENCE: usize = 2;
/// The furthest that an object may be from where it was expected, in its own sizes.
const REACH: f32 = 1.5;

/// Gives the objects of a sequence lasting numbers, and steadies their alarms. It never delays one.
#[derive(Debug, Clone, Default)]
pub struct Follower {
    known: Vec<Known>,
    count: usize,
}

#[derive(Debug, Clone)]
struct Known {
    id: usize,
    /// As [`shape`] gives it, and its change from frame to frame.
    shape: [f32; 3],
    change: [f32; 3],
    seen: usize,
    unseen: usize,
    since_alarm: Option<usize>,
}

/// The middle's x and y, and the logarithm of the size.
fn shape(bounds: &Bounds) -> [f32; 3] {
    [
        (bounds.x0 + bounds.x1) as f32 / 2.0,
        (bounds.y0 + bounds.y1) as f32 / 2.0,
        (bounds.area() as f32).ln() / 2.0,
    ]
}

impl Follower {
    /// Takes objects that were carried into a frame that was not searched.
    pub(super) fn carry(&mut self, objects: &[Object]) {
        for known in &mut self.known {
            if let Some(object) = objects.iter().find(|object| object.id == Some(known.id)) {
                (known.shape, known.change, known.seen) =
                    (shape(&object.bounds), [0.0; 3], object.frames_seen);
            }
        }
    }

    /// Takes the objects of the next frame, and sets their `id` and `frames_seen`.
    pub fn follow(&mut self, objects: &mut [Object]) {
        let mut pairs = vec![];
        for (index, known) in self.known.iter_mut().enumerate() {
            known.unseen += 1;
            known.since_alarm =
                known.since_alarm.map(|frames| frames + 1).filter(|&frames| frames <= PATIENCE);
            for (place, object) in objects.iter().enumerate() {
                let now = shape(&object.bounds);
                let [x, y, growth] = [0, 1, 2]
                    .map(|at| now[at] - known.shape[at] - known.change[at] * known.unseen as f32);
                pairs.push((
                    x.hypot(y) / now[2].max(known.shape[2]).exp() + 1.5 * growth.abs(),
                    index,
                    place,
                ));
            }
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut matches = vec![None; objects.len()];
        for (_, index, place) in pairs.into_iter().take_while(|pair| pair.0 < REACH) {
            if matches[place].is_none() && !matches.contains(&Some(index)) {
                matches[place] = Some(index);
            }
        }
        for (object, index) in objects.iter_mut().zip(matches) {
            let now = shape(&object.bounds);
            let index = index.unwrap_or_else(|| {
                self.count += 1;
                self.known.push(Known {
                    id: self.count,
                    shape: now,
                    change: [0.0; 3],
                    seen: 0,
                    unseen: 1,
                    since_alarm: None,
                });
                self.known.len() - 1
            });
            let known = &mut self.known[index];
            known.change = [0, 1, 2].map(|at| (now[at] - known.shape[at]) / known.unseen as f32);
            (known.shape, known.unseen, known.seen) = (now, 0, known.seen + 1);
            if object.alarm {
                known.since_alarm = Some(0);
            }
            object.alarm |= object.in_corridor && known.since_alarm.is_some();
            (object.id, object.frames_seen) = (Some(known.id), known.seen);
        }
        self.known.retain(|known| known.unseen <= PATIENCE);
    }
}
