//! What each element and attribute means, as `schemas/plot.xsd` says it.

use petriplot_syntax::source::Sources;
use petriplot_syntax::source::xml::{self, Element};

pub struct Help(Element);

/// What the schema says of an element or an attribute.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    help: &'a Help,
    part: &'a Element,
}

impl Help {
    pub fn new(schema: &str) -> Self {
        let mut sources = Sources::default();
        let file = sources.add("plot.xsd", schema.as_bytes()).ok();
        Self(file.and_then(|file| xml::parse(&sources, file).ok()).unwrap_or_default())
    }

    /// Of the last of `elements`, which start from the root. With `is_holder`, a `<for>` there
    /// counts as its parent, whose children it has.
    pub fn entry(&self, elements: &[&Element], is_holder: bool) -> Option<Entry<'_>> {
        let (root, inner) = elements.split_first()?;
        // The schema has no scenarios, but their tests are those of an ending.
        let (root, inner) = match (root.name.as_str(), inner) {
            ("scenario", [holds, tests @ ..])
                if holds.name == "holds" && (is_holder || !tests.is_empty()) =>
            {
                (self.root("plot")?.child("ending")?, tests)
            }
            (name, _) => (self.root(name)?, inner),
        };
        let counts =
            |index, it: &Element| it.name != "for" || !is_holder && index + 1 == inner.len();
        let mut path = inner.iter().enumerate().filter(|(index, it)| counts(*index, it));
        path.try_fold(root, |entry, (_, element)| entry.child(&element.name))
    }

    fn root(&self, name: &str) -> Option<Entry<'_>> {
        Some(Entry { help: self, part: self.named("element", name)? })
    }

    fn named<'a>(&'a self, what: &str, name: &str) -> Option<&'a Element> {
        self.0.children.iter().find(|it| it.name == what && it.value("name") == Some(name))
    }

    /// Looks through the groups that `kind` refers to.
    fn find<'a>(&'a self, kind: &'a Element, what: &str, name: &str) -> Option<&'a Element> {
        kind.children.iter().find_map(|child| match (child.value("name"), child.value("ref")) {
            (Some(own), _) => (child.name == what && own == name).then_some(child),
            (_, Some(group)) => self.find(self.named(&child.name, group)?, what, name),
            _ => self.find(child, what, name),
        })
    }
}

impl<'a> Entry<'a> {
    pub fn child(self, name: &str) -> Option<Self> {
        self.part("element", name)
    }

    pub fn attribute(self, name: &str) -> Option<Self> {
        self.part("attribute", name)
    }

    fn part(self, what: &str, name: &str) -> Option<Self> {
        let kind = self.help.named("complexType", self.part.value("type")?)?;
        Some(Self { part: self.help.find(kind, what, name)?, ..self })
    }

    pub fn meaning(self) -> Option<String> {
        Some(self.part.child("annotation")?.child("documentation")?.prose())
    }

    /// The words that an attribute can have, if they are few.
    pub fn words(self) -> Vec<&'a str> {
        let kind = self.part.value("type").and_then(|it| self.help.named("simpleType", it));
        let (mut words, mut left) = (Vec::new(), vec![kind.unwrap_or(self.part)]);
        while let Some(part) = left.pop() {
            if part.attributes.iter().any(|it| it.value == "xs:boolean") {
                words.extend(["true", "false"]);
            }
            words.extend(part.value("value").filter(|_| part.name == "enumeration"));
            left.extend(part.children.iter().rev());
        }
        words
    }
}
