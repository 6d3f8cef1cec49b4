//! What keeps the parts of a job from being joined.

use std::fmt;
use std::path::PathBuf;

/// The most faults that one message spells out.
const NAMED: usize = 1000;

/// One thing that is wrong with a set of parts.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// No file holds this part, such as `shard 2/8`.
    #[error("missing: {0}")]
    Missing(String),
    /// Two files hold one part.
    #[error("repeated: {part} is in both {} and {}", first.display(), second.display())]
    Repeated {
        /// The part.
        part: String,
        /// The file that was met first.
        first: PathBuf,
        /// The other.
        second: PathBuf,
    },
    /// A file cannot be read, or is not as it was written.
    #[error("damaged: {}: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file belongs to another job, or to none.
    #[error("foreign: {}: {cause}", path.display())]
    Foreign {
        /// The file.
        path: PathBuf,
        /// What sets it apart.
        cause: String,
    },
}

/// Everything that is wrong with a set of parts. Nothing was written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Faults(pub Vec<Fault>);

impl Faults {
    /// An error unless there are none.
    pub fn check(faults: Vec<Fault>) -> Result<(), Self> {
        if faults.is_empty() { Ok(()) } else { Err(Self(faults)) }
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the parts cannot be merged")?;
        self.0.iter().take(NAMED).try_for_each(|fault| write!(f, "\n  {fault}"))?;
        if self.0.len() > NAMED { f.write_str("\n  and more") } else { Ok(()) }
    }
}
