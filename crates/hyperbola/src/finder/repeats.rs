//! Telling a new object from a later echo of one that is already found.

use super::curve::Curve;
use super::evidence::Echo;
use super::image::Image;

/// Echoes this many periods below the last one still belong to its train of ringing.
const TRAIN_GAP_PERIODS: f64 = 3.0;
/// An echo that has been to two objects is at most this strong, relative to theirs.
const BOUNCE_AMPLITUDE: f32 = 0.35;
/// Zero-phase filters give a pulse a forerunner this faint; the top of a wet root is stronger.
const FORERUNNER_AMPLITUDE: f32 = 0.2;
/// In a row of like echoes, as from the bars in a slab, the others are the clutter that each is
/// measured against. There a waveform that holds this well is enough.
pub(super) const ROW_LIKENESS: f64 = 0.78;
/// The least evidence with which an echo just above a clear one counts as the top of that object.
const FAINT_TOP_EVIDENCE: f64 = -1.6;
/// How far along the line objects have a bearing on each other, in wavelengths.
const NEIGHBOURHOOD_WAVELENGTHS: f64 = 40.0;

/// An object, and the echoes that came from it.
#[derive(Clone, Copy)]
struct Object {
    first: Echo,
    /// The best evidence among the first echo and those that closely follow it.
    evidence: f64,
    strongest: f32,
    last_ns: f64,
}

/// The first echo of each object. `ground_velocity` is the true wave speed, where it is known.
pub(super) fn first_echoes(
    mut echoes: Vec<Echo>,
    image: &Image,
    ground_velocity: Option<f64>,
) -> Vec<Echo> {
    let period_ns = image.period_ns;
    let neighbourhood_m = NEIGHBOURHOOD_WAVELENGTHS * super::image::TYPICAL_VELOCITY * period_ns;
    let near = |objects: &[Object], x_m: f64| {
        let before = |x_m: f64| objects.partition_point(|object| object.first.curve.x_m < x_m);
        before(x_m - neighbourhood_m)..before(x_m + neighbourhood_m)
    };
    echoes.sort_by(|a, b| a.curve.apex_ns.total_cmp(&b.curve.apex_ns));
    // In order along the line.
    let mut objects: Vec<Object> = Vec::new();
    for echo in echoes {
        let range = near(&objects, echo.curve.x_m);
        let neighbours = &mut objects[range];
        let parent = neighbours
            .iter_mut()
            .filter(|object| object.repeats(&echo, image))
            .max_by(|a, b| a.last_ns.total_cmp(&b.last_ns));
        if let Some(parent) = parent {
            if echo.evidence < FAINT_TOP_EVIDENCE {
                continue;
            }
            if echo.curve.apex_ns - parent.first.curve.apex_ns < TRAIN_GAP_PERIODS * period_ns {
                parent.evidence = parent.evidence.max(echo.evidence);
            }
            let is_close = echo.curve.apex_ns - parent.first.curve.apex_ns < 2.0 * period_ns;
            if is_close && parent.first.amplitude < FORERUNNER_AMPLITUDE * echo.amplitude {
                parent.first = echo;
            }
            parent.strongest = parent.strongest.max(echo.amplitude);
            parent.last_ns = echo.curve.apex_ns;
            continue;
        }
        let at = neighbours.partition_point(|object| object.first.curve.x_m < echo.curve.x_m);
        let (left, right) = neighbours.split_at(at);
        let clear = |object: &&Object| object.evidence > 0.0;
        let mut pairs = left
            .iter()
            .rev()
            .filter(clear)
            .take(3)
            .flat_map(|a| right.iter().filter(clear).take(3).map(move |b| [a, b]));
        if !pairs.any(|pair| is_bounce(&echo, pair, period_ns, ground_velocity)) {
            let at = objects.partition_point(|object| object.first.curve.x_m < echo.curve.x_m);
            objects.insert(
                at,
                Object {
                    first: echo,
                    evidence: echo.evidence,
                    strongest: echo.amplitude,
                    last_ns: echo.curve.apex_ns,
                },
            );
        }
    }
    let with_support = |object: &Object| {
        let peers = objects[near(&objects, object.first.curve.x_m)].iter().filter(|other| {
            other.evidence > 0.5
                && !std::ptr::eq(*other, object)
                && other.is_peer_of(object, period_ns)
        });
        let supported = if peers.count() >= 2 {
            (10.0 * (object.first.likeness - ROW_LIKENESS)).min(1.0)
        } else {
            f64::MIN
        };
        Echo { evidence: object.evidence.max(supported), ..object.first }
    };
    objects.iter().map(with_support).collect()
}

