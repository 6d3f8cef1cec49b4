use std::collections::BTreeMap;
use std::path::PathBuf;

use ndarray::{Array3, Axis};

use crate::{Error, Radargram, Warning};

/// One recorded line with all its channels.
#[derive(Debug, Clone, PartialEq)]
pub struct Survey {
    channels: Vec<Radargram>,
    /// The format that it was read from, such as `dzt`.
    pub format: Option<String>,
    /// The file's header as text, keys that Echolith does not use included.
    pub header: BTreeMap<String, String>,
    /// The files that it was read from, samples first. Writers refuse to replace them.
    pub sources: Vec<PathBuf>,
    /// What was odd about those files.
    pub warnings: Vec<Warning>,
}

impl Survey {
    /// Gathers one or more channels.
    pub fn new(channels: Vec<Radargram>) -> Result<Self, Error> {
        if channels.is_empty() {
            return Err(Error::NoSamples);
        }
        Ok(Self {
            channels,
            format: None,
            header: BTreeMap::new(),
            sources: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// Every channel; there is at least one.
    pub fn channels(&self) -> &[Radargram] {
        &self.channels
    }

    /// Every channel, to change.
    pub fn channels_mut(&mut self) -> &mut [Radargram] {
        &mut self.channels
    }

    /// One channel, counted from 0.
    pub fn channel(&self, index: usize) -> Result<&Radargram, Error> {
        self.channels
            .get(index)
            .ok_or(Error::NoSuchChannel { index, channels: self.channels.len() })
    }

    /// Drops every channel but one.
    pub fn keep_channel(&mut self, index: usize) -> Result<(), Error> {
        self.channel(index)?;
        self.channels = vec![self.channels.swap_remove(index)];
        Ok(())
    }

    /// A copy of all samples, `[channel, trace, sample]`.
    pub fn stack(&self) -> Result<Array3<f32>, Error> {
        let views: Vec<_> = self.channels.iter().map(Radargram::samples).collect();
        ndarray::stack(Axis(0), &views).map_err(|_| Error::UnequalChannels)
    }
}

impl From<Radargram> for Survey {
    fn from(radargram: Radargram) -> Self {
        Self::new(vec![radargram]).expect("one channel is enough")
    }
}
