//! The folder of pretrained files, and their download.

mod download;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use echolith_core::Progress;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// A `model.safetensors` on the Hugging Face hub.
#[derive(Debug, Clone, Copy)]
pub struct Pretrained<'a> {
    /// The publisher.
    pub owner: &'a str,
    /// The model, which names its folder in the store too.
    pub name: &'a str,
    /// The commit.
    pub revision: &'a str,
    /// The length of the file.
    pub bytes: u64,
    /// Its SHA-256, in lower case.
    pub sha256: &'a str,
}

pub(crate) const DINOV2: Pretrained = Pretrained {
    owner: "facebook",
    name: "dinov2-small",
    revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    bytes: 88_249_960,
    sha256: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
};

pub(crate) const SAM: Pretrained = Pretrained {
    owner: "facebook",
    name: "sam2.1-hiera-tiny",
    revision: "de431c4043854a71d8101e17995dfe596bf101a5",
    bytes: 155_908_064,
    sha256: "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
};

/// Where pretrained files are kept, as `NAME/model.safetensors`.
#[derive(Debug, Clone)]
pub struct Store {
    /// The folder.
    pub folder: PathBuf,
    /// The hub that missing files come from; with `None`, nothing is downloaded.
    pub hub: Option<String>,
    /// The cache of the hub's own clients. A file that is there is used, and not downloaded again.
    pub hub_cache: Option<PathBuf>,
    /// How long a server may be silent before it is asked again.
    pub timeout: Duration,
    /// Follows each download, in bytes.
    pub progress: Progress,
}

/// One that is empty counts as unset.
fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

impl Store {
    /// The folder in `ECHOLITH_MODELS`. Otherwise it is `.cache/echolith` in the user's home, or if
    /// that is not there yet, `echolith` in `HF_HOME`. The hub's own settings are heeded:
    /// `HF_ENDPOINT`, `HF_HUB_OFFLINE`, `HF_HUB_CACHE` and `HF_HUB_DOWNLOAD_TIMEOUT`.
    pub fn cache() -> Result<Self> {
        let path = |name| variable(name).map(PathBuf::from);
        let text = |name| variable(name).map(|value| value.to_string_lossy().trim().to_owned());
        let in_home = |name| Some(std::env::home_dir()?.join(".cache").join(name));
        let folder = path("ECHOLITH_MODELS")
            .or(in_home("echolith").filter(|folder| folder.exists()))
            .or(path("HF_HOME").map(|home| home.join("echolith")))
            .or(in_home("echolith"));
        let homeless =
            || Error::Setting("set ECHOLITH_MODELS to a folder for the pretrained files".into());
        let offline = Self::offline(folder.ok_or_else(homeless)?);
        let is_offline = text("HF_HUB_OFFLINE")
            .is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()));
        let hub_home = path("HF_HOME").or(in_home("huggingface"));
        let timeout = text("HF_HUB_DOWNLOAD_TIMEOUT")
            .and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
        Ok(Self {
            hub: (!is_offline)
                .then(|| text("HF_ENDPOINT").unwrap_or("https://huggingface.co".into())),
            hub_cache: path("HF_HUB_CACHE").or(hub_home.map(|home| home.join("hub"))),
            timeout: timeout.unwrap_or(offline.timeout),
            ..offline
        })
    }

    /// A folder that holds the files already.
    pub fn offline(folder: impl Into<PathBuf>) -> Self {
        let (timeout, progress) = (Duration::from_secs(20), Progress::default());
        Self { folder: folder.into(), hub: None, hub_cache: None, timeout, progress }
    }

    /// The path of the file, once it is there and has the right checksum.
    pub fn fetch(&self, file: &Pretrained) -> Result<PathBuf> {
        let Pretrained { owner, name, revision, .. } = file;
        let path = self.path(file);
        let address = format!("{owner}/{name}/resolve/{revision}/model.safetensors");
        let cause = match File::open(&path) {
            Ok(stored) => {
                let advice = |cause| format!("{cause}; remove it, or fetch {address} again");
                check(&stored, file).map_err(|cause| Error::file(&path, advice(cause)))?;
                return Ok(path);
            }
            Err(cause) => cause,
        };
        let is_right = |path: &PathBuf| File::open(path).and_then(|own| check(&own, file)).is_ok();
        if let Some(cached) = self.in_hub_cache(file).find(is_right) {
            return Ok(cached);
        }
        let Some(hub) = self.hub.as_ref().filter(|_| cause.kind() == io::ErrorKind::NotFound)
        else {
            return Err(Error::file(
                &path,
                format_args!("{cause}; it is https://huggingface.co/{address}"),
            ));
        };
        self.download(format!("{}/{address}", hub.trim_end_matches('/')), &path, file)?;
        Ok(path)
    }

    /// Downloads those that are nowhere yet. It leaves the checksums of the others to [`Self::fetch`].
    pub(crate) fn fetch_missing(&self, files: &[Pretrained]) -> Result<()> {
        files
            .iter()
            .filter(|file| !self.path(file).exists() && self.in_hub_cache(file).next().is_none())
            .try_for_each(|file| self.fetch(file).map(drop))
    }

    fn path(&self, file: &Pretrained) -> PathBuf {
        self.folder.join(file.name).join("model.safetensors")
    }

    /// The file of each revision there, since any serves whose file is the same.
    fn in_hub_cache(&self, file: &Pretrained) -> impl Iterator<Item = PathBuf> {
        let snapshots = format!("models--{}--{}/snapshots", file.owner, file.name);
        let entries =
            self.hub_cache.as_ref().and_then(|cache| cache.join(snapshots).read_dir().ok());
        let paths = entries.into_iter().flatten().flatten();
        paths.map(|snapshot| snapshot.path().join("model.safetensors")).filter(|path| path.exists())
    }
}

fn check(stored: &File, file: &Pretrained) -> io::Result<()> {
    let mut hash = Sha256::new();
    io::copy(
        &mut io::BufReader::with_capacity(1 << 18, stored.take(file.bytes.saturating_add(1))),
        &mut hash,
    )?;
    if format!("{:x}", hash.finalize()) != file.sha256 {
        return Err(io::Error::other("the checksum is not that of the published file"));
    }
    Ok(())
}
