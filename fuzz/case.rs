//! One input of a fuzzer: a few files, each after a line `==== NAME`.

use std::path::PathBuf;

const MARK: &[u8] = b"\n==== ";

/// The first file chooses the reader, and the others lie beside it.
#[derive(Clone, Default)]
pub struct Case(pub Vec<(&'static str, Vec<u8>)>);

impl Case {
    pub fn of(name: &'static str, content: impl AsRef<[u8]>) -> Self {
        Self::default().with(name, content)
    }

    pub fn with(mut self, name: &'static str, content: impl AsRef<[u8]>) -> Self {
        self.0.push((name, content.as_ref().into()));
        self
    }

    /// Only `names` are taken, so that no input can choose where a file is written.
    pub fn from_bytes(bytes: &[u8], names: &'static str) -> Self {
        let marks =
            (0..bytes.len()).filter(|&at| bytes[at] == b'\n' && bytes[at..].starts_with(MARK));
        let borders = Vec::from_iter(marks.chain([bytes.len()]));
        let file = |part: &[usize]| {
            let rest = &bytes[part[0] + MARK.len()..part[1]];
            names.split(' ').find_map(|name| {
                Some((name, rest.strip_prefix(name.as_bytes())?.strip_prefix(b"\n")?.into()))
            })
        };
        Self(borders.windows(2).filter_map(file).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0
            .iter()
            .flat_map(|(name, bytes)| [MARK, name.as_bytes(), b"\n", bytes].concat())
            .collect()
    }

    pub fn first(&self) -> (&'static str, &[u8]) {
        self.0.first().map_or(("", &[]), |(name, bytes)| (name, bytes))
    }

    pub fn get(&self, wanted: &str) -> &[u8] {
        self.0.iter().find(|(name, _)| *name == wanted).map_or(&[], |(_, bytes)| bytes)
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(self.get(name)).into()
    }

    /// Writes the files into the emptied scratch folder, and returns that.
    pub fn write(&self) -> PathBuf {
        let folder = scratch();
        for (name, bytes) in &self.0 {
            let path = folder.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        folder
    }
}

/// An empty folder, in place of the last one.
pub fn scratch() -> PathBuf {
    let folder = crate::SCRATCH.join("case");
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// What one of our writers puts in a file of this name.
pub fn written<T, E: std::fmt::Debug>(
    name: &str,
    write: impl FnOnce(&std::path::Path) -> Result<T, E>,
) -> Vec<u8> {
    let path = scratch().join(name);
    write(&path).unwrap();
    std::fs::read(path).unwrap()
}
