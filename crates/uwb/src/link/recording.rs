//! The recording of a live watch, which goes on when the recording cannot.

use echolith_core::output::Destination;
use echolith_core::{Warning, WarningKind};

use crate::error::Result;
use crate::log::Recorder;
use crate::scan::{BLOCK, Config, Scan};

/// This keeps a log below the 1 GiB that can be read back.
const MAX_SAMPLES: usize = 100_000_000;

/// A recorder, or the error that ended it.
pub(super) struct Recording(Result<Recorder>);

impl Recording {
    pub fn new(path: &Destination, config: Config) -> Result<Self> {
        Ok(Self(Ok(Recorder::new(path, config)?)))
    }

    /// Adds a scan if it can, and warns if that was the last.
    pub fn push(&mut self, scan: Scan) -> Option<Warning> {
        let room = MAX_SAMPLES / scan.samples.len().max(BLOCK);
        let recorder = self.0.as_mut().ok().filter(|recorder| recorder.scans() < room)?;
        let ended = |text: String| Warning::new(WarningKind::RecordingEnded, text);
        match recorder.push(scan) {
            Ok(()) if recorder.scans() < room => None,
            Ok(()) => Some(ended("the recording is full, and ends here".into())),
            Err(error) => {
                let warning = ended(format!("the recording ends here: {error}"));
                self.0 = Err(error);
                Some(warning)
            }
        }
    }

    pub fn finish(self) -> Result<Vec<Warning>> {
        self.0?.finish()
    }
}
