//! XML as a small tree with spans. quick-xml reads the events; what it lets pass silently
//! (unclosed elements, a second root, stray text, endless nesting) is checked here.

use std::ops::Range;

use quick_xml::escape::{EscapeError, unescape};
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{FileId, Problem, Sources, Span};

/// Readers recurse over the tree, so its depth is what keeps them within the stack.
const MAX_DEPTH: usize = 200;
/// Elements and attributes in all, at some 200 bytes each.
const MAX_PARTS: usize = 2_000_000;
/// Of one element. They are looked up one by one.
const MAX_ATTRIBUTES: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Element {
    /// Without any name space prefix.
    pub name: String,
    /// The whole start tag.
    pub tag: Span,
    pub name_span: Span,
    pub attributes: Vec<Attribute>,
    /// Its `xsi:type`, if it has one.
    pub xsi_type: String,
    pub children: Vec<Element>,
    /// All the text directly inside, joined.
    pub text: String,
    /// The first stretch of that text that is not blank.
    pub text_span: Option<Span>,
}

#[derive(Clone, Debug, Default)]
pub struct Attribute {
    pub name: String,
    pub name_span: Span,
    /// Unescaped, and without spaces around it.
    pub value: String,
    pub span: Span,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|attribute| attribute.value.as_str())
    }

    pub fn child(&self, name: &str) -> Option<&Element> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn children<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The text on one line, as a reader should see it.
    pub fn prose(&self) -> String {
        self.text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    }
}

impl Attribute {
    /// Where `range` of the value stands, or the whole value if escapes have shifted it.
    pub fn part(&self, range: Range<usize>) -> Span {
        if self.span.range().len() == self.value.len() { self.span.part(range) } else { self.span }
    }
}

/// The root element of `file`.
pub fn parse(sources: &Sources, file: FileId) -> Result<Element, Problem> {
    Parser { sources, file, text: &sources.file(file).text, open: Vec::new(), root: None, parts: 0 }
        .run()
}

struct Parser<'a> {
    sources: &'a Sources,
    file: FileId,
    text: &'a str,
    open: Vec<Element>,
    root: Option<Element>,
    parts: usize,
}

