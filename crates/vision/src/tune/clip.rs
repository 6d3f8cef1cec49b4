//! A video as fine-tuning needs it.

use burn::tensor::Device;
use echolith_core::Progress;
use echolith_neural::container::{checksum, to_bytes};

use super::loss::Triple;
use crate::camera::Lens;
use crate::depth::TOKENS;
use crate::depth::stored::StoredFeatures;
use crate::picture::grid_for;
use crate::{Camera, Dinov2, Error, Picture, Result};

/// At 1.7 MB each.
const MAX_FRAMES: usize = 3000;
const MIN_FRAMES: usize = 8;
/// The pixels to a token's side at each size. The first is that of the head's output; it sees
/// large motions that the last would miss.
const SCALES: [usize; 3] = [2, 4, 8];
const POSE_SCALE: usize = 1;

/// Frames in order, from one moving camera, with the backbone's features.
pub struct Clip {
    pub(super) features: Vec<StoredFeatures>,
    colours: Vec<[Vec<f32>; 3]>,
    greys: Vec<Vec<f32>>,
    sizes: [[usize; 2]; 3],
    lenses: Vec<Lens>,
}

impl Clip {
    /// Takes 8 to 3000 frames of one size. The `camera` needs its focal length or field of view.
    /// `progress` is told the frames so far, since their number is not known.
    pub fn new(
        frames: impl IntoIterator<Item = Result<Picture>>,
        camera: &Camera,
        backbone: &Dinov2,
        progress: &Progress,
    ) -> Result<Self> {
        camera.check()?;
        let refuse = |cause: &str| Error::Setting(format!("fine-tuning needs {cause}").into());
        let too_few = || refuse("at least 8 frames");
        let mut frames = frames.into_iter();
        let first = frames.next().ok_or_else(too_few)??;
        let (size, grid) = (first.dim(), grid_for(first.dim(), TOKENS));
        let sizes = SCALES.map(|scale| grid.map(|side| side * scale));
        let lenses: Option<_> = sizes.iter().map(|&grid| camera.lens(size, grid)).collect();
        let lenses = lenses.ok_or_else(|| refuse("the camera's focal length or field of view"))?;
        let mut clip = Self { features: vec![], colours: vec![], greys: vec![], sizes, lenses };
        let expected = 1 + frames.size_hint().0;
        for (index, picture) in std::iter::once(Ok(first)).chain(frames).enumerate() {
            let (picture, count) = (picture?, expected.max(index + 1));
            if count > MAX_FRAMES {
                return Err(refuse("3000 frames or fewer; cut the video, or skip frames"));
            } else if picture.dim() != size {
                return Err(refuse(&format!("frames of one size, and frame {index} differs")));
            }
            progress.report(index as u64, count as u64)?;
            clip.features.push(StoredFeatures::new(&backbone.features(
                &picture,
                picture.bounds(),
                grid,
            )));
            let colours = sizes.map(|size| picture.colours(size));
            clip.greys.push(
                colours[POSE_SCALE].chunks(3).map(|rgb| rgb.iter().sum::<f32>() / 3.0).collect(),
            );
            clip.colours.push(colours);
        }
        if clip.features.len() < MIN_FRAMES { Err(too_few()) } else { Ok(clip) }
    }

    /// The first of the frames that training never sees: the last fifth, and at least three.
    pub(super) fn left_out(&self) -> usize {
        self.features.len() - (self.features.len() / 5).max(3)
    }

    /// A frame with its neighbours, small and large.
    pub(super) fn triples(&self, middle: usize, device: &Device) -> [Triple; 2] {
        [0, 2].map(|scale| {
            let frames =
                [middle - 1, middle, middle + 1].map(|frame| &self.colours[frame][scale][..]);
            Triple::new(frames, self.sizes[scale], self.lenses[scale], device)
        })
    }

    /// A frame and the next for the pose network, and their size.
    pub(super) fn pair(&self, earlier: usize) -> ([&[f32]; 2], [usize; 2]) {
        ([&self.greys[earlier], &self.greys[earlier + 1]], self.sizes[POSE_SCALE])
    }

    pub(super) fn fingerprint(&self) -> u64 {
        let frames = self.greys.iter().flat_map(|grey| checksum(&to_bytes(grey)).to_le_bytes());
        let Lens { focal, centre } = self.lenses[0];
        checksum(&frames.chain(to_bytes(&[focal, centre].concat())).collect::<Vec<_>>())
    }
}
