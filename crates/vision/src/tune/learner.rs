//! The two networks that learn together, and their checkpoint.

use std::path::Path;

use burn::module::Module;
use burn::optim::{AdamConfig, GradientsParams, ModuleOptimizer};
use burn::tensor::{Device, Tensor};
use echolith_core::output;
use echolith_core::output::Destination;
use echolith_neural::container::{self, Kind};
use echolith_neural::moments;
use echolith_neural::weights::{fill, flatten};
use nalgebra::Isometry3;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::Clip;
use super::pose::{Motion, PoseNetwork};
use crate::depth::head::{DEPTH, Network};
use crate::nn::Conv;
use crate::{Error, Head, Result};

const FILE: Kind = Kind { magic: *b"ECHOTUNE", name: "checkpoint of fine-tuning" };
const SMOOTHNESS: f32 = 1e-3;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// Of the frames, the settings and the first weights.
    pub fingerprint: u64,
    /// The camera's usual step ahead, in the head's unit of depth.
    pub usual_step: f32,
    /// The error on the frames left out, once the pose network alone has learnt.
    pub error_before: f32,
    /// One for each step done.
    pub losses: Vec<f32>,
}

pub struct Learner {
    pub state: State,
    networks: Networks,
    /// For depth, and for pose.
    optimisers: [ModuleOptimizer; 2],
}

struct Networks {
    depth: Network,
    pose: PoseNetwork,
    device: Device,
}

impl Networks {
    /// burn keeps all that a tracked pass computed until the next backward one, so passes that
    /// only measure use this copy.
    fn untracked(&self) -> Self {
        Self { depth: self.depth.valid(), pose: self.pose.valid(), device: Device::flex() }
    }

    fn log_depth(&self, clip: &Clip, frame: usize) -> Tensor<4> {
        self.depth.forward(&clip.features[frame].tensors(&self.device, || 1.0)).narrow(3, DEPTH, 1)
    }

    fn motion(&self, clip: &Clip, earlier: usize, usual_step: f32) -> Motion {
        let (frames, size) = clip.pair(earlier);
        self.pose.forward(frames, size, usual_step, &self.device)
    }

    fn motions(&self, clip: &Clip, middle: usize, usual_step: f32) -> [Motion; 2] {
        [middle - 1, middle].map(|earlier| self.motion(clip, earlier, usual_step))
    }
}

impl Learner {
    pub fn new(head: &Head, fingerprint: u64, rng: &mut impl Rng) -> Self {
        let device = Device::flex().autodiff();
        let pose = PoseNetwork::blank(&device);
        let weights = Conv::random_weights(&pose, 3.0, rng);
        Self {
            state: State { fingerprint, ..State::default() },
            networks: Networks { depth: head.network(&device), pose: fill(pose, &weights), device },
            optimisers: [(); 2].map(|()| AdamConfig::new().with_epsilon(1e-8).init()),
        }
    }

    pub fn head(&self) -> Head {
        Head { weights: flatten(&self.networks.depth) }
    }

    /// From each frame to the next.
    pub fn path(&self, clip: &Clip) -> Vec<Isometry3<f64>> {
        let networks = self.networks.untracked();
        let motion = |earlier| networks.motion(clip, earlier, self.state.usual_step).isometry();
        (0..clip.features.len() - 1).map(motion).collect()
    }