impl Parser<'_> {
    fn run(mut self) -> Result<Element, Problem> {
        let mut reader = Reader::from_str(self.text);
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        config.allow_dangling_amp = true;
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|cause| {
                let at = reader.error_position() as usize;
                Problem::error(Span::new(self.file, at..at + 1), format!("broken XML: {cause}"))
            })?;
            let span = Span::new(self.file, start..reader.buffer_position() as usize);
            match event {
                Event::Start(tag) => self.open(&tag, span)?,
                Event::Empty(tag) => {
                    self.open(&tag, span)?;
                    self.close(tag.local_name().as_ref(), span)?;
                }
                Event::End(tag) => self.close(tag.local_name().as_ref(), span)?,
                Event::Text(text) => self.add_text(&text, span)?,
                Event::CData(text) => self.add_text(&text, span)?,
                Event::GeneralRef(_) => {
                    let text = unescape(self.sources.text(span)).map_err(|_| bad_escape(span))?;
                    self.add_text(&text, span)?;
                }
                Event::DocType(text) if text.contains("<!ENTITY") => {
                    return Err(Problem::error(span, "entities cannot be declared")
                        .hint("write their text out where it is used"));
                }
                Event::DocType(_) | Event::Decl(_) | Event::PI(_) | Event::Comment(_) => {}
                Event::Eof => return self.finish(),
            }
        }
    }

    fn open(&mut self, tag: &BytesStart, span: Span) -> Result<(), Problem> {
        let name = tag.local_name().as_ref().to_owned();
        let name_span = self.span_of(tag.name().0, span);
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(Problem::error(span.part(0..1), "this `<` starts no element")
                .hint("in text, write it as `&lt;`"));
        }
        if let Some(root) = &self.root {
            let message = format!("<{name}> stands after the end of <{}>", root.name);
            return Err(
                Problem::error(name_span, message).hint(format!("move it inside <{}>", root.name))
            );
        }
        if self.open.len() == MAX_DEPTH {
            return Err(Problem::limit(span, format!("elements nest more than {MAX_DEPTH} deep")));
        }
        let attributes = self.attributes(tag, span)?;
        self.parts += 1 + attributes.len();
        if self.parts > MAX_PARTS {
            let message = format!("the file has more than {MAX_PARTS} elements and attributes");
            return Err(Problem::limit(span, message));
        }
        let xsi_type = tag.try_get_attribute("xsi:type").ok().flatten();
        let xsi_type = xsi_type.map(|it| it.value.trim().to_owned()).unwrap_or_default();
        self.open.push(Element {
            name,
            tag: span,
            name_span,
            attributes,
            xsi_type,
            ..Element::default()
        });
        Ok(())
    }

    fn attributes(&self, tag: &BytesStart, tag_span: Span) -> Result<Vec<Attribute>, Problem> {
        let mut attributes = Vec::new();
        for (before, attribute) in tag.attributes().enumerate() {
            if before == MAX_ATTRIBUTES {
                let message = format!("this element has more than {MAX_ATTRIBUTES} attributes");
                return Err(Problem::limit(tag_span, message));
            }
            let attribute = attribute.map_err(|cause| bad_attribute(&cause, tag_span))?;
            let name = attribute.key.0;
            if name == "xmlns" || ["xmlns:", "xsi:", "xml:"].iter().any(|p| name.starts_with(p)) {
                continue;
            }
            let span = self.span_of(attribute.value.trim(), tag_span);
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|cause| {
                let at = match cause {
                    quick_xml::Error::Escape(EscapeError::UnterminatedEntity(at)) => at,
                    _ => 0..usize::MAX / 2,
                };
                bad_escape(span.part(at))
            })?;
            let name_span = self.span_of(name, tag_span);
            let (name, value) = (name.to_owned(), value.trim().to_owned());
            attributes.push(Attribute { name, name_span, value, span });
        }
        Ok(attributes)
    }

    fn close(&mut self, name: &str, span: Span) -> Result<(), Problem> {
        let Some(element) = self.open.pop() else {
            return Err(Problem::error(span, format!("</{name}> closes nothing")));
        };
        if element.name != name {
            if self.open.iter().any(|outer| outer.name == name) {
                return Err(unclosed(&element));
            }
            let (open, line) = (&element.name, self.sources.line(element.tag));
            return Err(Problem::error(span, format!("</{name}> closes nothing"))
                .hint(format!("<{open}> from line {line} is open here; did you mean </{open}>?")));
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(element),
            None => self.root = Some(element),
        }
        Ok(())
    }

    fn add_text(&mut self, text: &str, span: Span) -> Result<(), Problem> {
        let words = Some(text.trim()).filter(|words| !words.is_empty());
        let words = words.map(|words| self.span_of(words, span));
        match (self.open.last_mut(), words) {
            (Some(element), _) if words.is_some() || element.text_span.is_some() => {
                element.text.push_str(text);
                element.text_span = element.text_span.or(words);
            }
            (None, Some(words)) if self.root.is_none() => {
                return Err(Problem::error(words, "this is not XML: it starts with text"));
            }
            (None, Some(words)) => {
                return Err(Problem::error(words, "text after the last element"));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(self) -> Result<Element, Problem> {
        match self.open.last() {
            Some(element) => Err(unclosed(element)),
            None => self.root.ok_or_else(|| {
                Problem::error(Span::new(self.file, 0..0), "there is no XML element in this file")
            }),
        }
    }

    /// Where `part` stands, if it is borrowed from the text.
    fn span_of(&self, part: &str, otherwise: Span) -> Span {
        match (part.as_ptr().addr()).checked_sub(self.text.as_ptr().addr()) {
            Some(at) if at + part.len() <= self.text.len() => {
                Span::new(self.file, at..at + part.len())
            }
            _ => otherwise,
        }
    }
}

fn unclosed(element: &Element) -> Problem {
    let name = &element.name;
    Problem::error(element.tag, format!("<{name}> is never closed"))
        .hint(format!("add </{name}>, or end this tag with `/>` if it holds nothing"))
}

fn bad_escape(span: Span) -> Problem {
    Problem::error(span, "this `&` starts no escape that XML knows")
        .hint("write `&amp;` for the sign itself, and `and` in a test")
}

fn bad_attribute(cause: &AttrError, tag: Span) -> Problem {
    let (at, message) = match *cause {
        AttrError::Duplicated(at, _) => (at, "this attribute is given twice"),
        AttrError::ExpectedName(at) => (at, "expected a name before `=`"),
        AttrError::ExpectedEq(at) => (at, "expected `=` and a value"),
        AttrError::ExpectedValue(at) => (at, "expected a value after `=`"),
        AttrError::UnquotedValue(at) => (at, "a value needs straight quotes around it"),
        AttrError::ExpectedQuote(at, _) => (at, "this value has no closing quote"),
    };
    // quick-xml counts from just after the `<`.
    Problem::error(tag.part(at + 1..at + 2), message).hint(r#"attributes look like name="value""#)
}
