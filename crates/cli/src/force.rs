use std::path::PathBuf;

use echolith::{Destination, output};

/// The option of every command that writes.
#[derive(clap::Args, Clone, Copy)]
pub struct Force {
    /// Replace files that Echolith did not write, that were changed since, or that are write-protected
    #[arg(long, overrides_with = "force")]
    pub force: bool,
}

impl Force {
    pub fn file(self, path: impl Into<PathBuf>) -> Destination {
        Destination::new(path).force(self.force)
    }

    /// A file whose folder is found to be writable now, before the work.
    pub fn checked_file(self, path: impl Into<PathBuf>) -> anyhow::Result<Destination> {
        let file = self.file(path);
        output::check_folder(output::folder_of(file.path()))?;
        Ok(file)
    }

    /// A folder that is found to be writable now, before the work.
    pub fn folder(self, path: impl Into<PathBuf>) -> anyhow::Result<Destination> {
        let folder = self.file(path);
        let path = folder.path();
        anyhow::ensure!(!path.is_file(), "{}: this is a file; -o names a folder", path.display());
        output::check_folder(path)?;
        Ok(folder)
    }

    pub fn optional_folder(
        self,
        path: Option<impl Into<PathBuf>>,
    ) -> anyhow::Result<Option<Destination>> {
        path.map(|path| self.folder(path)).transpose()
    }
}
