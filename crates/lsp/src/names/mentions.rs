//! Every name in one file, where it is declared or used.

use std::collections::HashMap;
use std::ops::Range;

use petriplot_syntax::plot::grammar::FOR;
use petriplot_syntax::plot::{Name, is_version_1};
use petriplot_syntax::source::xml::{Attribute, Element};

use super::words::{self, Alignment, Word};
use super::{Kind, Role, role};
use crate::document::{Document, Format, touches};

pub struct Mention {
    pub range: Range<usize>,
    /// It is of the first of these that has such a name. A declaration has one.
    pub kinds: Vec<Kind>,
    pub is_declaration: bool,
    /// For a declaration in an episode: it stands for its parent's.
    pub is_shared: bool,
    /// What it is a part of: the colour of a state, the variable of a value, the action of an
    /// outcome. In a use, it may be the episode to look in.
    pub owner: Option<String>,
}

#[derive(Default)]
pub struct Mentions {
    /// In the order of the file.
    pub all: Vec<Mention>,
    declarations: HashMap<(Kind, String), usize>,
    templates: Vec<usize>,
}

impl Mentions {
    pub fn of(document: &Document) -> Self {
        let Some(format) = document.format else { return Self::default() };
        let has_braces = !is_version_1(document.root());
        let mut finder = Finder { source: document.text(), format, has_braces, found: Vec::new() };
        finder.element(document.root(), &Element::default());
        let mut all = finder.found;
        all.sort_by_key(|it| (it.range.start, it.range.end, !it.is_declaration));
        // In text, `coins += 1` sets and reads with one word.
        all.dedup_by(|a, b| a.range == b.range);
        let declared = all.iter().enumerate().rev().filter(|(_, it)| it.is_declaration);
        let declarations = declared.map(|(index, it)| ((it.kinds[0], it.name(document)), index));
        let is_template = |&index: &usize| {
            all[index].is_declaration && document.text()[all[index].range.clone()].contains('$')
        };
        let templates = (0..all.len()).filter(is_template).collect();
        Self { declarations: declarations.collect(), templates, all }
    }

    /// The first declaration of that name.
    pub fn declaration(&self, kind: Kind, name: &str) -> Option<&Mention> {
        self.declarations.get(&(kind, name.to_owned())).map(|&index| &self.all[index])
    }

    pub fn declarations(&self) -> impl Iterator<Item = &Mention> {
        self.all.iter().filter(|it| it.is_declaration)
    }

    /// The declarations that have a `$` in their name.
    pub fn templates(&self) -> impl Iterator<Item = &Mention> {
        self.templates.iter().map(|&index| &self.all[index])
    }

    /// Innermost first, since `sell-$crop` has another in it.
    pub fn at(&self, offset: usize) -> impl Iterator<Item = &Mention> {
        self.all.iter().rev().filter(move |it| touches(&it.range, offset))
    }
}

impl Mention {
    /// An outcome's has its action's before it, as in `brawl.fire`.
    pub fn name(&self, document: &Document) -> String {
        let own = Name::normal(&document.text()[self.range.clone()]);
        match (&self.owner, self.kinds[0]) {
            (Some(action), Kind::Outcome) => format!("{action}.{own}"),
            _ => own,
        }
    }
}

struct Finder<'a> {
    source: &'a str,
    format: Format,
    /// Whether braces in a text hold expressions.
    has_braces: bool,
    found: Vec<Mention>,
}

impl Finder<'_> {
    fn element(&mut self, element: &Element, parent: &Element) {
        for attribute in &element.attributes {
            self.attribute(attribute, element, parent);
        }
        if let Some(span) = element.text_span {
            let text = element.text.trim();
            let mut found: Vec<Word> = words::parameters(text).collect();
            if self.has_braces && ["say", "point"].contains(&element.name.as_str()) {
                found.extend(words::in_braces(text));
            }
            let end = element.whole.range().end.max(span.range().end);
            self.add(text, span.range().start..end, found);
        }
        for child in &element.children {
            self.element(child, if element.name == FOR.name { parent } else { element });
        }
    }

    fn attribute(&mut self, attribute: &Attribute, element: &Element, parent: &Element) {
        let (value, source) = (attribute.value.as_str(), attribute.span.range());
        let role = role(self.format, &parent.name, element, &attribute.name);
        // A will's name may be any text.
        let is_whole = matches!(role, Role::Declares(Kind::Will) | Role::Uses([Kind::Will, ..]));
        let names = |kinds: &'static [Kind]| match is_whole && !value.is_empty() {
            true => vec![(0..value.len(), kinds)],
            false => words::names(value).map(|word| (word, kinds)).collect(),
        };
        let found = match role {
            Role::Declares(_) => names(&[]),
            Role::Uses(kinds) => names(kinds),
            Role::Expression(kinds) => words::operands(value, kinds),
            Role::Assignments => {
                words::assignments(value, matches!(&*element.name, "move" | "every"))
            }
            Role::Argument if self.has_braces && value.contains('{') => words::in_braces(value),
            Role::Argument => names(&[Kind::Constant]),
            Role::Precondition => words::precondition(value),
            Role::File | Role::Other => Vec::new(),
        };
        let owner = match (role, element.name.as_str(), attribute.name.as_str()) {
            (Role::Declares(_), _, "name") => parent.value("name"),
            (Role::Declares(_), ..) => element.value("name"),
            (_, "connect", "to") => None,
            (_, "connect", _) | (_, "with", "parameter") => parent.value("name"),
            (_, "ended", "ending") => element.value("episode"),
            (_, "outcome", "is") => element.value("action"),
            _ => None,
        };
        for mention in self.add(value, source.clone(), found) {
            mention.owner = owner.map(Name::normal);
            if let Role::Declares(kind) = role {
                (mention.kinds, mention.is_declaration) = (vec![kind], true);
                mention.is_shared = matches!(element.value("shared"), Some("true" | "1"));
            }
        }
        if value.contains('$') {
            self.add(value, source, words::parameters(value).collect());
        }
    }

    /// Adds those `words` of `value` that stand in the `source`, and returns them.
    fn add(&mut self, value: &str, source: Range<usize>, words: Vec<Word>) -> &mut [Mention] {
        let before = self.found.len();
        if let Some(text) = self.source.get(source.clone()).filter(|_| !words.is_empty()) {
            let alignment = Alignment::new(value, text);
            self.found.extend(words.into_iter().filter_map(|(word, kinds)| {
                let word = alignment.find(word)?;
                Some(Mention {
                    range: source.start + word.start..source.start + word.end,
                    kinds: kinds.into(),
                    is_declaration: false,
                    is_shared: false,
                    owner: None,
                })
            }));
        }
        &mut self.found[before..]
    }
}
