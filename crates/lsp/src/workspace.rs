//! The files that are open, and those around them on the disk.
//!
//! An episode does not say who uses it, nor a plot which scenarios test it. So the editor's folders
//! are searched for such files, and their links are kept.

use std::collections::{BTreeMap, VecDeque};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Uri;
use petriplot_syntax::source::{FileId, Files, Sources, decode};

use crate::document::{Document, Format, Key};
use crate::overlay::Overlay;
use crate::paths::{normal, path_of, uri_of};
use crate::project::Project;

/// A search goes from the top down, and ends after so many files and folders.
const MAX_ENTRIES: usize = 20_000;
/// What compilers, package managers and game engines fill.
const PASSED_OVER: [&str; 7] =
    ["node_modules", "target", "Library", "Temp", "obj", "Intermediate", "DerivedDataCache"];
/// Of an XML file, this much is read to tell whether it is one of ours.
const HEAD_BYTES: u64 = 16 << 10;

pub struct Workspace {
    disk: Arc<dyn Files>,
    pub folders: Vec<PathBuf>,
    buffers: BTreeMap<Key, Arc<Document>>,
    /// As they were when last read. None of them is open.
    saved: BTreeMap<Key, Arc<Document>>,
    is_searched: bool,
}

impl Workspace {
    pub fn new(disk: Arc<dyn Files>) -> Self {
        let (folders, buffers, saved) = Default::default();
        Self { disk, folders, buffers, saved, is_searched: false }
    }

    pub fn key(&self, path: &Path) -> Key {
        Key::of(&*self.disk, path)
    }

    pub fn files(&self) -> Overlay {
        self.files_with([])
    }

    /// The files as they would be with these in them.
    pub fn files_with(&self, edited: impl IntoIterator<Item = Arc<Document>>) -> Overlay {
        let mut buffers = self.buffers.clone();
        buffers.extend(edited.into_iter().map(|it| (it.key.clone(), it)));
        Overlay::new(Arc::clone(&self.disk), buffers)
    }

    /// The open files that the server understands.
    pub fn buffers(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.buffers.values().filter(|it| it.format.is_some())
    }

    pub fn buffer(&self, uri: &Uri) -> Option<Arc<Document>> {
        self.buffers().find(|it| it.uri == *uri).cloned()
    }

    /// Of any open file, since an edit may make it one of ours.
    pub fn text(&self, uri: &Uri) -> Option<&str> {
        self.buffers.values().find(|it| it.uri == *uri).map(|it| it.text())
    }

    pub fn is_open(&self, key: &Key) -> bool {
        self.buffers.contains_key(key)
    }

    /// Takes the editor's text for that file. Returns its key if that is news.
    pub fn set_buffer(&mut self, uri: Uri, text: String) -> Option<Key> {
        let earlier = self.buffers.extract_if(.., |_, it| it.uri == uri).next().map(|it| it.1);
        let (path, format) = (path_of(&uri), earlier.as_ref().and_then(|it| it.format));
        let document = Arc::new(Document::new(&self.files(), uri, path, text, format));
        let key = document.key.clone();
        let is_known = earlier.as_ref().is_some_and(|it| it.format.is_some());
        let earlier = earlier.or(self.saved.remove(&key));
        self.buffers.insert(key.clone(), Arc::clone(&document));
        if !is_known && document.format.is_some() {
            self.search_around(&document.path);
        }
        let is_same = |it: Arc<Document>| it.key == key && it.text() == document.text();
        (!earlier.is_some_and(is_same)).then_some(key)
    }

    pub fn close(&mut self, uri: &Uri) -> Option<Key> {
        let (key, buffer) = self.buffers.extract_if(.., |_, it| it.uri == *uri).next()?;
        self.notice(&buffer.path);
        Some(key)
    }

    /// The file at `path` as it is now, whether or not it is open.
    pub fn document(&mut self, path: &Path) -> Option<Arc<Document>> {
        let key = self.key(path);
        if let Some(buffer) = self.buffers.get(&key) {
            return Some(Arc::clone(buffer));
        }
        let (known, mut sources) = (self.saved.remove(&key), Sources::default());
        self.disk.real_path(path).ok()?;
        // A file that does not decode is kept too, to show where it is wrong.
        _ = sources.read(&*self.disk, path);
        let text = sources.texts().next()?;
        let document = known.filter(|it| it.text() == text).unwrap_or_else(|| {
            let path = normal(path);
            Document::new(&self.files(), uri_of(&path), path, text.into(), None).into()
        });
        self.saved.insert(key, Arc::clone(&document));
        Some(document)
    }

    /// The files that are linked to `document`, however indirectly.
    pub fn project(&mut self, document: &Arc<Document>) -> Project {
        let mut found = BTreeMap::from([(document.key.clone(), Arc::clone(document))]);
        let mut users = BTreeMap::<_, Vec<_>>::new();
        for user in self.buffers.values().chain(self.saved.values()) {
            for link in &user.links {
                users
                    .entry(link.key.clone())
                    .or_default()
                    .push((user.key.clone(), user.path.clone()));
            }
        }
        let mut left = vec![Arc::clone(document)];
        while let Some(next) = left.pop() {
            let used = next.links.iter().map(|it| (it.key.clone(), it.path.clone()));
            for (key, path) in used.chain(users.remove(&next.key).unwrap_or_default()) {
                if !found.contains_key(&key)
                    && let Some(document) = self.document(&path)
                {
                    found.insert(key, Arc::clone(&document));
                    left.push(document);
                }
            }
        }
        Project::new(found)
    }

    /// Looks again for the files that use others.
    pub fn search(&mut self) {
        let (mut left, mut entries) = (VecDeque::from(self.folders.clone()), 0);
        while let Some(folder) = left.pop_front().filter(|_| entries < MAX_ENTRIES) {
            for name in self.disk.names_in(&folder) {
                entries += 1;
                self.notice(&folder.join(&name));
                // A name that ends like `.png` is taken for a file's.
                let has_extension =
                    name.rsplit_once('.').is_some_and(|it| it.1.starts_with(char::is_lowercase));
                if !has_extension && !is_passed_over(&name) {
                    left.push_back(folder.join(name));
                }
            }
        }
        self.is_searched = true;
    }

    /// A file may be opened by itself, or in an editor that does not tell of new files.
    fn search_around(&mut self, path: &Path) {
        if !self.is_searched {
            self.search();
        }
        for folder in path.ancestors().skip(1).take(2) {
            for name in self.disk.names_in(folder).into_iter().take(MAX_ENTRIES) {
                self.notice(&folder.join(name));
            }
        }
    }

    /// Reads the file at `path` if it is one of ours, and forgets it if it is gone.
    pub fn notice(&mut self, path: &Path) {
        let has = |extension| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
        if has("plot")
            || has("xml") && (self.saved.contains_key(&self.key(path)) || self.is_ours(path))
        {
            self.document(path);
        }
    }

    fn is_ours(&self, path: &Path) -> bool {
        let mut head = Vec::new();
        let file = self.disk.real_path(path).and_then(|_| self.disk.open(path));
        file.and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut head)).is_ok()
            && is_story_xml(path, &decode(FileId::default(), &head).0)
    }
}

/// Whether a folder of that name is hidden, or is filled by a tool.
pub fn is_passed_over(folder: &str) -> bool {
    folder.starts_with('.') || PASSED_OVER.contains(&folder)
}

/// Whether XML that starts so is a plot, a scenario, bindings or a world.
pub fn is_story_xml(path: &Path, start: &str) -> bool {
    Format::of_xml(path, start).is_some()
}
