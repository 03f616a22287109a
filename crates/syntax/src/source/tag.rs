//! Writes XML, and escapes all text in it.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

/// An element that holds either text or other elements.
#[derive(Clone, Debug)]
pub struct Tag {
    name: &'static str,
    attributes: Vec<(Cow<'static, str>, String)>,
    children: Vec<Tag>,
    text: String,
}

impl Tag {
    pub fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), children: Vec::new(), text: String::new() }
    }

    pub fn with(self, attribute: &'static str, value: impl Display) -> Self {
        self.maybe(attribute, Some(value))
    }

    pub fn maybe(mut self, attribute: &'static str, value: Option<impl Display>) -> Self {
        self.attributes.extend(value.map(|value| (attribute.into(), value.to_string())));
        self
    }

    /// As `with`, for an attribute whose name comes from a file.
    pub fn with_any(mut self, attribute: &str, value: impl Display) -> Self {
        self.attributes.push((attribute.to_owned().into(), value.to_string()));
        self
    }

    /// Leaves the attribute out if it has its usual value.
    pub fn unless<T: Display + PartialEq>(
        self,
        attribute: &'static str,
        value: T,
        usual: T,
    ) -> Self {
        self.maybe(attribute, (value != usual).then_some(value))
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = Tag>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn text(self, text: impl Display) -> Self {
        Self { text: text.to_string(), ..self }
    }

    /// Gives each child with a `name` the `attribute` that `value` has for its element and name.
    pub fn annotate(
        mut self,
        attribute: &'static str,
        value: impl Fn(&str, &str) -> Option<String>,
    ) -> Self {
        for child in &mut self.children {
            let name = child.attributes.iter().find(|it| it.0 == "name");
            let value = name.and_then(|(_, name)| value(child.name, name));
            child.attributes.extend(value.map(|value| (attribute.into(), value)));
        }
        self
    }

    /// A file with this as its root.
    pub fn document(&self) -> String {
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{self}")
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        let (name, indent) = (self.name, 2 * depth);
        write!(f, "{:indent$}<{name}", "")?;
        for (attribute, value) in &self.attributes {
            write!(f, " {attribute}=\"{}\"", Escaped { text: value, is_quoted: true })?;
        }
        if self.children.is_empty() {
            return match self.text.as_str() {
                "" => writeln!(f, "/>"),
                text => writeln!(f, ">{}</{name}>", Escaped { text, is_quoted: false }),
            };
        }
        writeln!(f, ">")?;
        for (index, child) in self.children.iter().enumerate() {
            if depth == 0 && index > 0 && !self.children[index - 1].is_listed_with(child) {
                writeln!(f)?;
            }
            child.write(f, depth + 1)?;
        }
        writeln!(f, "{:indent$}</{name}>", "")
    }

    /// One-line elements of a kind make a list, with no blank line between them.
    fn is_listed_with(&self, next: &Self) -> bool {
        self.name == next.name && self.children.is_empty() && next.children.is_empty()
    }
}

impl Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

pub struct Escaped<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
}

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' if self.is_quoted => f.write_str("&quot;"),
            '\n' if !self.is_quoted => f.write_char(c),
            '\t' | '\n' | '\r' | '\u{7F}'..='\u{9F}' => write!(f, "&#{};", u32::from(c)),
            // XML has no way to write these.
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(c),
        })
    }
}
