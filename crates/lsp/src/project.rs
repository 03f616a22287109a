//! Files that are linked: plots with their episodes, scenarios, bindings and worlds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::document::{Document, Key, Link, Target};

pub struct Project {
    documents: BTreeMap<Key, Arc<Document>>,
}

impl Project {
    pub fn new(documents: BTreeMap<Key, Arc<Document>>) -> Self {
        Self { documents }
    }

    pub fn documents(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.documents.values()
    }

    pub fn get(&self, key: &Key) -> Option<&Document> {
        self.documents.get(key).map(|it| &**it)
    }

    pub fn linked(&self, document: &Document, to: &Target) -> Option<&Document> {
        self.get(&document.link(to)?.key)
    }

    /// The plot whose names `document` uses.
    pub fn plot_of<'a>(&'a self, document: &'a Document) -> &'a Document {
        self.linked(document, &Target::Plot).unwrap_or(document)
    }

    /// Each with the name that it has in `parent`.
    pub fn episodes<'a>(
        &'a self,
        parent: &'a Document,
    ) -> impl Iterator<Item = (&'a str, &'a Document)> {
        parent.links.iter().filter_map(|link| match &link.to {
            Target::Episode(name, _) => Some((name.as_str(), self.get(&link.key)?)),
            Target::Plot | Target::World => None,
        })
    }

    /// Every link to that file, with the file that has it.
    pub fn users<'a>(&'a self, key: &'a Key) -> impl Iterator<Item = (&'a Document, &'a Link)> {
        let links = self.documents().flat_map(|it| it.links.iter().map(move |link| (&**it, link)));
        links.filter(move |(_, link)| link.key == *key)
    }

    /// The files that have `document` in them and that nothing else has. A plot is in the plots that
    /// have it as an episode, and a world in its bindings.
    pub fn outermost<'a>(&'a self, document: &'a Document) -> Vec<&'a Document> {
        let holders = |it: &'a Document| {
            self.users(&it.key).filter(|(_, link)| link.to != Target::Plot).map(|(user, _)| user)
        };
        let mut all = reachable(vec![document], holders);
        all.retain(|it| holders(it).next().is_none());
        // It would be an episode of itself, as loading it will say.
        if all.is_empty() { vec![document] } else { all }
    }

    /// The files that are in some story with `document`, or that test or bind one. It is the first.
    pub fn story_of<'a>(&'a self, document: &'a Document) -> Vec<&'a Document> {
        let used = |it: &'a Document| it.links.iter().filter_map(|link| self.get(&link.key));
        let starts = reachable(vec![document, self.plot_of(document)], |it| {
            self.users(&it.key).map(|(user, _)| user)
        });
        reachable(starts, used)
    }
}

/// `starts` and all that they lead to, each once, nearest first.
fn reachable<'a, I: Iterator<Item = &'a Document>>(
    mut starts: Vec<&'a Document>,
    next: impl Fn(&'a Document) -> I,
) -> Vec<&'a Document> {
    let mut seen = BTreeSet::new();
    starts.retain(|it| seen.insert(&it.key));
    let (mut found, mut done) = (starts, 0);
    while let Some(&document) = found.get(done) {
        found.extend(next(document).filter(|it| seen.insert(&it.key)));
        done += 1;
    }
    found
}
