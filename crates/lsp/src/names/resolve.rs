//! What a name refers to, across the files of a project.

use std::collections::HashSet;
use std::ops::Range;

use petriplot_syntax::compose::ENDS;
use petriplot_syntax::plot::Name;

use super::{Kind, Mention};
use crate::document::{Document, Key, Target, touches};
use crate::project::Project;

/// A name that one file declares or, if it is story-wide, uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub file: Key,
    pub kind: Kind,
    pub name: String,
}

/// A word that stands for a symbol. `mine.trapped` has two.
#[derive(Clone)]
pub struct Occurrence<'a> {
    pub document: &'a Document,
    pub mention: &'a Mention,
    pub range: Range<usize>,
    pub symbol: Symbol,
}

impl Project {
    pub fn occurrences<'a>(&'a self, document: &'a Document) -> Vec<Occurrence<'a>> {
        let story = self.story_of(document);
        let each = |mention| self.resolve(&story, document, mention);
        document.mentions().all.iter().flat_map(each).collect()
    }

    pub fn occurrence_at<'a>(
        &'a self,
        document: &'a Document,
        offset: usize,
    ) -> Option<Occurrence<'a>> {
        let story = self.story_of(document);
        let mut all =
            document.mentions().at(offset).flat_map(|it| self.resolve(&story, document, it));
        all.find(|it| touches(&it.range, offset))
    }

    /// Everywhere that `symbol` is declared or used, under any of its aliases.
    pub fn references(&self, symbol: &Symbol) -> Vec<Occurrence<'_>> {
        let word = symbol.name.rsplit('.').next().unwrap_or_default();
        // A `-` in an episode's name becomes `_` before a variable's, and accents may be decomposed.
        let start = word.split(|c: char| c == '-' || !c.is_ascii()).next().unwrap_or_default();
        let likely = self.documents().filter(|it| it.text().contains(start));
        let mut all: Vec<_> = likely.flat_map(|it| self.occurrences(it)).collect();
        all.retain(|it| it.symbol.kind == symbol.kind && it.symbol.name == symbol.name);
        let (mut files, mut left) = (HashSet::from([&symbol.file]), vec![&symbol.file]);
        let mentioning: HashSet<_> = all.iter().map(|it| &it.symbol.file).collect();
        while let Some(document) = left.pop().and_then(|key| self.get(key)) {
            let aliases = self.aliases(document, symbol).into_iter();
            left.extend(aliases.filter(|it| mentioning.contains(it) && files.insert(it)));
        }
        let files: HashSet<Key> = files.into_iter().cloned().collect();
        all.retain(|it| files.contains(&it.symbol.file));
        all
    }

    /// Where `symbol` is declared, those in its own file first.
    pub fn declarations(&self, symbol: &Symbol) -> Vec<Occurrence<'_>> {
        let mut all = self.references(symbol);
        all.retain(|it| it.mention.is_declaration);
        // A place that a `<places>` lists may have a `<place>` too, which says more.
        let is_listed = |it: &Occurrence| {
            it.document.elements_at(it.range.start).last().is_some_and(|it| it.name == "places")
        };
        all.sort_by_cached_key(|it| (it.document.key != symbol.file, is_listed(it)));
        all
    }

    /// The other files in which the name of `symbol` means what it does in `document`.
    fn aliases<'a>(&'a self, document: &'a Document, symbol: &Symbol) -> Vec<&'a Key> {
        if symbol.kind.is_story_wide() {
            return self.story_of(document).into_iter().map(|it| &it.key).collect();
        }
        let shares = |episode: &Document, to: &Target| {
            let Target::Episode(_, connected) = to else { return false };
            let declaration = episode.mentions().declaration(symbol.kind, &symbol.name);
            declaration.is_some_and(|it| it.is_shared)
                && !connected.contains(&(symbol.kind.to_string(), symbol.name.clone()))
        };
        let parents = self.users(&document.key).filter(|(_, link)| shares(document, &link.to));
        let episodes = document.links.iter();
        let episodes =
            episodes.filter(|link| self.get(&link.key).is_some_and(|it| shares(it, &link.to)));
        parents.map(|(parent, _)| &parent.key).chain(episodes.map(|link| &link.key)).collect()
    }

    /// The episode that `plot` calls `name`, which may have dots in it.
    pub fn episode<'a>(&'a self, plot: &'a Document, name: &str) -> Option<&'a Document> {
        name.split('.').try_fold(plot, |parent, name| {
            self.episodes(parent).find(|it| it.0 == name).map(|it| it.1)
        })
    }

    fn resolve<'a>(
        &'a self,
        story: &[&'a Document],
        document: &'a Document,
        mention: &'a Mention,
    ) -> Vec<Occurrence<'a>> {
        let mut lookup = Lookup { project: self, story, document, mention, found: Vec::new() };
        let (plot, range, kinds) = (self.plot_of(document), mention.range.clone(), &mention.kinds);
        match &mention.owner {
            _ if mention.is_declaration => {
                lookup.add(document, kinds[0], mention.name(document), range)
            }
            Some(action) if kinds[0] == Kind::Outcome => {
                let (episode, action) = action.rsplit_once('.').unwrap_or(("", action));
                let owner = self.episode(plot, episode).unwrap_or(plot);
                _ = lookup.outcome(owner, action, range.clone())
                    || lookup.whole(owner, kinds, range);
            }
            Some(episode) => {
                self.episode(plot, episode).map(|it| lookup.name(it, kinds, range));
            }
            None => _ = lookup.name(plot, kinds, range),
        }
        lookup.found
    }
}

