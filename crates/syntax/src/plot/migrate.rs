//! Brings a file of format 1 up to format 2, so that the readers know only that one.
//!
//! The two differ in text alone. Format 1 shows braces, stars and backslashes as they stand, and a
//! blank line in it is a space.

use super::text::{Setting, escaped};
use super::{Expression, Name};
use crate::source::xml::Element;
use crate::source::{Problem, Problems, Slip};

/// A file that names no version is of format 1.
pub fn is_version_1(root: &Element) -> bool {
    root.value("version").is_none_or(|version| version.parse() == Ok(1))
}

/// Parameters must have been filled in, since their values become text too.
pub fn migrate(root: &mut Element, problems: &mut Problems) {
    if !is_version_1(root) {
        return;
    }
    let declared = root.children("variable").filter_map(|it| it.value("name"));
    let variables: Vec<String> = declared.map(Name::normal).collect();
    let mut left = vec![root];
    while let Some(element) = left.pop() {
        match element.name.as_str() {
            "say" | "point" => {
                warn_of_braces(element, &variables, problems);
                element.text = escaped(&element.prose(), Setting::Line);
            }
            "effect" => {
                for argument in element.attributes.iter_mut().filter(|it| it.name != "name") {
                    argument.value = escaped(&argument.value, Setting::Argument);
                }
            }
            _ => {}
        }
        // A world's <effect> is a declaration.
        left.extend(element.children.iter_mut().filter(|child| child.name != "world"));
    }
}

fn warn_of_braces(line: &Element, variables: &[String], problems: &mut Problems) {
    let Some(span) = line.text_span else { return };
    let mut braced = line.text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let is_variable = |inside: &&str| {
        let value = Expression::parse(inside, span);
        value.is_ok_and(|it| it.as_variable().is_some_and(|name| variables.contains(&name.text)))
    };
    if let Some(inside) = braced.find(is_variable) {
        let message = format!("in format 1, `{{{inside}}}` is shown as it stands");
        let problem = Problem::slip(Slip::PlainBraces, span, message);
        problems.add(problem.hint(r#"to show its value, write version="2" on the <plot>"#));
    }
}
