//! The networks against `transformers`; `reference/generate.py` made the numbers.

use echolith_vision::{DepthAnything, Dinov2, Head, Picture, Sam, Store};
use serde_json::Value;

use crate::{FINDER, reference};

fn expected() -> (Picture, Value) {
    let numbers = std::fs::read(reference("reference.json")).unwrap();
    (Picture::open(reference("picture.png")).unwrap(), serde_json::from_slice(&numbers).unwrap())
}

fn gap<'a>(ours: impl IntoIterator<Item = &'a f32>, step: usize, theirs: &Value) -> f32 {
    let theirs: Vec<f32> = serde_json::from_value(theirs.clone()).unwrap();
    let gaps: Vec<f32> =
        ours.into_iter().step_by(step).zip(&theirs).map(|(a, b)| (a - b).abs()).collect();
    assert!(gaps.len() == theirs.len() && gaps.iter().all(|gap| gap.is_finite()));
    gaps.into_iter().fold(0.0, f32::max)
}

#[test]
fn depth_anything_matches_transformers_on_random_weights() {
    let ((picture, expected), folder) = (expected(), tempfile::tempdir().unwrap());
    let stored = reference("depth-anything");
    let relative = DepthAnything::open(&stored).unwrap().output(&picture, [7, 9]);
    assert!(gap(&relative, 23, &expected["relative"]) < 1e-4);

    let config = std::fs::read_to_string(stored.join("config.json")).unwrap();
    let with_config = |config: String| {
        std::fs::write(folder.path().join("config.json"), config).unwrap();
        DepthAnything::open(folder.path())
    };
    std::fs::copy(stored.join("model.safetensors"), folder.path().join("model.safetensors"))
        .unwrap();
    let metric = with_config(
        config.replace("relative", "metric").replace("\"max_depth\": 1", "\"max_depth\": 80"),
    );
    assert!(gap(&metric.unwrap().output(&picture, [7, 9]), 23, &expected["metric"]) < 1e-3);

    let deeper = with_config(config.replace("      5\n", "      9\n")).err().unwrap();
    assert!(deeper.to_string().contains("encoder.layer.5"), "{deeper}");
    std::fs::write(folder.path().join("model.safetensors"), b"not weights").unwrap();
    assert!(with_config(config).err().unwrap().to_string().contains("cannot read the weights"));
}

#[test]
fn a_head_is_stored_whole_and_damage_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.head");
    Head::shipped().save(&path).unwrap();
    assert!(Head::open(&path).unwrap() == Head::shipped());
    let mut bytes = std::fs::read(&path).unwrap();
    assert_eq!(&bytes[..12], b"ECHODPTH\x01\0\0\0");
    bytes[5000] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    assert!(Head::open(&path).unwrap_err().to_string().contains("damaged"));
}

#[test]
#[ignore = "downloads pretrained files"]
fn dinov2_matches_transformers() {
    let (picture, expected) = expected();
    let gap =
        |backbone: &Dinov2| gap(&backbone.tokens(&picture, [18, 24]), 101, &expected["dinov2"]);
    let gaps = [gap(&FINDER.backbone()), gap(&Dinov2::small(&Store::cache().unwrap()).unwrap())];
    println!("DINOv2 in integers, and in single precision: {gaps:?}");
    assert!(gaps[0] < 0.1 && gaps[1] < 1e-3);
}

#[test]
#[cfg(feature = "gpu")]
#[ignore = "downloads pretrained files, and needs a Vulkan driver"]
fn both_networks_give_the_same_on_a_card() {
    use echolith_vision::{Gpu, Processor};

    std::sync::LazyLock::force(&FINDER);
    let ((picture, _), store, gpu) = (expected(), Store::cache().unwrap(), Gpu::open().unwrap());
    let [card, cpu] = [Processor::Gpu(gpu.clone()), Processor::ExactCpu].map(|processor| {
        let tokens = Dinov2::small_on(&store, &processor).unwrap().tokens(&picture, [6, 7]);
        let sam = Sam::tiny_on(&store, &processor).unwrap();
        let [mask, ..] = sam.propose(&sam.embed_at(&picture, 96), [0.5, 0.5]);
        Vec::from_iter(tokens.into_iter().chain(mask.logits))
    });
    assert_eq!((gpu.failure(), card.len()), (None, 42 * 384 + 24 * 24));
    assert!(card.iter().zip(cpu).all(|(card, cpu)| (card - cpu).abs() < 2e-3));
}

#[test]
#[ignore = "downloads pretrained files"]
fn sam_matches_transformers() {
    std::sync::LazyLock::force(&FINDER);
    let ((picture, expected), sam) = (expected(), Sam::tiny(&Store::cache().unwrap()).unwrap());
    let embedding = sam.embed(&picture);
    for (index, level) in embedding.levels().iter().enumerate() {
        assert!(gap(level, 2003, &expected["sam"][index]) < 1e-3);
    }
    let points: Vec<[f32; 2]> = serde_json::from_value(expected["points"].clone()).unwrap();
    let proposals =
        Vec::from_iter(points.into_iter().flat_map(|point| sam.propose(&embedding, point)));
    assert!(
        gap(proposals.iter().map(|proposal| &proposal.quality), 1, &expected["qualities"]) < 1e-3
    );
    let masks: Vec<Vec<usize>> = serde_json::from_value(expected["masks"].clone()).unwrap();
    for (proposal, changes) in proposals.iter().zip(masks) {
        let (mut both, mut either) = (0, 0);
        for (at, &logit) in proposal.logits.iter().enumerate() {
            let (ours, theirs) =
                (logit > 0.0, changes.partition_point(|&change| change <= at) % 2 == 1);
            (both, either) = (both + u32::from(ours && theirs), either + u32::from(ours || theirs));
        }
        println!("SAM: {both} of {either}");
        assert!(f64::from(both) / f64::from(either) >= 0.98);
    }
}
