//! Where a command's result goes: to a file, or else to standard output.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;

use super::exit::Failure;
use super::output::{Existing, print, write_file};
use crate::source::Sources;

#[derive(Args)]
pub struct Destination {
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

impl Destination {
    /// For a command that names its files with options of its own.
    pub fn forced(force: bool) -> Self {
        Self { output: None, force }
    }

    pub fn write(&self, text: &str, inputs: &Sources) -> Result<(), Failure> {
        match &self.output {
            Some(path) => write_file(path, text.as_bytes(), self.permit(path, inputs)?),
            None => print(text),
        }
    }

    /// As [`Self::permit_result`], where a file with this `start` is an earlier result.
    pub fn permit_again(
        &self,
        path: &Path,
        start: &str,
        inputs: &Sources,
    ) -> Result<Existing, Failure> {
        let mut found = vec![0; start.len()];
        let is_ours = path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok()
            && found == start.as_bytes();
        self.permit_result(path, is_ours, inputs)
    }

    /// As [`Self::permit`], for asking before the work is done. An earlier result is replaced.
    pub fn permit_result(
        &self,
        path: &Path,
        is_earlier_result: bool,
        inputs: &Sources,
    ) -> Result<Existing, Failure> {
        if path.parent().is_some_and(|it| !it.as_os_str().is_empty() && !it.is_dir()) {
            return Err(Failure::Usage(format!("the folder of {} does not exist", path.display())));
        }
        Self::forced(self.force || is_earlier_result).permit(path, inputs)
    }

    /// Whether `path` may be written. One of the `inputs` never may.
    pub fn permit(&self, path: &Path, inputs: &Sources) -> Result<Existing, Failure> {
        let Ok(real) = path.canonicalize() else { return Ok(Existing::Keep) };
        let is_it = |name: &str| Path::new(name).canonicalize().is_ok_and(|input| input == real);
        let objection = if inputs.names().any(is_it) {
            "is an input; choose another name"
        } else if !real.is_file() {
            "is not a file; choose another name"
        } else if !self.force {
            "exists already; choose another name, or replace it with --force"
        } else {
            return Ok(Existing::Replace);
        };
        Err(Failure::Usage(format!("{} {objection}", path.display())))
    }
}
