//! One version of one file: its text, its tree, and the files that it names.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use lsp_types::{Location, TextEdit, Uri};
use petriplot_analysis::convert::BINDINGS;
use petriplot_syntax::form::{self, Form};
use petriplot_syntax::plot::grammar::{FOR, PLOT, SCENARIO, Shape, TRACE, WORLD};
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{FileId, Files, Problems, Sources};
use quick_xml::events::Event;

use crate::lines::Lines;
use crate::names::Mentions;
use crate::overlay::BYTE_ORDER_MARK;
use crate::paths::{beside, normal};

/// The one path that stands for a file, however it is spelt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub PathBuf);

impl Key {
    pub fn of(disk: &dyn Files, path: &Path) -> Self {
        Self(normal(disk.real_path(path).as_deref().unwrap_or(path)))
    }
}

/// The files that the server understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Plot,
    Scenario,
    Bindings,
    World,
}

impl Format {
    /// By the first two elements, so the start of an XML file is enough.
    pub fn of_xml(path: &Path, text: &str) -> Option<Self> {
        let mut reader = quick_xml::Reader::from_str(text);
        let mut next_name = || loop {
            match reader.read_event().ok()? {
                Event::Start(tag) | Event::Empty(tag) => {
                    return Some(tag.local_name().as_ref().to_owned());
                }
                Event::Eof => return None,
                _ => {}
            }
        };
        let format = Self::named(&next_name()?)?;
        let usual_end = match format {
            Self::Plot => return Some(format),
            Self::Scenario => ".test.xml",
            Self::Bindings => ".bindings.xml",
            Self::World => ".world.xml",
        };
        // A game may well have a `<world>` or a `<scenario>` of its own.
        let is_ours = path.to_string_lossy().ends_with(usual_end)
            || next_name()
                .is_some_and(|first| format.shape().children().any(|it| it.name == first));
        is_ours.then_some(format)
    }

    fn named(root: &str) -> Option<Self> {
        let all = [Self::Plot, Self::Scenario, Self::Bindings, Self::World];
        all.into_iter().find(|format| format.shape().name == root)
    }

    pub fn shape(self) -> &'static Shape {
        match self {
            Self::Plot => &PLOT,
            Self::Scenario => &SCENARIO,
            Self::Bindings => &BINDINGS,
            Self::World => &WORLD,
        }
    }
}

pub struct Document {
    pub key: Key,
    /// As the editor spells it.
    pub path: PathBuf,
    pub uri: Uri,
    pub lines: Lines,
    /// None for another tool's file, or a trace.
    pub format: Option<Format>,
    pub form: Form,
    pub links: Vec<Link>,
    /// The root and the comments. After a key, they wait until the errors have been sent.
    tree: OnceLock<(Element, Vec<Range<usize>>)>,
    mentions: OnceLock<Mentions>,
}

/// A file that another one needs.
pub struct Link {
    pub to: Target,
    pub key: Key,
    pub path: PathBuf,
    /// Where it is named. Bindings do not name their draft.
    pub range: Option<Range<usize>>,
}

#[derive(PartialEq)]
pub enum Target {
    /// Under that name, and with the kind and name of each shared part that is connected by hand.
    Episode(String, Vec<(String, String)>),
    /// Of a scenario, or of bindings.
    Plot,
    World,
}

impl Document {
    /// `earlier` is the format that it had, which a half-typed first tag does not change.
    pub fn new(
        files: &dyn Files,
        uri: Uri,
        path: PathBuf,
        text: String,
        earlier: Option<Format>,
    ) -> Self {
        let is_text = Form::of(&path.to_string_lossy(), &text) == Some(Form::Text);
        let mut document = Self {
            key: Key::of(files, &path),
            format: if is_text {
                Some(Format::Plot)
            } else {
                Format::of_xml(&path, &text).or(earlier)
            },
            form: if is_text { Form::Text } else { Form::Xml },
            lines: Lines::new(text),
            path,
            uri,
            tree: OnceLock::new(),
            links: Vec::new(),
            mentions: OnceLock::new(),
        };
        if document.format.is_some() && !document.is_lone_plot() {
            let root = &document.root().name;
            document.format =
                Format::named(root).or(document.format.filter(|_| root != TRACE.name));
            document.links = document.find_links(files);
        }
        document
    }

