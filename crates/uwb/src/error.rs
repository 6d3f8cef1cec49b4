use std::net::SocketAddr;
use std::path::{Path, PathBuf};

/// Why a file, a setting or a radar could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read, or does not hold what it should.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The line, if there is one, and the fault.
        cause: String,
    },
    /// A setting makes no sense, alone or for this data.
    #[error("{0}")]
    Setting(String),
    /// The exchange with a radar failed.
    #[error("{address}: {cause}")]
    Link {
        /// The radar, or the replay server.
        address: SocketAddr,
        /// What went wrong.
        cause: String,
    },
    /// An output was not written.
    #[error(transparent)]
    Output(#[from] echolith_core::output::Error),
    /// A filter refused.
    #[error(transparent)]
    Signal(#[from] echolith_signal::Error),
    /// Training was refused or stopped.
    #[error(transparent)]
    Classify(#[from] echolith_classify::Error),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Refuses with `message` unless `holds`.
pub(crate) fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting(message.into())) }
}

/// Reads a text file of up to 1 GiB, and puts its name to any fault that `parse` finds.
pub(crate) fn parse_file<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T> {
    let too_large = "the file is larger than 1 GiB; split it";
    let read = || {
        let text = echolith_core::input::read_text(path, 1 << 30);
        parse(&text.map_err(|cause| cause.to_string())?.ok_or(too_large)?)
    };
    read().map_err(|cause| Error::File { path: path.into(), cause })
}