    /// Tries steps straight ahead and back. From rest, the loss has no slope towards a long step.
    pub fn find_usual_step(&mut self, clip: &Clip) {
        let steps = (0..16).map(|power| 0.02 * 1.4f32.powi(power)).flat_map(|step| [step, -step]);
        let mut errors: Vec<(f32, f32)> = steps.map(|step| (step, 0.0)).collect();
        let networks = self.networks.untracked();
        for middle in (1..clip.left_out() - 1).step_by(clip.left_out().div_ceil(8)) {
            let (log_depth, [small, _]) =
                (networks.log_depth(clip, middle), clip.triples(middle, &networks.device));
            for (step, sum) in &mut errors {
                let motions = [(); 2].map(|()| Motion::ahead(*step, &networks.device));
                *sum += small.error(log_depth.clone(), &motions).into_scalar::<f32>();
            }
        }
        self.state.usual_step =
            errors.iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |best| best.0);
    }

    /// The mean reprojection error of the frames left out.
    pub fn error(&self, clip: &Clip) -> f32 {
        let middles = clip.left_out() + 1..clip.features.len() - 1;
        let networks = self.networks.untracked();
        let error = |middle| {
            let [_, large] = clip.triples(middle, &networks.device);
            let motions = networks.motions(clip, middle, self.state.usual_step);
            large.error(networks.log_depth(clip, middle), &motions).into_scalar::<f32>()
        };
        middles.clone().map(error).sum::<f32>() / middles.len() as f32
    }

    /// Learns from one frame and its neighbours. Depth stays as it is without a rate.
    pub fn step(
        &mut self,
        clip: &Clip,
        middle: usize,
        depth_rate: Option<f64>,
        pose_rate: f64,
    ) -> Result<()> {
        let networks = &mut self.networks;
        let log_depth = networks.log_depth(clip, middle);
        let log_depth = if depth_rate.is_some() { log_depth } else { log_depth.detach() };
        let motions = networks.motions(clip, middle, self.state.usual_step);
        let [small, large] = clip.triples(middle, &networks.device);
        let loss = (small.loss(log_depth.clone(), &motions)
            + large.loss(log_depth.clone(), &motions))
            / 2.0
            + small.roughness(log_depth) * SMOOTHNESS;
        let value: f32 = loss.clone().into_scalar();
        if !value.is_finite() {
            return Err(Error::Setting("fine-tuning diverged; lower the learning rate".into()));
        }
        self.state.losses.push(value);
        let mut gradients = loss.backward();
        if let Some(rate) = depth_rate {
            let own = GradientsParams::from_module(&mut gradients, &networks.depth);
            networks.depth = self.optimisers[0].step(rate, networks.depth.clone(), own);
        }
        let own = GradientsParams::from_module(&mut gradients, &networks.pose);
        networks.pose = self.optimisers[1].step(pose_rate, networks.pose.clone(), own);
        Ok(())
    }

    pub fn save(&self, to: &Destination) -> Result<()> {
        let path = to.path();
        let [depth, pose] = [flatten(&self.networks.depth), flatten(&self.networks.pose)]
            .map(|weights| container::to_bytes(&weights));
        let moments = |at: usize| moments::to_bytes(&self.optimisers[at], path);
        let bytes = FILE.pack(&self.state, &[&depth, &pose, &moments(0)?, &moments(1)?]);
        Ok(output::write(to, &[], |out| out.write_all(&bytes))?)
    }

    /// Goes on from a checkpoint of the same run.
    pub fn resume(self, path: &Path) -> Result<Self> {
        fn refill<M: Module>(network: M, bytes: &[u8]) -> Option<M> {
            let weights = container::to_floats(bytes);
            (weights.len() == flatten(&network).len()).then(|| fill(network, &weights))
        }
        let bytes = container::read(path)?;
        let (state, [depth, pose, first, second]): (State, _) = FILE.unpack(path, &bytes)?;
        let networks = refill(self.networks.depth, depth).zip(refill(self.networks.pose, pose));
        let Some((depth, pose)) = networks.filter(|_| state.fingerprint == self.state.fingerprint)
        else {
            return Err(Error::file(
                path,
                "is from other frames or settings; repeat those, or choose another folder",
            ));
        };
        let [of_depth, of_pose] = self.optimisers;
        let optimisers = [
            moments::resume(of_depth, &depth, path, first)?,
            moments::resume(of_pose, &pose, path, second)?,
        ];
        Ok(Self {
            state,
            networks: Networks { depth, pose, device: self.networks.device },
            optimisers,
        })
    }
}
