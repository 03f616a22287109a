//! XML as a small tree with spans. quick-xml reads the events; what it lets pass silently
//! (unclosed elements, a second root, stray text, endless nesting) is checked here.
//!
//! A file's own name space is that of its root. What is in another is some other tool's, and is
//! left out of the tree, like a comment. Reading goes on after an error wherever it can.

use std::collections::BTreeSet;
use std::ops::Range;

use quick_xml::escape::{EscapeError, unescape};
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::{NamespaceResolver, QName, ResolveResult};
use quick_xml::{Reader, XmlVersion};

use super::{FileId, Problem, Problems, Severity, Sources, Span, nearest};

/// Readers recurse over the tree, so its depth is what keeps them within the stack.
pub const MAX_DEPTH: usize = 200;
/// Elements and attributes in all, at some 200 bytes each.
pub const MAX_PARTS: usize = 2_000_000;
/// Of one element. They are looked up one by one.
pub const MAX_ATTRIBUTES: usize = 256;

/// The hint for a tag that stands in text.
pub const MARKUP: &str = "text holds no elements. Markup for the game to show goes in \
    <![CDATA[<i>like this</i>]]>, or has `&lt;` for each `<`";

#[derive(Clone, Debug, Default)]
pub struct Element {
    /// Without its name space prefix, unless that is not declared.
    pub name: String,
    /// The whole start tag or, in the text form, the statement.
    pub tag: Span,
    /// From there to its end tag, or to the end of the lines that are indented under it.
    pub whole: Span,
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

#[derive(Clone, Debug, Default)]
pub struct Comment {
    pub span: Span,
    /// Without the signs that make it a comment.
    pub text: String,
    /// It is no comment but another tool's element or attribute, as written.
    pub is_foreign: bool,
}

impl Element {
    fn holds_text(&self) -> bool {
        self.text_span.is_some() || self.children.iter().any(Self::holds_text)
    }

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

    /// From its start tag to the last thing in it.
    pub fn extent(&self) -> Span {
        let inside = self.children.last().map(Self::extent).into_iter().chain(self.text_span);
        let end = inside.map(|span| span.range().end).fold(self.tag.range().end, usize::max);
        Span::new(self.tag.file, self.tag.range().start..end)
    }

    /// The text on one line, as a reader should see it.
    pub fn prose(&self) -> String {
        self.text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    }
}

impl Attribute {
    /// Where `range` of the value stands, or the whole value if escapes have shifted it.
    pub fn part(&self, range: Range<usize>) -> Span {
        self.span.part_of(&self.value, range)
    }
}

impl Span {
    /// Where `range` of `text` stands, given that all of it stands here. If escapes have shifted it,
    /// the whole span.
    pub fn part_of(self, text: &str, range: Range<usize>) -> Self {
        if self.range().len() == text.len() { self.part(range) } else { self }
    }
}

/// The root element of `file`, or else its first error.
pub fn parse(sources: &Sources, file: FileId) -> Result<Element, Problem> {
    let mut problems = Problems::default();
    let (root, _) = parse_all(sources, file, &mut problems);
    problems.into_sorted().next().map_or(Ok(root), Err)
}

/// As much of the tree as can be read, and the comments in order.
pub fn parse_all(
    sources: &Sources,
    file: FileId,
    problems: &mut Problems,
) -> (Element, Vec<Comment>) {
    let text = &sources.file(file).text;
    let (open, spaces, own_spaces, root, comments, parts) = Default::default();
    let mut builder = TreeBuilder {
        sources,
        file,
        text,
        problems,
        open,
        spaces,
        own_spaces,
        root,
        comments,
        parts,
    };
    let result = builder.run();
    builder.problems.keep(result);
    while !builder.open.is_empty() {
        builder.close_innermost(text.len());
    }
    let nothing = || Element { tag: Span::new(file, 0..0), ..Element::default() };
    (builder.root.unwrap_or_else(nothing), builder.comments)
}

struct TreeBuilder<'a> {
    sources: &'a Sources,
    file: FileId,
    text: &'a str,
    problems: &'a mut Problems,
    open: Vec<Open>,
    spaces: NamespaceResolver,
    own_spaces: BTreeSet<String>,
    root: Option<Element>,
    comments: Vec<Comment>,
    parts: usize,
}

