//! Why a request was not answered.

use echolith::{ErrorKind, Setting, SettingError};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// The libraries refused the work.
    Refused(echolith::Error),
    /// The edits have changed since the page last saw them.
    Stale,
    /// What it asks for has left the memory.
    Gone,
}

impl<E: Into<echolith::Error>> From<E> for Failure {
    fn from(cause: E) -> Self {
        Self::Refused(cause.into())
    }
}

pub fn refusal(message: impl Into<String>) -> echolith::Error {
    SettingError::from(message.into()).into()
}

impl Failure {
    /// The HTTP status, a word for the page to act on, and a message for its user.
    pub fn parts(&self) -> (u16, &'static str, String) {
        match self {
            Self::Stale => (
                409,
                "stale",
                "The edits were changed in another tab, so this change was not made.".into(),
            ),
            Self::Gone => (410, "gone", "This is no longer in memory.".into()),
            Self::Refused(cause) => {
                let kind = match cause.kind() {
                    ErrorKind::Cancelled => "cancelled",
                    ErrorKind::Needs(Setting::Force) => "occupied",
                    _ => "refused",
                };
                (422, kind, cause.to_string())
            }
        }
    }
}
