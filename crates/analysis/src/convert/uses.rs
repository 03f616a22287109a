//! The episodes that use one file, which a `<template>` in the bindings speaks for together.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::source::Sources;

use super::Topic;

/// In a `<template>`, it stands for the name of each episode.
pub const EPISODE: &str = "$episode";

/// Each episode that has something to bind, with its file. One within another comes after it.
pub struct Uses(Vec<(String, PathBuf)>);

/// `text` with `episode.` taken off each name in it.
pub fn within(episode: &str, text: &str) -> String {
    let spaces = [episode.to_owned(), episode.replace('-', "_")].map(|it| it + ".");
    let words = text.split_inclusive([' ', '(']);
    words.map(|word| spaces.iter().find_map(|it| word.strip_prefix(it)).unwrap_or(word)).collect()
}

impl Topic {
    /// The will or the action that it is about.
    fn subject(&self) -> &str {
        let (Self::Will(name)
        | Self::Test { owner: name, .. }
        | Self::Addition(name)
        | Self::Effects(name)) = self;
        name.strip_prefix("conflict ").map_or(name, |it| it.split(' ').next().unwrap_or(it))
    }

    /// As the file of `episode` has it.
    pub fn within(&self, episode: &str) -> Self {
        let own = |text: &str| within(episode, text);
        match self {
            Self::Will(will) => Self::Will(own(will)),
            Self::Test { owner, of } => Self::Test { owner: own(owner), of: own(of) },
            Self::Addition(action) => Self::Addition(own(action)),
            Self::Effects(action) => Self::Effects(own(action)),
        }
    }
}

impl Uses {
    pub fn new(plot: &Manuscript, sources: &Sources) -> Self {
        let all =
            Self(plot.episodes.iter().map(|it| (it.name.text.clone(), PathBuf::new())).collect());
        let rules = plot.rules.iter().filter(|it| !it.is_hidden).map(|it| &it.name);
        let mut files = HashMap::new();
        for name in rules.chain(plot.wills.iter().map(|it| &it.name)) {
            files.extend(all.around(&name.text).map(|it| (it.0.clone(), name.span.file)));
        }
        let known =
            |(name, _): (String, _)| Some((sources.path(*files.get(&name)?).to_owned(), name));
        Self(all.0.into_iter().filter_map(known).map(|(path, name)| (name, path)).collect())
    }

    /// The innermost that this name is in.
    fn around(&self, name: &str) -> Option<&(String, PathBuf)> {
        self.0.iter().rfind(|it| name.strip_prefix(&it.0).is_some_and(|it| it.starts_with('.')))
    }

    /// The episodes whose file's path ends so.
    pub fn of(&self, file: &str) -> impl Iterator<Item = &str> {
        let file = PathBuf::from(file.replace('\\', "/").trim_start_matches("./"));
        self.0.iter().filter(move |it| it.1.ends_with(&file)).map(|it| it.0.as_str())
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|it| it.1.file_name()?.to_str())
    }

    /// If `topic` is in one of several episodes of one file: as much of the file's path as tells it
    /// from the others, and the episode.
    pub fn template_of(&self, topic: &Topic) -> Option<(String, &str)> {
        let (episode, path) = self.around(topic.subject())?;
        let count = self.0.iter().filter(|it| it.1 == *path).count();
        let parts = Vec::from_iter(Path::iter(path).map(|it| it.to_string_lossy()));
        let mut ends = (0..parts.len()).rev().map(|from| parts[from..].join("/"));
        let file = ends.find(|it| self.of(it).count() == count).filter(|_| count > 1)?;
        Some((file, episode))
    }

    /// The same for the topics that one entry decides.
    pub fn key(&self, topic: &Topic) -> (Option<String>, Topic) {
        match self.template_of(topic) {
            Some((file, episode)) => (Some(file), topic.within(episode)),
            None => (None, topic.clone()),
        }
    }
}
