//! Reads event scripts: what each event assigns, in a file of its own that may serve many maps.

use std::collections::HashMap;

use petriplot_syntax::plot::Name;
use petriplot_syntax::source::xml::{self, Attribute, Element};
use petriplot_syntax::source::{FileId, Problem, Problems, Sources, nearest};

use super::language;
use super::model::Event;
use super::variables::Variables;

pub fn read(
    sources: &Sources,
    file: FileId,
    variables: &Variables,
    events: &mut [Event],
    problems: &mut Problems,
) -> Result<(), Problem> {
    let root = xml::parse(sources, file)?;
    if root.name != "eventscripts" {
        let message = format!("event scripts start with <eventscripts>, not <{}>", root.name);
        return Err(Problem::error(root.name_span, message));
    }
    let mut scripts = HashMap::new();
    for script in &root.children {
        let Some(event) = problems.keep(event_of(script)) else { continue };
        if scripts.insert(event.text.clone(), script).is_some() {
            problems.add(Problem::error(event.span, format!("`{}` has two scripts", event.text)));
        }
    }
    let mut unscripted = Vec::new();
    for event in events {
        match scripts.remove(&event.name.text) {
            Some(script) => {
                let statements = language::script(&text_of(script, sources), variables);
                event.script = problems.keep(statements).unwrap_or_default();
            }
            None => unscripted.push(event.name.text.as_str()),
        }
    }
    // The rest are taken to be for other maps, unless one looks like a misspelt event of this one.
    for (name, script) in scripts {
        let is_slip = |meant: &&str| {
            let letters = |text: &str| text.to_lowercase().replace(char::is_numeric, "");
            let numbers = |text: &str| text.replace(|c: char| !c.is_numeric(), "");
            numbers(meant) == numbers(&name)
                && strsim::osa_distance(&letters(meant), &letters(&name)) <= 1
        };
        if let Some(meant) = nearest(&name, unscripted.iter().copied()).filter(is_slip) {
            let message = format!("the map has no event `{name}`, so this script never runs");
            problems.add(
                Problem::warning(script.tag, message).hint(format!("did you mean `{meant}`?")),
            );
        }
    }
    Ok(())
}

fn event_of(script: &Element) -> Result<Name, Problem> {
    if script.name != "eventscript" {
        let problem =
            Problem::error(script.name_span, format!("unknown element <{}>", script.name));
        return Err(problem.suggest(&script.name, ["eventscript"]));
    }
    if let Some(child) = script.children.first() {
        return Err(Problem::error(child.tag, "a script is text, and holds no element"));
    }
    let event = script.attribute("event").map(|event| Name::new(&event.value, event.span));
    event.ok_or_else(|| Problem::error(script.tag, "<eventscript> needs `event`"))
}

/// The script, with a span that points into it if no escape or comment has shifted it.
fn text_of(script: &Element, sources: &Sources) -> Attribute {
    let value = script.text.trim();
    let span = script.text_span.filter(|&span| sources.text(span) == value).unwrap_or(script.tag);
    Attribute { value: value.into(), span, ..Attribute::default() }
}
