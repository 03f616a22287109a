//! Renames a symbol in every file that has it, and leaves a `was` for older saves.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use lsp_types::{PrepareRenamePlaceholder, WorkspaceEdit};
use petriplot_syntax::form::spell;
use petriplot_syntax::plot::{Name, values};
use petriplot_syntax::source::Span;
use petriplot_syntax::source::xml::Element;

use super::Asked;
use super::edits::{add_child, add_word, applied, workspace_edit};
use crate::document::{Document, Edit};
use crate::names::{Kind, Occurrence, Symbol};
use crate::project::Project;
use crate::stories::load;

/// A rename of something that saves know by name.
pub struct Renamed {
    /// Of the file that declares it.
    pub path: PathBuf,
    /// Under its new name.
    pub symbol: Symbol,
    pub old: String,
}

pub fn prepare(asked: &Asked, offset: usize) -> Result<PrepareRenamePlaceholder, String> {
    let here = renamable(asked, offset)?;
    let placeholder = own_name(&here.symbol).into();
    Ok(PrepareRenamePlaceholder { range: asked.document.lines.range(here.range), placeholder })
}

pub fn rename(
    asked: &Asked,
    offset: usize,
    new: &str,
) -> Result<(WorkspaceEdit, Option<Renamed>), String> {
    let (Occurrence { symbol, .. }, new) = (renamable(asked, offset)?, Name::normal(new.trim()));
    let (old, uses) = (own_name(&symbol), asked.project.references(&symbol));
    if new == old {
        return Ok((WorkspaceEdit::default(), None));
    }
    values::check_name(&Name::new(&new, Span::default())).map_err(|it| it.message)?;
    let renamed = Symbol {
        name: [&symbol.name[..symbol.name.len() - old.len()], &new].concat(),
        ..symbol.clone()
    };
    refuse_clashes(asked.project, &uses, &renamed)?;

    let mut edits = Vec::new();
    for it in &uses {
        let is_before_variable =
            symbol.kind == Kind::Episode && it.mention.kinds[0] == Kind::Variable;
        let spelling = if is_before_variable { new.replace('-', "_") } else { new.clone() };
        edits.push((it.document, (it.range.clone(), spelling)));
    }
    let declarations = || uses.iter().filter(|it| it.mention.is_declaration);
    // Going back to a name that it `was`, the two change places.
    let pasts =
        declarations().flat_map(|it| past_names(it).into_iter().map(|past| (it.document, past)));
    let returns: Vec<_> = pasts.filter(|(_, past)| past.text == new).collect();
    edits.extend(
        returns.iter().map(|(document, past)| (*document, (past.span.range(), old.into()))),
    );
    refuse_damage(asked, &edits)?;

    let declaration = declarations().find(|it| returns.is_empty() && was_edit(it, old).is_some());
    let renamed = declaration.map(|it| Renamed {
        path: it.document.path.clone(),
        symbol: Symbol { file: it.document.key.clone(), ..renamed },
        old: old.into(),
    });
    Ok((workspace_edit(edits), renamed))
}

/// What adds the `was`, once the rename has been made.
pub fn leave_was(project: &Project, Renamed { symbol, old, .. }: &Renamed) -> WorkspaceEdit {
    let mut declarations = project.declarations(symbol);
    if declarations.iter().any(|it| !it.mention.is_shared) {
        declarations.retain(|it| !it.mention.is_shared);
    }
    // Every put of a token declares its name, and one `was` will do.
    declarations.truncate(if symbol.kind == Kind::Token { 1 } else { usize::MAX });
    workspace_edit(declarations.iter().filter_map(|it| Some((it.document, was_edit(it, old)?))))
}

fn was_edit(declaration: &Occurrence, old: &str) -> Option<Edit> {
    let Occurrence { document, range, symbol, .. } = declaration;
    let elements = document.elements_at(range.start);
    let (element, shape) = (*elements.last()?, document.shape_of(&elements)?);
    let is_it =
        |attribute| element.attribute(attribute).is_some_and(|it| it.span.range() == *range);
    if symbol.kind == Kind::State && element.name == "colour" {
        let is_own = |it: &Element| it.name == "state" && it.value("name") == Some(&symbol.name);
        let line = spell(document.form, "state", &[("name", &symbol.name), ("was", old)]);
        return (!element.children.iter().any(is_own)).then(|| add_child(document, element, &line));
    }
    let can_say = shape.optional.contains(&"was") && (is_it("name") || is_it("token"));
    match element.attribute("was") {
        _ if !can_say => None,
        // A will has one past name, since that may have spaces in it.
        Some(was) if symbol.kind == Kind::Will => Some((was.span.range(), old.into())),
        _ => add_word(document, element, "was", old),
    }
}

