//! The two forms of a plot or a scenario: XML and text. Both are read into the same tree, whose
//! elements and attributes have the names that XML gives them, and then meet the same grammar.
//!
//! In text every element can be written as its name, followed by its attributes and their values.
//! So a construct that is added to the grammar has a text form at once. `phrases` lists the
//! spellings that read better, and serves both the reader and the writer.

mod declared;
mod layout;
mod line;
mod lines;
mod mistakes;
mod outline;
mod phrases;
mod prose;
mod read;
mod respell;
mod spelt;
mod statement;
mod template;
mod values;
mod words;
mod write_text;
mod write_xml;

pub use layout::{lay_out, line_end};
pub use phrases::examples;
pub use respell::{spell, spell_attribute};
pub(crate) use words::straightened;

use self::outline::Outline;
use crate::plot::grammar::{PLOT, SCENARIO, Shape, TRACE};
use crate::source::xml::{self, Comment, Element};
use crate::source::{FileId, LoadError, Problem, Problems, Sources, Span};

/// What has a text form, each with the version of its format that a file has unless it says otherwise.
static ROOTS: [(&Shape, &str); 3] = [(&PLOT, "2"), (&SCENARIO, "1"), (&TRACE, "1")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Xml,
    Text,
}

impl Form {
    /// Goes by the content, and by the name only where that is of no known format.
    pub fn of(name: &str, text: &str) -> Option<Self> {
        if text.trim_start().starts_with('<') {
            return Some(Self::Xml);
        }
        let is_text = root_called(lines::first_word(text)).is_some();
        (is_text || Self::named(name) == Some(Self::Text)).then_some(Self::Text)
    }

    /// The form that a file's name asks for.
    pub fn named(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        [Self::Xml, Self::Text]
            .into_iter()
            .find(|it| extension.eq_ignore_ascii_case(it.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Xml => "xml",
            Self::Text => "plot",
        }
    }

    /// Messages are written with XML's spellings. This gives one to an author of this form.
    pub fn respell(self, message: String) -> String {
        match self {
            Self::Xml => message,
            Self::Text => respell::for_text(&message),
        }
    }
}

fn root_called(word: &str) -> Option<(&'static Shape, &'static str)> {
    ROOTS.into_iter().find(|(shape, _)| word.eq_ignore_ascii_case(shape.name))
}

/// A file as it was written, before any grammar is applied.
pub struct Document {
    pub form: Form,
    pub root: Element,
    pub comments: Vec<Comment>,
}

/// As much of `file` as can be read.
pub fn parse(sources: &Sources, file: FileId, problems: &mut Problems) -> Document {
    let form = sources.form(file);
    let (root, comments) = match form {
        Form::Xml => xml::parse_all(sources, file, problems),
        Form::Text => read::file(&sources.file(file).text, file, problems),
    };
    Document { form, root, comments }
}

/// Fails with all the syntax errors, if there is one.
pub fn parse_whole(sources: &Sources, file: FileId) -> Result<Document, LoadError> {
    let mut problems = Problems::default();
    let document = parse(sources, file, &mut problems);
    sources.judge(problems).map(|_| document)
}

/// The tree, unless its errors leave too little to go on with. In text an error costs one line,
/// and in XML it may put all that follows in the wrong place.
pub fn read(sources: &Sources, file: FileId, problems: &mut Problems) -> Option<Element> {
    let mut found = Problems::default();
    let Document { form, root, .. } = parse(sources, file, &mut found);
    let can_go_on = form == Form::Text && !found.has_limit();
    (!problems.absorb(found) || can_go_on).then_some(root)
}

/// The element that `tag` is the start tag or the statement of, as it was written.
pub fn element_at(sources: &Sources, tag: Span) -> Option<&Element> {
    let read = || parse(sources, tag.file, &mut Problems::default()).root;
    let mut element = sources.file(tag.file).tree.get_or_init(read);
    while element.tag != tag {
        let after =
            element.children.partition_point(|it| it.tag.range().start <= tag.range().start);
        element = element.children[..after].last()?;
    }
    Some(element)
}

/// The start tag of a test or a consequence as `fmt` writes it, whichever form it is in.
pub fn as_xml(element: &Element) -> Option<String> {
    let node = outline::Node::alone(element, PLOT.child("action")?.child(&element.name)?);
    Some(write_xml::start_tag(&node) + if element.children.is_empty() { "/>" } else { ">" })
}

impl Document {
    /// The file in the form `to`, with its comments. What is written has been read back and compared.
    pub fn write(&self, sources: &Sources, to: Form) -> Result<String, LoadError> {
        let outline = self.outline(sources)?;
        let text = match to {
            Form::Xml => write_xml::file(&outline),
            Form::Text => write_text::file(&outline, &declared::Declared::of(&self.root)),
        };
        let mut written = Sources::default();
        let file = written
            .add(&format!("the file as it would be written.{}", to.extension()), text.as_bytes())?;
        let again = parse_whole(&written, file)?.outline(&written)?;
        match outline.root.first_difference(&again.root) {
            None => Ok(text),
            Some(span) => Err(sources.refuse(
                Problem::error(span, "this would not be the same in the other form")
                    .hint("remove any invisible characters from it"),
            )),
        }
    }

    fn outline(&self, sources: &Sources) -> Result<Outline, LoadError> {
        let root = &self.root;
        let Some((shape, _)) = root_called(&root.name).filter(|it| it.0.name == root.name) else {
            let message = format!("a file that starts with <{}> has only one form", root.name);
            let hint = "plots, scenarios and traces have two. `petriplot import` writes a file from another tool as a plot";
            return Err(sources.refuse(Problem::error(root.name_span, message).hint(hint)));
        };
        let mut problems = Problems::default();
        shape.enforce(&mut root.clone(), &mut problems);
        sources.judge(problems)?;
        Ok(Outline::of(self, shape, sources))
    }
}

/// `contents`, which are of either form, in the form `to`.
pub fn convert(name: &str, contents: &str, to: Form) -> Result<String, LoadError> {
    let mut sources = Sources::default();
    // With a byte order mark, a first line that names another encoding has no say.
    let file = sources.add(name, format!("\u{feff}{contents}").as_bytes())?;
    match sources.form(file) == to {
        true => Ok(contents.into()),
        false => parse_whole(&sources, file)?.write(&sources, to),
    }
}