/// An element whose end is still to come.
struct Open {
    element: Element,
    is_foreign: bool,
}

impl Open {
    fn new(
        name: String,
        tag: Span,
        name_span: Span,
        attributes: Vec<Attribute>,
        is_foreign: bool,
    ) -> Self {
        let element = Element { name, tag, name_span, attributes, ..Element::default() };
        Self { element, is_foreign }
    }

    fn takes_text(&self) -> bool {
        !self.is_foreign && (self.element.name == "say" || self.element.text_span.is_some())
    }
}

impl TreeBuilder<'_> {
    /// The error is a problem after which nothing more can be read.
    fn run(&mut self) -> Result<(), Problem> {
        let mut reader = Reader::from_str(self.text);
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        config.allow_dangling_amp = true;
        while !self.problems.is_full() {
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
                    self.close_innermost(span.range().end);
                }
                Event::End(tag) => {
                    self.refuse_odd_spaces(span)?;
                    self.close(tag.local_name().as_ref(), span)?;
                }
                Event::Text(text) => self.add_text(&text, span)?,
                Event::CData(text) => self.add_text(&text, span)?,
                Event::GeneralRef(_) => {
                    let escape = self.sources.text(span);
                    let text = unescape(escape).map_err(|cause| bad_escape(&cause, span));
                    let text = self.problems.keep(text).unwrap_or(escape.into());
                    self.add_text(&text, span)?;
                }
                Event::DocType(text) if text.contains("<!ENTITY") => {
                    return Err(Problem::error(span, "entities cannot be declared")
                        .hint("write their text out where it is used"));
                }
                Event::Comment(text) => {
                    let text = text.replace("-&#45;", "--");
                    self.comments.push(Comment { span, text, is_foreign: false });
                }
                Event::DocType(_) | Event::PI(_) => self.set_aside(span, false),
                Event::Decl(_) => {}
                Event::Eof => return self.finish(),
            }
        }
        Ok(())
    }

    /// Keeps what is no part of the tree among the comments.
    fn set_aside(&mut self, span: Span, is_foreign: bool) {
        while self.comments.pop_if(|it| it.span.range().start >= span.range().start).is_some() {}
        self.comments.push(Comment { span, text: self.sources.text(span).into(), is_foreign });
    }

    fn open(&mut self, tag: &BytesStart, span: Span) -> Result<(), Problem> {
        self.refuse_odd_spaces(span)?;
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
        self.spaces
            .push(tag)
            .map_err(|cause| Problem::error(span, format!("broken name space: {cause}")))?;
        let (name, is_foreign) = self.resolve(tag, name);
        let mut attributes = Vec::new();
        if let Err(problem) = self.attributes(tag, span, &mut attributes) {
            let problem = self.in_text(problem);
            // With a quote or a `>` missing, it is not known which tags this one has swallowed.
            if problem.severity == Severity::Limit || tag.contains('<') || self.is_in_text() {
                self.open.push(Open::new(name, span, name_span, attributes, is_foreign));
                return Err(problem);
            }
            self.problems.add(problem);
        }
        self.parts += 1 + attributes.len();
        if self.parts > MAX_PARTS {
            let message = format!("the file has more than {MAX_PARTS} elements and attributes");
            return Err(Problem::limit(span, message));
        }
        let xsi_type = tag.try_get_attribute("xsi:type").ok().flatten();
        let xsi_type = xsi_type.map(|it| it.value.trim().to_owned()).unwrap_or_default();
        let mut open = Open::new(name, span, name_span, attributes, is_foreign);
        open.element.xsi_type = xsi_type;
        self.open.push(open);
        Ok(())
    }

    /// The name that the element goes by, and whether it is in another name space.
    fn resolve(&mut self, tag: &BytesStart, local_name: String) -> (String, bool) {
        // PNML's own name space may be declared as late as on its <net>.
        let sets_space = match &self.open[..] {
            [] => true,
            [root] | [root, _] => root.element.name == "pnml" && tag.name().0 == "net",
            _ => false,
        };
        let space = self.spaces.resolve_element(tag.name()).0;
        if sets_space {
            for own in [space, self.spaces.resolve_prefix(None, true)] {
                if let ResolveResult::Bound(own) = own {
                    self.own_spaces.insert(own.0.to_owned());
                }
            }
            return (local_name, false);
        }
        match space {
            // What a tool keeps there may bear on the net, so its reader must see it.
            ResolveResult::Bound(_)
                if self.open.iter().any(|it| it.element.name == "toolspecific") =>
            {
                (local_name, false)
            }
            ResolveResult::Bound(space) => (local_name, !self.own_spaces.contains(space.0)),
            ResolveResult::Unknown(_) => (tag.name().0.to_owned(), false),
            ResolveResult::Unbound => (local_name, false),
        }
    }

    /// Refuses odd spaces, such as text pasted from a web page has. They look like plain ones.
    fn refuse_odd_spaces(&self, tag: Span) -> Result<(), Problem> {
        let mut quote = None;
        for (at, c) in self.sources.text(tag).char_indices() {
            let what = match c {
                '"' | '\'' if quote.is_none_or(|open| open == c) => {
                    quote = quote.xor(Some(c));
                    continue;
                }
                _ if c.is_ascii() || quote.is_some() => continue,
                '\u{A0}' | '\u{202F}' => "a no-break space",
                '\u{200B}' | '\u{2060}' | '\u{FEFF}' => "a space of no width",
                _ if c.is_whitespace() => "a special space",
                _ => continue,
            };
            let message = format!("this tag has {what} (U+{:04X}) in it", u32::from(c));
            return Err(Problem::error(tag.part(at..at + c.len_utf8()), message)
                .hint("delete it, and type an ordinary space where one is needed"));
        }
        Ok(())
    }

    fn is_in_text(&self) -> bool {
        self.open.last().is_some_and(Open::takes_text)
    }

    /// Names the likelier cause of a problem with a tag, if that stands in text.
    fn in_text(&self, problem: Problem) -> Problem {
        if self.is_in_text() && problem.severity == Severity::Error {
            problem.hint(MARKUP)
        } else {
            problem
        }
    }

    /// Reads them into `attributes`, up to the first that is broken.
    fn attributes(
        &mut self,
        tag: &BytesStart,
        tag_span: Span,
        attributes: &mut Vec<Attribute>,
    ) -> Result<(), Problem> {
        for (before, attribute) in tag.attributes().enumerate() {
            if before == MAX_ATTRIBUTES {
                let message = format!("this element has more than {MAX_ATTRIBUTES} attributes");
                return Err(Problem::limit(tag_span, message));
            }
            let attribute = attribute.map_err(|cause| bad_attribute(&cause, tag_span))?;
            let name = attribute.key.0;
            let is_foreign = match self.spaces.resolve_attribute(attribute.key).0 {
                ResolveResult::Bound(space) => !self.own_spaces.contains(space.0),
                ResolveResult::Unknown(prefix) => prefix == "xsi",
                ResolveResult::Unbound => name == "xmlns",
            };
            if is_foreign {
                let start = self.span_of(name, tag_span).range().start;
                let end = self.span_of(&attribute.value, tag_span).range().end + 1;
                self.set_aside(Span::new(self.file, start..end), true);
                continue;
            }
            let span = self.span_of(attribute.value.trim(), tag_span);
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(
                    |cause| match &cause {
                        quick_xml::Error::Escape(cause @ EscapeError::UnterminatedEntity(at)) => {
                            bad_escape(cause, span.part(at.clone()))
                        }
                        quick_xml::Error::Escape(cause) => bad_escape(cause, span),
                        _ => Problem::error(span, format!("broken XML: {cause}")),
                    },
                )?;
            let name_span = self.span_of(name, tag_span);
            let (name, value) = (name.to_owned(), value.trim().to_owned());
            attributes.push(Attribute { name, name_span, value, span });
        }
        Ok(())
    }

    fn close(&mut self, name: &str, span: Span) -> Result<(), Problem> {
        let closes_nothing = || Problem::error(span, format!("</{name}> closes nothing"));
        let innermost = &self.open.last().ok_or_else(closes_nothing)?.element;
        let is_closed = |open: &Open| QName(&open.element.name).local_name().as_ref() == name;
        let Some(depth) = self.open.iter().rposition(is_closed) else {
            let (open, line) = (&innermost.name, self.sources.line(innermost.tag));
            let hint = format!("<{open}> from line {line} is open here; did you mean </{open}>?");
            let problem = closes_nothing().hint(hint);
            // Otherwise it may be misspelt, or be one too many.
            if nearest(name, [open.as_str()]).is_none() {
                return Err(self.with_parents_text(problem));
            }
            self.problems.add(problem);
            self.close_innermost(span.range().end);
            return Ok(());
        };
        for (nth, open) in self.open.iter().enumerate().skip(depth + 1) {
            let problem = unclosed(&open.element);
            let is_in_text = self.open[nth - 1].takes_text();
            self.problems.add(if is_in_text { problem.hint(MARKUP) } else { problem });
        }
        while self.open.len() > depth + 1 {
            self.close_innermost(span.range().start);
        }
        self.close_innermost(span.range().end);
        Ok(())
    }

    /// As [`Self::in_text`], for a problem with the innermost element itself.
    fn with_parents_text(&self, problem: Problem) -> Problem {
        let is_in_text = self.open.iter().rev().nth(1).is_some_and(Open::takes_text);
        if is_in_text { problem.hint(MARKUP) } else { problem }
    }

    fn close_innermost(&mut self, end: usize) {
        let Some(Open { mut element, is_foreign }) = self.open.pop() else { return };
        element.whole = Span::new(self.file, element.tag.range().start..end);
        self.spaces.pop();
        if is_foreign && element.holds_text() && self.is_in_text() {
            let message =
                format!("the words in <{}> may or may not belong to this text", element.name);
            self.problems.add(Problem::error(element.tag, message).hint(MARKUP));
        }
        match self.open.last_mut() {
            // Inside another tool's element all is kept, until that is dropped whole.
            Some(parent) if is_foreign && !parent.is_foreign => self.set_aside(element.whole, true),
            Some(parent) => parent.element.children.push(element),
            None => self.root = Some(element),
        }
    }

    fn add_text(&mut self, text: &str, span: Span) -> Result<(), Problem> {
        let words = Some(text.trim()).filter(|words| !words.is_empty());
        let words = words.map(|words| self.span_of(words, span));
        match (self.open.last_mut().map(|open| &mut open.element), words) {
            (Some(element), _) if words.is_some() || element.text_span.is_some() => {
                element.text.push_str(text);
                element.text_span = element.text_span.or(words);
            }
            (None, Some(words)) if self.root.is_none() => {
                return Err(Problem::error(words, "this is not XML: it starts with text")
                    .hint("a plot in the text form starts with the line `plot NAME`"));
            }
            (None, Some(words)) => {
                return Err(Problem::error(words, "text after the last element"));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&self) -> Result<(), Problem> {
        match (self.open.last(), &self.root) {
            (Some(open), _) => Err(unclosed(&open.element)),
            (None, Some(_)) => Ok(()),
            (None, None) => Err(Problem::error(
                Span::new(self.file, 0..0),
                "there is no XML element in this file",
            )),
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

fn bad_escape(cause: &EscapeError, span: Span) -> Problem {
    match cause {
        EscapeError::UnrecognizedEntity(_, name) if name.chars().all(char::is_alphanumeric) => {
            let message = format!("`&{name};` is no escape of XML, which lacks those of HTML");
            Problem::error(span, message).hint(match name.as_str() {
                "nbsp" => "write `&#160;` for a no-break space",
                _ => "type the character itself, or its number, as in `&#8230;`",
            })
        }
        _ => Problem::error(span, "this `&` starts no escape that XML knows")
            .hint("write `&amp;` for the sign itself, and `and` in a test"),
    }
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