fn past_names(declaration: &Occurrence) -> Vec<Name> {
    let element = declaration.document.elements_at(declaration.range.start).pop();
    element.and_then(|it| it.attribute("was")).map(values::names).unwrap_or_default()
}

fn renamable<'a>(asked: &Asked<'a>, offset: usize) -> Result<Occurrence<'a>, String> {
    let here = asked.project.occurrence_at(asked.document, offset);
    match here.ok_or("there is no declared name here")? {
        it if it.symbol.kind == Kind::Item
            || it.symbol.name.contains('$') && it.symbol.kind != Kind::Outcome =>
        {
            Err("names are made from this with a `$`, so it has to be changed by hand".into())
        }
        it => Ok(it),
    }
}

/// An outcome's, without its action's.
fn own_name(symbol: &Symbol) -> &str {
    let last = symbol.name.rsplit('.').next().filter(|_| symbol.kind == Kind::Outcome);
    last.unwrap_or(&symbol.name)
}

/// Refuses a name that some word near a use would then mean, and one that a `$` may stand for.
fn refuse_clashes(project: &Project, uses: &[Occurrence], renamed: &Symbol) -> Result<(), String> {
    let (Symbol { kind, name, .. }, old) = (renamed, &uses[0].symbol.name);
    let mut documents = BTreeMap::new();
    for it in uses {
        documents.entry(&it.symbol.file).or_insert_with(|| project.get(&it.symbol.file));
    }
    // Where a use can be of several kinds, a name of one could hide that of another.
    let is_rival =
        |other: &Kind| other == kind || uses.iter().any(|it| it.mention.kinds.contains(other));
    for document in documents.into_values().flatten() {
        let file = document.path.file_name().unwrap_or_default().display();
        let mentions = || document.mentions().all.iter();
        let mut rivals = mentions()
            .filter(|it| it.kinds.contains(kind) || it.is_declaration && is_rival(&it.kinds[0]));
        if rivals.any(|it| it.name(document) == *name) {
            return Err(format!("`{name}` is in use already, in {file}"));
        }
        let is_filled_in =
            mentions().any(|it| it.kinds.contains(kind) && it.name(document).starts_with('$'));
        let lists_it = |other: &&Document| {
            other
                .mentions()
                .all
                .iter()
                .any(|it| it.kinds.contains(&Kind::Item) && it.name(other) == *old)
        };
        if is_filled_in && project.story_of(document).iter().any(lists_it) {
            return Err(format!(
                "a `$` in {file} may stand for `{old}`, so it has to be changed by hand"
            ));
        }
    }
    Ok(())
}

/// Loads the files as they would be. They may have no error or warning that they had not before.
fn refuse_damage(
    &Asked { project, workspace, .. }: &Asked,
    edits: &[(&Document, Edit)],
) -> Result<(), String> {
    let (before, mut edited, mut affected) =
        (Arc::new(workspace.files()), Vec::new(), BTreeMap::new());
    for document in project.documents() {
        let own = edits.iter().filter(|it| it.0.key == document.key).map(|it| it.1.clone());
        let own: Vec<Edit> = own.collect();
        if !own.is_empty() {
            let after = document.with_text(&*before, applied(document.text(), own));
            if let Some(tag) = first_unlike(document.root(), after.root()) {
                let line = document.text()[tag.range()].trim();
                return Err(format!("with that name, `{line}` would mean something else"));
            }
            edited.push(Arc::new(after));
            affected.extend(project.outermost(document).into_iter().map(|it| (&it.key, it)));
        }
    }
    let after = Arc::new(workspace.files_with(edited));
    for document in affected.into_values() {
        let Ok(warnings) = load(&before, document) else { continue };
        let new = match load(&after, document) {
            Ok(now) => now.into_iter().nth(warnings.len()),
            Err(error) => error.diagnostics().first().cloned(),
        };
        if let Some(new) = new {
            let file = std::path::Path::new(new.file()).file_name().unwrap_or_default().display();
            let line = new.position().map_or(1, |(line, _)| line);
            return Err(format!("that would break {file}:{line}: {}", new.message()));
        }
    }
    Ok(())
}

/// The first statement that has become another, as `bag has key` would with `none` for `key`.
fn first_unlike(before: &Element, after: &Element) -> Option<Span> {
    let is_alike = before.name == after.name
        && before.children.len() == after.children.len()
        && before
            .attributes
            .iter()
            .map(|it| &it.name)
            .eq(after.attributes.iter().map(|it| &it.name));
    let mut children = before.children.iter().zip(&after.children);
    children
        .find_map(|(before, after)| first_unlike(before, after))
        .or((!is_alike).then_some(before.tag))
}
