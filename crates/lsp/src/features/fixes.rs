//! Quick fixes: take the hint, declare what is missing, or say that a slip is intended.

use std::ops::Range;
use std::path::Path;

use lsp_types::{CodeAction, CodeActionKind};
use petriplot_engine::{Diagnostic, Severity};
use petriplot_syntax::form::spell;
use petriplot_syntax::plot::Name;
use petriplot_syntax::plot::grammar::INTENDED;

use super::Asked;
use super::edits::{add_after, add_before, add_word, workspace_edit};
use crate::diagnostics::of_loading;
use crate::document::{Document, Edit, Format};
use crate::names::Kind;

/// The hints that end by naming what to write in place of what is underlined.
const REPLACING: [&str; 3] = ["did you mean `", "write `", "compare with `"];

type Fix = (String, Edit);

pub fn fixes(asked: &Asked, within: Range<usize>) -> Vec<CodeAction> {
    let (document, mut actions) = (asked.document, Vec::<CodeAction>::new());
    for found in asked.stories.iter().flat_map(|story| &story.diagnostics) {
        let is_near = |it: &Range<usize>| it.start <= within.end && within.start <= it.end;
        let is_here = || asked.workspace.key(Path::new(found.file())) == document.key;
        let Some(range) = found.range().filter(|it| is_near(it) && is_here()) else { continue };
        let replacement = replace(document, found, &range);
        let preferred = replacement.as_ref().map(|(title, _)| title.clone());
        let all = [replacement, declare(asked, found, &range), intend(document, found, &range)];
        for (title, edit) in all.into_iter().flatten() {
            if actions.iter().all(|it| it.title != title) {
                actions.push(CodeAction {
                    is_preferred: Some(preferred.as_ref() == Some(&title)),
                    title,
                    kind: Some(CodeActionKind::QuickFix),
                    diagnostics: Some(vec![of_loading(document, found)]),
                    edit: Some(workspace_edit([(document, edit)])),
                    ..CodeAction::default()
                });
            }
        }
    }
    actions
}

fn replace(document: &Document, found: &Diagnostic, range: &Range<usize>) -> Option<Fix> {
    let hint = REPLACING.iter().find_map(|start| found.hint()?.strip_prefix(start))?;
    let (meant, _) = hint.split_once('`').filter(|(_, rest)| ["", "?"].contains(rest))?;
    let is_file = document.links.iter().any(|link| link.range.as_ref() == Some(range));
    // A warning may underline a whole statement, and then the misspelt name is the one that is like it.
    let names = document.mentions().all.iter().map(|it| it.range.clone());
    let names = names.filter(|it| range.start <= it.start && it.end <= range.end);
    let is_like = |it: &Range<usize>| {
        let word = &document.text()[it.clone()];
        word != meant && petriplot_syntax::source::nearest(word, [meant]).is_some()
    };
    let typed = document.text().get(range.clone())?;
    let range = match names.into_iter().find(is_like) {
        _ if is_file => range.start + typed.rfind(['/', '\\']).map_or(0, |at| at + 1)..range.end,
        Some(name) => name,
        None if !typed.contains([' ', '\'', '$', '"']) => range.clone(),
        None => return None,
    };
    Some((format!("Change to `{meant}`"), (range, meant.into())))
}

fn declare(
    &Asked { document, project, .. }: &Asked,
    found: &Diagnostic,
    range: &Range<usize>,
) -> Option<Fix> {
    let is_in = |it: &Range<usize>| range.start <= it.start && it.end <= range.end;
    let mention = document.mentions().at(range.start).find(|it| is_in(&it.range))?;
    let (name, kind) = (mention.name(document), mention.kinds[0]);
    let is_missing = found.severity() == Severity::Error
        && found.message().starts_with("no ")
        && name.chars().all(|c| Name::allows(c) && c != '.')
        && project.occurrence_at(document, range.start).is_none();
    if !is_missing || document.format != Some(Format::Plot) {
        return None;
    }
    let first_place = document.mentions().declarations().find(|it| it.kinds[0] == Kind::Place);
    let first_place = first_place.map(|it| it.name(document));
    let mut attributes = vec![("name", name.as_str())];
    match (kind, &first_place) {
        (Kind::Container | Kind::Will | Kind::Colour, _) | (Kind::Place, None) => {}
        (Kind::Variable, _) => attributes.push(("max", "10")),
        (Kind::Place, Some(place)) => {
            attributes.extend([("from", place.as_str()), ("takes", "10m")])
        }
        (Kind::Person, Some(place)) => attributes.push(("at", place)),
        _ => return None,
    }
    let (element, line) = (kind.to_string(), spell(document.form, &kind.to_string(), &attributes));
    let edit = match document.root().children.iter().rfind(|it| it.name == element) {
        Some(last) => add_after(document, last, &line),
        None => add_before(
            document,
            document.root().children.iter().find(|it| it.name != "clock")?,
            &line,
        ),
    };
    Some((format!("Declare the {kind} `{name}`"), edit))
}

fn intend(document: &Document, found: &Diagnostic, range: &Range<usize>) -> Option<Fix> {
    let (slip, elements) = (found.name()?, document.elements_at(range.start));
    // The declaration that it is in, or the plot if that is where it is.
    let element = elements.iter().skip(1).find(|it| it.name != "for").or(elements.first())?;
    Some((format!("Mark `{slip}` as intended"), add_word(document, element, INTENDED, slip)?))
}
