//! Parameters: `$name` in an attribute or in text is replaced before any value is read.

mod lists;

use std::collections::HashMap;
use std::rc::Rc;

use super::library::Budget;
use crate::plot::{Expression, Name, is_version_1};
use crate::source::xml::{Attribute, Element};
use crate::source::{Problem, Problems, Slip, Span};

/// A value for a parameter, from `--set` or from the plot that uses an episode.
pub struct Given {
    pub name: Name,
    pub value: String,
    /// Where the value stands, if that is in a file.
    pub span: Option<Span>,
}

#[derive(Default)]
struct DeclaredParameter {
    span: Span,
    value: String,
    given_at: Option<Span>,
    is_used: bool,
    /// It is an item of a list, or several, and so no expression whatever signs it has.
    is_name: bool,
    /// It is an item, and a word after it and a `.` is one of its properties.
    has_properties: bool,
}

impl DeclaredParameter {
    fn of_list(span: Span, value: String) -> Self {
        Self { span, value, is_name: true, ..Self::default() }
    }

    fn of_item(value: String, span: Span) -> Self {
        Self { given_at: Some(span), ..Self::of_list(span, value) }
    }
}

/// What a `$` stands in.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Words,
    Expression,
    /// Words, with expressions in braces.
    Text,
}

impl Within {
    /// Whether an operand of an expression would come after `before`.
    fn expects_operand(self, before: &str) -> bool {
        let expression = match (self, before.rsplit_once('{')) {
            (Self::Expression, _) => before,
            (Self::Text, Some((outside, it)))
                if !outside.ends_with('{') && !it.contains(['}', ':']) =>
            {
                it
            }
            (Self::Words | Self::Text, _) => return false,
        };
        let is_quoted = expression.matches('\'').count() % 2 == 1;
        !is_quoted && !expression.trim_end().ends_with("count(")
    }
}

pub struct Parameters<'a> {
    declared: HashMap<String, DeclaredParameter>,
    lists: HashMap<String, Vec<Rc<lists::Item>>>,
    /// How many items each `<for>` has that is being repeated, outermost first.
    repeats: Vec<usize>,
    /// What the text of a `<say>` is in this file's format.
    text: Within,
    problems: &'a mut Problems,
    budget: &'a mut Budget,
}

impl<'a> Parameters<'a> {
    pub fn new(problems: &'a mut Problems, budget: &'a mut Budget) -> Self {
        let (declared, lists, repeats) = Default::default();
        Self { declared, lists, repeats, text: Within::Words, problems, budget }
    }

