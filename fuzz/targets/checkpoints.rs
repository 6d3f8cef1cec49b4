//! The checkpoints of both trainings. A case holds the state's JSON and the index of each
//! optimiser's tensors; the weights, the tensors and the checksum are added here.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use echolith::Progress;
use echolith::detect::labels::write_picture;
use echolith::detect::{
    Bounds, Label, LabelSet, Labelled, Preprocessing, Scale, Settings, Size, Source, Start,
    Training,
};
use echolith::ndarray::Array3;
use echolith::vision::{self, Camera, Clip, Dinov2, Head, Store, Tuning};
use echolith_neural::container::Kind;
use serde_json::Value;

use super::{Target, if_time_allows};
use crate::case::{Case, scratch, written};

const CHECKPOINT: Kind = Kind { magic: *b"ECHOCKPT", name: "checkpoint" };
const TUNE: Kind = Kind { magic: *b"ECHOTUNE", name: "checkpoint" };
/// burn's layout: a mark, a version, the index's length, the index, and the tensors.
const INDEX_START: usize = 10;
const ALIGNMENT: usize = 256;

pub static RUN: LazyLock<Run> = LazyLock::new(Run::new);
static CLIP: LazyLock<Clip> = LazyLock::new(|| {
    let frame = |shift: usize| {
        let pixel = |at: usize| (((at / 3 % 112 + shift) * 37 + at / 336 * 11) % 251) as u8;
        vision::Picture::from_rgb(112, 16, Vec::from_iter((0..3 * 112 * 16).map(pixel)))
    };
    let camera = Camera { focal_px: Some(100.0), ..Camera::default() };
    let backbone = Dinov2::small(&Store::cache().unwrap()).unwrap();
    Clip::new((0..8).map(frame), &camera, &backbone, &Progress::default()).unwrap()
});
static TUNED: LazyLock<Vec<u8>> =
    LazyLock::new(|| written("checkpoint", |path| tune(path.parent().unwrap(), usize::MAX)));

/// A training of two steps, and what it left.
pub struct Run {
    training: Training,
    set: LabelSet,
    pub model: Vec<u8>,
    checkpoint: Vec<u8>,
}

impl Run {
    fn new() -> Self {
        let folder = crate::SCRATCH.join("training");
        let _ = std::fs::remove_dir_all(&folder);
        let label = Label { class: 0, bounds: Bounds::new(10.0, 10.0, 40.0, 40.0) };
        write_picture(&folder, "a", &Labelled::new(pixels(), vec![label])).unwrap();
        let preprocessing = Preprocessing { scale: Scale::Height(64), ..Preprocessing::default() };
        let mut training =
            Training::new(Start::Scratch(Size { width: 2, depth: 1 }, preprocessing));
        training.settings = Settings { steps: 2, batch: 1, tile: [64, 64], ..Settings::default() };
        let set = LabelSet::open(&folder).unwrap();
        training.run(&[Source::new(&set)], folder.join("run"), |_| ()).unwrap();
        let [model, checkpoint] = ["run/best.model", "run/checkpoint"]
            .map(|name| std::fs::read(folder.join(name)).unwrap());
        Self { training, set, model, checkpoint }
    }
}

pub const TRAINING: Target = Target {
    name: "training",
    files: "state.json index",
    seeds: || {
        let (mut state, [_, _, moments, _]) = parts(&CHECKPOINT, &RUN.checkpoint);
        let done = Case::of("state.json", state.to_string()).with("index", split(moments).0);
        state["step"] = 1.into();
        vec![Case::of("state.json", state.to_string()).with("index", split(moments).0), done]
    },
    run: |case| {
        free_graphs();
        let Ok(state) = serde_json::from_slice::<Value>(case.get("state.json")) else {
            return false;
        };
        let [weights, averaged, moments, best] = parts(&CHECKPOINT, &RUN.checkpoint).1;
        let moments = with_index(moments, case.get("index"));
        let file = CHECKPOINT.pack(&state, &[weights, averaged, &moments, best]);
        let folder = Case::of("checkpoint", file).write();
        RUN.training.run(&[Source::new(&RUN.set)], folder, |_| ()).is_ok()
    },
};

pub const TUNING: Target = Target {
    name: "tuning",
    files: "state.json depth pose",
    seeds: || {
        let (mut state, [.., depth, pose]) = parts::<4>(&TUNE, &TUNED);
        state["losses"].as_array_mut().unwrap().pop();
        let state = Case::of("state.json", state.to_string());
        vec![state.with("depth", split(depth).0).with("pose", split(pose).0)]
    },
    run: |case| {
        free_graphs();
        let Ok(state) = serde_json::from_slice::<Value>(case.get("state.json")) else {
            return false;
        };
        let [depth, pose, of_depth, of_pose] = parts(&TUNE, &TUNED).1;
        let moments =
            [with_index(of_depth, case.get("depth")), with_index(of_pose, case.get("pose"))];
        let file = TUNE.pack(&state, &[depth, pose, &moments[0], &moments[1]]);
        let folder = Case::of("checkpoint", file).write();
        let is_accepted = tune(&folder, 0).map_or_else(|error| error.is_cancelled(), |()| true);
        if is_accepted {
            if_time_allows(|| _ = tune(&folder, usize::MAX));
        }
        is_accepted
    },
};

/// burn frees the networks of refused cases only at its next backward pass.
fn free_graphs() {
    static CASES: AtomicUsize = AtomicUsize::new(0);
    if CASES.fetch_add(1, Ordering::Relaxed) % 100 == 99 {
        RUN.training.run(&[Source::new(&RUN.set)], scratch(), |_| ()).unwrap();
    }
}

/// Takes at most so many `steps` of the four.
fn tune(folder: &Path, steps: usize) -> vision::Result<()> {
    let done = AtomicUsize::new(0);
    let progress = Progress::new(move |_, _| match done.fetch_add(1, Ordering::Relaxed) < steps {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    });
    Tuning { steps: 4, progress, ..Tuning::default() }
        .run(&CLIP, &Head::shipped(), folder)
        .map(drop)
}

/// An optimiser's index, and its tensors.
fn split(moments: &[u8]) -> (&[u8], &[u8]) {
    let end =
        INDEX_START + u32::from_le_bytes(*moments[..INDEX_START].last_chunk().unwrap()) as usize;
    (&moments[INDEX_START..end], &moments[end.next_multiple_of(ALIGNMENT)..])
}

fn with_index(moments: &[u8], index: &[u8]) -> Vec<u8> {
    let mut bytes =
        [&moments[..INDEX_START - 4], &(index.len() as u32).to_le_bytes(), index].concat();
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
    [&bytes, split(moments).1].concat()
}

pub fn pixels() -> Array3<f32> {
    Array3::from_shape_fn((1, 64, 64), |(_, y, x)| (0.4 * (y as f32 - 0.01 * (x * x) as f32)).sin())
}

pub fn parts<'a, const N: usize>(kind: &Kind, bytes: &'a [u8]) -> (Value, [&'a [u8]; N]) {
    kind.unpack(kind.name.as_ref(), bytes).unwrap()
}
