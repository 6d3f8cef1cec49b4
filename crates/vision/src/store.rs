//! The folder of pretrained files, and their download.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use echolith_core::output::Destination;
use echolith_core::{Cancelled, Progress, output};
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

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
    /// Follows each download, in bytes.
    pub progress: Progress,
}

impl Store {
    /// The folder in `ECHOLITH_MODELS`, or else `.cache/echolith` in the user's home. Missing files
    /// come from the hub in `HF_ENDPOINT`, or else from huggingface.co.
    pub fn cache() -> Result<Self> {
        let named = std::env::var_os("ECHOLITH_MODELS").filter(|name| !name.is_empty());
        let folder = named
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".cache/echolith")));
        let homeless =
            || Error::Setting("set ECHOLITH_MODELS to a folder for the pretrained files".into());
        let hub = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        Ok(Self { hub: Some(hub), ..Self::offline(folder.ok_or_else(homeless)?) })
    }

    /// A folder that holds the files already.
    pub fn offline(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), hub: None, progress: Progress::default() }
    }

    /// The path of the file, once it is there and has the right checksum.
    pub fn fetch(&self, file: &Pretrained) -> Result<PathBuf> {
        let Pretrained { owner, name, revision, .. } = file;
        let path = self.folder.join(name).join("model.safetensors");
        let address = format!("{owner}/{name}/resolve/{revision}/model.safetensors");
        match (std::fs::File::open(&path), &self.hub) {
            (Ok(stored), _) => copy_checked(stored, &mut io::sink(), file, &Progress::default())
                .map_err(|cause| {
                    Error::file(&path, format_args!("{cause}; remove it, or fetch {address} again"))
                })?,
            (Err(cause), Some(hub)) if cause.kind() == io::ErrorKind::NotFound => {
                self.download(format!("{}/{address}", hub.trim_end_matches('/')), &path, file)?;
            }
            (Err(cause), _) => {
                return Err(Error::file(
                    &path,
                    format_args!("{cause}; it is https://huggingface.co/{address}"),
                ));
            }
        }
        Ok(path)
    }

    fn download(&self, url: String, path: &Path, file: &Pretrained) -> Result<()> {
        // The system's certificates, so that a company's proxy is trusted as it is in a browser.
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        let agent = ureq::Agent::config_builder()
            .tls_config(tls)
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_body(Some(Duration::from_secs(3600)))
            .build()
            .new_agent();
        let written = output::write(Destination::new(path).known(), &[], |out| {
            self.progress.report(0, file.bytes).map_err(io::Error::other)?;
            let response = agent.get(&url).call().map_err(io::Error::other)?;
            copy_checked(response.into_body().into_reader(), out, file, &self.progress)
        });
        match written {
            Err(output::Error::Write { cause, .. })
                if cause.get_ref().is_some_and(|inner| inner.is::<Cancelled>()) =>
            {
                Err(Cancelled.into())
            }
            Err(output::Error::Write { path, cause }) => {
                Err(Error::Download { url, path, cause: cause.to_string() })
            }
            other => Ok(other?),
        }
    }
}

fn copy_checked(
    from: impl Read,
    to: &mut dyn Write,
    file: &Pretrained,
    progress: &Progress,
) -> io::Result<()> {
    let (mut from, mut hash) = (from.take(file.bytes.saturating_add(1)), Sha256::new());
    let (mut buffer, mut done) = (vec![0; 1 << 18], 0);
    while let count @ 1.. = from.read(&mut buffer)? {
        hash.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
        done += count as u64;
        progress.report(done, file.bytes).map_err(io::Error::other)?;
    }
    if format!("{:x}", hash.finalize()) != file.sha256 {
        return Err(io::Error::other("the checksum is not that of the published file"));
    }
    Ok(())
}