    /// Substitutes the values throughout `plot`, and returns whether every `$` could be replaced.
    /// Of two values for one parameter, the later counts. A missing value is reported at `user`,
    /// the `<episode>` that should have given it.
    pub fn apply(mut self, plot: &mut Element, given: &[Given], user: Option<Span>) -> bool {
        let values = given.iter().map(|it| (it.name.text.as_str(), it)).collect();
        let mut is_whole = true;
        for declaration in plot.children("parameter") {
            is_whole &= self.declare(declaration, &values, user).is_some();
        }
        for Given { name, .. } in given {
            if !self.declared.contains_key(&name.text) {
                self.problems.add(self.unknown(&name.text, name.span));
            }
        }
        self.text = if is_version_1(plot) { Within::Words } else { Within::Text };
        if !self.declare_lists(plot) {
            return false;
        }
        is_whole &= self.fill_element(plot);
        for (name, DeclaredParameter { span, .. }) in
            self.declared.iter().filter(|it| !it.1.is_used)
        {
            let (what, hint) = match self.lists.contains_key(name) {
                true => {
                    ("list", format!(r#"repeat something over it: <for each="…" in="{name}">"#))
                }
                false => ("parameter", format!("write `${name}` where its value belongs")),
            };
            let message = format!("nothing uses the {what} `{name}`");
            self.problems.add(Problem::slip(Slip::Unused, *span, message).hint(hint));
        }
        is_whole
    }

    fn declare(
        &mut self,
        element: &Element,
        given: &HashMap<&str, &Given>,
        user: Option<Span>,
    ) -> Option<()> {
        let attribute = element.attribute("name")?;
        let Name { text: name, span, .. } = Name::new(&attribute.value, attribute.span);
        if name.is_empty() || name_at(&name) != name {
            let problem = Problem::error(span, format!("`{name}` cannot name a parameter"));
            self.problems.add(problem.hint("use letters, digits and `_`, and start with no digit"));
        }
        let default =
            element.attribute("default").map(|it| self.fill(&it.value, it.span, Within::Words));
        let given = given.get(name.as_str());
        let value = match (given, default) {
            (Some(given), _) => Some(given.value.clone()),
            (None, Some(default)) => default,
            (None, None) => {
                let message = format!("the parameter `{name}` has no value");
                self.problems.add(match user {
                    Some(user) => Problem::error(user, message)
                        .hint(format!(r#"add <with parameter="{name}" value="…"/>"#)),
                    None => Problem::error(span, message)
                        .hint(format!(r#"give it default="…", or pass --set {name}=…"#)),
                });
                None
            }
        };
        let given_at = given.and_then(|given| given.span);
        let parameter = DeclaredParameter {
            span,
            value: value.clone().unwrap_or_default(),
            given_at,
            ..DeclaredParameter::default()
        };
        if self.declared.insert(name.clone(), parameter).is_some() {
            let message = format!("the parameter `{name}` is declared twice");
            self.problems.add(Problem::error(span, message));
        }
        value.map(drop)
    }

    fn fill_element(&mut self, element: &mut Element) -> bool {
        // Where there is no parameter, a `$` is only a `$`.
        let (mut is_whole, has_any) = (true, !self.declared.is_empty());
        for Attribute { name, value, span, .. } in &mut element.attributes {
            if has_any && value.contains('$') {
                let within = match (element.name.as_str(), name.as_str()) {
                    ("effect", _) if self.text == Within::Text => Within::Text,
                    (_, "test" | "weight" | "where" | "with") | ("set", "to") | ("value", "is") => {
                        Within::Expression
                    }
                    _ => Within::Words,
                };
                let filled = self.fill(value, *span, within);
                // If the parameter is the whole value, an error in it is reported where it was
                // given.
                let whole = value.strip_prefix('$').filter(|_| name != "name");
                *span = whole.and_then(|it| self.declared.get(it)?.given_at).unwrap_or(*span);
                is_whole &= filled.map(|filled| *value = filled.trim().into()).is_some();
            }
        }
        if let Some(span) = element.text_span.filter(|_| has_any && element.text.contains('$')) {
            let within = if element.name == "say" { self.text } else { Within::Words };
            is_whole &=
                self.fill(&element.text, span, within).map(|it| element.text = it).is_some();
        }
        is_whole & self.fill_children(&mut element.children)
    }

    /// Also replaces each `<for>` by its copies.
    fn fill_children(&mut self, children: &mut Vec<Element>) -> bool {
        let mut is_whole = true;
        for child in children.iter_mut().filter(|it| it.name != "parameter" && it.name != "for") {
            is_whole &= self.fill_element(child);
        }
        if children.iter().any(|child| child.name == "for") {
            for child in std::mem::take(children) {
                let copies =
                    if child.name == "for" { self.repeat(&child) } else { Some(vec![child]) };
                is_whole &= copies.map(|copies| children.extend(copies)).is_some();
            }
        }
        is_whole
    }

    fn fill(&mut self, text: &str, span: Span, within: Within) -> Option<String> {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            filled += before;
            let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (name, after) =
                braced.unwrap_or_else(|| after.split_at(self.length_of_name(after)));
            if name.is_empty() && braced.is_none() {
                filled.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
                continue;
            }
            let Some(parameter) = self.declared.get_mut(&Name::normal(name)) else {
                self.problems.add(self.unknown(name, span));
                return None;
            };
            parameter.is_used = true;
            self.problems.keep(self.budget.spend(parameter.value.len(), span))?;
            match !parameter.is_name
                && within.expects_operand(&filled)
                && has_operator(&parameter.value)
            {
                true => filled.extend(["(", &parameter.value, ")"]),
                false => filled += &parameter.value,
            }
            rest = after;
        }
        Some(filled + rest)
    }

    /// Of the name that `text` starts with, and of the property after it.
    fn length_of_name(&self, text: &str) -> usize {
        let name = name_at(text);
        let has_properties =
            self.declared.get(&Name::normal(name)).is_some_and(|it| it.has_properties);
        match text[name.len()..].strip_prefix('.').filter(|_| has_properties).map(name_at) {
            None | Some("") => name.len(),
            Some(property) => name.len() + 1 + property.len(),
        }
    }

    fn unknown(&self, name: &str, span: Span) -> Problem {
        if let Some((item, property)) = name.split_once('.')
            && let Some(DeclaredParameter { value, .. }) = self.declared.get(item)
        {
            return Problem::error(span, format!("the item `{value}` has no `{property}`")).hint(format!(
                r#"give its <item> {property}="…"; for its name and a dot, write ${{{item}}}.{property}"#
            ));
        }
        let known = self.declared.keys().map(String::as_str);
        Problem::error(span, format!("no parameter `{name}`"))
            .hint(format!(r#"declare it: <parameter name="{name}" default="…"/>"#))
            .suggest(name, known.take_while(|_| !self.problems.is_full()))
    }
}

/// The parameter's name that `text` starts with. A price such as `$5` names none.
fn name_at(text: &str) -> &str {
    let end = text.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(text.len());
    if text.starts_with(char::is_numeric) { "" } else { &text[..end] }
}

/// A value with an operator goes into an expression in parentheses, so that `2 * $n` is twice `n`.
fn has_operator(value: &str) -> bool {
    Expression::parse(value, Span::default()).is_ok_and(|it| match it {
        Expression::Binary(..) | Expression::Not(_) => true,
        Expression::Number(_)
        | Expression::Variable(_)
        | Expression::Negative(_)
        | Expression::Absolute(_) => false,
    })
}
