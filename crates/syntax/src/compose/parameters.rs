//! Parameters: `$name` in an attribute or in text is replaced before any value is read.

use std::collections::HashMap;

use super::library::Budget;
use crate::plot::{Expression, Name};
use crate::source::xml::{Attribute, Element};
use crate::source::{Problem, Problems, Span};

/// A value for a parameter, from `--set` or from the plot that uses an episode.
pub struct Given {
    pub name: Name,
    pub value: String,
    /// Where the value stands, if that is in a file.
    pub span: Option<Span>,
}

struct DeclaredParameter {
    span: Span,
    value: String,
    given_at: Option<Span>,
    is_used: bool,
}

pub struct Parameters<'a> {
    declared: HashMap<String, DeclaredParameter>,
    problems: &'a mut Problems,
    budget: &'a mut Budget,
}

impl<'a> Parameters<'a> {
    pub fn new(problems: &'a mut Problems, budget: &'a mut Budget) -> Self {
        Self { declared: HashMap::new(), problems, budget }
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
        // Where there is no parameter, a `$` is only a `$`.
        if !self.declared.is_empty() {
            is_whole &= self.fill_element(plot);
        }
        for (name, DeclaredParameter { span, .. }) in
            self.declared.iter().filter(|it| !it.1.is_used)
        {
            let problem = Problem::warning(*span, format!("nothing uses the parameter `{name}`"));
            self.problems.add(problem.hint(format!("write `${name}` where its value belongs")));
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
        let default = element.attribute("default").map(|it| self.fill(&it.value, it.span, false));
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
            is_used: false,
        };
        if self.declared.insert(name.clone(), parameter).is_some() {
            let message = format!("the parameter `{name}` is declared twice");
            self.problems.add(Problem::error(span, message));
        }
        value.map(drop)
    }

    fn fill_element(&mut self, element: &mut Element) -> bool {
        let mut is_whole = true;
        for Attribute { name, value, span, .. } in &mut element.attributes {
            if value.contains('$') {
                let is_expression = matches!(name.as_str(), "test" | "weight" | "where" | "with")
                    || (element.name == "set" && name == "to");
                let filled = self.fill(value, *span, is_expression);
                // If the parameter is the whole value, an error in it is reported where it was
                // given.
                let whole = value.strip_prefix('$').filter(|_| name != "name");
                *span = whole.and_then(|it| self.declared.get(it)?.given_at).unwrap_or(*span);
                is_whole &= filled.map(|filled| *value = filled.trim().into()).is_some();
            }
        }
        if let Some(span) = element.text_span.filter(|_| element.text.contains('$')) {
            is_whole &= self.fill(&element.text, span, false).map(|it| element.text = it).is_some();
        }
        for child in element.children.iter_mut().filter(|child| child.name != "parameter") {
            is_whole &= self.fill_element(child);
        }
        is_whole
    }

    fn fill(&mut self, text: &str, span: Span, is_expression: bool) -> Option<String> {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            filled += before;
            let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (name, after) = braced.unwrap_or_else(|| after.split_at(name_at(after).len()));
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
            match is_expression && has_operator(&parameter.value) {
                true => filled.extend(["(", &parameter.value, ")"]),
                false => filled += &parameter.value,
            }
            rest = after;
        }
        Some(filled + rest)
    }

    fn unknown(&self, name: &str, span: Span) -> Problem {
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
