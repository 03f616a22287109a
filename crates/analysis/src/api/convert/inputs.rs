//! The files of a conversion, as they are read from where the draft came from.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use petriplot_engine::Plot;
use petriplot_syntax::plot::World;
use petriplot_syntax::source::{Diagnostic, FileId, Files, LoadError, Problem, Problems, Sources};

use crate::api::Error;
use crate::convert::{Bindings, Draft, blank, read_world};

pub struct Inputs {
    pub draft: Draft,
    pub bindings_path: PathBuf,
    pub sources: Sources,
    pub problems: Problems,
}

/// The plot's path with another extension.
fn beside(plot: &Plot, extension: &str) -> PathBuf {
    plot.net.sources.path(plot.written.span.file).with_extension(extension)
}

impl Inputs {
    pub fn new(plot: &Plot, bindings: Option<&Path>) -> Result<Self, LoadError> {
        Ok(Self {
            draft: Draft::new(plot.clone(), (*plot.written).clone())?,
            bindings_path: bindings.map_or_else(|| beside(plot, "bindings.xml"), Into::into),
            sources: plot.net.sources.clone(),
            problems: Problems::default(),
        })
    }

    fn files(&self) -> &dyn Files {
        &*self.draft.plot.files
    }

    /// Opens it only if it is a plain file, since a pipe can be read but once.
    fn open(&self, path: &Path) -> std::io::Result<Box<dyn Read + '_>> {
        self.files().real_path(path).and_then(|_| self.files().open(path))
    }

    pub fn is_missing(&self, path: &Path) -> bool {
        self.open(path).is_err_and(|cause| cause.kind() == ErrorKind::NotFound)
    }

    pub fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(path).ok()?.read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    pub fn blank_bindings(&mut self, way_to_world: Option<&str>) -> Result<FileId, LoadError> {
        let usual = beside(&self.draft.plot, "world.xml");
        let usual = usual.file_name().unwrap_or_default().to_string_lossy();
        self.sources.add("the new bindings", blank(way_to_world.unwrap_or(&usual)).as_bytes())
    }

    pub fn open_bindings(&mut self) -> Result<FileId, Error> {
        let path = &self.bindings_path;
        let read = self.sources.read(&*self.draft.plot.files, path);
        read.map_err(|error| match self.is_missing(path) {
            true => Error::Options(format!("there is no {}; write it with --init", path.display())),
            false => error.into(),
        })
    }

    pub fn bindings(&mut self, file: FileId) -> Result<Bindings, LoadError> {
        let bindings = Bindings::read(&self.sources, file, &self.draft, &mut self.problems);
        let bindings = bindings.map_err(|problem| self.sources.refuse(problem))?;
        // What a slip has left out would only be reported again, as unbound.
        if self.problems.has_errors() {
            self.take_warnings()?;
        }
        Ok(bindings)
    }

    pub fn world_path(&self, bindings: &Bindings) -> PathBuf {
        self.bindings_path.with_file_name(&bindings.world.text)
    }

    pub fn open_world(&mut self, bindings: &Bindings) -> Result<FileId, LoadError> {
        let path = self.world_path(bindings);
        if self.files().real_path(&path).is_err() {
            let problem =
                Problem::error(bindings.world.span, format!("no file {}", path.display()));
            return Err(self.sources.refuse(problem.hint("the path starts in this file's folder")));
        }
        self.sources.read(&*self.draft.plot.files, &path)
    }

    pub fn world(&mut self, file: FileId) -> Result<World, LoadError> {
        let world = read_world(&self.sources, file, &mut self.problems);
        world.map_err(|problem| self.sources.refuse(problem))
    }

    /// The problems so far, which are the error if any is worse than a warning.
    pub fn take_warnings(&mut self) -> Result<Vec<Diagnostic>, LoadError> {
        self.sources.judge(std::mem::take(&mut self.problems))
    }
}
