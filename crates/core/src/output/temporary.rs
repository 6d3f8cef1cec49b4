//! Files that do not have their name yet.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::{Builder, TempPath};

#[derive(Debug)]
pub(super) enum Temporary {
    /// It has no name at all, so that a killed job leaves nothing behind.
    #[cfg(target_os = "linux")]
    Open(File),
    Named(TempPath),
}

fn names() -> Builder<'static, 'static> {
    let mut names = Builder::new();
    names.prefix(".echolith-");
    names
}

#[cfg(target_os = "linux")]
fn handle(file: &File) -> String {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file))
}

impl Temporary {
    /// A new file in `folder`, once `fill` has succeeded on it, and what `fill` returned.
    pub fn filled<T>(
        folder: &Path,
        fill: impl FnOnce(&File) -> io::Result<T>,
    ) -> io::Result<(Self, T)> {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{Mode, OFlags, open};

            let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
            if let Ok(file) = open(folder, flags, Mode::from(0o666)).map(File::from)
                && Path::new(&handle(&file)).exists()
            {
                return fill(&file).map(|filled| (Self::Open(file), filled));
            }
        }
        // Opened here, since the library's own files are private to their owner.
        let file = names().make_in(folder, |name| File::create_new(name))?;
        fill(file.as_file()).map(|filled| (Self::Named(file.into_temp_path()), filled))
    }

    /// Closes it under a temporary name in the `folder` that it was made in.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn close(self, folder: &Path) -> io::Result<TempPath> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Open(file) => {
                use rustix::fs::{AtFlags, CWD, linkat};

                let link = |name: &Path| {
                    Ok(linkat(CWD, handle(&file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
                };
                Ok(names().make_in(folder, link)?.into_temp_path())
            }
            Self::Named(path) => Ok(path),
        }
    }
}