/// The wave speed that would flatten `upper` into `lower` on the way down (Dix's equation). It is
/// near 0 for a delayed copy, and near the ground's for a deeper object.
fn interval_velocity(upper: &Curve, lower: &Curve) -> f64 {
    let flatness = |curve: &Curve| curve.velocity.powi(2) * curve.apex_ns;
    ((flatness(lower) - flatness(upper)) / (lower.apex_ns - upper.apex_ns)).max(0.0).sqrt()
}

impl Object {
    /// Whether `echo` is this object's underside, ringing or multiple.
    fn repeats(&self, echo: &Echo, image: &Image) -> bool {
        let (top, curve) = (self.first.curve, echo.curve);
        let gap_periods = (curve.apex_ns - self.last_ns) / image.period_ns;
        // Ringing is fainter than what rings, and need not keep its shape or its centre.
        let could_ring =
            echo.amplitude < 0.5 * self.strongest && gap_periods < 2.0 * TRAIN_GAP_PERIODS;
        let flat_top_m = top.reach_m(if could_ring { 0.4 } else { 0.15 } * image.period_ns);
        let is_beneath = (top.x_m - curve.x_m).abs() < flat_top_m.max(1.5 * image.column_m);
        // A doubtful echo may not hide a clear object that lies well below it.
        let is_far = curve.apex_ns - top.apex_ns > 2.0 * TRAIN_GAP_PERIODS * image.period_ns;
        let is_overruled =
            self.evidence < echo.evidence.min(if is_far { 0.0 } else { FAINT_TOP_EVIDENCE });
        let is_copy = interval_velocity(&top, &curve) < 0.7 * top.velocity;
        is_beneath && !is_overruled && (gap_periods < TRAIN_GAP_PERIODS || could_ring || is_copy)
    }

    fn is_peer_of(&self, other: &Self, period_ns: f64) -> bool {
        let (a, b) = (self.first, other.first);
        let alike = |ratio: f64, limit: f64| ratio < limit && ratio > 1.0 / limit;
        (a.curve.apex_ns - b.curve.apex_ns).abs() < 0.5 * period_ns
            && alike(a.curve.velocity / b.curve.velocity, 1.3)
            && alike((a.amplitude / b.amplitude).into(), 3.0)
    }
}

/// Whether an echo between two objects comes from both: a faint one that bounced from one to the
/// other, or one so sharp that only their interference can have made it.
fn is_bounce(
    echo: &Echo,
    pair: [&Object; 2],
    period_ns: f64,
    ground_velocity: Option<f64>,
) -> bool {
    let [a, b] = pair.map(|object| object.first.curve);
    let curve = echo.curve;
    let velocity = ground_velocity.unwrap_or(a.velocity.min(b.velocity));
    let outward_ns = (a.time_ns(curve.x_m) + b.time_ns(curve.x_m)) / 2.0;
    let across_ns = (b.x_m - a.x_m) / velocity;
    let straight_ns = outward_ns + across_ns.hypot((a.apex_ns - b.apex_ns) / 2.0);
    let by_surface_ns = outward_ns + across_ns.hypot((a.apex_ns + b.apex_ns) / 2.0);
    let is_timely = (straight_ns - period_ns..by_surface_ns + TRAIN_GAP_PERIODS * period_ns)
        .contains(&curve.apex_ns);
    let is_faint =
        echo.amplitude < BOUNCE_AMPLITUDE * (pair[0].strongest * pair[1].strongest).sqrt();
    let is_too_sharp = curve.apex_ns > outward_ns - period_ns / 2.0
        && [a, b].iter().all(|upper| interval_velocity(upper, &curve) < 0.45 * velocity);
    (is_timely && is_faint) || is_too_sharp
}
