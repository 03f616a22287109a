//! The machine's own files. No other part of the library opens one.

#![allow(clippy::disallowed_methods, reason = "this is the host that callers hand in")]

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use petriplot_syntax::source::Files;

/// The files on the machine's disks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(std::fs::File::open(path)?))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let real = path.canonicalize()?;
        // A pipe or a device could be read for ever.
        if real.is_file() { Ok(real) } else { Err(io::Error::other("it is not a file")) }
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}
