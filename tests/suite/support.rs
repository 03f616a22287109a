//! Runs the program.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }
}

/// Runs the program in the root of the repository.
pub fn petriplot(arguments: &[&str]) -> Output {
    run_in(Path::new(env!("CARGO_MANIFEST_DIR")), arguments)
}

fn run_in(folder: &Path, arguments: &[&str]) -> Output {
    let output = assert_cmd::cargo_bin_cmd!("petriplot")
        .current_dir(folder)
        .args(arguments)
        .output()
        .unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!err.contains("panicked"), "{err}");
    Output { status: output.status.code().unwrap(), out, err }
}

/// The files with that extension in a folder of the repository. There must be some.
pub fn files_in(folder: &str, extension: &str) -> Vec<String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == extension));
    // With the same slash on every system, since messages quote it.
    let mut files: Vec<String> =
        paths.map(|path| format!("{folder}/{}", path.file_name().unwrap().display())).collect();
    assert!(!files.is_empty(), "{folder}");
    files.sort();
    files
}

/// An empty folder to work in.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With `story.xml` in it, a plot around `inside`.
    pub fn with_plot(inside: &str) -> Self {
        let desk = Self::new();
        desk.write("story.xml", format!("<plot version=\"1\">{inside}</plot>"));
        desk
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(file), contents).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn petriplot(&self, arguments: &[&str]) -> Output {
        run_in(self.0.path(), arguments)
    }
}
