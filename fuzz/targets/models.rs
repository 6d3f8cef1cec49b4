//! What Echolith stores under a checksum: models, shards and journals.
//!
//! Where a case holds only the description, the rest and the checksum are added here.

use std::path::PathBuf;
use std::sync::LazyLock;

use echolith::Shard;
use echolith::apex::Network;
use echolith::detect::{Detector, Model, Picture, Processor};
use echolith::fdtd::ScanOptions;
use echolith::scene::{Grid, gprmax};
use echolith::vision::{DepthAnything, Head};
use echolith_neural::container::{Kind, checksum};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::checkpoints::{RUN, parts, pixels};
use super::{Target, if_time_allows, scenes};
use crate::case::{Case, written};
use crate::listing;

const MODEL: Kind = Kind { magic: *b"ECHOYOLO", name: "model" };
const SHARD_END: &[u8] = b"\necholith shard 1\n";
const DEPTH_CONFIG: &str =
    include_str!("../../crates/vision/tests/camera/reference/depth-anything/config.json");
const DEPTH_WEIGHTS: &[u8] =
    include_bytes!("../../crates/vision/tests/camera/reference/depth-anything/model.safetensors");

static GRID: LazyLock<Grid> = LazyLock::new(|| scenes::flat(1));

pub const TARGET: Target = Target {
    name: "models",
    files: "container model.json seal.json shard.list journal config.json",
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
            Case::of("seal.json", seal).with("shard.list", listing::from_hdf5(hdf5.into())),
            Case::of("model.json", parts::<1>(&MODEL, &RUN.model).0.to_string()).with(
                "container",
                Kind { magic: *b"ECHOAPEX", name: "network" }
                    .pack(&serde_json::json!({"layers": [[4, 2, 16]]}), &[b"weights!"]),
            ),
            Case::of("journal", written("journal", |path| resume(path.into()))),
            Case::of("config.json", DEPTH_CONFIG),
        ]
    },
    run: |case| {
        let (name, bytes) = case.first();
        if let Some((content, _)) = case.get("container").split_last_chunk::<8>() {
            let sealed = [content, &checksum(content).to_le_bytes()].concat();
            let _ = Model::from_slice(&sealed);
            let path = Case::of("head", sealed).write().join("head");
            let _ = (Head::open(&path), Network::open(&path));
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

fn resume(journal: PathBuf) -> Result<(), echolith::fdtd::Error> {
    scenes::scan(&GRID, &ScanOptions { journal: Some(journal), ..ScanOptions::default() }).map(drop)
}
