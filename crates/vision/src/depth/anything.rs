//! Depth Anything V2 (Yang and others, 2024), in the layout that `transformers` saves.

use std::path::Path;

use burn::tensor::Tensor;
use burn::tensor::activation::{relu, sigmoid};
use ndarray::{Array2, Axis};
use serde::Deserialize;

use crate::dinov2::{Dinov2, PATCH};
use crate::nn::{Checkpoint, Conv, Filter, Scope, Unpool, into_array, resize};
use crate::{Error, Picture, Result, input};

#[derive(Deserialize)]
struct Config {
    backbone_config: BackboneConfig,
    depth_estimation_type: Option<String>,
    max_depth: Option<f32>,
}

#[derive(Deserialize)]
struct BackboneConfig {
    num_attention_heads: Option<usize>,
    out_indices: [usize; 4],
}

/// A Depth Anything checkpoint, relative or metric, with its own backbone.
pub struct DepthAnything {
    backbone: Dinov2,
    levels: Vec<Level>,
    head: [Conv; 3],
    /// `None` if it gives relative inverse depth.
    max_depth_m: Option<f32>,
}

enum Rescale {
    Up(Box<Unpool>),
    Keep,
    Down(Box<Conv>),
}

struct Level {
    project: Conv,
    rescale: Rescale,
    unify: Conv,
    /// For this level's map, and for its sum with the coarser ones.
    residuals: [[Conv; 2]; 2],
    mix: Conv,
}

/// A convolution whose weights tell how many outputs it has.
fn conv(scope: &Scope, kernel: usize, inputs: usize) -> Result<(Conv, usize)> {
    let outputs = scope.length("weight", 0)?;
    Ok((Conv::load(scope, kernel, inputs, outputs)?, outputs))
}

impl Level {
    fn load(neck: &Scope, level: usize, token: usize, fused: usize) -> Result<Self> {
        let (own, fusion) = (
            neck.at("reassemble_stage.layers").at(level),
            neck.at("fusion_stage.layers").at(3 - level),
        );
        let (project, width) = conv(&own.at("projection"), 1, token)?;
        let residual = |unit: u8| -> Result<[Conv; 2]> {
            let conv = |index| {
                Conv::load(
                    &fusion.at(format_args!("residual_layer{unit}.convolution{index}")),
                    3,
                    fused,
                    fused,
                )
            };
            Ok([conv(1)?, conv(2)?])
        };
        Ok(Self {
            project,
            rescale: match level {
                0 | 1 => Rescale::Up(Box::new(Unpool::load(
                    &own.at("resize"),
                    4 >> level,
                    width,
                    width,
                )?)),
                2 => Rescale::Keep,
                _ => Rescale::Down(Box::new(
                    Conv::load(&own.at("resize"), 3, width, width)?.with_stride(2),
                )),
            },
            unify: Conv::load(&neck.at("convs").at(level), 3, width, fused)?,
            residuals: [residual(1)?, residual(2)?],
            mix: Conv::load(&fusion.at("projection"), 1, fused, fused)?,
        })
    }

    fn fuse(&self, tokens: Tensor<4>, coarser: Option<Tensor<4>>) -> Tensor<4> {
        let x = self.project.forward(tokens);
        let x = self.unify.forward(match &self.rescale {
            Rescale::Up(layer) => layer.forward(x),
            Rescale::Keep => x,
            Rescale::Down(layer) => layer.forward(x),
        });
        let residual = |[first, second]: &[Conv; 2], x: Tensor<4>| {
            second.forward(relu(first.forward(relu(x.clone())))) + x
        };
        let [_, rows, columns, _] = x.dims();
        let sum = match coarser {
            Some(coarser) => {
                resize(coarser, Filter::Aligned, [rows, columns]) + residual(&self.residuals[0], x)
            }
            None => x,
        };
        // Mixing channels commutes with the enlarging that follows, and is cheaper before it.
        self.mix.forward(residual(&self.residuals[1], sum))
    }
}

impl DepthAnything {
    /// Reads `config.json` and `model.safetensors` in a `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let path = folder.as_ref().join("config.json");
        let config: Config = input::read_json(&path)?;
        let BackboneConfig { num_attention_heads, out_indices } = config.backbone_config;
        if !out_indices.is_sorted() {
            return Err(Error::file(&path, "out_indices must rise"));
        }
        let file = Checkpoint::open(
            &path.with_file_name("model.safetensors"),
            &crate::Processor::ExactCpu,
        )?;
        let root = file.root();
        let backbone =
            Dinov2::load(&root.at("backbone"), num_attention_heads.unwrap_or(12), out_indices)?;
        let fused = root.length("neck.convs.0.weight", 0)?;
        let level = |level| Level::load(&root.at("neck"), level, backbone.width(), fused);
        let (first, width) = conv(&root.at("head.conv1"), 3, fused)?;
        let (second, width) = conv(&root.at("head.conv2"), 3, width)?;
        let is_metric = config.depth_estimation_type.is_some_and(|kind| kind == "metric");
        Ok(Self {
            levels: (0..4).map(level).collect::<Result<_>>()?,
            head: [first, second, Conv::load(&root.at("head.conv3"), 1, width, 1)?],
            max_depth_m: is_metric.then(|| config.max_depth.unwrap_or(1.0)),
            backbone,
        })
    }

    /// The network's output, with 14 pixels to each of the `grid`'s rows and columns of tokens:
    /// metres from a metric checkpoint, and inverse depth of any scale from a relative one.
    pub fn output(&self, picture: &Picture, grid: [usize; 2]) -> Array2<f32> {
        let grid = grid.map(|side| side.max(1));
        let features = self.backbone.features(picture, picture.bounds(), grid);
        let levels = self.levels.iter().zip(features).rev();
        let fused = levels.fold(None, |coarser, (level, tokens)| Some(level.fuse(tokens, coarser)));
        let x = resize(
            fused.expect("there are four levels"),
            Filter::Aligned,
            grid.map(|side| 8 * side),
        );
        let x = resize(self.head[0].forward(x), Filter::Aligned, grid.map(|side| PATCH * side));
        let x = self.head[2].forward(relu(self.head[1].forward(x)));
        let output = match self.max_depth_m {
            Some(most) => sigmoid(x) * most,
            None => relu(x),
        };
        into_array(output).remove_axis(Axis(2))
    }

    /// The logarithm of depth, of any scale.
    pub(crate) fn log_depth(&self, picture: &Picture, grid: [usize; 2]) -> Array2<f32> {
        let output = self.output(picture, grid);
        let least = 2e-3 * output.fold(f32::MIN_POSITIVE, |most, &value| most.max(value));
        let sign = if self.max_depth_m.is_some() { 1.0 } else { -1.0 };
        output.mapv(|value| sign * value.max(least).ln())
    }
}
