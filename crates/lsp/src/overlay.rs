//! The editor's unsaved text, laid over the files on the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use petriplot_syntax::source::Files;

use crate::document::{Document, Key};

/// Before text that is decoded already, so that an XML declaration has no say in it.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Overlay {
    disk: Arc<dyn Files>,
    buffers: BTreeMap<Key, Arc<Document>>,
    asked: Mutex<BTreeSet<PathBuf>>,
}

impl Overlay {
    pub fn new(disk: Arc<dyn Files>, buffers: BTreeMap<Key, Arc<Document>>) -> Self {
        Self { disk, buffers, asked: Mutex::default() }
    }

    /// Every path that was looked for, whether or not a file was there.
    pub fn asked(&self) -> BTreeSet<PathBuf> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn buffer(&self, path: &Path) -> Option<&Document> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        self.buffers.get(&Key::of(&*self.disk, path)).map(|it| &**it)
    }
}

impl Files for Overlay {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match self.buffer(path) {
            Some(it) => Ok(Box::new(BYTE_ORDER_MARK.as_bytes().chain(it.text().as_bytes()))),
            None => self.disk.open(path),
        }
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        match self.buffer(path) {
            Some(buffer) => Ok(buffer.key.0.clone()),
            None => self.disk.real_path(path).map(|real| crate::paths::normal(&real)),
        }
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        self.disk.names_in(folder)
    }
}
