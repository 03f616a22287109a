//! The files that were read, and spans within them.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::decode::decode;
use super::xml::Element;
use super::{Diagnostic, Files, LoadError, MapOptions, Problem, Problems};
use crate::form::Form;

/// The largest file that is read. It also keeps every offset within a `u32`.
const MAX_FILE_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A stretch of a file's decoded text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The part of this span at `range`, counted from its start.
    pub fn part(self, range: Range<usize>) -> Self {
        let at = |offset: usize| (self.start as usize + offset).min(self.end as usize);
        Self::new(self.file, at(range.start)..at(range.end))
    }
}

#[derive(Debug)]
pub struct File {
    pub name: String,
    pub text: String,
    /// XML also for a file that is neither.
    pub form: Form,
    /// For the few who look at it again after loading.
    pub(crate) tree: OnceLock<Element>,
    /// Files that this one names are looked for beside this path. `name` is only for messages.
    path: PathBuf,
    line_starts: Vec<u32>,
}

impl File {
    /// The number, from 1, of the line at `offset`, and that line's extent without its end.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let number = self.line_starts.partition_point(|&start| start as usize <= offset);
        let start = self.line_starts[number - 1] as usize;
        let end = self.line_starts.get(number).map_or(self.text.len(), |&next| next as usize);
        (number, start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len())
    }
}

/// All the files and options that went into one plot.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<File>>,
    /// The values that its parameters were given from outside, by name.
    pub settings: Vec<(String, String)>,
    pub map: MapOptions,
    /// Whether a final plot's stand-ins answer for its world.
    pub draft_stands_in: bool,
    /// The save that its plays go on from.
    pub save: Option<FileId>,
}

impl Sources {
    pub fn with_settings(settings: Vec<(String, String)>) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Gives a parameter its value, in place of any given before.
    pub fn set(&mut self, parameter: &str, value: &str) {
        self.settings.retain(|(name, _)| name != parameter);
        self.settings.push((parameter.into(), value.into()));
        self.settings.sort();
    }

    /// The plot's own file, which is the first, a map's scripts and the save.
    pub fn without_episodes(&self) -> Self {
        let FileId(last) = self.map.scripts.max(self.save).unwrap_or_default();
        Self { files: self.files[..=last as usize].into(), ..self.clone() }
    }

    pub fn read(&mut self, files: &dyn Files, path: &Path) -> Result<FileId, LoadError> {
        let name = path.display().to_string();
        let bytes = bytes_of(files, path).map_err(|cause| LoadError::unreadable(&name, &cause))?;
        self.keep(&name, path, &bytes).map_err(|problem| self.refuse(problem))
    }

    /// Reads a file that another one names, at `span`.
    pub fn read_for(
        &mut self,
        files: &dyn Files,
        path: &Path,
        span: Span,
    ) -> Result<FileId, Problem> {
        let name = path.display().to_string();
        let unread = |cause| Problem::error(span, format!("cannot read `{name}`: {cause}"));
        self.keep(&name, path, &bytes_of(files, path).map_err(unread)?)
    }

    /// Decodes `bytes` and keeps them as the file `name`.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<FileId, LoadError> {
        self.keep(name, Path::new(name), bytes).map_err(|problem| self.refuse(problem))
    }

    fn keep(&mut self, name: &str, path: &Path, bytes: &[u8]) -> Result<FileId, Problem> {
        let file = FileId(self.files.len() as u32);
        let (text, problem) = if bytes.len() > MAX_FILE_BYTES {
            let message = format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
            (String::new(), Some(Problem::limit(Span::new(file, 0..0), message)))
        } else {
            decode(file, bytes)
        };
        self.files.push(Arc::new(File {
            name: name.into(),
            path: path.to_owned(),
            line_starts: line_starts(&text),
            form: Form::of(name, &text).unwrap_or(Form::Xml),
            tree: OnceLock::new(),
            text,
        }));
        problem.map_or(Ok(file), Err)
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.file(file).path
    }

    pub fn file(&self, file: FileId) -> &Arc<File> {
        &self.files[file.0 as usize]
    }

    pub fn form(&self, file: FileId) -> Form {
        self.file(file).form
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name.as_str())
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.text.as_str())
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or_default()
    }

    pub fn line(&self, span: Span) -> usize {
        self.file(span.file).line_at(span.range().start).0
    }

    /// `file:line`, as editors and terminals link it.
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.file(span.file).name, self.line(span))
    }

    /// The error for a problem after which nothing more can be read.
    pub fn refuse(&self, problem: Problem) -> LoadError {
        LoadError::new(vec![Diagnostic::new(problem, self)])
    }

    /// The same, for `problems` that have an error among them.
    pub fn refuse_all(&self, problems: Problems) -> LoadError {
        LoadError::new(problems.into_sorted().map(|it| Diagnostic::new(it, self)).collect())
    }

    /// The errors if there are any, or else the warnings. Warnings are left out beside errors,
    /// since most would be caused by them.
    pub fn judge(&self, problems: Problems) -> Result<Vec<Diagnostic>, LoadError> {
        let failed = problems.has_errors();
        let found = problems.into_sorted().map(|problem| Diagnostic::new(problem, self)).collect();
        if failed { Err(LoadError::new(found)) } else { Ok(found) }
    }
}

fn bytes_of(files: &dyn Files, path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    files.open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn line_starts(text: &str) -> Vec<u32> {
    let bytes = text.as_bytes();
    let ends_line = |&at: &usize| {
        bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
    };
    std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1)).collect()
}
