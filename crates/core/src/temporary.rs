//! Files under a temporary name.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::{Builder, TempPath};

/// A new file in `folder`, once `fill` has succeeded on it.
///
/// Where the system allows, it has no name until then, so that a killed job leaves nothing behind.
pub(crate) fn filled(
    folder: &Path,
    fill: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<TempPath> {
    let mut names = Builder::new();
    names.prefix(".echolith-");
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
        use std::os::fd::AsRawFd;

        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(file) = open(folder, flags, Mode::from(0o666)).map(File::from)
            && let handle = format!("/proc/self/fd/{}", file.as_raw_fd())
            && Path::new(&handle).exists()
        {
            fill(&file)?;
            let link = |name: &Path| Ok(linkat(CWD, &handle, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
            return Ok(names.make_in(folder, link)?.into_temp_path());
        }
    }
    // Opened here, since the library's own files are private to their owner.
    let file = names.make_in(folder, |name| File::create_new(name))?;
    fill(file.as_file())?;
    Ok(file.into_temp_path())
}