    /// Whether it is surely a plot with no episodes, which can be told without parsing it.
    fn is_lone_plot(&self) -> bool {
        let text = self.text().to_ascii_lowercase();
        let mut code = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with('>'));
        let words = ["episode", SCENARIO.name, TRACE.name];
        self.format == Some(Format::Plot)
            && match self.form {
                Form::Xml => !text.contains("<episode") && !text.contains(":episode"),
                Form::Text => !code.any(|line| words.iter().any(|word| line.contains(word))),
            }
    }

    /// The same file with other text.
    pub fn with_text(&self, files: &dyn Files, text: String) -> Self {
        Self::new(files, self.uri.clone(), self.path.clone(), text, self.format)
    }

    pub fn text(&self) -> &str {
        self.lines.text()
    }

    /// This file alone. None if it is no text, or too large.
    pub fn sources(&self) -> Option<(Sources, FileId)> {
        let (mut sources, text) = (Sources::default(), [BYTE_ORDER_MARK, self.text()].concat());
        let file = sources.add(&self.path.to_string_lossy(), text.as_bytes()).ok()?;
        Some((sources, file))
    }

    pub fn root(&self) -> &Element {
        &self.tree().0
    }

    pub fn comments(&self) -> &[Range<usize>] {
        &self.tree().1
    }

    fn tree(&self) -> &(Element, Vec<Range<usize>>) {
        self.tree.get_or_init(|| {
            let Some((sources, file)) = self.sources() else { return Default::default() };
            let parsed = form::parse(&sources, file, &mut Problems::default());
            (parsed.root, parsed.comments.iter().map(|it| it.span.range()).collect())
        })
    }

    pub fn mentions(&self) -> &Mentions {
        self.mentions.get_or_init(|| Mentions::of(self))
    }

    pub fn location(&self, range: Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.lines.range(range))
    }

    pub fn edit(&self, (range, text): &Edit) -> TextEdit {
        TextEdit::new(self.lines.range(range.clone()), text.clone())
    }

    /// The elements that `offset` is in, from the root inwards.
    pub fn elements_at(&self, offset: usize) -> Vec<&Element> {
        std::iter::successors(Some(self.root()), |parent| {
            parent.children.iter().rfind(|it| touches(&it.whole.range(), offset))
        })
        .collect()
    }

    /// The grammar of the last of `elements`. That of a `<for>` is its parent's.
    pub fn shape_of(&self, elements: &[&Element]) -> Option<&'static Shape> {
        let mut inner = elements.iter().skip(1).filter(|it| it.name != FOR.name);
        inner.try_fold(self.format?.shape(), |shape, element| {
            shape.children().find(|child| child.name == element.name)
        })
    }

    pub fn link(&self, to: &Target) -> Option<&Link> {
        self.links.iter().find(|link| link.to == *to)
    }

    fn find_links(&self, files: &dyn Files) -> Vec<Link> {
        let link = |to, path: PathBuf, range| Link {
            to,
            key: Key::of(files, &path),
            path: normal(&path),
            range,
        };
        let named = |to, element: &Element, attribute| {
            let file = element.attribute(attribute)?;
            Some(link(to, beside(&self.path, &file.value), Some(file.span.range())))
        };
        match self.format {
            Some(Format::Plot) => {
                let each = children(self.root()).into_iter().filter(|it| it.name == "episode");
                each.filter_map(|it| named(episode(it), it, "file")).collect()
            }
            Some(Format::Scenario) => Vec::from_iter(named(Target::Plot, self.root(), "plot")),
            Some(Format::Bindings) => {
                let stem = self.path.with_extension("");
                let drafts =
                    ["plot", "xml", "pnml", "pnfg", "jucm"].map(|it| stem.with_extension(it));
                let is_draft = |it: &PathBuf| *it != self.path && files.real_path(it).is_ok();
                let draft =
                    drafts.into_iter().find(is_draft).map(|it| link(Target::Plot, it, None));
                draft.into_iter().chain(named(Target::World, self.root(), "world")).collect()
            }
            Some(Format::World) | None => Vec::new(),
        }
    }
}

/// Some bytes of a document, and what is to stand in their place.
pub type Edit = (Range<usize>, String);

fn episode(element: &Element) -> Target {
    let connects = children(element).into_iter().filter(|it| it.name == "connect");
    let parts = connects.flat_map(|it| &it.attributes).filter(|it| it.name != "to");
    let connected = parts.map(|it| (it.name.clone(), it.value.clone())).collect();
    Target::Episode(element.value("name").unwrap_or_default().into(), connected)
}

/// With what is in a `<for>` in place of that.
pub fn children(parent: &Element) -> Vec<&Element> {
    let each = |it| if is_for(it) { children(it) } else { vec![it] };
    parent.children.iter().flat_map(each).collect()
}

fn is_for(element: &Element) -> bool {
    element.name == FOR.name
}

/// A cursor at either end of a word is on it.
pub fn touches(range: &Range<usize>, offset: usize) -> bool {
    (range.start..=range.end).contains(&offset)
}
