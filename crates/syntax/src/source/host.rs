//! Where files come from. Nothing in this crate opens one by itself.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::plot::Name;

/// The files that a plot is read from: a disk, an editor's buffers or a game's asset pack.
pub trait Files: Send + Sync {
    /// Opens the file at `path`.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// The one path that stands for a file, however it is spelt. An episode that is used twice is
    /// known by this. Unless overridden, it resolves `.` and `..`.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(resolved(path))
    }

    /// The names of the files in a folder, from which a hint is made for a misspelt one.
    fn names_in(&self, _folder: &Path) -> Vec<String> {
        Vec::new()
    }
}

/// Files that are held in memory, by path. Either slash parts a path.
#[derive(Clone, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Arc<[u8]>>);

impl MemoryFiles {
    /// With no file in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, in place of any with that path.
    pub fn insert(&mut self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        self.0.insert(resolved(path.as_ref()), contents.as_ref().into());
    }
}

impl<P: AsRef<Path>, C: AsRef<[u8]>> FromIterator<(P, C)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        let mut all = Self::new();
        files.into_iter().for_each(|(path, contents)| all.insert(path, contents));
        all
    }
}

impl Files for MemoryFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match self.0.get(&resolved(path)) {
            Some(contents) => Ok(Box::new(&**contents)),
            None => Err(io::Error::new(
                io::ErrorKind::NotFound,
                "it is not among the files that were handed over",
            )),
        }
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.open(path).map(|_| resolved(path))
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let folder = resolved(folder);
        let inside = self.0.keys().filter(|path| path.parent() == Some(&folder));
        inside.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect()
    }
}

/// The path without `.` and `..`. Windows spells paths with backslashes, and macOS decomposes accents.
fn resolved(path: &Path) -> PathBuf {
    let path = PathBuf::from(Name::normal(&path.to_string_lossy()).replace('\\', "/"));
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}
