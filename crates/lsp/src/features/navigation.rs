//! Go to definition, references, and the uses of a name in its own file.

use lsp_types::{DocumentHighlight, DocumentHighlightKind, Location};

use super::Asked;
use crate::document::touches;
use crate::names::Occurrence;

/// Of the name, or the name of a file, at `offset`.
pub fn definition(&Asked { document, project, .. }: &Asked, offset: usize) -> Vec<Location> {
    let is_here = |range: &Option<_>| range.as_ref().is_some_and(|it| touches(it, offset));
    if let Some(link) = document.links.iter().find(|it| is_here(&it.range)) {
        return Vec::from_iter(project.get(&link.key).map(|it| it.location(0..0)));
    }
    let Some(here) = project.occurrence_at(document, offset) else { return Vec::new() };
    let mut all = project.declarations(&here.symbol);
    // From a shared declaration, the way leads on to the parent's.
    if here.mention.is_shared && all.iter().any(|it| !it.mention.is_shared) {
        all.retain(|it| !it.mention.is_shared);
    }
    all.first().map(location).into_iter().collect()
}

pub fn references(asked: &Asked, offset: usize, with_declarations: bool) -> Vec<Location> {
    let all = all_like(asked, offset).into_iter();
    all.filter(|it| with_declarations || !it.mention.is_declaration)
        .map(|it| location(&it))
        .collect()
}

pub fn highlights(asked: &Asked, offset: usize) -> Vec<DocumentHighlight> {
    let own =
        all_like(asked, offset).into_iter().filter(|it| it.document.key == asked.document.key);
    let highlight = |it: Occurrence| {
        let kind = match it.mention.is_declaration {
            true => DocumentHighlightKind::Write,
            false => DocumentHighlightKind::Read,
        };
        DocumentHighlight::new(location(&it).range, Some(kind))
    };
    own.map(highlight).collect()
}

fn all_like<'a>(
    &Asked { document, project, .. }: &Asked<'a>,
    offset: usize,
) -> Vec<Occurrence<'a>> {
    let here = project.occurrence_at(document, offset);
    here.map(|it| project.references(&it.symbol)).unwrap_or_default()
}

fn location(occurrence: &Occurrence) -> Location {
    occurrence.document.location(occurrence.range.clone())
}
