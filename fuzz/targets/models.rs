//! What Echolith stores under a checksum: models, checkpoints, shards and journals.
//!
//! Where a case holds only the description, the rest and the checksum are added here.

use std::path::PathBuf;
use std::sync::LazyLock;

use echolith::Shard;
use echolith::detect::labels::write_picture;
use echolith::detect::{
    Bounds, Detector, Label, LabelSet, Labelled, Model, Picture, Preprocessing, Processor, Scale,
    Settings, Size, Source, Start, Training,
};
use echolith::fdtd::ScanOptions;
use echolith::ndarray::Array3;
use echolith::scene::{Grid, gprmax};
use echolith::vision::{DepthAnything, Head};
use echolith_neural::container::{Kind, checksum};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Target, if_time_allows, scenes};
use crate::case::{Case, written};
use crate::listing;

const MODEL: Kind = Kind { magic: *b"ECHOYOLO", name: "model" };
const CHECKPOINT: Kind = Kind { magic: *b"ECHOCKPT", name: "checkpoint" };
const SHARD_END: &[u8] = b"\necholith shard 1\n";
const DEPTH_CONFIG: &str =
    include_str!("../../crates/vision/tests/camera/reference/depth-anything/config.json");
const DEPTH_WEIGHTS: &[u8] =
    include_bytes!("../../crates/vision/tests/camera/reference/depth-anything/model.safetensors");

static GRID: LazyLock<Grid> = LazyLock::new(|| scenes::flat(1));
static RUN: LazyLock<Run> = LazyLock::new(Run::new);

/// A training of one step, and what it left.
struct Run {
    training: Training,
    set: LabelSet,
    model: Vec<u8>,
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
        training.settings = Settings { steps: 1, batch: 1, tile: [64, 64], ..Settings::default() };
        let set = LabelSet::open(&folder).unwrap();
        training.run(&[Source::new(&set)], folder.join("run"), |_| ()).unwrap();
        let [model, checkpoint] = ["run/best.model", "run/checkpoint"]
            .map(|name| std::fs::read(folder.join(name)).unwrap());
        Self { training, set, model, checkpoint }
    }
}

pub const TARGET: Target = Target {
    name: "models",
    files: "container model.json checkpoint.json seal.json shard.list journal config.json",
    seeds: || {
        let recordings = scenes::scan(&GRID, &ScanOptions::default()).unwrap();
        let shard = written("a.h5", |path| {
            gprmax::write_shard(&GRID, Shard::default(), &recordings, path, &[])
        });
        let (content, len) =
            shard[..shard.len() - SHARD_END.len() - 32].split_last_chunk().unwrap();
        let (hdf5, seal) = content.split_at(content.len() - u64::from_le_bytes(*len) as usize);
        let bare = MODEL.pack(&parts::<1>(&MODEL, &RUN.model).0, &[b"weights!"]);
        vec![
            Case::of("model.json", parts::<1>(&MODEL, &RUN.model).0.to_string())
                .with("container", bare),
            Case::of("checkpoint.json", parts::<4>(&CHECKPOINT, &RUN.checkpoint).0.to_string()),
            Case::of("seal.json", seal).with("shard.list", listing::from_hdf5(hdf5.into())),
            Case::of("journal", written("journal", |path| resume(path.into()))),
            Case::of("config.json", DEPTH_CONFIG),
        ]
    },
    run: |case| {
        let (name, bytes) = case.first();
        if let Some((content, _)) = case.get("container").split_last_chunk::<8>() {
            let sealed = [content, &checksum(content).to_le_bytes()].concat();
            let _ = Model::from_slice(&sealed);
            let _ = Head::open(Case::of("head", sealed).write().join("head"));
        }
        match (name, serde_json::from_slice::<Value>(bytes)) {
            ("journal", _) => resume(case.write().join(name)).is_ok(),
            ("model.json", Ok(header)) => {
                let file = MODEL.pack(&header, &parts::<1>(&MODEL, &RUN.model).1);
                let detect = |model| {
                    _ = Detector::new(model, Processor::Cpu)
                        .detect(&Picture::new(pixels()).unwrap())
                };
                Model::from_slice(&file)
                    .as_ref()
                    .map(|model| if_time_allows(|| detect(model)))
                    .is_ok()
            }
            ("checkpoint.json", Ok(header)) => {
                let file = CHECKPOINT.pack(&header, &parts::<4>(&CHECKPOINT, &RUN.checkpoint).1);
                RUN.training
                    .run(&[Source::new(&RUN.set)], Case::of("checkpoint", file).write(), |_| ())
                    .is_ok()
            }
            ("seal.json", Ok(_)) => {
                let hdf5 = listing::to_hdf5(&case.text("shard.list")).unwrap_or_default();
                let content = [&hdf5, bytes, &(bytes.len() as u64).to_le_bytes()].concat();
                let folder =
                    Case::of("a.h5", [&content, &Sha256::digest(&content)[..], SHARD_END].concat())
                        .write();
                gprmax::merge(&[folder.join("a.h5")], folder.join("out.h5")).is_ok()
            }
            ("config.json", Ok(_)) => {
                let model = DepthAnything::open(
                    case.clone().with("model.safetensors", DEPTH_WEIGHTS).write(),
                );
                let picture =
                    echolith::vision::Picture::from_rgb(28, 28, vec![99; 3 * 28 * 28]).unwrap();
                model.map(|model| if_time_allows(|| _ = model.output(&picture, [2, 2]))).is_ok()
            }
            _ => false,
        }
    },
};

fn pixels() -> Array3<f32> {
    Array3::from_shape_fn((1, 64, 64), |(_, y, x)| (0.4 * (y as f32 - 0.01 * (x * x) as f32)).sin())
}

fn parts<'a, const N: usize>(kind: &Kind, bytes: &'a [u8]) -> (Value, [&'a [u8]; N]) {
    kind.unpack(kind.name.as_ref(), bytes).unwrap()
}

fn resume(journal: PathBuf) -> Result<(), echolith::fdtd::Error> {
    scenes::scan(&GRID, &ScanOptions { journal: Some(journal), ..ScanOptions::default() }).map(drop)
}