/// Looks up one mention. Each method takes the plot to look in and a part of the mention, and says
/// whether it has found that.
struct Lookup<'a, 's> {
    project: &'a Project,
    story: &'s [&'a Document],
    document: &'a Document,
    mention: &'a Mention,
    found: Vec<Occurrence<'a>>,
}

impl<'a> Lookup<'a, '_> {
    fn add(&mut self, file: &Document, kind: Kind, name: String, range: Range<usize>) {
        let symbol = Symbol { file: file.key.clone(), kind, name };
        self.found.push(Occurrence {
            document: self.document,
            mention: self.mention,
            range,
            symbol,
        });
    }

    fn word(&self, range: &Range<usize>) -> String {
        Name::normal(&self.document.text()[range.clone()])
    }

    fn name(&mut self, plot: &'a Document, kinds: &[Kind], range: Range<usize>) -> bool {
        if self.whole(plot, kinds, range.clone()) {
            return true;
        }
        let text = &self.document.text()[range.clone()];
        let Some((head, _)) = text.split_once(['.', '#']) else {
            let is_walk = kinds.contains(&Kind::Action) && text.starts_with("go-");
            return is_walk && self.whole(plot, &[Kind::Place], range.start + 3..range.end)
                || self.made_by_template(plot, kinds, range);
        };
        let (head, rest) =
            (range.start..range.start + head.len(), range.start + head.len() + 1..range.end);
        let word = self.word(&head);
        let is_named = |name: &str| {
            name == word || kinds[0] == Kind::Variable && name.replace('-', "_") == word
        };
        if let Some((name, episode)) = self.project.episodes(plot).find(|it| is_named(it.0)) {
            self.add(plot, Kind::Episode, name.into(), head);
            self.name(episode, kinds, rest)
        } else if kinds[0] == Kind::Variable {
            self.whole(plot, &[Kind::Taken], head) && self.whole(plot, &[Kind::Field], rest)
        } else if !kinds.contains(&Kind::Action) {
            false
        } else if word == ENDS {
            self.whole(plot, &[Kind::Ending], rest)
        } else if word == "reaches" {
            self.whole(plot, &[Kind::Place], rest)
        } else if self.whole(plot, &[Kind::Action], head.clone()) {
            self.outcome(plot, &word, rest)
        } else {
            // `you.reaches.inn`, `ann.go-inn`, or a trigger with no name such as `theatre#1`.
            self.whole(plot, &[Kind::Person, Kind::Container], head) && self.name(plot, kinds, rest)
        }
    }

    fn whole(&mut self, plot: &'a Document, kinds: &[Kind], range: Range<usize>) -> bool {
        let name = self.word(&range);
        let has = |file: &Document, kind| file.mentions().declaration(kind, &name).is_some();
        let is_declared = |kind: Kind| match kind {
            Kind::Item => true,
            _ if kind.is_story_wide() => self.story.iter().any(|file| has(file, kind)),
            _ => has(plot, kind),
        };
        let Some(&kind) = kinds.iter().find(|&&kind| is_declared(kind)) else { return false };
        self.add(if kind.is_story_wide() { self.document } else { plot }, kind, name, range);
        true
    }

    fn outcome(&mut self, plot: &Document, action: &str, range: Range<usize>) -> bool {
        let name = format!("{action}.{}", self.word(&range));
        let is_declared = plot.mentions().declaration(Kind::Outcome, &name).is_some();
        if is_declared {
            self.add(plot, Kind::Outcome, name, range);
        }
        is_declared
    }

    /// `sell-wheat` is taken to be declared by `sell-$crop`.
    fn made_by_template(&mut self, plot: &Document, kinds: &[Kind], range: Range<usize>) -> bool {
        let word = self.word(&range);
        let fits = |template: &str| {
            let (Some((start, _)), Some((_, last))) =
                (template.split_once('$'), template.rsplit_once('$'))
            else {
                return false;
            };
            let end = last.trim_start_matches(|c| c == '{' || c != '-' && Name::allows(c));
            let end = end.strip_prefix('}').unwrap_or(end);
            start.len() + end.len() > 0 && word.starts_with(start) && word.ends_with(end)
        };
        let mut declarations =
            plot.mentions().templates().filter(|it| kinds.contains(&it.kinds[0]));
        let template = declarations.find(|it| fits(&plot.text()[it.range.clone()]));
        template.map(|it| self.add(plot, it.kinds[0], it.name(plot), range)).is_some()
    }
}
