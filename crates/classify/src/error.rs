/// Why data, settings or a stored classifier were refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The cause, in words.
    #[error("{0}")]
    Refused(String),
    /// The search was stopped.
    #[error(transparent)]
    Cancelled(#[from] echolith_core::Cancelled),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Refuses with `message` unless `holds`.
pub(crate) fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Refused(message.into())) }
}
