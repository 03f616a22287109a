//! Loads what the open files are part of, and keeps the errors and notes of each until a file that
//! it read has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use petriplot_analysis::api::{ConvertOptions, Error, convert, loader_for};
use petriplot_analysis::convert::read_world;
use petriplot_engine::trace::TraceFile;
use petriplot_engine::{Diagnostic, Files, LoadError, Loader};
use petriplot_syntax::source::{Problems, Sources};

use crate::document::{Document, Format, Key, Target};
use crate::overlay::Overlay;
use crate::settings::Settings;
use crate::survey::{Job, Note, Report};
use crate::workspace::Workspace;

/// A plot with its episodes, a scenario with its plot, or bindings with their draft and world.
pub struct Story {
    path: PathBuf,
    /// No other loading has this number.
    revision: u64,
    /// The files that loading looked for, as it spelt them.
    asked: BTreeMap<PathBuf, Key>,
    pub diagnostics: Vec<Diagnostic>,
    /// By the file and the offset of what they are about.
    notes: BTreeMap<(Key, usize), Note>,
    needs_survey: bool,
}

#[derive(Default)]
pub struct Stories {
    /// By their outermost file.
    all: BTreeMap<Key, Story>,
    revisions: u64,
    /// The file that was last opened or edited. Its story is surveyed first.
    pub focus: Option<Key>,
}

impl Stories {
    pub fn iter(&self) -> impl Iterator<Item = &Story> {
        self.all.values()
    }

    pub fn notes_in<'a>(&'a self, file: &'a Key) -> impl Iterator<Item = &'a Note> {
        let first = self.iter().find(|it| it.notes().any(|(key, _)| key == file));
        first.into_iter().flat_map(Story::notes).filter(move |it| it.0 == file).map(|it| it.1)
    }

    /// Drops all that was known from that file.
    pub fn forget(&mut self, file: &Key) {
        self.all.retain(|key, story| key != file && !story.reads(file));
    }

    pub fn forget_all(&mut self) {
        self.all.clear();
    }

    /// Loads a story for each open file that has none, and drops those that no open file is in.
    pub fn load(&mut self, workspace: &mut Workspace) {
        let (mut wanted, mut placed) = (BTreeMap::new(), BTreeSet::new());
        let buffers: Vec<_> = workspace.buffers().cloned().collect();
        for buffer in &buffers {
            if placed.contains(&buffer.key) {
                continue;
            }
            let project = workspace.project(buffer);
            for member in project.documents().filter(|it| workspace.is_open(&it.key)) {
                placed.insert(member.key.clone());
                // Of several stories that use a template, those that are open count, or else one.
                let mut outermost = project.outermost(member);
                outermost.sort_by_key(|it| !workspace.is_open(&it.key));
                for story in project.documents().filter(|it| it.key == outermost[0].key) {
                    wanted.insert(story.key.clone(), Arc::clone(story));
                }
            }
        }
        self.all.retain(|key, _| wanted.contains_key(key));
        for (key, document) in wanted.into_iter().filter(|it| it.1.format.is_some()) {
            self.all.entry(key).or_insert_with(|| {
                self.revisions += 1;
                Story::load(workspace, &document, self.revisions)
            });
        }
    }

    /// The revision that is to be surveyed next.
    pub fn wanted(&self) -> Option<u64> {
        self.next().map(|it| it.revision)
    }

    pub fn revision_of(&self, file: &Key) -> Option<u64> {
        self.all.get(file).map(|it| it.revision)
    }

    fn next(&self) -> Option<&Story> {
        let has_focus = |it: &Story| self.focus.as_ref().is_some_and(|file| it.reads(file));
        self.iter().filter(|it| it.needs_survey).max_by_key(|it| (has_focus(it), it.revision))
    }

    pub fn job(&self, workspace: &mut Workspace, settings: &Settings) -> Option<Job> {
        let story = self.next()?;
        let text = |path: &PathBuf| Some((path.clone(), workspace.document(path)?.text().into()));
        let files = story.asked.keys().filter_map(text).collect();
        Some(Job::new(story.revision, story.path.clone(), files, settings.clone()))
    }

    /// Returns whether there is anything new to show. A report on an earlier revision is dropped.
    pub fn receive(&mut self, report: Report) -> bool {
        let story = self.all.values_mut().find(|it| it.revision == report.revision);
        let Some(story) = story else { return false };
        story.needs_survey &= !report.is_last;
        let is_news = !report.notes.is_empty();
        for note in report.notes {
            if let Some(file) = story.asked.get(&note.file) {
                story.notes.insert((file.clone(), note.range.start), note);
            }
        }
        is_news
    }
}

impl Story {
    fn load(workspace: &Workspace, document: &Document, revision: u64) -> Self {
        let files = Arc::new(workspace.files());
        let loaded = load(&files, document);
        let keyed = |path: PathBuf| (path.clone(), workspace.key(&path));
        Self {
            path: document.path.clone(),
            revision,
            asked: files.asked().into_iter().map(keyed).collect(),
            needs_survey: loaded.is_ok() && document.format == Some(Format::Plot),
            diagnostics: loaded.unwrap_or_else(|error| error.diagnostics().into()),
            notes: BTreeMap::new(),
        }
    }

    fn reads(&self, file: &Key) -> bool {
        self.asked.values().any(|it| it == file)
    }

    fn notes(&self) -> impl Iterator<Item = (&Key, &Note)> {
        self.notes.iter().map(|((file, _), note)| (file, note))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Loads `document` as the commands do, and returns its warnings.
pub fn load(files: &Arc<Overlay>, document: &Document) -> Result<Vec<Diagnostic>, LoadError> {
    let (shared, path): (Arc<dyn Files>, _) = (files.clone(), &document.path);
    match (document.format, document.link(&Target::Plot)) {
        (Some(Format::Plot), _) => {
            Ok(Loader::new().shared_files(shared).load(path)?.warnings().into())
        }
        (Some(Format::Scenario), _) => {
            let file = TraceFile::load(&*shared, path)?;
            file.trace(&loader_for(&file)?.shared_files(shared).load(file.plot()?)?.net)?;
            Ok(Vec::new())
        }
        (Some(Format::Bindings), Some(draft)) => {
            let mut options = ConvertOptions::default();
            options.bindings = Some(path.clone());
            match convert(&Loader::new().shared_files(shared).load(&draft.path)?, &options) {
                Ok(report) => Ok(report.warnings),
                Err(Error::File(error)) => Err(error),
                Err(_) => Ok(Vec::new()),
            }
        }
        // A world with no bindings, or bindings with no draft.
        (format, _) => {
            let (mut sources, mut problems) = (Sources::default(), Problems::default());
            let file = sources.read(&*shared, path)?;
            if format == Some(Format::World) {
                read_world(&sources, file, &mut problems).map_err(|it| sources.refuse(it))?;
            } else {
                let mut root = petriplot_syntax::form::parse(&sources, file, &mut problems).root;
                Format::Bindings.shape().enforce(&mut root, &mut problems);
            }
            sources.judge(problems)
        }
    }
}
