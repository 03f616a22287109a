//! Resolves references between the elements of a map's XMI file.

use std::collections::HashMap;

use petriplot_syntax::source::xml::{Attribute, Element};
use petriplot_syntax::source::{Problem, Span};

pub struct Document<'a> {
    pub root: &'a Element,
    /// A file that refers by paths alone may repeat an id.
    ids: HashMap<&'a str, Vec<&'a Element>>,
    /// Each element's children of one tag, by where its own tag stands.
    children: HashMap<(Span, &'a str), Vec<&'a Element>>,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Element) -> Self {
        let mut document = Self { root, ids: HashMap::new(), children: HashMap::new() };
        let mut left = vec![root];
        while let Some(element) = left.pop() {
            if let Some(id) = element.value("id") {
                document.ids.entry(id).or_default().push(element);
            }
            for child in &element.children {
                document.children.entry((element.tag, &child.name)).or_default().push(child);
            }
            left.extend(element.children.iter().rev());
        }
        document
    }

    /// The elements called `tag` in one of the file's sections.
    pub fn all(
        &self,
        section: &'a str,
        tag: &'a str,
    ) -> impl Iterator<Item = &'a Element> + use<'a> {
        self.root.children(section).flat_map(move |section| section.children(tag))
    }

    /// What `attribute` lists, each of which must be a `tag`.
    pub fn list(
        &self,
        element: &'a Element,
        attribute: &str,
        tag: &str,
    ) -> Result<Vec<&'a Element>, Problem> {
        let Some(attribute) = element.attribute(attribute) else { return Ok(Vec::new()) };
        let items = attribute.value.split_ascii_whitespace();
        items.map(|item| self.resolve(attribute, item, tag)).collect()
    }

    /// The one `tag` that `attribute` must refer to.
    pub fn one(
        &self,
        element: &'a Element,
        attribute: &str,
        tag: &str,
    ) -> Result<&'a Element, Problem> {
        match self.list(element, attribute, tag)?[..] {
            [one] => Ok(one),
            _ => Err(Problem::error(
                element.tag,
                format!("<{}> needs one `{attribute}`", element.name),
            )),
        }
    }

    fn resolve(
        &self,
        attribute: &Attribute,
        item: &str,
        tag: &str,
    ) -> Result<&'a Element, Problem> {
        let found = match item.strip_prefix("//") {
            Some(path) => {
                path.split('/').try_fold(self.root, |parent, step| self.step(parent, step))
            }
            None => {
                let all = self.ids.get(item).into_iter().flatten().copied();
                let mut fitting = all.clone().filter(|it| it.name == tag);
                let first = fitting.next();
                if let Some(second) = fitting.next() {
                    return Err(Problem::error(
                        second.tag,
                        format!("the id `{item}` is used twice"),
                    ));
                }
                first.or(all.clone().next())
            }
        };
        let message = match found {
            Some(element) if element.name == tag => return Ok(element),
            Some(element) => {
                format!("`{item}` is one of the <{}>, not of the <{tag}>", element.name)
            }
            None => format!("`{item}` refers to nothing in this file"),
        };
        Err(Problem::error(attribute.span, message))
    }

    /// Follows one step of a path, such as `@nodes.7`.
    fn step(&self, parent: &'a Element, step: &str) -> Option<&'a Element> {
        let step = step.strip_prefix('@')?;
        let (tag, index) = step.split_once('.').unwrap_or((step, "0"));
        self.children.get(&(parent.tag, tag))?.get(index.parse::<usize>().ok()?).copied()
    }
}

/// The element's name on one line: jUCMNav keeps the line breaks of a label in it.
pub fn name_of(element: &Element) -> String {
    let lines = element.value("name").unwrap_or_default().split(['\r', '\n']);
    lines.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Such as "stub `Cellar` (id 18)".
pub fn describe(what: &str, element: &Element) -> String {
    let name = Some(name_of(element)).filter(|name| !name.is_empty());
    let name = name.map(|name| format!(" `{name}`")).unwrap_or_default();
    let id = element.value("id").map(|id| format!(" (id {id})")).unwrap_or_default();
    format!("{what}{name}{id}")
}

/// The expression of a child such as `<precondition>`, unless it is left out or empty.
pub fn expression_of<'a>(element: &'a Element, child: &str) -> Option<&'a Attribute> {
    element.child(child)?.attribute("expression").filter(|it| !it.value.is_empty())
}

pub fn flag(element: &Element, name: &str) -> Result<bool, Problem> {
    match element.attribute(name) {
        None => Ok(false),
        Some(flag) => flag.value.parse().map_err(|_| {
            Problem::error(flag.span, format!("`{name}` is either `true` or `false`"))
        }),
    }
}
